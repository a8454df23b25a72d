"""A supervisor's findings, the firm's answers, and working notes that the firm cannot read."""
