"""Who may see what: firms, authorities, grants, people, assistants, keys, and row-level security."""
