"""A model behind HTTP, for programs, a browser and Label Studio. It needs the extra `serve`."""

from sie.serve.server import Server

__all__ = ["Server"]
