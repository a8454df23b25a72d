"""`aaramse evaluate notices`: real derivations from a fixture scorecard, and the verifier's mutation gate.

No Django. The product decides no credit, and only the command imports this. See docs/notice-evaluation.md.
"""
