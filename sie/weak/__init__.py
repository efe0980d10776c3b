"""Weak supervision: makes examples of plain text, from what rules match in it."""
