"""Many labels: groups of them share the weights that find spans, and a sparse model picks one."""
