"""The reason that a resumed log discloses. No Django, so that a restore can check it before it writes."""

from ledger.problems import Invalid

MAX_REASON = 2000


def check_reason(reason: str) -> None:
    if not reason.strip() or len(reason) > MAX_REASON:
        raise Invalid(
            f"The reason must say what happened, in at most {MAX_REASON} characters.", param="reason"
        )
