"""Plumbing that knows nothing of entities: safe files, the model store, threads and progress."""
