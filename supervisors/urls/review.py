"""Samples, patterns and actions."""

from django.urls import URLPattern

firm_pages: list[URLPattern] = []
firm_routes: list[URLPattern] = []
