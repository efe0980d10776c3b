"""Features are integers: attributes of each distinct word, joined over a window of tokens."""
