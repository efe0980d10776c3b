"""What the families share: input files, offsets, tags and output strings."""
