"""The logic behind the Snakemake workflow, and the commands that set it up and start it.

The Snakefile imports `code`, `config`, `digests`, `forking`, `plan` and `systems` at every start,
so those must not import NumPy or Numba.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from sie.errors import SieError
from sie.support.files import PathLike, write_text

PACKAGE = Path(__file__).parents[1]
HOME = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
"""The Snakefile's folder: inside the package in a wheel, and beside it in a checkout."""


def init(folder: PathLike) -> Path:
    """Writes a config.yaml to edit, and returns its path."""
    path = Path(folder) / "config.yaml"
    if path.exists():
        raise SieError(f"{path}: exists already. Edit it, or name another folder.")
    write_text(path, (HOME / "workflow" / "starter.yaml").read_text(encoding="utf-8"))
    return path


def run(args: Sequence[str]) -> int:
    """Runs the workflow in the current folder with Snakemake's arguments. Gives its exit status."""
    args = list(args)
    for at in range(1, len(args)):
        bundled = HOME / "profiles" / Path(args[at]).name
        if args[at - 1] == "--profile" and bundled.is_dir() and not Path(args[at]).exists():
            args[at] = str(bundled)
    elsewhere = any(arg.startswith(("--profile", "--executor", "-e")) for arg in args)
    if not elsewhere and "SNAKEMAKE_PROFILE" not in os.environ:
        args.insert(0, "--cores=all")  # The user's own --cores comes later, and wins.
    command = [sys.executable, "-P", "-m", "sie.workflow", "-s", str(HOME / "Snakefile"), *args]
    with subprocess.Popen(command) as snakemake:
        while True:
            try:
                return snakemake.wait()
            except KeyboardInterrupt:  # Snakemake got it too, and must be left to clean up.
                continue
            except SystemExit:  # A signal that only this process got.
                snakemake.terminate()
                raise
