"""Reads transcripts as people save them: CSV, XLSX, JSON and JSON Lines. Nothing here touches the database."""
