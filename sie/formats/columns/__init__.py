"""Formats with a token or an entity a row."""
