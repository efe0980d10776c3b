# The checked config, and what every rule uses to start its script.

import json
import os
import sys
import time
from functools import cache

from sie.errors import SieError
from sie.settings import TAKES
from sie.support.files import write_text
from sie.workflow import HOME, PACKAGE, forking, systems
from sie.workflow.code import code_digest
from sie.workflow.digests import digest, size_mb
from sie.workflow.plan import CATALOGUE, CORPUS, Plan, is_made, pretrained_version
from sie.workflow.systems import System

# Snakemake notices changes through its records in .snakemake/, and trusts any result that has
# none. This file is as old as the records, so when they are lost, earlier results are made again.
RECORDS = Path(".snakemake", "sie", "records")
if not RECORDS.exists():
    write_text(RECORDS, "")


def or_exit(check, *args):
    """A user's mistake ends the run with one line, where Snakemake would give a traceback."""
    try:
        return check(*args)
    except SieError as error:
        sys.exit(f"Error: {error}")


plan = or_exit(Plan, config)
config.update(plan.config)
# Snakemake tells a Snakefile nothing of its targets, so they are picked out of the command line.
or_exit(plan.checked_targets, sys.argv[1:])

SCRIPTS = HOME / "workflow" / "scripts"
DATA = "results/{corpus}/data"
SYSTEM = "results/{corpus}/{system}"


wildcard_constraints:
    corpus=CORPUS,
    system=systems.SYSTEM,
    name=r"[\w-]+",


onstart:
    # Snakemake's limit on the rate of jobs starts one more endless chain of timers for each job,
    # and no option turns it off. Over 462 jobs that each slept 0.9 s, Snakemake's own CPU time
    # was 90 s with it and 12 s without. The default limit restrains nothing, so it goes.
    limit = getattr(workflow.scheduler, "job_rate_limiter", None)
    if limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None
    # A forked job would not run in a container or an environment that its rule asks for.
    is_local = workflow.is_main_process and workflow.local_exec
    if is_local and not workflow.deployment_settings.deployment_method:
        START[:] = forking.start(PYTHON, list(START))


# Jobs start through `shell:`. With `script:` each would take twice as long to start, its errors
# would miss the log, and a space in the interpreter's path would break it.
PYTHON = [sys.executable, "-P", "-X", "faulthandler"]
if HOME == PACKAGE.parent:  # Jobs must run the checkout's `sie`, which is the one digested here.
    search_path = filter(None, [str(HOME), os.environ.get("PYTHONPATH")])
    PYTHON = ["env", f"PYTHONPATH={os.pathsep.join(search_path)}", *PYTHON]
START = [*PYTHON, "-m", "sie.workflow.job"]
RUN = (
    f"export {forking.JOB_NAME}=$$; "
    "{{ printf '%s\\n' {params.job:q} {params.files:q} | {START:q} {params.script:q}; }}"
    " 2>&1 | tee {log:q} >&2"
)


def job(script, settings=lambda wildcards: {}):
    """The params that `RUN` needs to call `main` in workflow/scripts/{script}.py.

    The job reruns when `settings(wildcards)`, a dict of JSON values, or the code changes.
    """
    path = SCRIPTS / f"{script}.py"

    def tracked(wildcards):
        return json.dumps({"settings": settings(wildcards), "code": code_digest(path)})

    def files(wildcards, input, output, threads):
        return json.dumps([dict(input.items()), dict(output.items()), threads])

    return {"job": tracked, "files": files, "script": path}


def needs(mb_per_mb=20, minutes_per_mb=0.1, encodes=lambda wildcards: False):
    """Memory and run time from the size of a job's inputs. Each retry doubles both.

    A job that `encodes` needs room for the encoder, and holds its input encodings once.
    """

    def grown(least, rate, for_encoder, by_encodings):
        def amount(wildcards, input, attempt):
            held = size_mb(input.get("encodings") or [])
            total = least + rate * (size_mb(input) - held) + by_encodings * held
            return int((total + for_encoder * encodes(wildcards)) * 2 ** (attempt - 1))

        return amount

    return {
        "mem_mb": grown(600, mb_per_mb, for_encoder=3000, by_encodings=1.2),
        "runtime": grown(5, minutes_per_mb, for_encoder=30, by_encodings=0.005),
    }


def own(files):
    """A first stage's inputs. The user's own files are tracked by their content, not their age."""
    folders = (str(Path(f).parent) if f.startswith(f"{CATALOGUE}/") else f for f in files)
    return [f if is_made(f) else ancient(f) for f in dict.fromkeys(folders)] + [RECORDS]


@cache
def renewed_if_missing(output):
    """An input that makes a checkpoint run whenever its `output` is missing.

    Snakemake would leave it if later results exist, and then see no change in the jobs behind it.
    """
    # Snakemake may list a folder only once, and then miss a later file. So each has its own.
    marker = RECORDS.with_name("markers") / digest(output) / "renewed"
    if workflow.is_main_process and not (marker.exists() and Path(output).exists()):
        write_text(marker, str(time.time_ns()))
    return marker


def dev_split(wildcards):
    """The converted development split, if the corpus comes with one."""
    has_dev = plan.has_dev(wildcards.corpus)
    return {"dev": f"{DATA}/dev.corpus".format(**wildcards)} if has_dev else {}
