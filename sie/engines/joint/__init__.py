"""The default engine: one distribution over a sentence's possible sets of spans."""

from sie.engines.joint.engine import restore
from sie.engines.joint.training import train

__all__ = ["restore", "train"]
