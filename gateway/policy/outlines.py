"""YAML as a tree of text that remembers its lines.

Nothing is constructed from it, so nothing is coerced: `no` stays the code for Norway, and `010` a product's.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NoReturn

import yaml

from ledger.problems import Invalid

_DEEPEST = 8
# Where YAML needs a space: in an indent, or after a dash or a key. Word processors put these there.
_HARD_SPACE = re.compile(r"^[ -]*(?:\w+:)?[\xa0\u2007\u202f\u3000]", re.MULTILINE)


class DocumentError(Invalid):
    def __init__(self, line: int, cause: str, clause: int | None = None) -> None:
        super().__init__(f"Line {line}: {cause}", param="document")
        self.line, self.cause, self.clause = line, cause, clause


def quoted(value: str) -> str:
    return f"“{''.join(c if c.isprintable() else ' ' for c in value[:60])}”"


@dataclass(frozen=True)
class Part:
    node: yaml.Node
    # What an error calls it.
    name: str
    # The clause that it lies in, from 1.
    clause: int | None = None

    def refuse(self, problem: str) -> NoReturn:
        raise DocumentError(self.node.start_mark.line + 1, f"{self.name} {problem}.", self.clause)

    @property
    def runs_on(self) -> bool:
        """Unquoted text over several lines, which YAML joins into one value."""
        is_bare = isinstance(self.node, yaml.ScalarNode) and not self.node.style
        return is_bare and self.node.end_mark.line > self.node.start_mark.line

    def members(self, known: Collection[str], *required: str) -> dict[str, "Part"]:
        if not isinstance(self.node, yaml.MappingNode):
            self.refuse(f"must be a set of keys, among {', '.join(known)}")
        found: dict[str, Part] = {}
        for key_node, node in self.node.value:
            name = replace(self, node=key_node, name="A key").text()
            key = replace(self, node=key_node, name=quoted(name))
            if name not in known:
                near = get_close_matches(name.lower(), known, 1)
                key.refuse(f"is not a key here: use {near[0] if near else 'one of ' + ', '.join(known)}")
            if name in found:
                key.refuse("is given twice")
            found[name] = replace(self, node=node, name=name)
        for name in required:
            if name not in found:
                self.refuse(f"lacks its {name}")
        return found

    def items(self) -> list["Part"]:
        """One item may be written without its list."""
        if isinstance(self.node, yaml.SequenceNode):
            return [replace(self, node=node) for node in self.node.value]
        return [self]

    def text(self, longest: int = 128) -> str:
        if not isinstance(self.node, yaml.ScalarNode):
            self.refuse("must be one value: put quotes round any that holds a colon or brackets")
        value = str(self.node.value).strip()
        if not value or self.node.tag.endswith(":null"):
            self.refuse("has no value")
        if len(value) > longest:
            self.refuse(f"is over {longest:,} characters")
        if any((c < " " and c not in "\n\t") or "\ud800" <= c <= "\udfff" for c in value):
            self.refuse("holds a control character")
        return value


def outline_of(text: str, name: str) -> Part:
    try:
        _check_plain(text)
        node = yaml.compose(text, yaml.SafeLoader)
    except yaml.reader.ReaderError as error:
        raise DocumentError(
            text.count("\n", 0, error.position) + 1, "It holds a control character."
        ) from None
    except yaml.MarkedYAMLError as error:
        if found := _HARD_SPACE.search(text):
            line = text.count("\n", 0, found.end()) + 1
            raise DocumentError(line, "It holds a no-break or wide space: type a plain one.") from None
        raise _unreadable(error) from None
    except (OverflowError, ValueError):
        line = text.count("\n", 0, max(text.find("\\U"), 0)) + 1
        raise DocumentError(line, "An escape or a number here is out of range.") from None
    if node is None:
        raise DocumentError(1, f"{name} is empty.")
    return Part(node, name)


def _check_plain(text: str) -> None:
    """Whoever approves a text must be able to read it as it stands."""
    depth = documents = 0
    for event in yaml.parse(text, yaml.SafeLoader):
        line = event.start_mark.line + 1 if event.start_mark else 1
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        documents += isinstance(event, yaml.DocumentStartEvent)
        if getattr(event, "anchor", None):
            raise DocumentError(line, "Anchors and aliases (& and *) are not allowed: write the value out.")
        if getattr(event, "tag", None):
            raise DocumentError(line, "Tags (!) are not allowed.")
        if depth > _DEEPEST:
            raise DocumentError(line, "It is nested too deeply.")
        if documents > 1:
            raise DocumentError(line, "A second document begins here: give one policy at a time.")


def _unreadable(error: yaml.MarkedYAMLError) -> DocumentError:
    problem, mark = error.problem or "", error.problem_mark
    if "'\\t'" in problem:
        problem = "indent with spaces, not tabs"
    elif problem.startswith("mapping values"):
        problem = "check its indent, and put quotes round a value that holds a colon"
    elif error.context_mark and ("end of stream" in problem or "flow" in (error.context or "")):
        problem, mark = "a quote or a bracket that opens here is not closed", error.context_mark
    return DocumentError(mark.line + 1 if mark else 1, f"This is not YAML: {problem}.")


class _Writer(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_sequence(
        self, tag: str, sequence: Any, flow_style: bool | None = None
    ) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, all(isinstance(item, str) for item in sequence))

    def write_plain(self, text: str, split: bool = True) -> None:
        """A label is never broken over lines."""
        super().write_plain(text, split and not self.flow_level)

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def written(tree: Mapping[str, Any]) -> str:
    return yaml.dump(dict(tree), Dumper=_Writer, sort_keys=False, allow_unicode=True, width=100)
