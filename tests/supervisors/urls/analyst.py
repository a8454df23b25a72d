from ledger import jobs
from reports.analyst import questions, scripted
from reports.analyst.configuring import Terms, configure
from tests.supervisors.urls.roles import READERS

MODEL = "scripted:demo"


def _question(cast, role):
    """Answered, with a draft note, on the role's side."""
    configure(cast.access("admin"), Terms(MODEL))
    question = questions.ask(cast.access("supervisor" if role == "supervisor" else "admin"), scripted.NOTE)
    jobs.run(cast.firm.id, question.id)
    return [question.id]


def _asking(cast):
    configure(cast.access("admin"), Terms(MODEL))
    return {"question": scripted.TOPICS}


PAGES = {
    ("analyst", None): (READERS, 200, None),
    ("analyst", "ask"): (READERS, 302, _asking),
    ("analyst_settings", None): (("admin",), 200, None),
    ("analyst_settings", "save"): (("admin",), 302, {"model": MODEL}),
    ("analyst_question", None): (READERS, 200, None),
    ("analyst_question", "approve"): (READERS, 302, {}),
    ("analyst_question", "discard"): (READERS, 302, {}),
}
OBJECTS = {"analyst_question": _question}
ROUTES = {
    "GET analyst": set(READERS),
    "POST analyst": {"admin"},
    "GET analyst/questions": set(READERS),
    "POST analyst/questions": set(READERS),
    # The question is the firm's own.
    "GET analyst/questions/<uuid:id>": {"admin", "officer"},
    "POST analyst/questions/<uuid:id>/note": {"admin", "officer"},
}
IDS = {"analyst": lambda cast: _question(cast, "admin")[0]}
