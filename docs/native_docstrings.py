"""Gives the native classes' stubs the docstrings that the Rust source holds, for the API reference."""

import importlib
import inspect
from typing import Any

import griffe
from leprechaun._games import GAMES


class NativeDocstrings(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        for stub in (stub for game in GAMES for stub in pkg[f"{game}._native"].classes.values()):
            native = getattr(importlib.import_module(stub.parent.path), stub.name)
            stub.docstring = griffe.Docstring(inspect.getdoc(native) or "", parent=stub)
            for member in stub.members.values():
                if member.name == "__new__":
                    member.docstring = griffe.Docstring("The constructor.", parent=member)
                else:
                    text = getattr(native, member.name).__doc__
                    member.docstring = griffe.Docstring(text or "", parent=member)
