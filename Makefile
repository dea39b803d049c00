PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test papers crashes slurm conda lint pins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt $(shell grep '^torch==' envs/constraints.txt) --editable '.[dev,slurm]'
	touch $@

demo: install
	$(BIN)/subspectra demo

test: install
	$(BIN)/pytest

papers: install
	$(BIN)/pytest -m papers

crashes: install
	$(BIN)/pytest -m crashes

# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
slurm: install
	$(BIN)/pytest -m slurm

# Needs conda, or else micromamba to get it with.
conda: install
	command -v conda || test -x .venv/conda/bin/conda || \
		micromamba create --yes --quiet --prefix "$(CURDIR)/.venv/conda" --override-channels --channel conda-forge conda
	PATH="$$PATH:$(CURDIR)/.venv/conda/condabin" $(BIN)/pytest -m conda

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check workflow
	$(BIN)/snakemake --lint

# Pins what is installed now. PyTorch's own GPU libraries are left for it to choose.
pins:
	$(BIN)/pip freeze --exclude-editable | grep -v -i -E '^(nvidia|cuda|triton)' | sed 's/+.*//' > envs/constraints.txt
	$(BIN)/python envs/generate.py
