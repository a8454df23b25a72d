"""The record: leaves, sealed text, append, checkpoints, chain verification, and durable jobs.

This file imports nothing, so that `proofs` loads without Django.
"""
