"""The data: a corpus as columns, with its tokens and spans."""
