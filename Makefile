PYTHON ?= python3
BIN := .venv/bin

# These run stock nbgrader, real kernels or a cluster, or wait for processes to be stopped.
SLOW_TESTS := $(patsubst %,tests/test_%.py,\
	any_course cluster differential gradescope plugin regrading runaways running)
PYTEST := $(BIN)/pytest --numprocesses=auto --dist=loadfile

.PHONY: demo test test-slow audit lint benchmark

demo: .venv/installed
	$(BIN)/coursework demo

test: .venv/installed-dev
	$(PYTEST) $(addprefix --ignore=,$(SLOW_TESTS))

test-slow: .venv/installed-dev
	$(PYTEST) $(SLOW_TESTS)

audit: .venv/installed
	$(BIN)/coursework audit

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed
