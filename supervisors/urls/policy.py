"""Policies, their evidence, and precedents."""

from django.urls import URLPattern, path

from supervisors.policy import advice_api, api
from supervisors.views.pages import Screen
from supervisors.views.policy import draft, editor, evidence, precedents, versions

firm_pages: list[URLPattern] = [
    path("policies", Screen(versions.listing), name="policies"),
    path("policies/new", Screen(editor.show, edit=editor.edit), name="policy_new"),
    path(
        "policies/drafts/<uuid:id>",
        Screen(draft.show, approve=draft.approve, discard=draft.discard),
        name="policy_draft",
    ),
    path("policies/drafts/<uuid:id>/edit", Screen(editor.show, edit=editor.edit), name="policy_edit"),
    path("policies/drafts/<uuid:id>/replay", Screen(draft.replay_rows), name="policy_replay"),
    path("policies/<slug:policy>/<int:number>", Screen(versions.show), name="policy_version"),
    path("policy-evidence", Screen(evidence.show, record=evidence.record), name="policy_evidence"),
    path("precedents", Screen(precedents.listing, search=precedents.search), name="precedents"),
    path("precedents/<uuid:id>", Screen(precedents.show, mark=precedents.mark), name="precedent"),
]
firm_routes: list[URLPattern] = [*api.firm_routes, *advice_api.firm_routes]
