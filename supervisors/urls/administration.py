"""People, a firm's settings, and sign-in."""

from allauth.account.urls import urlpatterns as allauth_routes
from allauth.mfa.base import views as mfa
from allauth.mfa.recovery_codes import views as recovery_codes
from allauth.mfa.totp import views as totp
from django.urls import URLPattern, URLResolver, include, path, re_path
from django.views.generic import RedirectView

from ledger.access import api
from supervisors.views import account, entrance, firm_settings, people, readers
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("people", Screen(people.listing, invite=people.invite), name="people"),
    path(
        "people/<uuid:id>",
        Screen(
            people.show,
            roles=people.set_roles,
            remove=people.remove,
            resend=people.resend,
            reset=people.reset_second_factor,
        ),
        name="person",
    ),
    path("readers", Screen(readers.show), name="readers"),
    path(
        "settings",
        Screen(
            firm_settings.show,
            save=firm_settings.save,
            review=firm_settings.review_retention,
            retain=firm_settings.confirm_retention,
        ),
        name="firm_settings",
    ),
]
firm_routes = api.firm_routes

# The rest of allauth stays out: nobody signs up, and an address is not its owner's to change.
_ACCOUNT_PAGES = {
    *("account_login", "account_logout", "account_inactive", "account_reauthenticate"),
    *("account_reset_password", "account_reset_password_done"),
    *("account_reset_password_from_key", "account_reset_password_from_key_done"),
}
_accounts = [
    *(route for route in allauth_routes if route.name in _ACCOUNT_PAGES),
    path("password/change/", entrance.ChangePassword.as_view(), name="account_change_password"),
    path("invitation/<uuid:firm_id>/<slug:secret>", entrance.invitation, name="invitation"),
    path("2fa/", RedirectView.as_view(pattern_name="account"), name="mfa_index"),
    path("2fa/authenticate/", entrance.with_code(mfa.authenticate), name="mfa_authenticate"),
    path("2fa/reauthenticate/", mfa.reauthenticate, name="mfa_reauthenticate"),
    path("2fa/totp/activate/", entrance.SetUpApp.as_view(), name="mfa_activate_totp"),
    path("2fa/totp/deactivate/", totp.deactivate_totp, name="mfa_deactivate_totp"),
    path("2fa/recovery-codes/", recovery_codes.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "2fa/recovery-codes/generate/",
        recovery_codes.generate_recovery_codes,
        name="mfa_generate_recovery_codes",
    ),
    re_path(r"^oidc/(?P<provider_id>sso)/login/$", entrance.to_provider, name="openid_connect_login"),
    re_path(
        r"^oidc/(?P<provider_id>sso)/login/callback/$", entrance.from_provider, name="openid_connect_callback"
    ),
]
pages: list[URLPattern | URLResolver] = [
    path(
        "account",
        Screen(account.show, make_token=account.make_token, revoke_token=account.revoke_token),
        name="account",
    ),
    path("accounts/", include(_accounts)),
]
