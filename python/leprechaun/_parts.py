"""The modules of a game's package that shared code uses. They load on first use, since that is slow."""

import importlib.util
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from leprechaun._config.task import Outcome

PartT = TypeVar("PartT")
Cases = Mapping[str, Mapping[str, Any]]
"""The settings of environments to time, by name."""


class Part(Generic[PartT]):
    """An attribute of a `Description`: its module `_NAME`, or one member of that."""

    def __init__(self, name: str, member: str | None = None) -> None:
        self._name, self._member = name, member

    def __get__(self, game: Any, owner: type) -> PartT:
        if not self.belongs_to(game.name):
            raise ValueError(f"{game.name.upper()} has no {self._name.replace('_', ' ')} module")
        module = importlib.import_module(f"leprechaun.{game.name}._{self._name}")
        return cast(PartT, getattr(module, self._member) if self._member else module)

    def belongs_to(self, game: str) -> bool:
        return importlib.util.find_spec(f"leprechaun.{game}._{self._name}") is not None


class Terminal(Protocol):
    def draw(self, thing: Any) -> Any: ...
    def describe(self, game: Any) -> list[str]: ...
    def last_turn(self, game: Any, side: int) -> int: ...
    def viewer_of(self, view: Any) -> str: ...
    def results(
        self, game: Any, names: Sequence[str], forfeits: Mapping[int, str]
    ) -> list[list[str]]:
        """A finished game's results as a table, headings first."""


class Picture(Protocol):
    def draw_board(self, board: Any, /) -> Any: ...
    def draw_game(self, game: Any, names: Sequence[str]) -> Any: ...


class Page(Protocol):
    def board(self, board: Any, /) -> dict[str, Any]: ...
    def data(self, replay: Any, names: list[str], adviser: Any) -> dict[str, Any]: ...


class Order(NamedTuple):
    """An action of the text interface."""

    answer: Any
    rest: Callable[[Any], Any] | None = None
    """Gives the answer to each further view of the same go, and `None` once it has arrived."""
    goal: tuple[int, int] | None = None
    """The cell that such a go is meant to end on."""


class Played(NamedTuple):
    """An order that has been carried out, with the last view that it answered, and that answer."""

    order: Order
    view: Any
    answer: Any


class Prompts(Protocol):
    PASS: str
    """The action that ends a go. It is empty in a game where nobody may pass."""

    def rules(self, view: Any) -> str: ...
    def describe(self, view: Any) -> str: ...
    def choices(self, view: Any) -> list[str]:
        """The actions from which a default is drawn."""

    def read(self, view: Any, action: str) -> Order:
        """Reads an action. It raises `Unreadable` or `Illegal`."""

    def player(self, view: Any) -> int | str: ...
    def moment(self, view: Any) -> tuple[int, int]:
        """The turn, and a number that grows with each of the player's answers in it."""

    def is_new(self, view: Any) -> bool:
        """Whether the view's player has just taken the name of one that is gone."""

    def reward(self, game: Any, side: int) -> float: ...
    def reward_for_quitting(self, view: Any) -> float:
        """The reward for stopping here. It grows with each turn, and stays below what playing on could
        bring."""


class Narrator(Protocol):
    """Follows one person's game, through the views of that person's players alone."""

    marks: dict[str, Any]
    """What the page draws from memory, beside the view."""

    def follow(self, before: Any, played: Played | None, after: Any) -> Iterator[str]:
        """Says what happened to one player between two of its views. `played` is its order, if any."""


class Serving(Protocol):
    def lesson(self, settings: Mapping[str, Any]) -> list[str]: ...
    def first_player(self, side: int) -> int | str: ...
    def shown(self, view: Any) -> dict[str, Any]: ...
    def preview(self, view: Any, answer: Any) -> dict[str, Any]: ...
    def ending(self, outcomes: Sequence[Outcome], side: int) -> str: ...
    @property
    def Narrator(self) -> Callable[[], Narrator]: ...


class Networks(Protocol):
    PUBLIC: list[str]
    """The names that `learn.networks` offers."""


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
    @property
    def outsider_settings(self) -> Callable[..., dict[str, Any]]: ...


def conform(
    terminal: Terminal,
    picture: Picture,
    page: Page,
    prompts: Prompts,
    serving: Serving,
    networks: Networks,
    commands: Commands,
) -> None:
    """Only the type checker calls this, to hold a game's modules to their protocols."""
