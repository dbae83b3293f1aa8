PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/has-app
	$(BIN)/ntk-game app

test: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/has-dev
	$(BIN)/python -m benchmarks $(PARTS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-app: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/has-dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	touch $@ .venv/has-app
