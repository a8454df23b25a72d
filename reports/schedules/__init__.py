"""Reports that are issued and delivered on a calendar, exactly one a period."""
