"""Supervisory reports: figures computed from ledger facts, and their JSON, Markdown and PDF forms."""
