import re
import subprocess
import sys
from pathlib import Path

import leprechaun
import pytest

ROOT = Path(__file__).parent.parent
HEAVY = {
    "matplotlib",
    "openai",
    "pandas",
    "PIL",
    "pyarrow",
    "pygame",
    "ray",
    "scipy",
    "stable_baselines3",
    "starlette",
    "torch",
}


@pytest.mark.parametrize("module", ["leprechaun", "leprechaun.cli"])
def test_importing_loads_nothing_heavy(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert module in loaded
    assert not HEAVY & set(loaded)


def test_the_citation_names_this_version():
    assert f"version: {leprechaun.__version__}" in (ROOT / "CITATION.cff").read_text().splitlines()


def test_the_oldest_dependencies_tested_are_the_oldest_allowed():
    declared = (ROOT / "pyproject.toml").read_text().split("dependencies = [")[1].split("]")[0]
    pins = dict(line.split("==") for line in (ROOT / "tests/oldest.txt").read_text().split())
    floors = dict(re.findall(r'"([\w-]+)>=([\d.]+)', declared))
    assert "numpy" in floors
    for name, floor in floors.items():
        assert pins[name] in (floor, f"{floor}.0", f"{floor}.0.0")
