from ledger import clock
from ledger.access.scope import firm_scope
from reports import issuing
from reports.schedules import changes
from reports.schedules.calendars import Cadence, Calendar
from reports.schedules.terms import Terms
from tests.supervisors.urls.roles import OFFICERS, READERS

DAILY = {"cadence": "daily"}


def _maker(cast, role):
    """Someone on the role's side."""
    return cast.access("supervisor" if role == "supervisor" else "admin")


def _report(cast, role):
    return [issuing.request_report(_maker(cast, role), None, None).id]


def _schedule(cast, role):
    access = _maker(cast, role)
    with firm_scope(cast.firm):
        changes.schedules_of(access).update(ended_at=clock.now())
    return [changes.add(access, Terms(Calendar(Cadence.QUARTERLY, "UTC"))).id]


# The report is still being made, hence the 409s. The tests in tests/reports/schedules use issued ones.
PAGES = {
    ("reports", "preview"): (OFFICERS, 400, {"from": "soon"}),
    ("report", None): (READERS, 200, None),
    ("report_checkpoint", None): (READERS, 409, None),
    ("report", "supersede"): (READERS, 409, {}),
    ("report", "retry"): (READERS, 409, {}),
    ("report", "deliver"): (READERS, 409, {}),
    ("report", "attest"): (OFFICERS, 409, {"statement": "We checked it."}),
    ("schedules", None): (READERS, 200, None),
    ("schedule_new", None): (READERS, 200, None),
    ("schedule_new", "save"): (READERS, 302, DAILY),
    ("schedule", None): (READERS, 200, None),
    **{("schedule", action): (READERS, 302, {}) for action in ("pause", "resume", "send", "end")},
    ("schedule_edit", None): (READERS, 200, None),
    ("schedule_edit", "save"): (READERS, 302, DAILY),
}
OBJECTS = {"report": _report, "report_checkpoint": _report, "schedule": _schedule, "schedule_edit": _schedule}
# The report and the schedule are the firm's own, which a supervisor may read and not change.
ROUTES = {
    **{
        f"POST reports/<uuid:id>/{action}": set(OFFICERS)
        for action in ("supersede", "retry", "deliver", "attest")
    },
    "GET schedules": set(READERS),
    "POST schedules": set(READERS),
    "GET schedules/<uuid:id>": set(READERS),
    "POST schedules/<uuid:id>": set(OFFICERS),
    **{f"POST schedules/<uuid:id>/{action}": set(OFFICERS) for action in ("pause", "resume", "send", "end")},
}
IDS = {"schedules": lambda cast: _schedule(cast, "admin")[0]}
