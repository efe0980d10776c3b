"""Snakemake's command line, as `sie run` starts it."""

import atexit
import gc
import runpy

from sie.workflow.job import RARELY

if __name__ == "__main__":
    # Most of what Snakemake makes stays to the end, so collecting it would only cost time.
    gc.set_threshold(RARELY)
    atexit.register(gc.freeze)
    runpy.run_module("snakemake", run_name="__main__")
