PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test coverage lint

# The embedded model needs an extra, which is slow to install.
EXTRA := $(if $(filter local local/%,$(JUDGE_MODEL)),[local])

demo: $(VENV)/.demo$(if $(EXTRA),-local)
	@$(BIN)/python -m demo

test: $(VENV)/.dev
	$(BIN)/python -m pytest -q -n auto

coverage: $(VENV)/.dev
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -q -n auto
	$(BIN)/coverage combine --quiet
	$(BIN)/coverage report

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -m venv $(VENV)

$(VENV)/.demo $(VENV)/.demo-local: pyproject.toml | $(VENV)/pyvenv.cfg
	@echo "Installing Judge into $(VENV), once."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".$(EXTRA)"
	@touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[local,dev]"
	@touch $@
