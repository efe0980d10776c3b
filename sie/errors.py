"""The one error that users are meant to see."""


class SieError(ValueError):
    """Bad input or settings. The message is one line: the file and line, the cause, the remedy."""
