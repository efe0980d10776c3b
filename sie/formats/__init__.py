"""Reads and writes the files that users bring. Each format has a module, loaded on first use."""

from sie.formats.reading import READ_FORMATS, batches, input_files, read, read_pos, sources, stream
from sie.formats.writing import WRITE_FORMATS, Writer, needs_tokens, write, writer

__all__ = [
    "READ_FORMATS",
    "WRITE_FORMATS",
    "Writer",
    "batches",
    "input_files",
    "needs_tokens",
    "read",
    "read_pos",
    "sources",
    "stream",
    "write",
    "writer",
]
