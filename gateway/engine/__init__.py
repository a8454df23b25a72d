"""The repair agent as a pure engine: judge, screen, localise, operators, guards, search, certify.

No Django and no network. A model is whatever satisfies `model.Model`; `turn.Engine` is the way in.
"""
