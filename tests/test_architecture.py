"""Dependencies point one way, and shared code never asks which game it has. `make lint` runs these too."""

import ast
import graphlib
import re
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
def test_shared_python_names_no_game(module):
    packages = tuple(f"leprechaun.{game}" for game in GAMES)
    assert [name for name in imports(module) if name.startswith(packages)] == []
    nodes = ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8")))
    assert [
        node.value for node in nodes if isinstance(node, ast.Constant) and node.value in GAMES
    ] == []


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
    used = set(re.findall(r"crate::(batch|replay|policy|games|py)\b", sources))
    assert "crate::" in sources
    assert used <= {folder, *allowed}
    assert "pyo3" not in sources


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("folder", ["board", "rules"])
def test_rules_use_nothing_of_the_batch(game, folder):
    paths = list((ROOT / "src" / "games" / game / folder).glob("*.rs"))
    assert paths
    assert [path.name for path in paths if "batch::" in path.read_text(encoding="utf-8")] == []


def test_rust_imports_none_of_our_python():
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "src").rglob("*.rs"))
    imported = re.findall(r'import\w*\((?:py, )?"([\w.]+)"', sources)
    assert imported
    assert [name for name in imported if name.startswith("leprechaun")] == []
