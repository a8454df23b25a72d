"""Replies to customers whose turns were escalated, sent through the firm's own systems."""
