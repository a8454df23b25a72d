"""The HTML screens. A view fetches and delegates; `pages` holds what they all share."""
