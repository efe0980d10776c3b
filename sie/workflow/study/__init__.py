"""The filtering study: its systems, and the report on the workflow's results for them."""
