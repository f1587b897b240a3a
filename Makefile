PYTHON ?= python3
BIN := .venv/bin
# maturin calls pip too.
export PIP_QUIET := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1
export VIRTUAL_ENV := $(abspath .venv)
export PYO3_PYTHON := $(abspath $(BIN)/python)

# cargo fmt does not find the modules of another crate.
MORE_RUST := $(wildcard fuzz/fuzz_targets/*.rs)
FUZZ_SECONDS ?= 180
RELEASE := e14b6fa
PUFFERLIB := 3.0.0
# The compiler for other platforms comes from conda-forge, and zig links for them.
CROSS_RUST := 1.94.0
CROSS := target/rust-$(CROSS_RUST)
TARGETS := x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu aarch64-apple-darwin
install_wheel = $(1)/bin/pip install --quiet --no-deps --force-reinstall target/wheel/*.whl

.PHONY: demo test test-oldest test-arm test-installs test-extras lint format golden docs notebooks pictures bench bench-release bench-training experiments scaling grid baselines suites talk fuzz miri build wheel wheels

demo: build
	$(BIN)/leprechaun play cell
	$(BIN)/leprechaun bench --seconds 0.3

test: build
	cargo test --quiet
	$(BIN)/pytest

test-oldest: wheel .venv-oldest/ready
	$(call install_wheel,.venv-oldest)
	env -u LEPRECHAUN_CLASS_2012 .venv-oldest/bin/pytest

# Needs Debian and its qemu-user.
test-arm: wheel-aarch64-unknown-linux-gnu
	.ci/arm dist/*manylinux*aarch64.whl

test-installs: wheel
	.ci/installs target/wheel/*.whl

# Real learners, Ray, a language model, the notebooks and browsers.
# Chromium, Firefox, WebKitWebDriver, Xvfb and LaTeX must be on PATH.
test-extras: wheel .venv-extras/ready
	$(call install_wheel,.venv-extras)
	.venv-extras/bin/pytest -m extras

lint: build .venv-extras/ready
	cargo fmt --check
	rustfmt --check $(MORE_RUST)
	cargo clippy --quiet --all-targets --all-features -- -D warnings
	cargo clippy --quiet --manifest-path fuzz/Cargo.toml -- -D warnings
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy --python-executable .venv-extras/bin/python
	$(BIN)/python -m mypy.stubtest leprechaun._native leprechaun.cell._native leprechaun.pacs._native
	$(BIN)/pytest tests/test_architecture.py

format: .venv/ready
	cargo fmt
	rustfmt $(MORE_RUST)
	$(BIN)/ruff check --fix-only --quiet
	$(BIN)/ruff format

# Rewrites the recorded games that tests compare with. Read the diff: it is a change of behaviour.
golden: build
	$(BIN)/pytest tests/test_golden.py --refresh-golden

docs: build
	$(BIN)/mkdocs build --strict

notebooks: wheel .venv-notebooks/ready
	$(call install_wheel,.venv-notebooks)
	.venv-notebooks/bin/pip install --quiet "$$(echo target/wheel/*.whl)[train]"
	.venv-notebooks/bin/jupyter lab notebooks

pictures: wheel .venv-extras/ready
	$(call install_wheel,.venv-extras)
	.venv-extras/bin/python docs/images/draw.py

bench: wheel .venv-bench/ready target/pufferlib-$(PUFFERLIB)/source
	$(call install_wheel,.venv-bench)
	.venv-bench/bin/python benches/peers.py target/pufferlib-$(PUFFERLIB)/source --chart docs/images/speed.png
	.venv-bench/bin/python benches/learners.py

# pip would run PufferLib's setup.py, which downloads from GitHub. Without setuptools it fails just
# before that, and leaves the source unpacked.
target/pufferlib-$(PUFFERLIB)/source:
	rm -rf $(@D)
	$(PYTHON) -m venv $(@D)/venv
	$(@D)/venv/bin/pip uninstall --yes setuptools
	TMPDIR=$(abspath $(@D)) $(@D)/venv/bin/pip download --no-deps --no-build-isolation --no-clean \
	  --dest $(@D) pufferlib==$(PUFFERLIB) 2> $(@D)/pip.log || true
	mv $(@D)/pip-download-*/pufferlib_* $@ && test -f $@/setup.py || { cat $(@D)/pip.log; rm -rf $@; exit 1; }

bench-release: wheel .venv-extras/ready target/release-$(RELEASE)/site
	$(call install_wheel,.venv-extras)
	.venv-extras/bin/python benches/release.py target/release-$(RELEASE)/site

bench-training: wheel .venv-extras/ready target/release-$(RELEASE)/site
	$(call install_wheel,.venv-extras)
	.venv-extras/bin/python benches/training.py target/release-$(RELEASE)/site

target/release-$(RELEASE)/site: | .venv/ready
	mkdir -p $(@D)
	git archive $(RELEASE) | tar -x -C $(@D)
	$(BIN)/pip install --quiet --no-deps --target $@ ./$(@D)

experiments: build
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benches/experiments.py

scaling: build
	$(BIN)/python benches/scaling.py

grid: build
	$(BIN)/python benches/grid.py

baselines suites talk: wheel .venv-extras/ready
	$(call install_wheel,.venv-extras)
	.venv-extras/bin/python benches/$@.py

# Needs `cargo install cargo-fuzz`. Without a sanitizer, it runs on stable Rust.
fuzz: build
	$(BIN)/python fuzz/seed_corpus.py
	for target in map maze replay pickle; do \
	  cargo fuzz run --sanitizer none $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

# Needs `rustup +nightly component add miri rust-src`. Only a release build uses AVX2.
miri:
	RUSTFLAGS="-C target-cpu=x86-64-v3" MIRIFLAGS="-Zmiri-many-seeds=0..4 -Zmiri-disable-isolation" \
	  cargo +nightly miri test --quiet --release --lib -- threads processor

build: .venv/ready
	$(BIN)/maturin develop --release --quiet

wheel: .venv/ready
	rm -rf target/wheel
	$(BIN)/maturin build --release --quiet --out target/wheel

wheels: $(addprefix wheel-,$(TARGETS))

wheel-%: .venv/ready $(CROSS)/ready
	rm -f dist/*$(if $(findstring linux,$*),manylinux*$(firstword $(subst -, ,$*)),macosx*).whl
	PATH="$(abspath $(CROSS)/bin):$(abspath $(BIN)):$$PATH" CARGO_TARGET_DIR=$(CROSS)/target \
	  $(BIN)/maturin build --release --quiet --zig --target $* --out dist \
	  $(if $(findstring linux,$*),--compatibility manylinux2014)

$(CROSS)/ready:
	micromamba create --quiet --yes --prefix $(abspath $(@D)) --channel conda-forge rust=$(CROSS_RUST) \
	  $(foreach target,$(TARGETS),rust-std-$(target)=$(CROSS_RUST))
	touch $@

.venv/ready: constraints.txt
.venv-oldest/ready: tests/oldest.txt
.venv-notebooks/ready: notebooks/requirements.txt
.venv-extras/ready: tests/extras.txt
.venv-bench/ready: benches/peers.txt
%/ready:
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet --requirement $^
	touch $@
