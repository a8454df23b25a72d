"""Turns: the repair engine, the model client, the routes that assistants call, and ingestion.

This file imports nothing, so that `engine`, `evaluation` and `llm` load without Django.
"""
