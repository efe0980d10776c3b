SHELL := bash -o pipefail
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt --editable
.PHONY: demo test lint test-bounds test-doccano test-encoder test-extras test-install test-label-studio test-slurm pins

demo: .venv/installed
	@echo "Running the workflow on the demo corpus. The first run also compiles the kernels."
	$(BIN)/snakemake --cores $(CORES) --quiet rules host 2>&1 | grep -Ev '^(Select jobs|Execute |\[|Finished|$$)'
	@awk -F '\t' 'FNR == 1 {print "\n" FILENAME} {printf "%-14s%10s%8s%8s%9s\n", $$1, $$2, $$3, $$4, $$5}' \
		results/demo/*/scores.tsv

test: .venv/installed-for-tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Kernels check no bounds, so a stray index would otherwise pass unseen.
test-bounds: .venv/installed-for-tests
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile tests/engines

test-encoder: .venv-encoder/installed
	.venv-encoder/bin/python -m pytest tests/features/encoder/test_against_transformers.py

test-extras: .venv/installed
	$(BIN)/python -m pip install --quiet --dry-run --ignore-installed \
		'.[encoder,parquet,serve,spacy,vectors]' 'transformers>=5.27'

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/snakefmt --check Snakefile workflow/rules

test-install: $(BIN)/python
	bash tests/system/install.sh $(BIN)/python

# Not in CI, because doccano's old dependencies are not pinned.
test-doccano: .venv/installed
	PYTHON=$(BIN)/python bash tests/system/doccano.sh

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-slurm: .venv-slurm/installed
	bash tests/system/slurm.sh .venv-slurm/bin/python

# Needs root, and iproute2.
test-label-studio: .venv/installed-for-tests .venv-label-studio/installed
	bash tests/system/label_studio.sh .venv-label-studio $(BIN)/pytest tests/system/label_studio_loop.py

pins: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	echo '# The versions that CI tests. `make pins` writes this file.' > constraints.txt
	echo 'transformers>=5.27' | $(BIN)/uv pip compile pyproject.toml - --all-extras --no-header --no-annotate >> constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(BIN)/python $(INSTALL) .
	$(BIN)/python -m compileall -q sie
	touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | .venv/installed
	$(BIN)/python $(INSTALL) '.[test,lint,peers,spacy,vectors,encoder,parquet,serve]'
	touch $@

# Where the Slurm plugin is installed, every start of Snakemake calls Slurm. So it gets an
# environment of its own, which borrows the other packages from .venv.
SITE := -c 'import site; print(site.getsitepackages()[0])'
.venv-slurm/installed: .venv/installed
	$(BIN)/python -m venv .venv-slurm
	$(BIN)/python $(SITE) > "$$(.venv-slurm/bin/python $(SITE))/borrowed.pth"
	.venv-slurm/bin/python $(INSTALL) '.[slurm]'
	touch $@

# uv installs its 160 packages in a fraction of pip's time.
.venv-label-studio/installed: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/python -m venv --without-pip .venv-label-studio
	$(BIN)/uv pip install --quiet --python .venv-label-studio label-studio==1.23.2
	touch $@

# PyTorch is only the encoder's peer, so no other test may come to lean on it.
.venv-encoder/installed: .venv/installed-for-tests
	$(BIN)/python -m venv .venv-encoder
	$(BIN)/python $(SITE) > "$$(.venv-encoder/bin/python $(SITE))/borrowed.pth"
	.venv-encoder/bin/python $(INSTALL) . torch==2.13.0 transformers
	touch $@
