"""Adverse action notices at work: lenders' records, the catalogue's versions, approval and delivery."""
