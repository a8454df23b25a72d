import csv
import io
import json
import re
import subprocess
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from shutil import which

import pytest
from asn1crypto.x509 import Certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from markdown_it import MarkdownIt
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext
from pypdf import PdfReader

from ledger.problems import Unavailable
from ledger.verifier.report.pdf import Pdf
from reports.excerpts import excerpt
from reports.forms import FORMS, as_csv, as_html, as_json
from reports.forms.typesetting import typeset
from reports.snapshot import Fault, Subject
from tests.reports.logs import BUSY, refused, snapshot, turn

SECTIONS = [
    *("1. Findings", "2. Integrity and completeness", "3. Funnel and backlog", "4. The three obligations"),
    *("5. Outcomes by group", "6. Human oversight", "7. Controls and their changes"),
    *("8. Findings, actions and attestation", "9. Escalations and repairs"),
]


def html_of(report):
    return "\n".join(block.html for block in as_html.blocks(as_json.document(report)))


def markdown(report):
    return FORMS["md"].render(report).decode()


@pytest.fixture(scope="module")
def crowded():
    """As much as a first page can be asked to hold."""
    texts = {"query": excerpt("£12,345 😀 年金 " + "W" * 500), "answer": "No."}
    report = snapshot(*BUSY, *[turn(19, topic="tax")] * 40, start=10, end=30, excerpts={10: texts})
    broken = replace(report.integrity, findings=(Fault("chain", 12, "Entry 13 does not follow entry 12."),))
    report = replace(report, integrity=broken, supersedes="q", firm=Subject("f", "Long Name " * 20, True))
    return report, FORMS["pdf"].render(report)


def test_the_first_page_answers_five_questions_and_the_contents_find_nine_sections(crowded):
    pdf = PdfReader(io.BytesIO(crowded[1]))
    first, second = (" ".join(page.extract_text().split()) for page in pdf.pages[:2])
    questions = ["Does the record verify?", "Is it complete?", "Who went unanswered?"]
    for words in (*questions, "Did a repair cross the line?", "What needs action?", "not a legal opinion"):
        assert words in first
    marks = {m.title: pdf.get_destination_page_number(m) + 1 for m in pdf.outline if not isinstance(m, list)}
    assert list(marks) == SECTIONS
    assert all(re.search(rf"{title}[ .]+{page}\b", second) for title, page in marks.items())
    assert f"Page 2 of {len(pdf.pages)}" in second


def test_the_pdf_prints_every_line_of_the_markdown_in_order(crowded):
    report, body = crowded
    pdf = PdfReader(io.BytesIO(body))
    printed, at = "".join("".join(page.extract_text() for page in pdf.pages).split()), 0
    title, *lines = markdown(report).splitlines()
    for line in lines:
        if not line.startswith(("| ---", "| At a glance")):
            bare = "".join(re.sub(r"^(#+|>|-) |\*\*|[|`]|\\(?=\W)", "", line).split())
            at = printed.find(bare, at)
            assert at >= 0, line
    assert title.startswith("# Supervisory report")
    listed = {name for name in pdf.named_destinations if not name.startswith(("section", "running"))}
    assert listed == {"late-escalation-5", "escalation-10", "escalation-12", "repair-7", "repair-8"}


def test_the_pdf_is_marked_as_pdf_a_3b_and_carries_its_sources(crowded):
    report, body = crowded
    pdf = PdfReader(io.BytesIO(body))
    assert (pdf.xmp_metadata.pdfaid_part, pdf.xmp_metadata.pdfaid_conformance) == ("3", "B")
    assert pdf.root_object["/OutputIntents"]
    assert (b"/Interpolate false" in body, b"/Interpolate true" in body) == (True, False)
    assert {spec.get_object()["/AFRelationship"] for spec in pdf.root_object["/AF"]} == {"/Data"}
    assert dict(pdf.attachments) == {
        "checkpoint.txt": [report.integrity.checkpoint.encode()],
        **{f"report.{format}": [FORMS[format].render(report)] for format in ("json", "md")},
        **{name: [table] for name, table in as_csv.tables(as_json.document(report)).items()},
    }


@pytest.mark.skipif(not which("pdftotext"), reason="needs Poppler")
def test_a_long_token_and_other_scripts_are_drawn_inside_the_margins(crowded):
    found = subprocess.run(
        ["pdftotext", "-bbox", "-", "-"], input=crowded[1], capture_output=True, check=True
    )
    words = re.findall(r'xMax="([\d.]+)"[^>]*>([^<]*)', found.stdout.decode())
    assert {"£12,345", "年金"} <= {word for _, word in words}
    assert sum(word.count("W") for _, word in words if "WW" in word) >= 185
    assert max(float(right) for right, _ in words) < 595.3 - 50


@pytest.mark.skipif(not which("pdftotext"), reason="needs Poppler")
def test_headline_figures_in_the_millions_stand_apart():
    figures = ["10,000,000", "9,598,900", "300,690", "100,410", "11,580", "9,840"]
    tiles = "".join(f'<div><p class="figure">{figure}</p></div>' for figure in figures)
    pdf = typeset(f'<link rel="stylesheet" href="asset:report.css"><div class="tiles">{tiles}</div>')
    found = subprocess.run(["pdftotext", "-bbox", "-", "-"], input=pdf, capture_output=True, check=True)
    words = re.findall(r'xMin="([\d.]+)"[^>]*xMax="([\d.]+)"[^>]*>(\d+,[^<]*)', found.stdout.decode())
    assert [word for *_, word in words] == figures
    assert min(float(after[0]) - float(before[1]) for before, after in pairwise(words)) > 10
    assert float(words[-1][1]) < 595.3 - 50


def test_a_character_that_no_font_has_is_spelt_out_and_not_logged(caplog):
    [page] = PdfReader(io.BytesIO(typeset("<p>£ 年 \U00012000</p>"))).pages
    assert page.extract_text().split() == ["£", "年", "\\U00012000"]
    assert "notdef" not in caplog.text


def test_letters_are_not_joined_into_a_ligature_that_a_customer_may_also_type():
    assert Pdf(typeset("<p>\ufb01 first</p>")).pages == [["\ufb01 first"]]


def test_small_groups_say_so_and_others_are_charted():
    report = snapshot(*[turn(1, topic="tax")] * 27, *[refused(1, topic="tax")] * 3, refused(1, topic="debt"))
    assert "| Tax | 3 | 0 | 0 | 3 | 30 | 10.0% | 2.1% to 26.6% |" in markdown(report)
    assert "| Debt | 1 | 0 | 0 | 1 | 1 | Too few to say | 2.5% to 100.0% |" in markdown(report)
    assert html_of(report).count("<svg") == 6


def test_a_version_says_what_it_supersedes_and_every_caveat_is_always_printed():
    for report in (snapshot(*BUSY, supersedes="old"), snapshot(turn(1), start=2, end=3, supersedes="old")):
        text, caveats = markdown(report), json.loads(FORMS["json"].render(report))["caveats"]
        assert "This version supersedes report old." in text
        assert "not_complete" in caveats
        assert [id for id, words in caveats.items() if f"\n{words}\n" not in text] == []


def test_a_label_cannot_add_a_cell_a_line_or_markup():
    label = "a | **b** <img src=x>\n## {id} @end"
    report = snapshot(*[refused(1, product=label, assistant=label, model=label, reason=label)] * 30)
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown(report))
    assert sum(token.type == "heading_open" and token.tag == "h2" for token in tokens) == len(SECTIONS)
    assert "html_inline" not in {child.type for token in tokens for child in token.children or ()}
    html = html_of(report)
    assert "<td>a &#124; &#42;&#42;b&#42;&#42; &lt;img src=x&gt; ↵ ## {id} @end</td>" in html
    assert "<img" not in html


def test_attached_tables_keep_text_and_numbers_and_disarm_formulas():
    typed = ['He said "no", £5', "年金", "-5.00", "=1+1", "@SUM(A1)", "-2+3", "＝1"]
    excerpts = {index: {"query": text, "answer": ""} for index, text in enumerate(typed)}
    tables = as_csv.tables(as_json.document(snapshot(*[refused(1, product="+cmd")] * 7, excerpts=excerpts)))
    rows = {
        name: list(csv.DictReader(io.StringIO(body.decode("utf-8-sig")))) for name, body in tables.items()
    }
    assert [row["excerpts.query"] for row in rows["escalations.csv"]] == [
        *typed[:3],
        *(f"'{t}" for t in typed[3:]),
    ]
    assert "'+cmd" in [row["group"] for row in rows["outcomes.csv"]]
    assert {"figure": "volume.escalated", "value": "7"} in rows["figures.csv"]


@pytest.fixture
def certify(settings, tmp_path):
    def certify(days=1):
        key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
        name = x509.Name.from_rfc4514_string("CN=Test operator")
        builder = x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(days=9), now + timedelta(days=days)
        )
        usage = x509.KeyUsage(True, True, *[False] * 7)
        certificate = builder.add_extension(usage, critical=True).sign(key, hashes.SHA256())
        locked = serialization.BestAvailableEncryption(b"secret")
        (path := tmp_path / "signer.p12").write_bytes(
            pkcs12.serialize_key_and_certificates(b"signer", key, certificate, None, locked)
        )
        settings.PDF_CERTIFICATE, settings.PDF_CERTIFICATE_PASSWORD = str(path), "secret"
        return Certificate.load(certificate.public_bytes(serialization.Encoding.DER))

    return certify


def test_a_signed_pdf_validates_until_a_byte_is_changed(certify, crowded):
    trusted = ValidationContext(trust_roots=[certify()])
    body = FORMS["pdf"].render(snapshot(turn(1)))

    def status(pdf):
        [signature] = PdfFileReader(io.BytesIO(pdf)).embedded_signatures
        return validate_pdf_signature(signature, trusted)

    assert (status(body).bottom_line, status(body).coverage.name) == (True, "ENTIRE_FILE")
    assert not status(body.replace(b"%PDF-1.7", b"%PDF-1.6", 1)).intact
    signed = PdfReader(io.BytesIO(body))
    assert (signed.xmp_metadata.pdfaid_part, "report.json" in signed.attachments) == ("3", True)
    assert PdfFileReader(io.BytesIO(crowded[1])).embedded_signatures == []


@pytest.mark.parametrize(
    ("days", "setting", "cause"),
    [
        (1, "PDF_CERTIFICATE", "cannot be read"),
        (1, "PDF_CERTIFICATE_PASSWORD", "password"),
        (-1, "", "expired"),
    ],
)
def test_a_certificate_that_cannot_be_used_stops_the_report(certify, settings, days, setting, cause):
    certify(days)
    if setting:
        setattr(settings, setting, "wrong")
    with pytest.raises(Unavailable, match=cause):
        FORMS["pdf"].render(snapshot(turn(1)))
