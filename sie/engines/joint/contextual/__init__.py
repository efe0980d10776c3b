"""The joint engine with an encoder: a fast tagger, and behind it one that reads context."""
