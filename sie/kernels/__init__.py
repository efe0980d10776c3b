"""Compiling kernels and caching them, and the small ones that all others use."""
