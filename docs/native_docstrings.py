"""Gives the native classes' stubs the docstrings that the Rust source holds, for the API reference."""

import inspect
from typing import Any

import griffe
from leprechaun import _native


class NativeDocstrings(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        for name, stub in pkg["_native"].classes.items():
            if not hasattr(_native, name):
                continue
            native = getattr(_native, name)
            stub.docstring = griffe.Docstring(inspect.getdoc(native) or "", parent=stub)
            for member in stub.members.values():
                if member.name == "__new__":
                    member.docstring = griffe.Docstring("The constructor.", parent=member)
                else:
                    text = getattr(native, member.name).__doc__
                    member.docstring = griffe.Docstring(text or "", parent=member)
