"""Verifiers are written from docs/report-format.md, so what it quotes must be what reports use."""

import json
import re
from pathlib import Path

from reports import excerpts
from reports.figures.counting import VERSION
from reports.forms import as_json, as_markdown, form
from reports.forms.filters import VOCABULARIES
from tests.reports.logs import BUSY, snapshot

PAGE = (Path(__file__).parents[2] / "docs" / "report-format.md").read_text()
*_, PATTERNS, WORDS, FORM = re.findall(r"^```\w+\n(.*?)^```$", PAGE, re.M | re.S)


def test_the_page_has_the_form_its_words_and_the_patterns():
    assert f"figures version {VERSION}," in PAGE
    assert form.source() == FORM
    assert json.loads(WORDS) == {name: vocabulary.words for name, vocabulary in VOCABULARIES.items()}
    patterns = dict(line.split(" ", 1) for line in PATTERNS.splitlines())
    assert patterns.pop("MARKUP") == as_markdown.MARKUP.pattern
    assert patterns == {name: getattr(excerpts, f"_{name}").pattern for name in patterns}


def test_the_page_names_every_member_of_the_json():
    def names(value):
        if isinstance(value, dict):
            yield from value
            value = list(value.values())
        for member in value if isinstance(value, list) else ():
            yield from names(member)

    report = as_json.document(snapshot(*BUSY, start=10, end=20))
    del report["caveats"]
    named = set(re.findall(r'[`"]([\w.]+)(?=[`"])', PAGE.replace(FORM, "")))
    assert set(names(report)) - {name.replace(".", "_") for name in named} == set()


def test_every_number_in_the_form_is_a_field_but_for_a_few_constants():
    fixed = re.sub(r"^@.*|\{[^}]*\}|^## \d|[Ss]ection \d", "", form.source(), flags=re.M)
    assert set(re.findall(r"\d+", fixed)) == {"30", "95", str(excerpts.LIMIT)}
