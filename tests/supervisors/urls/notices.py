import uuid

from supervisors.notices import sending
from supervisors.replies.models import Reply
from tests.supervisors.declines import approved, source
from tests.supervisors.urls.roles import OFFICERS, READERS

_DELIVERED = {}


def _notice(cast):
    """One for each firm, as a PDF takes a while. Delivered, so that no later catalogue voids it."""
    if cast.slug not in _DELIVERED:
        notice = approved(cast)
        _DELIVERED[cast.slug] = sending.send(
            cast.access("officer"), notice.case_id, Reply.Channel.ELSEWHERE
        ).id
    return _DELIVERED[cast.slug]


PAGES = {
    ("notices", None): (READERS, 200, None),
    ("notice_file", None): (OFFICERS, 200, None),
    ("notice_catalogue", None): (READERS, 200, None),
    ("notice_catalogue", "save"): (OFFICERS, 302, lambda cast: {"source": source(uuid.uuid4().hex)}),
    # With no file. The notices' own tests send one.
    ("notice_catalogue", "upload"): (OFFICERS, 400, {}),
    # The case has no notice.
    ("case", "notice"): (OFFICERS, 409, {"step": "withdraw"}),
}
OBJECTS = {"notice_file": lambda cast, role: [_notice(cast), "pdf"]}
ROUTES = {
    "POST decision-records": (*OFFICERS, "assistant"),
    "GET notice-catalogue": READERS,
    "POST notice-catalogue": OFFICERS,
    "GET notice-catalogue/versions": READERS,
    "GET cases/<uuid:id>/notice": READERS,
    "GET cases/<uuid:id>/notice/variants": OFFICERS,
    **{f"POST cases/<uuid:id>/notice/{step}": OFFICERS for step in ("link", "approve", "withdraw", "send")},
    "GET notices/<uuid:id>.pdf": READERS,
    "GET notices/<uuid:id>.txt": READERS,
}
IDS = {"notices": _notice}
