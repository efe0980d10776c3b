"""Code points by name, for kernels, which compare integers and not strings.

A character's kind, such as `characters.SPACE`, is another thing: BLANK is the one character " ".
"""

NEWLINE = ord("\n")
FORM_FEED = ord("\f")
CARRIAGE_RETURN = ord("\r")
BLANK = ord(" ")
EXCLAMATION_MARK = ord("!")
DOUBLE_QUOTE = ord('"')
AMPERSAND = ord("&")
APOSTROPHE = ord("'")
OPEN_BRACKET = ord("(")
CLOSE_BRACKET = ord(")")
COMMA = ord(",")
HYPHEN = ord("-")
DOT = ord(".")
SLASH = ord("/")
COLON = ord(":")
SEMICOLON = ord(";")
QUESTION_MARK = ord("?")
OPEN_SQUARE_BRACKET = ord("[")
CLOSE_SQUARE_BRACKET = ord("]")
LAST_ASCII = 0x7F

RIGHT_SINGLE_QUOTE = ord("\N{RIGHT SINGLE QUOTATION MARK}")
PARAGRAPH_SEPARATOR = ord("\N{PARAGRAPH SEPARATOR}")
ZERO_WIDTH_JOINER = ord("\N{ZERO WIDTH JOINER}")


def codes(characters: str) -> tuple[int, ...]:
    """A constant that a kernel can test with `in`."""
    return tuple(map(ord, characters))
