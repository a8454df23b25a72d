"""Where cases meet policy: the adviser's word on a case, verdicts as precedents, and the REST routes."""
