PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check benchmark

run: .venv/installed-local
	$(BIN)/crossfoot $(ARGS)

test: .venv/installed-test
	$(BIN)/pytest -n auto $(ARGS)

# What CI adds to the tests. The browser tests need Chromium on PATH.
check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -m "browser or install or model"

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

.venv/installed-%: pyproject.toml requirements.txt constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv
