import csv
import gzip
import io
import json
import zipfile
from datetime import datetime
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway.ingestion.events import Event
from gateway.ingestion.files.reading import Options, read_transcript
from ledger.problems import Invalid, Problem, TooLarge

HEADER = ["id", "occurred_at", "query", "response", "customer_ref", "sequence", "vulnerable"]
ROWS = [
    ["1001", "2026-05-01T09:30:00Z", 'He said "no"; why?', "It costs £5, or €6.\nAsk us.", "007", 1, True],
    ["1002", "2026-05-14T17:05:09Z", "Pensión\ttax | fees?", "I can’t help.", None, 1200, False],
]
ITEMS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
EVENTS = [Event.read(item) for item in ITEMS]
SHORT = "id,occurred_at,query,response,product\n"
WHEN = "2026-05-01T09:30:00Z"


def table(rows=(HEADER, *ROWS), **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def workbook(*sheets, change=lambda book: None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(out)
    return out.getvalue()


def rezipped(data, name, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return out.getvalue()


def transcript(data, zone="UTC", **options):
    return read_transcript(
        data.encode() if isinstance(data, str) else data, Options(ZoneInfo(zone), **options), 2**28
    )


def turns(data, **options):
    return [turn for _, turn in transcript(data, **options)]


def faults(data):
    return {row.number: str(turn) for row, turn in transcript(data) if isinstance(turn, Problem)}


LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)
TYPED = [[int(row[0]), datetime.fromisoformat(row[1][:-1]), *row[2:]] for row in ROWS]
TITLES = [["Transcripts; May, 2026"], ["Exported by", "Jo"], []]
SAVED = {
    **{f"separator {s!r}": table(delimiter=s) for s in ",;\t|"},
    **{e: table().encode(e) for e in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    **{f"line end {end!r}": table().replace("\n", end) for end in ("\r\n", "\r")},
    "all quoted": table(quoting=csv.QUOTE_ALL),
    "padded": table(quoting=csv.QUOTE_ALL).replace('","', '" , "'),
    "declared separator": "sep=:\n" + table(delimiter=":"),
    "header as words": table(
        [[" ID", "Occurred At", "QUERY ", "Response", "customerRef", "Sequence", "Vulnerable?"], *ROWS]
    ),
    "other names": table(
        [["event_id", "timestamp", "question", "answer", "customer id", *HEADER[5:]], *ROWS]
    ),
    "titles, gaps and a total": table(
        [*TITLES, HEADER, ROWS[0], [], [""] * 7, ROWS[1], ["Total", *[""] * 4, 1201]]
    ),
    "reversed, with an index": table([[n or "", *row[::-1]] for n, row in enumerate([HEADER, *ROWS])]),
    "trailing separators": table([HEADER, *[[*row, ""] for row in ROWS]]),
    "two files joined": table([HEADER, ROWS[0]]) + "\ufeff" + table([HEADER[::-1], ROWS[1][::-1]]),
    "numbers formatted": table(
        [HEADER, ["1,001", *ROWS[0][1:5], "1.0", "Yes"], ["1,002", *ROWS[1][1:4], "NULL", "1.200", "0"]]
    ),
    "ids through a float": table([HEADER, *[[f"{row[0]}.0", *row[1:]] for row in ROWS]]),
    "fenced": f"```csv\n{table()}```\n",
    "gzipped": gzip.compress(table().encode()),
    "jsonl": LINES,
    "jsonl from PowerShell": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "jsonl with a comment": f"// May\n{LINES}",
    "json list": json.dumps(ITEMS),
    "json wrapped": json.dumps({"count": 2, "tags": ["a"], "events": ITEMS}, indent=2),
    "json objects indented": "\n".join(json.dumps(item, indent=2) for item in ITEMS),
    "json keys in capitals": json.dumps(
        {"Data": [{k.upper(): v for k, v in item.items()} for item in ITEMS]}
    ),
    "json by column": json.dumps({name: {n: item[name] for n, item in enumerate(ITEMS)} for name in HEADER}),
    "json by label": json.dumps(dict(enumerate(ITEMS)), indent=2),
    "xlsx as text": workbook([HEADER, *ROWS]),
    "xlsx typed": workbook([*TITLES, [None, *HEADER], *[[None, *row] for row in TYPED]]),
    "xlsx over sheets": workbook([["Read me"]], [HEADER, TYPED[0]], [HEADER, TYPED[1]]),
    "xlsx zeros by format": workbook(
        [HEADER, [*ROWS[0][:4], 7, *ROWS[0][5:]], ROWS[1]],
        change=lambda book: setattr(book.worksheets[0]["E2"], "number_format", "000"),
    ),
    "xlsx wrong dimension": rezipped(
        workbook([HEADER, *ROWS]), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"A1:G3", b"A1:A1")
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_however_a_file_was_saved_it_holds_the_same_turns(name):
    assert turns(SAVED[name]) == EVENTS


TEXT = st.text('ab,;\t|"\n \x00\u2028é年', min_size=1).filter(str.strip)


@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=4), st.sampled_from(",;\t|"), st.booleans())
def test_what_pythons_csv_module_writes_is_read_back(pairs, separator, quote_all):
    rows = [HEADER[:4], *[[n, WHEN, *pair] for n, pair in enumerate(pairs)]]
    read = turns(table(rows, delimiter=separator, quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL))
    kept = str if quote_all else str.strip
    assert [(kept(t.query), kept(t.response)) for t in read] == [(kept(q), kept(r)) for q, r in pairs]


def test_tab_separated_text_need_not_be_quoted():
    [turn] = turns(f'id\toccurred_at\tquery\tresponse\n1\t{WHEN}\t"APR" means what?\tThe yearly cost.')
    assert turn.query == '"APR" means what?'


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"2,{WHEN},Fees, or not?,None.,", "more cells than the header"),
        (f'2,{WHEN},Fees?,"It was cut sho', "not closed"),
        (f'2,{WHEN},"He said \\"no\\"",Yes.,', "not doubled"),
        (f"2,{WHEN},Fees?,Line one\nline two,ISA", "split over two lines"),
        (f"2,{WHEN},#NAME?,Yes.,", "spreadsheet's error"),
        (f"1.23457E+15,{WHEN},Fees?,None.,", "lost digits"),
        (f"2,{WHEN},,None.,", "query is required"),
        ("2,,,,", "occurred_at is required"),
    ],
)
def test_a_damaged_row_is_rejected_by_its_line_and_the_rest_are_read(row, cause):
    text = f'Title\n\n{SHORT}1,{WHEN},"Two\nlines",Yes.,\n{row}\n3,{WHEN},Fees?,None.,\n'
    assert cause in faults(text)[6]
    assert [turn.id for turn in turns(text) if isinstance(turn, Event)] == ["1", "3"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "2", "query": "cut sho', "ends part of the way"),
        (json.dumps(ITEMS[0] | {"sequence": float("nan")}), "sequence is NaN"),
        (json.dumps(ITEMS[0])[:-1] + ', "id": "2"}', "repeats a key"),
        (json.dumps(ITEMS[0] | {"ID": "2"}), "2 keys for id"),
        ("[" * 100_000, "nested too deeply"),
        ("17", "not a JSON object"),
    ],
    ids=range(6),
)
def test_a_bad_line_of_jsonl_costs_only_itself(line, cause):
    text = LINES.replace("\n", f"\n\n{line}\n", 1)
    assert list(faults(text)) == [3]
    assert cause in faults(text)[3]
    assert turns(text)[::2] == EVENTS


def test_a_row_is_numbered_as_its_editor_shows_it():
    items = [ITEMS[0], ITEMS[1] | {"query": None}]
    assert list(faults(json.dumps({"events": items}, indent=1))) == [12]
    assert list(faults(json.dumps(items))) == [2]
    assert list(faults(workbook([*TITLES, HEADER, ROWS[0], [], ROWS[1][:2]]))) == [7]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (" \n", "empty"),
        ("id,query,response\n1,a,b", "row 1 has no column for occurred_at"),
        ("id,occurred_at,query,Query,response\n", "2 columns for query"),
        ("Dear Sir,\nplease find attached", "names the columns"),
        (json.dumps(ITEMS, indent=1)[:-30], "Line 1[78] is not valid JSON"),
        (workbook([HEADER])[:-40], "not a readable XLSX"),
        (b"\xd0\xcf\x11\xe0" + bytes(9), "save it as XLSX or CSV"),
        (table().encode() + b"\xff", "not valid UTF-8"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(data, cause):
    with pytest.raises(Invalid, match=cause):
        transcript(data)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [("cp1251", "Что такое вклад?"), ("shift_jis", "年金とは何ですか"), ("mac_roman", "I can’t")],
)
def test_another_code_page_is_read_only_when_it_is_named(encoding, text):
    data = f"{SHORT}1,{WHEN},{text},Yes.,".encode(encoding)
    with pytest.raises(Invalid, match="--encoding"):
        transcript(data)
    assert turns(data, encoding=encoding)[0].query == text


def test_a_column_named_for_utc_is_not_read_in_the_firms_zone():
    [turn] = turns("id,Timestamp (UTC),query,response\n1,2026-05-01 09:30,a,b", zone="Asia/Tokyo")
    assert turn.occurred_at == datetime.fromisoformat(WHEN)


def test_a_workbook_that_unpacks_out_of_all_proportion_is_refused():
    with pytest.raises(TooLarge, match="unpacks"):
        transcript(rezipped(workbook([HEADER]), "xl/worksheets/sheet1.xml", lambda xml: xml + b" " * 2**25))


def test_a_workbook_with_xml_entities_is_refused():
    def with_entity(xml):
        return b'<!DOCTYPE worksheet [<!ENTITY a "b">]>' + xml[xml.index(b"<worksheet") :]

    with pytest.raises(Invalid, match="not a readable XLSX"):
        transcript(rezipped(workbook([HEADER, *ROWS]), "xl/worksheets/sheet1.xml", with_entity))


def test_a_row_numbered_in_the_billions_is_not_counted_up_to(monkeypatch):
    monkeypatch.setattr("gateway.ingestion.files.rows.MAX_ROWS", 1000)
    far = rezipped(
        workbook([HEADER, *ROWS]),
        "xl/worksheets/sheet1.xml",
        lambda x: x.replace(b'row r="3"', b'row r="3000000000"'),
    )
    with pytest.raises(TooLarge, match="rows"):
        transcript(far)
