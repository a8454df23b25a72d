"""Which policy was in force, and what it says of a question. No Django, no model and no clock.

Every record has two dates: when it takes effect, and when it was recorded. `adviser.advise` is the way in.
"""
