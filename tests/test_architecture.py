"""Dependencies point one way, and shared code never asks which game it has. `make lint` runs these too."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest
from leprechaun._games import GAMES

ROOT = Path(__file__).parent.parent
PACKAGE = ROOT / "python"
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py*")
    if path.suffix in (".py", ".pyi")
}
SHARED = [name for name in MODULES if name != "leprechaun" and name.split(".")[1] not in GAMES]
# These observations share their names with a board, the extra for a window, and a raw score.
COMMON_WORDS = {"board", "window", "raw"}


def imports(module):
    """Those inside functions count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                yield inner if (inner := f"{node.module}.{alias.name}") in MODULES else node.module


def test_python_has_no_import_cycle():
    graph = {module: set(imports(module)) & MODULES.keys() for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES) > 50


@pytest.mark.parametrize("module", SHARED)
def test_shared_python_names_no_game_and_no_observation(module):
    packages = tuple(f"leprechaun.{game}" for game in GAMES)
    assert [name for name in imports(module) if name.startswith(packages)] == []
    nodes = ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))
    # "vector" is what `train` and `export` take by default, in every game.
    own = {*GAMES, *(obs for game in GAMES.values() for obs in game.observations)} - {"vector"}
    texts = [node.value for node in nodes if isinstance(node, ast.Constant)]
    assert {"entities", "destinations"} <= own
    assert [text for text in texts if text in own - COMMON_WORDS] == []


def folders_used(source):
    """The top folders that Rust code names, by a path or anywhere inside a grouped `use`."""
    paths = re.findall(r"\b(?:crate|super::super)::(\w+|\{[^;]*\})", source)
    named = re.findall(r"(?:^|[{,])\s*(\w+)", ",".join(paths))
    return set(named) & {path.name for path in (ROOT / "src").iterdir()}


def test_a_grouped_use_hides_no_folder():
    source = (
        "use crate::{\n    Result, batch::{Row, Rows},\n    py,\n};\ncrate::games::each_game!();"
    )
    assert folders_used(source) == {"batch", "py", "games"}


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("core", []),
        ("replay", []),
        ("policy", []),
        ("batch", ["replay"]),
        ("games", ["batch", "replay", "policy"]),
    ],
)
def test_rust_folders_use_only_those_below_them(folder, allowed):
    sources = "".join(
        path.read_text(encoding="utf-8") for path in (ROOT / "src" / folder).rglob("*.rs")
    )
    assert "core" in folders_used(sources)
    assert folders_used(sources) <= {"core", folder, *allowed}
    assert "pyo3" not in sources


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("folder", ["board", "rules"])
def test_rules_use_nothing_of_the_batch(game, folder):
    paths = list((ROOT / "src" / "games" / game / folder).glob("*.rs"))
    assert paths
    assert [
        path.name for path in paths if "batch" in folders_used(path.read_text(encoding="utf-8"))
    ] == []


def test_rust_imports_none_of_our_python():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.rs"))
    imported = re.findall(r'import\w*\((?:py, )?"([\w.]+)"', sources)
    assert imported
    assert [name for name in imported if name.startswith("leprechaun")] == []


def test_no_text_file_is_left_to_the_platforms_encoding():
    """Windows would not take it for UTF-8."""
    calls = [
        (f"{path.name}:{node.lineno}", {each.arg for each in node.keywords})
        for folder in ("python", "tests", "examples", "benches", "agents", "docs", "fuzz")
        for path in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Call)
        and getattr(node.func, "attr", "") in ("read_text", "write_text")
    ]
    assert len(calls) > 50
    assert [place for place, keywords in calls if "encoding" not in keywords] == []


BARE_GAME = """
import sys, pytest, leprechaun
from leprechaun._games import GAMES

leprechaun.__path__.append(sys.argv[1])
bare = GAMES["bare"] = object.__new__(type(GAMES["cell"]))
vars(bare).update(vars(GAMES["cell"]), name="bare")
with pytest.raises(ValueError, match="BARE has no prompts"):
    bare.prompts
assert leprechaun.arena.suite("cell-v0")
from leprechaun.cli import app
app(["maps", "list"])
"""


def test_a_game_needs_none_of_its_parts(tmp_path):
    (tmp_path / "bare").mkdir()
    done = subprocess.run(
        [sys.executable, "-c", BARE_GAME, tmp_path], capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("meadow") == 1
