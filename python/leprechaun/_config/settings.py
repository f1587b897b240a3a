"""Settings are declared once, in a `TypedDict` that also gives `help()` and completion their text."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, get_type_hints

import numpy as np

from leprechaun._config.one_of import OneOf
from leprechaun._native import unknown

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])


class About(NamedTuple):
    """Annotates one setting."""

    default: Any
    text: str


@functools.cache
def about(table: type) -> dict[str, About]:
    hints = get_type_hints(table, include_extras=True)
    return {name: hint.__metadata__[0] for name, hint in hints.items()}


def defaults(table: type) -> dict[str, Any]:
    return {name: each.default for name, each in about(table).items()}


def check_names(given: Mapping[str, Any], known: Mapping[str, Any]) -> None:
    for name in given:
        if name not in known:
            raise TypeError(unknown("setting", name, known))


def takes(*tables: type, **other_defaults: Any) -> Callable[[FunctionT], FunctionT]:
    """Spells a function's `**settings` out in its signature and its docstring."""

    def document(function: FunctionT) -> FunctionT:
        signature = inspect.signature(function)
        own = [each for each in signature.parameters.values() if each.kind is not each.VAR_KEYWORD]
        settings = {name: each for table in tables for name, each in about(table).items()}
        more = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=other_defaults.get(name, each.default)
            )
            for name, each in settings.items()
            if name not in signature.parameters
        ]
        lines = "".join(f"\n    {name}: {each.text}" for name, each in settings.items())
        function.__signature__ = signature.replace(parameters=own + more)  # type: ignore[attr-defined]
        function.__doc__ = f"{inspect.getdoc(function)}\n\nSettings:{lines}"
        return function

    return document


def copied(setting: Any) -> Any:
    """Copies a setting, so that later edits of the caller's lists and dicts do not reach it. Players are
    not copied."""
    if callable(setting) or hasattr(setting, "move") or hasattr(setting, "move_all"):
        return setting
    if isinstance(setting, OneOf):
        return OneOf(copied(setting["one_of"]), setting["weights"])
    if isinstance(setting, Mapping):
        return {name: copied(part) for name, part in setting.items()}
    if isinstance(setting, list | tuple):
        return (list if isinstance(setting, list) else tuple)(map(copied, setting))
    return setting.copy() if isinstance(setting, np.ndarray) else setting
