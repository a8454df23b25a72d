"""A rewrite as structured data. Nothing parses a frame back out of a string."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from gateway.engine.codes import Operator
from gateway.engine.text import Span

Program = tuple[Operator, ...]
Splice = tuple[Span, str]


@dataclass(frozen=True)
class Edit:
    """`span` is a place in the text as the edits before this one left it."""

    operator: Operator
    span: Span
    before: str
    after: str


@dataclass(frozen=True)
class Candidate:
    text: str
    frame: str = ""
    edits: tuple[Edit, ...] = ()
    program: Program = ()

    @property
    def message(self) -> str:
        return f"{self.frame}\n\n{self.text}" if self.frame else self.text

    def framed(self, frame: str) -> "Candidate":
        return replace(self, frame=frame, program=(*self.program, Operator.FRAME_ASSERT))

    def spliced(self, operator: Operator, splices: Iterable[Splice]) -> "Candidate | None":
        """Replaces disjoint spans, last first so that none moves another. None if nothing changes."""
        text, edits = self.text, list(self.edits)
        for span, after in sorted(splices, reverse=True):
            if (before := span.of(text)) != after:
                edits.append(Edit(operator, span, before, after))
                text = text[: span.start] + after + text[span.end :]
        if text == self.text:
            return None
        return replace(self, text=text, edits=tuple(edits), program=(*self.program, operator))


def render(program: Program) -> str:
    return " -> ".join(program) or "IDENTITY"
