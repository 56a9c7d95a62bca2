PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

# Where `corpus` and `bench` keep what they install. ARGS=--help lists their other options.
CORPUS ?= .corpus/sources
PEERS ?= .corpus/peers
# A semgrep rule file. Without one, `bench` leaves semgrep out.
SEMGREP_RULES ?=
ARGS ?=

.PHONY: demo test lint docs corpus bench

# An editable install has no bytecode, and under PYTHONDONTWRITEBYTECODE it would never get any.
COMPILE = $(BIN)/python -m compileall -q portlint rules

demo: $(VENV)/.installed
	$(BIN)/portlint scan docs/example
	$(BIN)/portlint check docs/example

test: $(VENV)/.installed-test
	$(COMPILE)
	$(BIN)/python -m pytest -q -n auto $(ARGS)

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/portlint check --fail-on warning

docs: $(VENV)/.installed-test
	$(BIN)/python tests/judge/test_rules_page.py
	$(BIN)/python tests/catalogue/test_libraries_page.py

corpus: $(VENV)/.installed
	$(BIN)/python tests/tools/corpus.py --corpus "$(CORPUS)" $(ARGS)

bench: $(VENV)/.installed
	$(COMPILE)
	$(BIN)/python tests/tools/bench.py --corpus "$(CORPUS)" --peers "$(PEERS)" \
		$(if $(SEMGREP_RULES),--semgrep-rules "$(SEMGREP_RULES)") $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@ $(VENV)/.installed
