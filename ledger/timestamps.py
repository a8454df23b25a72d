"""RFC 3161 timestamps on checkpoints, when AARAMSE_TSA_URL is set. A worker asks, so the signer never waits.

The authority's signature is checked by whoever relies on it, against a root that they trust.
"""

import hashlib
import logging
import secrets
from datetime import datetime, timedelta
from http.client import HTTPException
from urllib.request import Request, urlopen

from asn1crypto import core, tsp
from django.conf import settings

from ledger import clock
from ledger.access.models import Firm
from ledger.access.scope import firm_scope, release_connection
from ledger.append import lock_head
from ledger.checkpoints import latest_checkpoint
from ledger.models import Timestamp

logger = logging.getLogger(__name__)

TIMEOUT_S = 20
MAX_BYTES = 2**17


class _Unusable(Exception):
    pass


def stamp(firm: Firm) -> None:
    """Stamps the latest checkpoint, unless it is stamped or the last stamp is recent."""
    checkpoint = latest_checkpoint(firm) if settings.TSA_URL else None
    if checkpoint is None or not _is_due(firm, checkpoint.size):
        return
    release_connection()
    digest, nonce = hashlib.sha256(checkpoint.note.encode()).digest(), secrets.randbits(63)
    try:
        response = _ask(digest, nonce)
        time = _time_in(response, digest, nonce)
    except (OSError, HTTPException, _Unusable) as error:
        cause = str(error) if isinstance(error, _Unusable) else type(error).__name__
        logger.warning("The log of %s got no timestamp: %s", firm.slug, cause)
        return
    with firm_scope(firm):
        lock_head(firm)
        if _is_due(firm, checkpoint.size):
            Timestamp.objects.create(
                firm=firm,
                index=checkpoint.size - 1,
                checkpoint=checkpoint.note,
                response=response,
                time=time,
                received_at=clock.now(),
            )


def _is_due(firm: Firm, size: int) -> bool:
    with firm_scope(firm):
        last = Timestamp.objects.filter(firm=firm).order_by("index").last()
    if last is None:
        return True
    return last.index < size - 1 and abs(clock.now() - last.received_at) >= timedelta(
        seconds=settings.TSA_EVERY_S
    )


def _ask(digest: bytes, nonce: int) -> bytes:
    imprint = {"hash_algorithm": {"algorithm": "sha256"}, "hashed_message": digest}
    query = tsp.TimeStampReq({"version": "v1", "message_imprint": imprint, "nonce": nonce, "cert_req": True})
    request = Request(settings.TSA_URL, query.dump(), {"Content-Type": "application/timestamp-query"})
    with urlopen(request, timeout=TIMEOUT_S) as reply:
        response: bytes = reply.read(MAX_BYTES)
    return response


def _time_in(response: bytes, digest: bytes, nonce: int) -> datetime:
    try:
        # A refusal has no token, which the library's own type for a response does not allow.
        status = tsp.PKIStatusInfo.load(core.Sequence.load(response, strict=True).contents)["status"].native
        if status not in ("granted", "granted_with_mods"):
            raise _Unusable("the authority refused")
        token = tsp.TimeStampResp.load(response)["time_stamp_token"]
        info = token["content"]["encap_content_info"]["content"].parsed.native
        stamped = info["message_imprint"]["hashed_message"], info["nonce"]
        time: datetime = info["gen_time"]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise _Unusable("the reply is not an RFC 3161 response") from None
    if stamped != (digest, nonce):
        raise _Unusable("the reply answers another request")
    return time
