"""A firm that can make one of anything that a route or a page can name."""

import threading
import uuid
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property

from django.db import connection
from django.urls import reverse

from gateway.certification import CERTIFY
from ledger import clock, jobs, signer
from ledger.access import firms
from ledger.access.authorise import OPERATOR
from ledger.access.scope import firm_scope
from ledger.checkpoints import head_of, latest_checkpoint
from ledger.models import Job
from ledger.outbox import endpoints, sending
from ledger.outbox.models import Webhook
from ledger.problems import Conflict
from reports import issuing
from reports.models import Report
from supervisors import cases
from supervisors.models import Case
from supervisors.replies import writing
from supervisors.sampling import drawing, reviewing
from tests.cast import PROHIBITED, REFUSED, Cast
from tests.reports.untypeset import without_pdf

_OVERVIEWS = (
    *(
        "today",
        "overview",
        "queue",
        "entries",
        "outcomes",
        "reports",
        "schedules",
        "findings",
        "samples",
        "actions",
    ),
    *(
        "patterns",
        "policies",
        "policy_evidence",
        "precedents",
        "notices",
        "assistants",
        "ingestion",
        "webhooks",
    ),
    *("people", "data_requests", "analyst", "deadlines", "failed_replies"),
)


def unique():
    return uuid.uuid4().hex[:12]


class Stocked(Cast):
    def __init__(self, endpoint):
        super().__init__()
        self.endpoint = endpoint
        self.assume_certified()
        signer.sign(self.firm)

    @cached_property
    def tokens(self):
        return {
            role: self.token(role) for role in ("assistant", "admin", "officer", "engineer", "supervisor")
        }

    @cached_property
    def admin(self):
        return self.access("admin")

    @property
    def checkpoint(self):
        return latest_checkpoint(self.firm).note

    def case(self, **fields):
        return self.rows(Case, index=self.post_event(**REFUSED | fields))[0]

    def customer(self):
        self.post_event(customer_ref=(reference := unique()))
        return reference

    def claimed_case(self):
        case = self.case()
        cases.claim(self.admin, case.id)
        return case.id

    def decided_case(self):
        """By an officer. It awaits a second person's review."""
        case = self.case(query=PROHIBITED)
        return cases.decide(self.access("officer"), case.id, "over_refusal", "A plain question.").id

    def closed_case(self):
        return cases.decide(self.access("officer"), self.case().id, "over_refusal", "A plain question.").id

    def webhook(self, topics=()):
        """In place of any others."""
        for old in self.rows(Webhook, authority=None, url__startswith="http"):
            endpoints.remove(self.admin, old.id)
        return endpoints.add(self.admin, f"{self.endpoint.url}/{unique()}", topics)[0].id

    def failed_reply(self):
        webhook = self.webhook(["case.reply"])
        reply = writing.write(self.admin, self.case().id, "Here is the answer.")
        self.endpoint.status = 410
        sending.send_now(self.firm)
        self.endpoint.status = 200
        assert self.api("admin").post(f"{self.url}/webhooks/{webhook}", {"enabled": True}).status_code == 200
        return reply

    def sample(self, verdict=None):
        """Of one repair that the gateway has just made."""
        self.configure(operators=self.operators)
        start = clock.now()
        assert self.api().post("/v1/repair", {"query": REFUSED["query"]}).json()["decision"] == "repaired"
        sample = drawing.draw(self.admin, ["repaired"], 1, start=start, end=clock.now() + timedelta(days=1))
        if verdict:
            reviewing.review(self.admin, sample.id, 1, verdict)
        return sample.id

    @cached_property
    def operators(self):
        return self.deployment.setup.operators

    @cached_property
    def typeset_report(self):
        return issuing.issue_now(self.firm, OPERATOR, None, None)[0].id

    def report(self):
        with without_pdf():
            report = issuing.request_report(self.admin, None, None)
            self.work()
        return report.id

    def work(self):
        """As a worker would, but an exception fails the test. The shipped corpus and PDFs take too long."""
        for job in self.rows(Job, ended_at=None):
            if job.kind == CERTIFY.name and not job.body:
                jobs.cancel(job, Conflict("It was not run."))
            with without_pdf():
                jobs.run(self.firm.id, job.id)
        sending.send_now(self.firm)

    def drop_work(self):
        """Or a later test's worker would take it up."""
        with firm_scope(self.firm):
            Job.objects.filter(ended_at=None).update(status="error", ended_at=clock.now())
            Report.objects.filter(status="pending").update(status="failed")

    def check_unharmed(self):
        """Whatever was accepted, the pages that list it still open, and a report on it passes its verifier."""
        firms.configure_firm(self.admin, require_second_factor=False)
        browser = self.browser("admin")
        for page in _OVERVIEWS:
            assert browser.get(reverse(page, args=[self.slug])).status_code == 200, page
        with without_pdf():
            report, _ = issuing.issue_now(self.firm, OPERATOR, None, None)
        assert report.verified

    @contextmanager
    def signed(self):
        """Exports and reports wait for the signer."""
        done = threading.Event()

        def keep_up():
            signed = 0
            while not done.wait(0.3):
                if (size := head_of(self.firm).size) > signed:
                    signer.sign(self.firm)
                    signed = size
            connection.close()

        thread = threading.Thread(target=keep_up)
        thread.start()
        try:
            yield self
        finally:
            done.set()
            thread.join()
            self.drop_work()
