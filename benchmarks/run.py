"""Measures tables of docs/measurements.md again, and rewrites each when it is done.

SIE_CORPORA=FOLDER python benchmarks/run.py [TABLE...]

With no table named, all but the slow ones are measured. Nothing else should be running.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from timing import timed

HERE = Path(__file__).parent
MODELS = str(HERE.parent / "results" / "encoder")
QUICK = {
    "headline": ["headline.py"],
    "speed": ["speed.py"],
    "filters": ["joint.py", "filters"],
    "raw-text": ["raw_text.py"],
    "tables": ["tables.py"],
    "labels": ["labels.py"],
    "annotations": ["annotations.py"],
    "adaboost": ["adaboost.py"],
}
SLOW = {
    "accuracy": ["joint.py", "accuracy"],
    "spacy": ["joint.py", "spacy"],
    "collection": ["collection.py"],
    "serve": ["serve.py"],
    "nested": ["nested.py", "--encoder"],
    "rules": ["rules.py"],
    "redaction": ["redaction.py"],
    "study": ["study.py"],
    "encoder": ["encoder.py", MODELS, "accuracy"],
    "students": ["encoder.py", MODELS, "students"],
    # This one needs the models that `encoder` leaves.
    "encoder-speed": ["encoder.py", MODELS, "speed"],
}
TABLES = QUICK | SLOW
"""The script and arguments behind the table under each `<!-- name -->`."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"Slow: {', '.join(SLOW)}.")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=", ".join(TABLES))
    names = parser.parse_args().tables or list(QUICK)
    if unknown := [name for name in names if name not in TABLES]:
        parser.error(f"there is no table {unknown[0]!r}: use {', '.join(TABLES)}")
    failed = []
    for name in names:
        script, *arguments = TABLES[name]
        command = [sys.executable, HERE / script, *arguments]
        status, seconds = timed(lambda command=command: subprocess.call(command))
        print(f"{name} {'failed after' if status else 'took'} {seconds:.0f} s.\n", flush=True)
        if status:
            failed.append(name)
    if failed:
        sys.exit(f"Not measured: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
