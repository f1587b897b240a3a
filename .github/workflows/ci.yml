name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # .ci/run installs Debian's browsers, which Ubuntu has only as snaps.
    container:
      image: rust:1.95-bookworm
      # An init process reaps the workers that tests kill. Chromium and Ray need the shared memory.
      options: --init --shm-size 4g
      volumes:
        - /usr/local/lib/android:/unused/android
        - /usr/share/dotnet:/unused/dotnet
    env:
      PIP_NO_CACHE_DIR: "1"
    steps:
      - name: Make room for torch on the runner's disk
        run: find /unused -mindepth 2 -delete
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Install Python and Rust's linters
        run: |
          apt-get update -qq
          apt-get install -y -qq python3-venv python3-dev
          rustup component add clippy rustfmt
          git config --global safe.directory '*'
      - run: .ci/run

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: "2014"
      - name: Test the wheel with the newest dependencies
        run: |
          python -m pip install dist/*.whl pandas pyarrow pygame-ce pytest scipy
          python -m pytest
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl

  source:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --out dist
      - name: Build the source archive, and play the released games with it
        run: |
          python -m pip install dist/*.tar.gz pytest
          python -m pytest tests/released/test_games.py
      - uses: actions/upload-artifact@v6
        with:
          name: source
          path: dist/*.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: [checks, wheels, source]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Attach all files to the release, with its part of the changelog
        run: |
          version=${GITHUB_REF_NAME#v}
          test -f "dist/leprechaun_gym-$version.tar.gz" # the tag names the version in Cargo.toml
          awk -v own="$version" '/^## / { inside = ($2 == own); next } inside' CHANGELOG.md > notes.md
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --notes-file notes.md
          gh release upload "$GITHUB_REF_NAME" dist/* --clobber
