"""Digests the code behind a job, so that no result outlives an edit or an upgrade.

It errs towards rerunning: every file of the package counts, whether the job uses it or not.
"""

import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from sie.workflow import PACKAGE
from sie.workflow.digests import digest, file_digests

LIBRARIES = ("numpy", "scipy", "numba", "llvmlite", "scikit-learn", "onnxruntime", "tokenizers")
"""Those whose version can change a model or its predictions."""


@cache
def code_digest(script: Path) -> str:
    return digest([file_digests([script]), _shared_digest()])


@cache
def _shared_digest() -> str:
    found = PACKAGE.rglob("[!.]*.*")
    files = sorted(path for path in found if "__pycache__" not in path.parts and path.is_file())
    return digest([file_digests(files), sys.version_info[:2], list(map(_version, LIBRARIES))])


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
