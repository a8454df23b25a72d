"""What `check --deploy` asks beyond Django's own questions."""

from typing import Any

from django.conf import settings
from django.core import checks


@checks.register(deploy=True)
def mail_leaves_the_machine(**_: Any) -> list[checks.CheckMessage]:
    if settings.HAS_MAIL_SERVER:
        return []
    lost = "Mail, alarms among it, is written to a folder on whichever machine sends it."
    return [checks.Warning(lost, hint="Set AARAMSE_SMTP_URL.", id="aaramse.W001")]
