"""An agent's file with the modules beside it, kept apart from every other agent's.

The sources are read once, so that an agent plays as it was when it was named, on any machine.
"""

import ast
import atexit
import copy
import hashlib
import importlib
import importlib.abc
import importlib.machinery
import importlib.util
import pickle
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any, Self

MAIN = "leprechaun_player"

_latest: dict[str, ModuleType] = {}
"""Like any import, an agent's module lasts until Python exits, unless its file is run again. Python
then finalises what is in `sys.modules`, and so flushes the files that the module holds open."""
atexit.register(sys.modules.update, _latest)


class Sources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Inside `with`, imports find this agent's modules, and no other's of the same name."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._neighbours = set(_own_modules(self.path.parent))
        self._files: dict[str, tuple[Path, bytes]] = {}
        self._read(MAIN, self.path)
        self.digest = hashlib.sha256(
            # Line ends differ between checkouts of one file.
            repr(
                [(name, code.splitlines()) for name, (_, code) in sorted(self._files.items())]
            ).encode()
        ).hexdigest()
        self._start()

    def _start(self) -> None:
        self._names = self._neighbours | self._files.keys()
        self._modules: dict[str, ModuleType] = {}
        self._hidden: list[dict[str, ModuleType]] = []

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("path", "digest", "_neighbours", "_files")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start()

    def __deepcopy__(self, memo: object) -> "Sources":
        return self

    def _read(self, name: str, path: Path) -> None:
        """Reads a module, and those beside it that it names."""
        self._files[name] = path, b"" if path.is_dir() else path.read_bytes()
        package = name if _is_package(path) else name.rpartition(".")[0]
        for imported in _imports(self._files[name][1], package):
            parts = imported.split(".")
            for depth in range(1, len(parts) + 1):
                self._look_up(".".join(parts[:depth]))

    def _look_up(self, name: str) -> bool:
        if name not in self._files and name.split(".")[0] in self._neighbours:
            stem = self.path.parent.joinpath(*name.split("."))
            files = [
                path
                for path in (stem / "__init__.py", stem.with_name(f"{stem.name}.py"))
                if path.is_file()
            ]
            if files or stem.is_dir():
                self._read(name, [*files, stem][0])
        return name in self._files

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if not self._look_up(name):
            return None
        self._names.update(self._files)
        file = self._files[name][0]
        folders = [str(file.parent if file.suffix else file)] if _is_package(file) else None
        return importlib.util.spec_from_file_location(
            name, file, loader=self, submodule_search_locations=folders
        )

    def exec_module(self, module: ModuleType) -> None:
        path, code = self._files[module.__name__]
        _latest[f"{module.__name__} of {self.path}"] = module
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))

    def __enter__(self) -> None:
        hidden = {}
        if not self._hidden:
            hidden = {name: sys.modules.pop(name) for name in self._names if name in sys.modules}
            sys.modules.update(self._modules)
            sys.meta_path.insert(0, self)
            # For what is not Python source, such as a compiled module.
            sys.path.append(str(self.path.parent))
        self._hidden.append(hidden)

    def __exit__(self, *_: object) -> None:
        hidden = self._hidden.pop()
        if not self._hidden:
            self._modules = {
                name: sys.modules.pop(name) for name in self._names if name in sys.modules
            }
            sys.modules.update(hidden)
            sys.meta_path.remove(self)
            if str(self.path.parent) in sys.path[-1:]:
                sys.path.pop()

    def module(self) -> ModuleType:
        with self:
            return importlib.import_module(MAIN)


def _is_package(path: Path) -> bool:
    return path.name == "__init__.py" or not path.suffix


def _own_modules(folder: Path) -> Iterator[str]:
    """The modules and packages in a folder, except those that Python or a library also provides."""
    libraries = [
        entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")
    ]
    for path in folder.iterdir():
        name = path.name.removesuffix(".py")
        is_module = name.isidentifier() and (path.suffix == ".py" or path.is_dir())
        is_taken = name in sys.stdlib_module_names or name in ("leprechaun", "__main__")
        if (
            is_module
            and not is_taken
            and not importlib.machinery.PathFinder.find_spec(name, libraries)
        ):
            yield name


def _imports(code: bytes, package: str) -> Iterator[str]:
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):
        return  # importing it will say so
    for node in nodes:
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                parents = package.split(".")[: len(package.split(".")) + 1 - level] if level else []
                yield from (
                    ".".join(filter(None, [*parents, module, alias.name])) for alias in names
                )
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__")
                | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ):
                yield name


class HoldsAgents:
    """Objects of an agent's file can be copied and pickled only while imports find its modules."""

    sources: Sources | None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = object.__new__(type(self))
        with self.sources or nullcontext():
            vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> tuple[Sources | None, Any]:
        with self.sources or nullcontext():
            state = vars(self) | {"sources": None}
            return self.sources, pickle.dumps(state) if self.sources else state

    def __setstate__(self, state: tuple[Sources | None, Any]) -> None:
        sources, held = state
        with sources or nullcontext():
            vars(self).update(pickle.loads(held) if sources else held, sources=sources)
