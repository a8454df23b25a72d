"""Webhooks, their deliveries, and replies to customers."""

from django.urls import URLPattern

from supervisors.replies import api as replies_api

firm_pages: list[URLPattern] = []
firm_routes = replies_api.firm_routes
