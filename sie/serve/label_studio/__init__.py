"""Label Studio's machine-learning backend, and learning from a project while it is annotated."""
