"""A user's file with the modules beside it. They are read once, so that an agent plays as it was when it
was named, on any machine."""

import ast
import atexit
import hashlib
import importlib.util
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import ClassVar

from leprechaun._players.processes import describe

RENAMED = "leprechaun_player"
"""The module of a file whose own name cannot be imported, or is a library's."""
_folders = set[Path]()


class Sources:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ValueError(f"{path}: no such file")
        self.given, self.path = path, path.resolve()
        self.files: dict[Path, bytes] = {}
        """The files' contents, by their path from the folder. The first is the agent's file itself."""
        self._read(Path(self.path.name))

    @property
    def digest(self) -> str:
        """A hash of the files. Line ends differ between checkouts of one file, and do not count."""
        texts = [code.splitlines() for code in self.files.values()]
        return hashlib.sha256(repr(texts).encode()).hexdigest()

    def _read(self, file: Path) -> None:
        self.files[file] = (self.path.parent / file).read_bytes()
        for parts in _imports(self.files[file], file.parent.parts):
            for stem in (Path(*parts[:depth]) for depth in range(1, len(parts) + 1)):
                for other in (stem / "__init__.py", Path(f"{stem}.py")):
                    is_new = other not in self.files and os.path.isfile(self.path.parent / other)
                    if is_new and not _is_library(parts[0]):
                        self._read(other)

    def run(self) -> ModuleType:
        """Imports the file anew. Its folder joins the search path."""
        folder, name = self.path.parent, self.path.stem
        _Beside.folders = [self._folder_as_read(), str(folder)]
        sys.meta_path[:] = dict.fromkeys([_Beside, *sys.meta_path])
        # The processes that it starts inherit the search path, but not the finder.
        sys.path[:] = dict.fromkeys([*sys.path, *_Beside.folders])
        for other in _imported_from(folder):
            del sys.modules[other]
        _folders.add(folder)
        importlib.invalidate_caches()
        name = name if name.isidentifier() and not _is_library(name) else RENAMED
        spec = importlib.util.spec_from_file_location(name, self.path)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            code = compile(self.files[Path(self.path.name)], self.path, "exec", dont_inherit=True)
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            raise ValueError(f"cannot import {self.given}: {describe(error)}") from error
        return module

    def _folder_as_read(self) -> str:
        """The file's own folder, or a copy as it was read if a file has changed since, or this is another
        machine."""
        paths = {self.path.parent / file: code for file, code in self.files.items()}
        if all(path.is_file() and path.read_bytes() == code for path, code in paths.items()):
            return str(self.path.parent)
        atexit.register(shutil.rmtree, folder := tempfile.mkdtemp(), ignore_errors=True)
        for file, code in self.files.items():
            Path(folder, file).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, file).write_bytes(code)
        return folder


class _Beside:
    """Finds a module beside the file before any other of its name, unless that is a library."""

    folders: ClassVar[list[str]] = []

    @classmethod
    def find_spec(cls, name: str, path: object, target: object = None) -> ModuleSpec | None:
        found = None if path else PathFinder.find_spec(name, cls.folders)
        return found if found and found.origin and not _is_library(name) else None


def _imported_from(folder: Path) -> list[str]:
    def is_beside(top: str, file: str) -> bool:
        found = file == str(folder / f"{top}.py") or file.startswith(f"{folder / top}{os.sep}")
        return top == RENAMED or (found and top != "__main__" and not _is_library(top))

    files = {
        name: getattr(each, "__dict__", {}).get("__file__") or ""
        for name, each in list(sys.modules.items())
    }
    return [
        name
        for name, file in files.items()
        if file.startswith(str(folder)) and is_beside(name.split(".")[0], file)
    ]


def memory_of_modules() -> list[object]:
    """A snapshot that changes with the variables of the modules that have been run, and of their
    classes."""
    found: list[object] = []
    for name in (name for folder in _folders for name in _imported_from(folder)):
        variables = vars(sys.modules[name])
        classes = [
            each
            for each in variables.values()
            if isinstance(each, type) and each.__module__ == name
        ]
        for key, value in (
            item for space in (variables, *map(vars, classes)) for item in list(space.items())
        ):
            if not (key.startswith("__") or isinstance(value, ModuleType | type)):
                try:
                    found.append(hash(pickle.dumps(value)))
                except Exception:  # such as an open file
                    found.append(id(value))
    return found


def _is_library(name: str) -> bool:
    libraries = [each for each in sys.path if Path(each).name in ("site-packages", "dist-packages")]
    is_known = name in sys.stdlib_module_names or name == "leprechaun"
    return is_known or bool(PathFinder.find_spec(name, libraries))


def _imports(code: bytes, package: tuple[str, ...]) -> Iterator[list[str]]:
    """The parts of each name that the code imports."""
    try:
        nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # importing it will say so
    for node in nodes:
        match node:
            case ast.Import(names=names):
                yield from (alias.name.split(".") for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                parents = package[: len(package) + 1 - level] if level else ()
                inner = module.split(".") if module else []
                yield from ([*parents, *inner, alias.name] for alias in names)
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__")
                | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name)), *_],
            ) if all(map(str.isidentifier, name.split("."))):
                yield name.split(".")
