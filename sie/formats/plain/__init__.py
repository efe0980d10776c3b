"""Text with no annotations."""
