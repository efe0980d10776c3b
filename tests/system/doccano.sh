#!/usr/bin/env bash
# Imports sie's doccano output with doccano's own importer, where only some texts have an emoji.
# Takes a virtual environment that has doccano, or makes one.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
venv=${1:-$work/venv}
if [ ! -e "$venv" ]; then
  python3 -m venv "$venv"
  # Two of its dependencies fail with the latest of their own.
  "$venv/bin/pip" install --quiet doccano==1.8.4 'marshmallow<4' 'numpy<2'
fi

"${PYTHON:-python3}" -m sie convert - "$work/tasks.jsonl" --to doccano <<'END'
{"text": "🎉 Ada left", "entities": [[2, 5, "PER"]]}
{"text": "Rome fell", "entities": [[0, 4, "LOC"]]}
{"text": "Nobody came", "entities": []}
END

DOCCANO_HOME=$work "$venv/bin/python" - "$work/tasks.jsonl" <<'END'
import sys

import backend.cli  # Points Django at DOCCANO_HOME.
import django

django.setup()
from data_import.datasets import load_dataset
from data_import.pipeline.catalog import create_file_format
from data_import.pipeline.readers import FileName
from django.contrib.auth.models import User
from django.core.management import call_command
from examples.models import Example
from labels.models import Span
from projects.models import SequenceLabelingProject

call_command("migrate", verbosity=0)
call_command("create_roles", verbosity=0)
user, task = User.objects.create(username="annotator"), "SequenceLabeling"
project = SequenceLabelingProject.objects.create(name="test", project_type=task, created_by=user)
file = FileName(full_path=sys.argv[1], generated_name="tasks.jsonl", upload_name="tasks.jsonl")
dataset = load_dataset(task, create_file_format("JSONL"), [file], project)
dataset.save(user)
spans = sorted(Span.objects.values_list("start_offset", "end_offset", "label__text"))
assert not dataset.errors, [error.dict() for error in dataset.errors]
assert (Example.objects.count(), spans) == (3, [(0, 4, "LOC"), (3, 6, "PER")]), spans
print("doccano imported every text and span.")
END
