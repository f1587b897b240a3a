"""Players named by text: a strategy, or `file.py:Name` or `module:Name` for a Python one."""

import copy
import functools
import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

LOADED_FILES: list[ModuleType] = []


def find_player(spec: str, strategies: tuple[str, ...]) -> Any:
    """The spec itself for a strategy, else the class or object that it names."""
    source, _, name = spec.rpartition(":")
    if spec.endswith(".py"):
        raise ValueError(f"{spec}: name the class too, as in {spec}:MyAgent")
    if spec.split(":")[0] in strategies or not source or not name.isidentifier():
        return spec
    module = _import(source)
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name}")
    return getattr(module, name)


def fresh_player(found: Any) -> Any:
    """A player with no memory of other games: a class or factory is called, and an object copied."""
    if isinstance(found, type) or (callable(found) and not hasattr(found, "move")):
        return found()
    return copy.deepcopy(found)


def describe(error: BaseException) -> str:
    """One line, with the place where it was raised."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    inside = (
        trace is None or Path(__file__).parent in Path(trace.tb_frame.f_code.co_filename).parents
    )
    place = (
        ""
        if inside or trace is None
        else f" ({Path(trace.tb_frame.f_code.co_filename).name}, line {trace.tb_lineno})"
    )
    return f"{type(error).__name__}: {error}{place}"


def _import(source: str) -> ModuleType:
    if source.endswith(".py") and not Path(source).is_file():
        raise ValueError(f"{source}: no such file")
    try:
        return (
            _run(Path(source).resolve())
            if source.endswith(".py")
            else importlib.import_module(source)
        )
    except Exception as error:
        raise ValueError(f"cannot import {source}: {describe(error)}") from error


@functools.cache
def _run(path: Path) -> ModuleType:
    name = f"leprechaun_player_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # As for a script, the modules beside it can be imported.
    sys.path.append(str(path.parent))
    spec.loader.exec_module(module)
    # Other processes and machines do not have the file.
    LOADED_FILES.append(module)
    return module
