"""Shortens the first run."""
