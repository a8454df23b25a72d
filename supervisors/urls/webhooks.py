"""Webhooks, their deliveries, and replies to customers."""

from django.urls import URLPattern

firm_pages: list[URLPattern] = []
firm_routes: list[URLPattern] = []
