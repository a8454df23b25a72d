"""The steps of docs/report-format.md, for a report in a supervisor's hands and for one about to be issued."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial

from ..pack import Pack
from ..results import Broken, Result, counted, quoted
from .attachments import check_attachments
from .comparing import check_json
from .entries import Leaves, below, of_kinds
from .expected import Expected, Texts
from .files import NAMES, Report, decoded, read_report
from .form import each_line, fill
from .identity import Trail
from .markdown import check_markdown, is_the_form
from .pages import check_pages
from .results import ReportCheck


def check_drafted(files: Mapping[str, bytes], leaves: Leaves, texts: Texts) -> Result:
    """Before issue. `files` are by format, and include the JSON."""
    result = Result("report")
    try:
        report = read_report(files["pdf" if "pdf" in files else "json"], files.values())
        if "md" in files and not report.pdf:
            report.markdown = decoded(files["md"])
    except Broken as error:
        result.fail(ReportCheck.IDENTITY, None, f"The report cannot be read: {error}.")
        return result
    for form in files.keys() & report.files.keys():
        if files[form] != report.files[form].body:
            result.fail(ReportCheck.ATTACHMENTS, None, f"The PDF's report.{form} is not the report's own.")
    if expected := _check(result, report, Trail(report.claim, leaves()), leaves, texts):
        # They have been checked, and reading the pages needs their room.
        report.json = report.markdown = None
        _check_printed(result, report, expected)
    return result


def check_offline(result: Result, pack: Pack, report: Report) -> None:
    """Adds to the result of the pack's own checks, which tie its entries and its text to its signature."""
    claim = report.claim
    result.report = {"id": claim.id, "format": report.form, "size": claim.size, "issued": None, "checked": []}
    try:
        trail = Trail(claim, _in_order(pack))
        expected = _check(result, report, trail, lambda: _in_order(pack), lambda wanted: _texts(pack, wanted))
    except Broken:
        # The pack's own checks have named the damage.
        result.fail(ReportCheck.CHECKPOINT, None, "The report was not checked, as the pack cannot be read.")
        return
    if expected is None:
        return
    _check_printed(result, report, expected)
    if trail.issued:
        trail.check_issue(result, trail.issued, report.files)
        result.report["issued"] = trail.issued.index
        if claim.sound:
            _check_erasures(result, expected.shown_as_erased, below(_in_order(pack), trail.issued.index))
    result.report["checked"] = list(_checked(report, trail, expected))
    _state_limits(result, report, trail, expected.not_checkable)


def _check(result: Result, report: Report, trail: Trail, leaves: Leaves, texts: Texts) -> Expected | None:
    if not trail.is_this_log(result):
        return None
    trail.check_request(result)
    trail.check_checkpoint(result)
    expected = Expected(report.claim, trail.predecessor, leaves, texts)
    if report.json is not None:
        check_json(result, report.json, expected.json)
    if report.markdown is not None:
        lines = partial(each_line, expected.json, report.claim.zone)
        if not is_the_form(report.markdown, lines()):
            check_markdown(result, report.markdown, fill(expected.json, report.claim.zone))
        elif report.form == "md":
            report.files["md"].originals.append(b"".join(f"{line.text}\n".encode() for line in lines()))
    return expected


def _check_printed(result: Result, report: Report, expected: Expected) -> None:
    if report.pdf:
        check_attachments(result, report.pdf.attachments, expected.json)
        check_pages(result, report.pdf, each_line(expected.json, report.claim.zone))


def _in_order(pack: Pack) -> Iterator[tuple[int, bytes]]:
    """A line that goes back is left to the `chain` check."""
    last = -1
    for index, leaf in pack.entries():
        if index > last:
            last = index
            yield index, leaf


def _texts(pack: Pack, wanted: Collection[int]) -> Iterator[tuple[int, dict[str, str]]]:
    for text in pack.texts() if wanted and pack.has("texts.jsonl") else ():
        if text.fields is not None and text.number in wanted:
            try:
                yield text.number, {name: d.decode(errors="surrogatepass") for name, d in text.fields.items()}
            except UnicodeError:
                continue


def _check_erasures(result: Result, indexes: set[int], leaves: Iterable[tuple[int, bytes]]) -> None:
    """Or a host could hide a question behind the word "erased", and then withhold the pack's text."""
    unexplained = set(indexes)
    for entry in of_kinds(leaves if indexes else (), "text.erased"):
        unexplained.difference_update(index for index in entry.facts.items("entries") if type(index) is int)
    for index in unexplained:
        result.fail(ReportCheck.EXCERPTS, index, "Its text is shown as erased, but had not been when issued.")


def _checked(report: Report, trail: Trail, expected: Expected) -> Iterator[str]:
    claim, json = report.claim, expected.json
    if trail.issued:
        yield f"The file's SHA-256, period and size, against entry {trail.issued.index}, which issued it."
    if claim.sound and claim.checkpoint:
        yield f"Its checkpoint, against the log's first {counted(claim.size)} and the key then in force."
    yield f"Every figure{' that it shows' if report.json is None else ''}, counted again from the entries."
    escalations, repairs = (
        len(json[name]) + len(json[f"late_{name}"]) for name in ("escalations", "repairs")
    )
    yield (
        f"That it lists {counted(escalations, 'escalation', 'escalations')}, "
        f"{counted(repairs, 'repair', 'repairs')}, and every finding, action and attestation."
    )
    if expected.compared:
        yield f"{counted(expected.compared, 'excerpt', 'excerpts')}, against the sealed text."
    if report.markdown is None:
        yield "The words of every caveat."
    else:
        subject = "The attached Markdown" if report.pdf else "The whole text"
        yield f"{subject}, line by line, against this verifier's own copy of the wording and the caveats."
    if report.pdf:
        yield "The attached JSON, tables and checkpoint."
        yield f"That those lines are in the text of its {counted(len(report.pdf.pages), 'page', 'pages')}, in order."


def _state_limits(result: Result, report: Report, trail: Trail, not_checkable: int) -> None:
    claim = report.claim
    if not_checkable:
        detail = "not checkable, as the text has since been erased or is withheld from this pack"
        subject = counted(not_checkable, "excerpt is", "excerpts are")
        result.limit("report_not_checkable", f"{subject} {detail}.", not_checkable)
    if claim.id is None:
        result.limit(
            "report_not_issued", "This is a running report. It was never issued, so no entry has its hash."
        )
    elif not trail.issued:
        detail = (
            f"No entry of this pack issues the report, so the {NAMES[report.form]} was not tied to a hash."
        )
        result.limit("report_not_issued", f"{detail} Export a newer pack.")
    if trail.superseded_by:
        result.limit(
            "report_superseded", f"Report {quoted(trail.superseded_by)} has since replaced this one."
        )
    if not claim.sound:
        detail = (
            "The report says that the log did not verify, so it was not tied to a checkpoint or a request."
        )
        result.limit("report_broken_log", f"{detail} Its list of faults is the issuer's statement.")
    if report.pdf:
        detail = (
            "Its charts, its PDF signature, and anything added to or hidden on its pages were not checked."
        )
        result.limit("report_appearance", detail)
    result.limit("report_statements", "The firm's name and the time of drafting are the issuer's statements.")
