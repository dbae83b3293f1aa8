BIN := .venv/bin

# Naming another Python than the one in .venv makes it anew.
ifdef PYTHON
ifneq ($(shell $(PYTHON) --version),$(shell $(BIN)/python --version 2>/dev/null))
.PHONY: $(BIN)/pip
endif
endif
PYTHON ?= python3
TOO_OLD := This needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12

.PHONY: run test test-slow lint benchmark

run: .venv/has-app
	$(BIN)/ntk-game app

test: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile -m slow

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/has-dev
	$(BIN)/python -m benchmarks $(PARTS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit("$(TOO_OLD)" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv --clear .venv

.venv/has-app: requirements.txt pyproject.toml $(BIN)/pip
	$(BIN)/pip install --editable .
	touch $@

.venv/has-dev: requirements.txt pyproject.toml $(BIN)/pip
	$(BIN)/pip install --editable ".[dev]"
	touch $@ .venv/has-app
