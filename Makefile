PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test papers lint pins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml envs/constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/constraints.txt $(shell grep '^torch==' envs/constraints.txt) --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/subspectra demo

test: install
	$(BIN)/pytest

papers: install
	$(BIN)/pytest -m papers

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PATH="$(CURDIR)/$(BIN):$$PATH" snakefmt --check workflow
	$(BIN)/snakemake --lint

# Pins what is installed now. PyTorch's own GPU libraries are left for it to choose.
pins:
	$(BIN)/pip freeze --exclude-editable | grep -v -i -E '^(nvidia|cuda|triton)' | sed 's/+.*//' > envs/constraints.txt
