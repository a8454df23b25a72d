"""Decided cases, kept so that they can be found again. `index` writes, `retrieval` reads.

It is only an index: whoever decides, reopens or marks a case writes the ledger entry, in the same transaction.
"""
