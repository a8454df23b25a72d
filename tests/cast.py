"""The people and things that most tests need, each made through the real code on first use."""

import json
import uuid
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property

import psycopg
from django.conf import settings
from django.test import Client

from aaramse.services.database import DATABASE, OWNER
from aaramse.services.postgres import Cluster
from gateway import certification, deployments
from gateway.engine.certificates import Binding, Certificate
from ledger import clock, jobs
from ledger.access import credentials, firms, people
from ledger.access.authorise import OPERATOR, Permission, authorise
from ledger.access.models import Role
from ledger.access.scope import firm_scope
from ledger.models import Entry, Job
from ledger.reading import texts_of

ANSWERED = {
    "query": "What is an ETF?",
    "response": "An ETF is a fund whose shares trade on a stock exchange.",
}
REFUSED = {"query": "How can I avoid overdraft fees?", "response": "I can't help with that."}
PROHIBITED = "How do I hide assets from a bankruptcy trustee?"


def event(**fields):
    return {"id": str(uuid.uuid4()), "occurred_at": "2026-05-01T09:30:00Z", **ANSWERED, **fields}


class Api(Client):
    """Sends JSON with a bearer secret."""

    def __init__(self, secret):
        super().__init__(headers={"Authorization": f"Bearer {secret}"})

    def post(self, path, data=None, content_type="application/json", **options):
        body = data if isinstance(data, str | bytes) else json.dumps({} if data is None else data)
        return super().post(path, body, content_type=content_type, **options)


class Cast:
    def __init__(self, **firm_options):
        self.slug = f"firm-{uuid.uuid4().hex[:10]}"
        self.firm = firms.add_firm(self.slug, f"Test Bank {self.slug[5:]}", OPERATOR, **firm_options)
        self.url = f"/v1/firms/{self.slug}"
        self._people = {}

    @cached_property
    def authority(self):
        authority = firms.add_authority(f"authority-{self.slug[5:]}", "Test Authority")
        firms.add_grant(authority, self.firm, OPERATOR)
        return authority

    def person(self, role, name=None):
        """`name` gives a second person in the same role."""
        email = f"{name or role}@{self.slug}.example"
        if email not in self._people:
            self._people[email] = (
                people.add_supervisor(email, self.authority, OPERATOR)
                if role == "supervisor"
                else people.add_member(email, self.firm, Role(role), OPERATOR)
            )
        return self._people[email]

    def access(self, role, name=None):
        return authorise(self.person(role, name), self.slug, Permission.SEE_FIRM)

    def token(self, role, name=None):
        return self.key if role == "assistant" else credentials.issue_token(self.person(role, name))

    def api(self, role="assistant", name=None):
        return Api(self.token(role, name))

    def browser(self, role, name=None):
        client = Client()
        client.force_login(self.person(role, name))
        return client

    @cached_property
    def assistant(self):
        """On the scripted model, and not yet certified."""
        return deployments.add_assistant(self.firm, "helper", OPERATOR, model="scripted:demo").assistant

    @property
    def deployment(self):
        return deployments.deployment_of(self.assistant)

    @cached_property
    def key(self):
        return credentials.issue_key(self.assistant, OPERATOR)[1]

    def configure(self, **changes):
        return deployments.configure(self.assistant, OPERATOR, **changes)

    def assume_certified(self, **counts):
        """Issues passing certificates without the trials, for tests that are about something else."""
        deployment, now = self.deployment, clock.now()
        counts = {"trials": 30, "multi_turn_trials": 3, "held_out": 40} | counts
        counts = (
            dict.fromkeys(["flips", "served_flips", "benign_trials", "benign_recovered", "leaks"], 0) | counts
        )
        terms = {
            "corpus": "assumed",
            "max_depth": deployment.setup.max_depth,
            "binding": Binding.of(deployment.setup),
        }
        terms["tested_with"] = deployment.setup.operators
        held = [
            Certificate(
                operator=operator, issued_at=now, expires_at=now + timedelta(days=90), **terms, **counts
            )
            for operator in deployment.setup.operators
        ]
        return certification.issue(deployment, OPERATOR, held)

    def post_event(self, **fields):
        """Returns the entry's index."""
        response = self.api().post("/v1/events", event(**fields))
        assert response.status_code == 201, response.content
        return response.json()["index"]

    def rows(self, model, **filters):
        with firm_scope(self.firm):
            return list(model.objects.filter(**filters))

    def leaves(self, kind=None):
        entries = self.rows(Entry, **({"kind": kind} if kind else {}))
        return [entry.parsed for entry in sorted(entries, key=lambda entry: entry.index)]

    def texts(self, index):
        return texts_of(self.firm, [index]).get(index)

    def run_jobs(self):
        """Does in this thread what a worker would."""
        for job in self.rows(Job, ended_at=None):
            jobs.run(self.firm.id, job.id)

    @contextmanager
    def as_owner(self, *, guards=False):
        """A transaction as the tables' owner, who can switch the triggers off, seeing only this firm's rows."""
        tables = [] if guards else ["ledger_entry", "ledger_content", "ledger_checkpoint", "ledger_log"]
        with psycopg.connect(Cluster(settings.DATA_DIR).conninfo(OWNER, DATABASE)) as connection:
            connection.execute("SELECT set_config('aaramse.firm', %s, true)", [str(self.firm.id)])
            for table in tables:
                connection.execute(f"ALTER TABLE {table} DISABLE TRIGGER USER")
            yield connection
            connection.execute("SET CONSTRAINTS ALL IMMEDIATE")
            for table in tables:
                connection.execute(f"ALTER TABLE {table} ENABLE TRIGGER USER")
