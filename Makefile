PYTHON ?= python3
BIN := .venv/bin
export VIRTUAL_ENV := $(abspath .venv)
export PYO3_PYTHON := $(abspath $(BIN)/python)

# cargo fmt does not find modules that a macro declares, or those of another crate.
MORE_RUST := $(wildcard src/*/bots/*.rs fuzz/fuzz_targets/*.rs)
FUZZ_SECONDS ?= 180

.PHONY: demo test test-extras lint format golden pictures bench scaling fuzz build wheel

demo: build
	$(BIN)/leprechaun play cell
	$(BIN)/leprechaun bench --seconds 0.3

test: build
	cargo test --quiet
	$(BIN)/pytest

# Real learners, Ray and Chromium, which must be on PATH. RLlib pins the oldest Gymnasium that we allow.
test-extras: wheel .venv-extras/ready
	.venv-extras/bin/pip install --quiet --no-deps --force-reinstall target/wheel/*.whl
	.venv-extras/bin/pytest -m "extras or not extras" tests/envs tests/learn tests/viewer tests/arena/test_ray.py

lint: .venv/ready .venv-extras/ready
	cargo fmt --check
	rustfmt --check $(MORE_RUST)
	cargo clippy --quiet --all-targets --all-features -- -D warnings
	cargo clippy --quiet --manifest-path fuzz/Cargo.toml -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy --python-executable .venv-extras/bin/python

format: .venv/ready
	cargo fmt
	rustfmt $(MORE_RUST)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

# Rewrites the recorded games that tests compare with. Read the diff: it is a change of behaviour.
golden: build
	$(BIN)/pytest tests/test_golden.py --refresh-golden

pictures: build
	$(BIN)/python docs/images/draw.py

bench: wheel .venv-bench/ready
	.venv-bench/bin/pip install --quiet --no-deps --force-reinstall target/wheel/*.whl
	.venv-bench/bin/python benches/peers.py --chart docs/images/speed.png

scaling: build
	$(BIN)/python benches/scaling.py

# Needs `cargo install cargo-fuzz`. Without a sanitizer, it runs on stable Rust.
fuzz: build
	$(BIN)/python fuzz/seed_corpus.py
	for target in map maze replay pickle; do \
	  cargo fuzz run --sanitizer none $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

build: .venv/ready
	$(BIN)/maturin develop --release --quiet

wheel: .venv/ready
	rm -rf target/wheel
	$(BIN)/maturin build --release --quiet --out target/wheel

.venv/ready: constraints.txt
.venv-extras/ready: tests/extras.txt
.venv-bench/ready: benches/peers.txt
%/ready:
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet --requirement $^
	touch $@
