BIN := .venv/bin
OLDEST := .venv/oldest

# Naming another Python than the one in .venv makes it anew.
ifdef PYTHON
ifneq ($(shell $(PYTHON) --version),$(shell $(BIN)/python --version 2>/dev/null))
.PHONY: $(BIN)/pip
endif
endif
PYTHON ?= python3
TOO_OLD := This needs Python 3.11 or later. Name one, as in: make run PYTHON=python3.12

.PHONY: run test test-slow test-oldest lint benchmark

run: .venv/has-app
	$(BIN)/ntk-game app

test: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow"

test-slow: .venv/has-dev
	$(BIN)/pytest -n 2 --dist loadfile -m slow

# On the oldest release of each library that requirements.txt allows: the quick tests that lean on
# them most. These go through every study, model, algorithm and kind of file.
OLDEST_TESTS := tests/data tests/estimator tests/export tests/models tests/site tests/ui \
	tests/studies/test_every_study.py tests/training/test_contract.py tests/test_docs.py \
	tests/test_settings.py tests/evaluation/test_mixtures.py tests/classroom tests/homework
test-oldest: .venv/has-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	sed -E 's/>=([0-9.]+).*/==\1/' requirements.txt > $(OLDEST)/pins.txt
	$(BIN)/uv pip install --quiet --python $(OLDEST) --constraint $(OLDEST)/pins.txt --editable ".[test]"
	$(OLDEST)/bin/pytest -n 2 --dist loadfile -m "not slow" $(OLDEST_TESTS)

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
	$(BIN)/pip install uv
	$(BIN)/uv pip install --python $(BIN)/python --editable ".[dev]"
	touch $@ .venv/has-app
