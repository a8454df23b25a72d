"""The screens for policies, evidence and precedents, and the adviser's part of a case's page."""
