"""Hands one message to the mail server, or to the folder that stands in for one."""

import smtplib
import ssl
from email.utils import parseaddr

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from ledger.outbox.models import Delivery
from ledger.outbox.outcomes import Outcome
from ledger.outbox.topics import Mail


def goes_to_folder() -> bool:
    """True when there is no mail server: a message then counts as delivered once it is in `mail/`."""
    return settings.EMAIL_BACKEND == "django.core.mail.backends.filebased.EmailBackend"


def send(delivery: Delivery, mail: Mail) -> Outcome:
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2] or "localhost"
    headers = {"Message-ID": f"<{delivery.message_id}@{domain}>", "Auto-Submitted": "auto-generated"}
    # A firm's name may hold a line break, which a header may not.
    message = EmailMessage(
        " ".join(mail.subject.split()), mail.body, to=[delivery.recipient], headers=headers
    )
    for attachment in mail.attachments:
        message.attach(attachment.name, attachment.content, attachment.media_type)
    accepted = False
    try:
        with get_connection() as server:
            accepted = bool(server.send_messages([message]))
    except OSError as error:
        # A server that took the message and then hung up rudely must not get it again.
        return Outcome() if accepted else _failure(error)
    except ValueError:
        return Outcome("The sender's or the recipient's address is not valid.", final=True)
    return Outcome()


def _failure(error: OSError) -> Outcome:
    """A server's own words are never kept: they may quote the message."""
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        status = next(iter(error.recipients.values()))[0]
        return Outcome("The mail server did not accept this recipient.", status, final=status >= 500)
    if isinstance(error, smtplib.SMTPAuthenticationError):
        return Outcome("The mail server did not accept the service's name and password.", error.smtp_code)
    if isinstance(error, smtplib.SMTPResponseException):
        status = error.smtp_code
        if status == 552:
            return Outcome("The message is too large for the mail server.", status, final=True)
        # A refused sender or greeting is the operator's to mend, and is worth trying again.
        final = status >= 500 and isinstance(error, smtplib.SMTPDataError)
        return Outcome("The mail server did not accept the message.", status, final=final)
    if isinstance(error, ssl.SSLError | smtplib.SMTPNotSupportedError):
        return Outcome("A secure connection to the mail server could not be set up.")
    if goes_to_folder():
        return Outcome("The message could not be written to the mail folder.")
    return Outcome("The mail server could not be reached, or stopped answering.")
