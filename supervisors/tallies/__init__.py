"""Turns added up by day, so that a page's cost follows the days that it covers and not the turns."""
