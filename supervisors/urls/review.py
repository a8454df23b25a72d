"""Samples, patterns and actions."""

from django.urls import URLPattern, path

from supervisors.patterns import api as actions_api
from supervisors.sampling import api as samples_api
from supervisors.views import actions, patterns, sampled_turn, samples
from supervisors.views.pages import Screen

firm_pages: list[URLPattern] = [
    path("samples", Screen(samples.listing, draw=samples.draw), name="samples"),
    path("samples/<uuid:id>", Screen(samples.show, repeat=samples.repeat), name="sample"),
    path(
        "samples/<uuid:id>/<int:position>",
        Screen(
            sampled_turn.show,
            reveal=sampled_turn.unmask,
            review=sampled_turn.review,
            suspend=sampled_turn.suspend,
            add=sampled_turn.add_to_corpus,
            withdraw=sampled_turn.withdraw,
        ),
        name="sampled_turn",
    ),
    path("patterns", Screen(patterns.show), name="patterns"),
    path("patterns/turns", Screen(patterns.show_group, decide=patterns.decide), name="pattern"),
    path("actions", Screen(actions.listing), name="actions"),
    path("actions/new", Screen(actions.new, open=actions.open_action), name="new_action"),
    path("actions/<uuid:id>", Screen(actions.show, close=actions.close), name="action"),
]
firm_routes: list[URLPattern] = [*samples_api.firm_routes, *actions_api.firm_routes]
