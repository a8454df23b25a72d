"""The ways in that allauth's own views do not cover as they stand."""

from typing import Any
from uuid import UUID

import qrcode
from allauth.account.forms import SetPasswordForm
from allauth.account.views import PasswordChangeView
from allauth.mfa.totp.views import ActivateTOTPView
from allauth.socialaccount.providers.openid_connect import views as openid_connect
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from ledger.access import invitations, second_factor
from ledger.access.authorise import View
from ledger.access.models import Person
from ledger.access.oidc import turn_away
from ledger.problems import Invalid, NotFound


@require_http_methods(["GET", "HEAD", "POST"])
def invitation(request: HttpRequest, firm_id: UUID, secret: str) -> HttpResponseBase:
    """Opening the link uses nothing up, since mail scanners open links too."""
    try:
        found = invitations.open_invitation(firm_id, secret)
        form = SetPasswordForm(data=request.POST if request.method == "POST" else None, user=found.person)
        if form.is_valid():
            invitations.accept(firm_id, secret, form.cleaned_data["password1"])
            return redirect("account_reset_password_from_key_done")
    except NotFound:
        return render(request, "account/invitation.html", status=404)
    return render(request, "account/invitation.html", {"invitation": found, "form": form})


class ChangePassword(PasswordChangeView):  # type: ignore[misc]
    success_url = reverse_lazy("account")

    def dispatch(self, request: HttpRequest, *arguments: Any, **options: Any) -> Any:
        if isinstance(request.user, Person) and not request.user.has_usable_password():
            return redirect("account_reset_password")
        return super().dispatch(request, *arguments, **options)

    def form_valid(self, form: Any) -> Any:
        messages.success(self.request, "Your password is changed, and your other sessions have ended.")
        return super().form_valid(form)


class SetUpApp(ActivateTOTPView):  # type: ignore[misc]
    def get_context_data(self, **options: Any) -> dict[str, Any]:
        """allauth's picture is a `data:` address, which the content security policy refuses."""
        context: dict[str, Any] = super().get_context_data(**options)
        code, secret = qrcode.QRCode(), context["form"].secret
        code.add_data(context["totp_url"])
        rows = code.get_matrix()
        squares = (f"M{x} {y}h1v1h-1z" for y, row in enumerate(rows) for x, dark in enumerate(row) if dark)
        return context | {
            "qr": {"size": len(rows), "path": "".join(squares)},
            "key": " ".join(secret[at : at + 4] for at in range(0, len(secret), 4)),
            "required": second_factor.is_required(self.request.user),
        }


def with_code(view: View) -> View:
    """allauth takes a form with no code for a security key's, and those are not offered."""

    def checked(request: HttpRequest) -> HttpResponseBase:
        if request.method == "POST" and "code" not in request.POST:
            raise Invalid("The form has no code in it.", param="code")
        return view(request)

    return checked


def _asking_provider(view: View, request: HttpRequest, provider_id: str) -> HttpResponseBase:
    try:
        return view(request, provider_id)
    except (OSError, KeyError, ValueError):
        # No answer, or one that is not JSON or lacks a field.
        turn_away(request, "The single sign-on provider is not answering as it should. Try again later.")


@require_POST
def to_provider(request: HttpRequest, provider_id: str) -> HttpResponseBase:
    return _asking_provider(openid_connect.login, request, provider_id)


@require_GET
def from_provider(request: HttpRequest, provider_id: str) -> HttpResponseBase:
    return _asking_provider(openid_connect.callback, request, provider_id)
