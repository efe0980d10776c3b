"""Formats that list their mentions apart from the text."""
