"""What the sign-in pages need to know of the service's settings."""

from django import template
from django.conf import settings

register = template.Library()


@register.simple_tag
def sign_on_provider() -> str:
    """Its name, or nothing if there is none."""
    return settings.OIDC_NAME


@register.simple_tag
def has_mail_server() -> bool:
    return settings.HAS_MAIL_SERVER
