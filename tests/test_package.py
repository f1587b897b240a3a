import re
import subprocess
import sys
import tomllib
from pathlib import Path

import leprechaun
import pytest
from helpers import run_cli

ROOT = Path(__file__).parent.parent
HEAVY = {
    "matplotlib",
    "openai",
    "pandas",
    "pettingzoo",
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


def test_the_command_the_citation_and_the_changelog_name_this_release():
    release = leprechaun.__version__
    assert run_cli("--version").stdout == f"leprechaun-gym {release}\n"
    assert f"\nversion: {release}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    assert re.search(r"^## (.*)", changelog, re.M)[1] == release


@pytest.mark.parametrize("make", ["cell.env", "cell.parallel_env", "pacs.env"])
def test_without_pettingzoo_only_its_environments_fail_and_say_why(make):
    code = (
        "import sys; sys.modules['pettingzoo'] = None; from leprechaun import cell, pacs\n"
        f"cell.parallel_vector_env().reset(); print('batches work'); {make}()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "batches work\n"
    assert "needs pettingzoo" in done.stderr.splitlines()[-1]
    assert "up to Python 3.14" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("crate", ["libm", "rand", "rand_xoshiro", "wide"])
def test_the_crates_that_decide_seeded_games_are_pinned(crate):
    declared = tomllib.loads((ROOT / "Cargo.toml").read_text(encoding="utf-8"))["dependencies"][
        crate
    ]
    assert re.fullmatch(
        r"=\d+\.\d+\.\d+", declared if isinstance(declared, str) else declared["version"]
    )


def test_the_oldest_dependencies_tested_are_the_oldest_allowed():
    declared = (
        (ROOT / "pyproject.toml")
        .read_text(encoding="utf-8")
        .split("dependencies = [")[1]
        .split("]")[0]
    )
    pins = dict(
        line.split("==") for line in (ROOT / "tests/oldest.txt").read_text(encoding="utf-8").split()
    )
    floors = dict(re.findall(r'"([\w-]+)>=([\d.]+)', declared))
    assert "numpy" in floors
    for name, floor in floors.items():
        assert pins[name] in (floor, f"{floor}.0", f"{floor}.0.0")
