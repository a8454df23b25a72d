"""Backup and restore. The database and the keys are two files, so that no one file can rewrite a log and sign it."""
