PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
export VIRTUAL_ENV := $(abspath $(VENV))
export PYO3_PYTHON := $(abspath $(BIN)/python)

# cargo fmt does not find modules that a macro declares.
STRATEGIES := $(wildcard src/*/bots/*.rs)

.PHONY: demo test lint format build golden

demo: build
	$(BIN)/leprechaun play cell
	$(BIN)/leprechaun bench --seconds 0.3

test: build
	cargo test --quiet
	$(BIN)/pytest

lint: build
	cargo fmt --check
	rustfmt --check $(STRATEGIES)
	cargo clippy --quiet --all-targets --all-features -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy

format: $(VENV)/ready
	cargo fmt
	rustfmt $(STRATEGIES)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

# Rewrites the recorded games that tests compare with. Read the diff: it is a change of behaviour.
golden: build
	$(BIN)/pytest tests/test_golden.py --refresh-golden

build: $(VENV)/ready
	$(BIN)/maturin develop --release --quiet

$(VENV)/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --requirement constraints.txt
	touch $@
