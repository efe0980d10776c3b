SHELL := bash -o pipefail
PYTHON ?= python3
CORES ?= all
BIN := .venv/bin
INSTALL := -m pip install --quiet --constraint constraints.txt --editable
.PHONY: demo test lint test-install test-slurm pins

demo: .venv/installed
	@echo "Running the workflow on the demo corpus. The first run also compiles the kernels."
	$(BIN)/snakemake --cores $(CORES) --quiet rules host 2>&1 | grep -Ev '^(Select jobs|Execute |\[|Finished|$$)'
	@awk -F '\t' 'FNR == 1 {print "\n" FILENAME} {printf "%-14s%10s%8s%8s%9s\n", $$1, $$2, $$3, $$4, $$5}' \
		results/demo/*/scores.tsv

test: .venv/installed-for-tests
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow/rules

test-install: $(BIN)/python
	bash tests/system/install.sh $(BIN)/python

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
test-slurm: .venv-slurm/installed
	bash tests/system/slurm.sh .venv-slurm/bin/python

pins: $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	echo '# The versions that CI tests. `make pins` writes this file.' > constraints.txt
	$(BIN)/uv pip compile pyproject.toml --all-extras --no-header --no-annotate >> constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("Needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(BIN)/python $(INSTALL) .
	$(BIN)/python -m compileall -q sie
	touch $@

.venv/installed-for-tests: pyproject.toml constraints.txt | .venv/installed
	$(BIN)/python $(INSTALL) '.[test,lint,peers,spacy,vectors]'
	touch $@

# Where the Slurm plugin is installed, every start of Snakemake calls Slurm. So it gets an
# environment of its own, which borrows the other packages from .venv.
SITE := -c 'import site; print(site.getsitepackages()[0])'
.venv-slurm/installed: .venv/installed
	$(BIN)/python -m venv .venv-slurm
	$(BIN)/python $(SITE) > "$$(.venv-slurm/bin/python $(SITE))/borrowed.pth"
	.venv-slurm/bin/python $(INSTALL) '.[slurm]'
	touch $@
