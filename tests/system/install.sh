#!/usr/bin/env bash
# Installs sie from a built wheel and then from a git URL, and uses it outside the checkout.
set -euo pipefail
checkout=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d --tmpdir 'sie install.XXXXXX')
trap 'rm -rf "$work"' EXIT
"${1:-python3}" -m venv "$work/venv"
cd "$work"
unset PYTHONPATH
pip() { venv/bin/python -m pip --quiet "$@"; }
sie() { "$work/venv/bin/sie" "$@"; }

try_it() {
  sie train "$checkout/resources/demo/train.conll" -o "$1.sie"
  echo 'Maria Lopez moved to Leeds in 2019.' | sie tag "$1.sie" | grep '"label"'
  sie init "$1"
  (cd "$1" && sie run --cores 2 --quiet all)
  cmp "$1.sie" "$1/results/demo/joint/model.sie"
  grep ^micro "$1/results/demo/or_0.025/scores.tsv"
  echo "Installed from $1: works."
}

pip wheel --no-deps --wheel-dir dist "$checkout"
pip install --constraint "$checkout/constraints.txt" dist/*.whl
try_it wheel

pip uninstall --yes sie
pip install --no-deps "git+$(venv/bin/python -c 'import pathlib, sys; print(pathlib.Path(sys.argv[1]).as_uri())' "$checkout")"
try_it git

# The lean install of docs/deploy.md.
venv/bin/python -m venv --without-pip lean
pip --python lean install --constraint "$checkout/constraints.txt" numba orjson platformdirs typer rich
pip --python lean install --no-deps dist/*.whl
megabytes=$(du --summarize --block-size=1000000 lean | cut -f1)
echo "The lean install takes $megabytes MB."
[ "$megabytes" -le 330 ]
for model in wheel.sie "$checkout"/tests/stored/*.sie; do
  echo 'Maria Lopez moved to Leeds in 2019.' | lean/bin/sie tag --effort fast "$model" | grep '"entities"'
done
if lean/bin/sie train "$checkout/resources/demo/train.conll" --engine svm -o no.sie 2>refusal; then exit 1; fi
tail -1 refusal | grep '^sie: error: .*not installed'
