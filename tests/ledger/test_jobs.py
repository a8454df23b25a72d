from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from aaramse.celery import app
from ledger import jobs
from ledger.access.scope import firm_scope
from ledger.append import Draft, append
from ledger.models import Job
from ledger.problems import Invalid


def submit(cast, run, settle=None):
    return jobs.submit(
        cast.firm, jobs.register(jobs.Kind(cast.slug, run, settle)), "system", {}, {"query": "text"}
    )


def lapse(cast):
    with firm_scope(cast.firm):
        Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def messages_for(job):
    with connection.cursor() as cursor:
        body = "convert_from(decode(message->>'body', 'base64'), 'UTF8')"
        cursor.execute(f"SELECT count(*) FROM pgmq.q_aaramse WHERE {body} LIKE %s", [f"%{job.id}%"])
        return cursor.fetchone()[0]


def test_a_job_runs_once_however_often_it_is_delivered_and_drops_its_text(cast):
    ran = []
    job = submit(
        cast, lambda job: (ran.append(jobs.texts_of(job)), cast.run_jobs(), jobs.finish(job, {"n": 1}))
    )

    jobs.run(cast.firm.id, job.id)
    jobs.run(cast.firm.id, job.id)

    [row] = cast.rows(Job)
    assert (ran, row.status, row.result, row.body) == ([{"query": "text"}], "done", {"n": 1}, None)


def test_a_job_is_sent_on_commit_and_again_by_the_sweep_when_overdue(cast):
    submit(cast, lambda job: jobs.finish(job, {}))
    with firm_scope(cast.firm):
        job = submit(cast, lambda job: jobs.finish(job, {}))
        assert messages_for(job) == 0
    jobs.sweep()
    assert messages_for(job) == 1

    lapse(cast)
    jobs.sweep()
    jobs.sweep()

    assert messages_for(job) == 2
    cast.run_jobs()


def test_a_problem_ends_the_job_with_its_message(cast):
    def run(job):
        raise Invalid("That will not do.", param="x")

    submit(cast, run)
    cast.run_jobs()

    [row] = cast.rows(Job)
    assert (row.status, row.result["error"]["param"]) == ("error", "x")


def test_a_job_that_keeps_crashing_is_given_up(cast):
    submit(cast, lambda job: 1 / 0)
    for _ in range(jobs.MAX_ATTEMPTS):
        with pytest.raises(ZeroDivisionError):
            cast.run_jobs()
        lapse(cast)

    cast.run_jobs()

    assert cast.rows(Job)[0].result["error"]["code"] == "crashed"


def test_a_worker_that_stalled_past_its_lease_commits_nothing(cast):
    def stall_then_finish(job):
        lapse(cast)
        cast.run_jobs()
        with firm_scope(cast.firm):
            append(cast.firm, "system", Draft("late", {}))
            jobs.finish(job, {"by": "the stalled worker"})

    submit(cast, stall_then_finish, settle=lambda job: jobs.finish(job, {"by": "its successor"}))
    cast.run_jobs()

    assert (cast.rows(Job)[0].result, cast.leaves("late")) == ({"by": "its successor"}, [])


def test_a_lease_from_before_the_clock_stepped_back_has_lapsed(cast):
    job = submit(cast, lambda job: 1 / 0, settle=lambda job: jobs.finish(job, {"settled": True}))
    with pytest.raises(ZeroDivisionError):
        cast.run_jobs()
    cast.run_jobs()
    assert cast.rows(Job)[0].status == "running"
    with firm_scope(cast.firm):
        Job.objects.update(due_at=timezone.now() + timedelta(hours=2))

    jobs.sweep()
    cast.run_jobs()

    assert (messages_for(job), cast.rows(Job)[0].result) == (2, {"settled": True})


def test_after_one_failure_requests_leave_the_broker_to_the_sweep(cast, monkeypatch):
    tried = []

    def refuse(*arguments, **options):
        tried.append(arguments)
        raise TimeoutError

    monkeypatch.setattr(jobs, "_send", jobs._Sender())
    monkeypatch.setattr(jobs, "_BROKER_REST_S", 3600)
    with monkeypatch.context() as cut:
        cut.setattr(app, "send_task", refuse)
        waiting = [submit(cast, lambda job: jobs.finish(job, {})) for _ in range(3)]
    assert len(tried) == 1

    lapse(cast)
    jobs.sweep()

    later = submit(cast, lambda job: jobs.finish(job, {}))
    assert [messages_for(job) for job in (*waiting, later)] == [1, 1, 1, 1]
    cast.run_jobs()
