"""From raw text to tokens and their parts of speech."""
