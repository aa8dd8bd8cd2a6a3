# Each target sets up what it needs in $(VENV). Only Python 3.11 or later must be installed.
PYTHON ?= python3
NEWEST ?= python3.15
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-newest test-lowest lint reference bench weights feelin spark

demo: $(VENV)/.has-core
	$(BIN)/kbstore demo

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto

# The tests on the newest Python. If it is not on the PATH, give NEWEST=/path/to/python.
test-newest:
	$(MAKE) test PYTHON=$(NEWEST) VENV=build/newest

# The tests with the lowest version of each dependency that pyproject.toml allows. Only uv can choose those.
test-lowest:
	$(PYTHON) -m venv --clear build/lowest
	build/lowest/bin/python -m pip install --quiet uv
	build/lowest/bin/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable ".[test]"
	build/lowest/bin/pytest -n auto

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: $(VENV)/.has-test
	$(BIN)/python -m docs.generate

bench: $(VENV)/.has-bench
	$(BIN)/python -m benchmarks $(ONLY)

weights: $(VENV)/.has-bench $(VENV)/.has-lint
	$(BIN)/python -m benchmarks.fit_weights

# Compares the expression language with feelin, another implementation. It needs Node.js.
feelin: $(VENV)/.has-test
	npm install --silent --no-save --no-package-lock --ignore-scripts --prefix build/feelin feelin@8.2.2
	$(BIN)/python -m tests.feel.against_feelin build/feelin

# Answers cases on a local Spark. It needs Java 17 or later, such as Debian's default-jre-headless.
spark: $(VENV)/.has-test $(VENV)/.has-spark
	$(BIN)/pytest tests/integrations/on_spark.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter core,$*),,[$*])"
	@touch $@
