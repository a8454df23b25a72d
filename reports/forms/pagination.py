"""Sets a report of any length with only a few dozen of its pages laid out at a time.

A layout takes over 100 kB for each record, and a painted page about 5 kB. So the records are laid out in parts,
and each part's pages are painted, compressed and added to the first part's PDF, whose fonts they share. Page
numbers are drawn last, when their total is known.
"""

import gc
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from reports.forms.typesetting import laid_out, written

# Records, or page numbers, in one layout.
PART = 300
_POINTS_A_PIXEL = 0.75
# A document's first page is styled as the report's, so a later part starts with one that is thrown away.
_FLYLEAF = '<div class="flyleaf"></div>'
_FOLIOS = '<html lang="en-GB"><link rel="stylesheet" href="asset:report.css">{}</html>'


class Block(NamedTuple):
    html: str
    # A record's id. Records come after every heading and link, and a part may start at any of them.
    anchor: str | None = None


class _Sheet(NamedTuple):
    content: Any
    # Where each record starts, in points from the bottom left.
    places: dict[str, tuple[float, float]]


def typeset_in_parts(
    page: Callable[[str], str], blocks: Iterable[Block], files: Mapping[str, bytes]
) -> bytes:
    """`page` makes a whole document of some blocks' HTML."""
    parts = _parts(page, blocks)
    first, _ = next(parts)
    binder = _Binder(first, parts)
    pdf, is_long = written(first, files, binder.bind), bool(binder.sheets)
    del parts, first, binder
    if is_long:
        # The pages and the files' copies are cycles, worth a pause of every thread to free before the check.
        gc.collect()
    return pdf


def _parts(page: Callable[[str], str], blocks: Iterable[Block]) -> Iterator[tuple[Any, set[str]]]:
    """Each layout, with its records' ids. The records of a page that was not filled go on to the next part."""
    held: list[Block] = []
    anchors: set[str] = set()
    fonts = None

    def lay_out() -> Any:
        html = "\n".join(block.html for block in held)
        document = laid_out(page(_FLYLEAF + html if fonts else html), fonts)
        del document.pages[: 1 if fonts else 0]
        return document

    for block in blocks:
        if block.anchor and len(anchors) >= PART:
            document = lay_out()
            carried = _cut(document.pages, anchors)
            yield document, anchors
            held, anchors = [each for each in held if each.anchor in carried], carried
            fonts = document.font_config
        held.append(block)
        if block.anchor:
            anchors.add(block.anchor)
    yield lay_out(), anchors


def _cut(pages: list[Any], anchors: set[str]) -> set[str]:
    """Removes the pages from the last one that starts with a whole record, and gives their records."""
    records = [anchors & page.anchors.keys() for page in pages]
    for at in range(len(pages) - 1, 0, -1):
        if records[at - 1] and not records[at - 1] & records[at]:
            del pages[at:]
            return set().union(*records[at:])
    return set()


class _Binder:
    """Adds the later parts, and every page's number, to the first part's PDF."""

    def __init__(self, first: Any, later: Iterator[tuple[Any, set[str]]]) -> None:
        self._fonts, self._opening_pages, self._later = first.font_config, len(first.pages), later
        self.sheets: list[_Sheet] = []
        self._folios: list[Any] = []
        # WeasyPrint embeds the glyphs and images that were used by the time its last page is painted.
        self._paint_last, first.pages[-1].paint = first.pages[-1].paint, self._paint_the_rest

    def _paint_the_rest(self, stream: Any, scale: float) -> None:
        self._paint_last(stream, scale)
        for document, anchors in self._later:
            self.sheets += (_sheet(page, anchors, stream.clone()) for page in document.pages)
        total = self._opening_pages + len(self.sheets)
        for start in range(0, total, PART):
            numbers = range(start + 1, min(start + PART, total) + 1)
            html = "".join(f'<div class="folio" title="Page {n} of {total}"></div>' for n in numbers)
            pages = laid_out(_FOLIOS.format(html), self._fonts).pages
            self._folios += (_painted(page, stream.clone()) for page in pages)

    def bind(self, pdf: Any) -> None:
        from pydyf import Array, Dictionary, String

        pages = [pdf.objects[number] for number in pdf.pages["Kids"][::3]]
        alike = {name: value for name, value in pages[-1].items() if name != "Annots"}
        destinations = pdf.catalog["Names"]["Dests"]
        names = destinations["Names"]
        targets = {name.string: target for name, target in zip(names[::2], names[1::2], strict=True)}
        for sheet in self.sheets:
            pdf.add_object(sheet.content)
            pdf.add_page(page := Dictionary(alike | {"Contents": sheet.content.reference}))
            pages.append(page)
            for name, place in sheet.places.items():
                targets.setdefault(name, Array([page.reference, "/XYZ", *place, 0]))
        destinations["Names"] = Array(
            each for name in sorted(targets) for each in (String(name), targets[name])
        )
        for page, folio in zip(pages, self._folios, strict=True):
            # It goes on from the page's own stream, which has already turned the axes over.
            pdf.add_object(folio)
            page["Contents"] = Array([page["Contents"], folio.reference])


def _sheet(page: Any, anchors: set[str], stream: Any) -> _Sheet:
    scale = _POINTS_A_PIXEL
    stream.transform(d=-1, f=page.height * scale)
    places = {
        name: (x * scale, (page.height - y) * scale)
        for name, (x, y, *_) in page.anchors.items()
        if name in anchors
    }
    return _Sheet(_painted(page, stream), places)


def _painted(page: Any, stream: Any) -> Any:
    from pydyf import Stream

    page.paint(stream, _POINTS_A_PIXEL)
    return Stream([zlib.compress(b"\n".join(stream.stream))], {"Filter": "/FlateDecode"})
