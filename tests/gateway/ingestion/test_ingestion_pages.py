import io
import json

import pytest

from ledger import signer
from ledger.models import Entry, Job
from supervisors.models import Case
from tests.cast import PROHIBITED
from tests.gateway.ingestion.samples import csv_of, run, sidecar_lines


def send(cast, data, **form):
    form = {"do": "upload", "assistant": cast.assistant.slug, "file": io.BytesIO(data)} | form
    return cast.browser("engineer").post(f"/firms/{cast.slug}/ingestion", form, follow=True)


def test_an_upload_shows_its_progress_and_then_its_rejects(cast):
    assert "Reading the file" in send(cast, csv_of((1, "2026-05-01"), (2, "01/02/2026"))).text
    cast.run_jobs()
    html = cast.browser("engineer").get(f"/firms/{cast.slug}/ingestion").text
    assert "1 recorded, 0 duplicates, 1 rejected." in html
    assert "Row 3<" in html
    assert "hx-trigger" not in html


def test_a_check_uses_the_forms_options_and_records_nothing(cast):
    send(cast, csv_of((2, "01/02/2026")), dry_run="true", date_order="dmy", time_zone="Asia/Tokyo")
    cast.run_jobs()
    html = cast.browser("engineer").get(f"/firms/{cast.slug}/ingestion").text
    assert "1 would be recorded" in html
    assert "read in Asia/Tokyo" in html
    assert not cast.leaves("turn")


@pytest.mark.parametrize(
    ("data", "zone", "status", "cause"),
    [
        (b"", "UTC", 400, "empty"),
        (b"a", "Mars", 400, "such as Europe/London"),
        (b"a" * 2001, "UTC", 413, "split it"),
    ],
    ids=["empty", "zone", "size"],
)
def test_a_bad_upload_comes_back_with_its_cause(cast, settings, data, zone, status, cause):
    settings.MAX_BODY_BYTES = 2000
    response = send(cast, data, time_zone=zone)
    assert (response.status_code, cast.rows(Job)) == (status, [])
    assert cause in response.text
    assert f'value="{zone}"' in response.text


def test_the_supervisor_sees_completeness_findings_on_the_firms_page(cast):
    cast.post_event(sequence=1)
    index = cast.post_event(sequence=3)
    html = cast.browser("supervisor").get(f"/firms/{cast.slug}/overview").text
    assert "helper: a gap in its sequence.</strong> 1 numbered turn never arrived: 2." in html
    assert f'/log/{index}">See the latest' in html


@pytest.mark.parametrize("damage", [{"assistant": None}, {"sequence": "2"}, {"occurred_at": "2026"}])
def test_a_tampered_leaf_does_not_take_the_firms_page_down(cast, damage):
    index = cast.post_event(sequence=1)
    leaf = json.loads(cast.rows(Entry, index=index)[0].leaf)
    leaf["facts"] |= damage
    with cast.as_owner() as owner:
        owner.execute(
            "UPDATE ledger_entry SET leaf = %s WHERE index = %s", [json.dumps(leaf).encode(), index]
        )
    assert cast.browser("supervisor").get(f"/firms/{cast.slug}/overview").status_code == 200


def test_a_sidecars_turns_can_be_read_and_reported(cast):
    run(cast, b"".join(sidecar_lines("passthrough", "repaired", "escalated")))
    officer = cast.browser("officer")
    html = officer.get(f"/firms/{cast.slug}/cases/{cast.rows(Case)[0].id}").text
    assert PROHIBITED in html
    assert "the sidecar log holds no replies" in html
    for leaf in cast.leaves("turn"):
        assert "proven only from its import" in officer.get(f"/firms/{cast.slug}/log/{leaf.index}").text
    signer.sign(cast.firm)
    assert "proven only from its import" in cast.api("officer").get("/v1/report.md").text
