"""The screens' addresses."""

from allauth.account.urls import urlpatterns as allauth_routes
from django.urls import include, path

from supervisors.views import case, console, entries, ingestion, navigation, oversight, queue, reports
from supervisors.views.pages import Screen

# The rest of allauth stays out: nobody signs up, and an address is not its owner's to change.
_ACCOUNT_PAGES = {
    *("account_login", "account_logout", "account_inactive"),
    *("account_reset_password", "account_reset_password_done"),
    *("account_reset_password_from_key", "account_reset_password_from_key_done"),
}

firm_pages = [
    path("overview", Screen(oversight.overview, verify=oversight.verify), name="overview"),
    path("cases", Screen(queue.show), name="queue"),
    path(
        "cases/<uuid:id>",
        Screen(case.show, claim=case.claim, release=case.release, decide=case.decide, reveal=case.unmask),
        name="case",
    ),
    path("log", Screen(entries.listing), name="entries"),
    path("log/<int:index>", Screen(entries.show, reveal=entries.unmask), name="entry"),
    path("reports", Screen(reports.show, make=reports.make), name="reports"),
    path("reports/<uuid:id>.<slug:format>", Screen(reports.download), name="report_file"),
    path("ingestion", Screen(ingestion.show, upload=ingestion.upload), name="ingestion"),
    path("console", Screen(console.show, ask=console.ask, certify=console.certify), name="console"),
    path("console/<uuid:id>", Screen(console.turn), name="console_turn"),
]

urlpatterns = [
    path("", Screen(navigation.home), name="home"),
    path("portfolio", Screen(oversight.portfolio), name="portfolio"),
    path("firms/<slug:firm>", Screen(navigation.firm_home), name="firm"),
    path("firms/<slug:firm>/", include(firm_pages)),
    path("accounts/", include([route for route in allauth_routes if route.name in _ACCOUNT_PAGES])),
]
