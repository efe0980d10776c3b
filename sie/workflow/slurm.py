"""Chooses how the Slurm plugin learns that a job has ended. The Slurm profile calls it.

`squeue` forgets a job `MinJobAge` seconds after its end, and the plugin waits for ever on a job
that it does not see. Its own guard allows for three of its first pauses, but the pauses grow.
`sacct` forgets nothing, but works only where there is an accounting database.
"""

import re
import shutil
import subprocess
import sys

LONGEST_PAUSE = 180
"""Seconds between the plugin's checks, once no job has ended for a while."""
SAFE_AGE = LONGEST_PAUSE + 60
"""Leaves time for a busy controller to answer."""


def status_command() -> str:
    """Ends the run before any job is submitted if neither command is safe."""
    try:
        site = subprocess.check_output(["scontrol", "show", "config"], text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Error: `scontrol show config` failed ({error}). Run this where Slurm does.")
    found = re.search(r"^MinJobAge\s*=\s*(\d+)", site, re.MULTILINE)
    if found and int(found[1]) >= SAFE_AGE:
        return "squeue"
    has_accounts = re.search(r"^AccountingStorageType\s*=.*slurmdbd", site, re.MULTILINE)
    if has_accounts and shutil.which("sacct"):
        return "sacct"
    sys.exit(
        "Error: Snakemake could miss the end of a job on this cluster, and wait for ever. "
        f"It needs sacct with an accounting database, or a MinJobAge of at least {SAFE_AGE}."
    )
