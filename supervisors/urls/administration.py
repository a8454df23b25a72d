"""People, a firm's settings, and sign-in."""

from allauth.account.urls import urlpatterns as allauth_routes
from django.urls import URLPattern, URLResolver, include, path

firm_pages: list[URLPattern] = []
firm_routes: list[URLPattern] = []

# The rest of allauth stays out: nobody signs up, and an address is not its owner's to change.
_ACCOUNT_PAGES = {
    *("account_login", "account_logout", "account_inactive"),
    *("account_reset_password", "account_reset_password_done"),
    *("account_reset_password_from_key", "account_reset_password_from_key_done"),
}
pages: list[URLPattern | URLResolver] = [
    path("accounts/", include([route for route in allauth_routes if route.name in _ACCOUNT_PAGES])),
]
