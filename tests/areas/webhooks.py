from supervisors.models import Case
from supervisors.replies import writing
from supervisors.replies.models import Reply
from tests.cast import REFUSED

READERS = {"admin", "officer", "supervisor"}
OFFICERS = {"admin", "officer"}


def _reply(cast):
    [case] = cast.rows(Case, index=cast.post_event(**REFUSED))
    return writing.write(cast.access("officer"), case.id, "I rang them.", Reply.Channel.ELSEWHERE).id


PAGES = {}
OBJECTS = {}
ROUTES = {
    "GET cases/<uuid:id>/replies": READERS,
    "POST cases/<uuid:id>/replies": OFFICERS,
    "POST replies/<uuid:id>/resend": OFFICERS,
}
IDS = {"replies": _reply}
