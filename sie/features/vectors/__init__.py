"""Pretrained word knowledge: a small table of vectors that a model carries with it."""
