"""What users know for certain: names, patterns, and words that are never entities."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sie.rules.applying import Rules as Rules


def __getattr__(name: str) -> Any:
    """`Rules` loads on first use, because the Snakefile reads rules files without NumPy."""
    if name != "Rules":
        raise AttributeError(f"module 'sie.rules' has no attribute {name!r}")
    from sie.rules.applying import Rules

    return Rules
