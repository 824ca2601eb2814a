PYTHON ?= python3
BIN := .venv/bin
# uv does the installing: it takes seconds where pip takes minutes.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --compile-bytecode

.PHONY: demo test test-heavy lint setup setup-dev setup-all lock

demo: setup
	@$(BIN)/sira demo

test: setup-dev
	$(BIN)/pytest -n 2 --dist worksteal -m "not heavy"

test-heavy: setup-all
	$(BIN)/pytest -n 2 --dist loadfile -m heavy

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/basedpyright
	$(BIN)/lint-imports

setup: .venv/.core
	@sh scripts/system-packages.sh chromium

setup-dev: .venv/.dev
	@sh scripts/system-packages.sh chromium postgres

setup-all: .venv/.all
	@sh scripts/system-packages.sh chromium postgres java node xvfb
	@$(BIN)/python -m sira.bench.apps install

lock: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sira needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) --editable ".[dev,bench,postgres]"
	@touch $@ .venv/.core

.venv/.all: .venv/.dev
	@sh scripts/system-packages.sh compiler
	$(INSTALL) --editable ".[dev,bench,postgres,ray,alfworld,sciworld,babyai]"
	@touch $@
