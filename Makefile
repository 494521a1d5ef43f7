PYTHON ?= python3
BIN := .venv/bin
SOURCE := bot adapters core skills

.PHONY: demo test test-slow lint format docs bench clean

demo: .venv/app
	SLASHSHEET_HOME=out/home $(BIN)/slashsheet run /analyze --file examples/sales.xlsx --out out

# Many tests start the program; compiled first, it starts faster where Python may not write bytecode.
# They also wait a lot, so three at once pays even on two cores.
test: MARKED := not slow
test-slow: MARKED := slow
test-slow: .venv/synapse/installed
test test-slow: .venv/dev
	$(BIN)/python -m compileall -q $(SOURCE)
	$(BIN)/pytest -q -rs -n 3 --dist loadfile -m '$(MARKED)'

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry $(SOURCE)

format: .venv/dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: .venv/dev
	$(BIN)/python -m tests.support.reference

# make bench NAME=reading
bench: .venv/bench
	$(BIN)/python -m compileall -q $(SOURCE)
	$(BIN)/python -m benchmarks.$(NAME)

clean:
	rm -rf .venv out

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/app: EXTRAS :=
.venv/dev: EXTRAS := [dev]
.venv/bench: EXTRAS := [dev,bench]
.venv/app .venv/dev .venv/bench: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.$(EXTRAS)'
	touch $@

# The Matrix server that the slow tests start. It has a venv of its own, as it is no part of the program.
.venv/synapse/installed: tests/support/synapse.txt | $(BIN)/python
	$(BIN)/python -m venv .venv/synapse
	.venv/synapse/bin/pip install --quiet --requirement $<
	touch $@
