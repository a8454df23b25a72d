"""What `aaramse witness` runs on a supervisor's own machine. No database, and no Django."""
