import gzip
import json

import pytest

from gateway.ingestion import imports
from gateway.models import Reject, Turn
from ledger.models import Content, Job
from ledger.problems import Invalid
from ledger.verification import verify
from supervisors.models import Case
from tests.cast import ANSWERED, Cast, event
from tests.commands import in_process
from tests.gateway.ingestion.samples import csv_of, run, sidecar_lines
from tests.service import aaramse, eventually


def numbered(count):
    return csv_of(*[(n, "2026-05-01T09:30:00Z") for n in range(count)])


def counts(result):
    return result["recorded"], result["duplicates"], [reject["row"] for reject in result["rejected"]]


def test_a_file_and_a_post_of_one_event_are_duplicates_of_each_other(database):
    cast = Cast(time_zone="Europe/London")
    cast.post_event(id=1, occurred_at="2026-05-14T08:30:00Z", response=ANSWERED["response"] + "\r\n")
    result = run(cast, csv_of((1, "14/05/2026 09:30"), (2, "01/05/2026 10:30")))
    assert counts(result) == (1, 1, [])
    assert result["notes"] == [
        "Times with no offset were read in Europe/London.",
        "Dates were read day first, as other rows of the file show.",
    ]
    assert cast.api().post("/v1/events", event(id="2")).status_code == 200


def test_an_import_is_an_entry_with_its_counts(cast):
    result = run(cast, csv_of((1, "2026-05-01"), (1, "2026-05-01"), (1, "2026-05-02"), (2, "soon")))
    assert counts(result) == (1, 1, [4, 5])
    [entry] = cast.leaves("import")
    expected = {"rows": 4, "recorded": 1, "duplicates": 1, "rejected": 2, "format": "csv", "complete": True}
    assert entry.facts.items() >= expected.items()
    assert entry.index == result["index"]
    assert {(r.route, r.row, r.field) for r in cast.rows(Reject)} == {
        ("import", 4, "id"),
        ("import", 5, "occurred_at"),
    }


def test_a_dry_run_foretells_the_import_and_writes_nothing(cast, monkeypatch):
    monkeypatch.setattr(imports, "CHUNK", 2)
    cast.post_event(id=0)
    data = numbered(3) + csv_of((1, "2026-05-01T09:30:00Z"), (2, "2026-06-01"), (9, "soon"))
    size = len(cast.leaves())
    foretold = run(cast, data, dry_run=True)
    assert (len(cast.leaves()), cast.rows(Reject)) == (size, [])
    assert counts(foretold) == counts(run(cast, data)) == (2, 2, [7, 8])


def test_an_interrupted_import_says_so_and_a_second_run_finishes_it(cast, monkeypatch):
    monkeypatch.setattr(imports, "CHUNK", 2)

    def interrupt(now):
        if now.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(cast, numbered(5), on_progress=interrupt)
    assert counts(run(cast, numbered(5))) == (3, 2, [])
    assert [(e.facts["recorded"], e.facts["complete"]) for e in cast.leaves("import")] == [
        (2, False),
        (3, True),
    ]


def test_a_sidecar_log_keeps_its_decisions_and_leaves_its_hashes_behind(cast):
    lines = sidecar_lines("passthrough", "passthrough", "repaired", "escalated")
    assert counts(run(cast, b"".join(lines[:2]))) == (2, 0, [])
    assert counts(run(cast, b"".join(lines).replace(b"\n", b"\r\n"))) == (2, 2, [])
    turns = cast.leaves("turn")
    assert [turn.facts["decision"] for turn in turns] == [
        "passthrough",
        "passthrough",
        "repaired",
        "escalated",
    ]
    assert {(turn.facts["source"], turn.facts["verdict"]) for turn in turns} == {("imported", None)}
    assert [(case.index, case.reason) for case in cast.rows(Case)] == [(turns[3].index, "harm")]
    stored = repr(
        [cast.leaves(), [c.body for c in cast.rows(Content)], [t.sent_as.hex() for t in cast.rows(Turn)]]
    )
    assert not [line for line in lines if json.loads(line)["hash"] in stored]
    assert verify(cast.firm).ok


@pytest.mark.parametrize(
    ("damage", "line"),
    [
        (lambda a, b, c: [a, b"\n", b, c.replace(b"escalated", b"repaired")], 4),
        (lambda a, b, c: [a, c], 2),
        (lambda a, b, c: [b, c], 1),
        (lambda a, b, c: [a, b, c[:50]], 3),
        (lambda a, b, c: [a[:50] + b"\n", b, c], 1),
        (lambda a, b, c: [a, json.dumps(event()).encode()], 2),
    ],
    ids=["edited", "removed", "headless", "torn", "first line cut", "an event added"],
)
def test_a_broken_sidecar_log_is_refused_whole_by_its_line(cast, damage, line):
    with pytest.raises(Invalid, match=f"does not verify.*line {line} "):
        run(cast, b"".join(damage(*sidecar_lines("passthrough", "repaired", "escalated"))))
    assert not cast.leaves("turn")
    assert [reject.code for reject in cast.rows(Reject)] == ["broken_log"]


@pytest.mark.parametrize(("name", "size"), [("gateway_demo.jsonl", 4), ("interventions.first7.jsonl", 7)])
def test_the_reference_sidecars_logs_import(cast, shared_data, name, size):
    data = (shared_data / "sidecar-logs" / name).read_bytes()
    assert counts(run(cast, data)) == (size, 0, [])
    decisions = [json.loads(line)["decision"] for line in data.splitlines()]
    assert [turn.facts["decision"] for turn in cast.leaves("turn")] == decisions


def test_the_command_refuses_an_ambiguous_date_until_it_is_told_the_order(cast, tmp_path):
    name, path = f"{cast.slug}/{cast.assistant.slug}", tmp_path / "may.csv"
    path.write_bytes(csv_of((1, "01/02/2026 09:30")))
    refused = in_process("import", name, path, "--json")
    assert refused.returncode == 1
    assert "--date-order" in json.loads(refused.stdout)["rejected"][0]["error"]
    told = aaramse("import", name, path, "--date-order", "mdy", "--time-zone", "America/Chicago")
    assert (told.returncode, told.stdout.splitlines()[0]) == (0, "Recorded: 1. Duplicates: 0. Rejected: 0.")
    assert "America/Chicago" in told.stdout
    assert cast.leaves("turn")[0].facts["occurred_at"] == "2026-01-02T15:30:00.000000Z"


def test_the_command_names_a_bad_file_in_one_line(cast):
    done = aaramse("import", f"{cast.slug}/{cast.assistant.slug}", "-", "--json", input="id,query,response\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "aaramse: The header on row 1 has no column for occurred_at.\n"


def upload(cast, data, query=""):
    return cast.api("engineer").post(
        f"{cast.url}/imports?assistant={cast.assistant.slug}{query}", data, "text/csv"
    )


def test_an_upload_that_cannot_be_read_ends_in_an_error_and_drops_its_body(cast, outsider):
    id = upload(cast, b"Dear Sir").json()["id"]
    cast.run_jobs()
    state = eventually(lambda: cast.api("engineer").get(f"{cast.url}/imports/{id}").json()["error"])
    assert "names the columns" in state["message"]
    assert cast.rows(Job, id=id)[0].body is None
    assert outsider.api("engineer").get(f"{outsider.url}/imports/{id}").status_code == 404


@pytest.mark.parametrize("name", ["time_zone", "date_order", "encoding", "dry_run"])
def test_a_bad_option_is_refused_before_a_job_starts(cast, name):
    response = upload(cast, numbered(1), f"&{name}=hex")
    assert (response.status_code, response.json()["error"]["param"]) == (400, name)
    assert not cast.rows(Job, kind="import")


def test_a_firm_has_only_a_few_uploads_under_way(cast, monkeypatch):
    monkeypatch.setattr("ledger.jobs._send", lambda *ids: None)
    responses = [upload(cast, numbered(1)) for _ in range(imports.MAX_UNFINISHED + 1)]
    assert [response.status_code for response in responses[-2:]] == [202, 429]
    cast.run_jobs()
    assert upload(cast, numbered(1)).status_code == 202
    cast.run_jobs()


def test_an_erasure_waits_for_an_upload_that_may_hold_the_customer(cast):
    def erase():
        return cast.api("officer").post(f"{cast.url}/erasures", {"customer_ref": "C-1", "reason": "Asked."})

    upload(cast, json.dumps(event(customer_ref="C-1")))
    assert erase().json()["error"]["code"] == "import_under_way"
    cast.run_jobs()
    assert erase().status_code == 201
    assert cast.texts(cast.leaves("turn")[0].index) is None


def test_a_worker_imports_an_upload_and_drops_its_body(cast, service):
    with service.client(cast.token("engineer")) as client:
        address = f"{cast.url}/imports"
        body = iter([gzip.compress(numbered(3) + b"9,soon,a,b\n")])
        started = client.post(address, params={"assistant": cast.assistant.slug}, content=body)
        assert started.status_code == 202
        address += f"/{started.json()['id']}"
        assert counts(eventually(lambda: client.get(address).json()["result"])) == (3, 0, [5])
        assert client.get(address).json()["progress"] == {"done": 4, "rows": 4}
    assert [job.body for job in cast.rows(Job, kind="import")] == [None]
    assert cast.leaves("import")[0].actor == cast.person("engineer").actor
