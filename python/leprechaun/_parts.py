"""The modules of a game's package that shared code uses. They load on first use, since that is slow."""

import importlib
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeVar, cast

PartT = TypeVar("PartT")
Cases = Mapping[str, Mapping[str, Any]]
"""The settings of environments to time, by name."""


class Part(Generic[PartT]):
    """An attribute of a `Description`: its module `_NAME`, or one member of that."""

    def __init__(self, name: str, member: str | None = None) -> None:
        self._name, self._member = name, member

    def __get__(self, game: Any, owner: type) -> PartT:
        module = importlib.import_module(f"leprechaun.{game.name}._{self._name}")
        return cast(PartT, getattr(module, self._member) if self._member else module)


class Terminal(Protocol):
    def draw(self, thing: Any) -> Any: ...
    def describe(self, game: Any) -> list[str]: ...
    def viewer_of(self, view: Any) -> str: ...


class Picture(Protocol):
    def draw_board(self, board: Any, /) -> Any: ...
    def draw_game(self, game: Any, names: Sequence[str]) -> Any: ...


class Page(Protocol):
    def data(self, replay: Any, names: list[str], adviser: Any) -> dict[str, Any]: ...


class Networks(Protocol):
    PUBLIC: list[str]
    """The names that `learn.networks` offers."""

    def suited_to(self, observation_space: Any) -> type | None: ...


class Commands(Protocol):
    """The annotated keywords of its functions are the game's own options."""

    KINDS: list[str]
    ROW: re.Pattern[bytes]
    SINGLE_BENCHMARKS: Cases
    BATCH_BENCHMARKS: Cases

    def play(self) -> None: ...
    def size_of(self, board: Any) -> str: ...
    @property
    def generate(self) -> Callable[..., Any]: ...
    @property
    def training_settings(self) -> Callable[..., dict[str, Any]]: ...


def conform(
    terminal: Terminal, picture: Picture, page: Page, networks: Networks, commands: Commands
) -> None:
    """Only the type checker calls this, to hold a game's modules to their protocols."""
