"""Text whose capitals say nothing: in lower case, in capitals, or with every word capitalised."""
