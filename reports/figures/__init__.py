"""A report's figures: a pure function of the leaves and the period. No Django, and no customer text."""
