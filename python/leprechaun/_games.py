"""What shared code needs to know of a game, and the registry in which it looks one up."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import ModuleType
from typing import Any, NamedTuple, TypeVar

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import VectorEnv

from leprechaun._config.task import Outcome as Outcome
from leprechaun._config.task import Task
from leprechaun._config.training import Training
from leprechaun._parts import Commands, Networks, Page, Part, Picture, Prompts, Serving, Terminal

SeatT = TypeVar("SeatT")
Extent = tuple[int, int, int, int]
"""The height, width, players and other pieces that arrays have room for."""


class Observation(NamedTuple):
    """A row of a game's native table of observations."""

    network: str | None
    """The class in `learn.networks` that the trainer takes by default."""
    runner: str | None
    """The architecture of the policy files that run natively over it."""


class Answer(NamedTuple):
    """One recorded action, as an agent gives it. `player` is what the game's `view` takes."""

    side: int
    player: Any
    action: Any


Tape = Iterator[dict[str, Any]]


class Description(ABC):
    """All that shared code knows of a game. Each game's package makes one, and registers it."""

    name: str
    board_setting: str
    """The name of the board's setting, and of the attribute of a game or a view that holds it."""
    default_board: str
    numbers: tuple[str, ...]
    """The settings of the rules. A `Game` has them as its `settings`."""
    size_numbers: tuple[str, ...] = ()
    """The settings of the rules that the shape of an observation depends on."""
    shaping_settings: tuple[str, ...] = ("obs",)
    """The settings of an `Encoding` that decide the shape of a network."""
    seat_settings: tuple[str, ...]
    """The settings that name one player, or a list of them."""
    outsider_settings: Mapping[str, Any] = {}
    """The settings that say whom a person or a model plays in a live game, with their defaults."""
    settings: type
    """The `TypedDict` of all settings of a single environment."""
    versions: Sequence[Mapping[str, object]] = ({},)
    """For each Gymnasium id from `-v0` on, the defaults in which it differs from `settings`."""
    sides: int | None = None
    """How many players or teams a game has, unless that can vary."""
    teams: tuple[str, ...] = ()
    """The names of two sides, if the setting `team` chooses which of them the agent plays."""
    roles: tuple[str, ...] = ()
    """The roles of a team, if it can be put together by role."""
    teammates_setting: str | None = None
    """The setting that names who plays the roles that the agent does not."""
    render_fps: int = 4
    statuses: tuple[str, ...]
    """The statuses that an `Outcome` can have."""
    taped_actions: tuple[str, ...]
    """The kinds of entry of a replay's tape that hold what the players did."""
    times_wins = False
    """Whether the turn of a win is worth reporting."""

    terminal, picture = Part[Terminal]("terminal"), Part[Picture]("picture")
    page, commands = Part[Page]("page"), Part[Commands]("commands")
    training, networks = Part[Training]("training", "TRAINING"), Part[Networks]("networks")
    suites = Part[Mapping[str, tuple[Task, ...]]]("suites", "SUITES")
    prompts, serving = Part[Prompts]("prompts"), Part[Serving]("serving")
    Policy = Part[type]("policy", "Policy")
    self_play = Part[Callable[..., VectorEnv[Any, Any, Any]]]("multi_agent", "parallel_vector_env")

    def __init__(self, native: Any, board: type) -> None:
        self.Game, self.View, self.Bot = native.Game, native.View, native.Bot
        self.Board: Any = board
        self.strategies = tuple(native.STRATEGIES)
        self.observations = {name: Observation(*row) for name, *row in native.OBSERVATIONS}

    @property
    def spec(self) -> EnvSpec:
        """The spec of `-v0`. Gymnasium warns of an old version only when it is named by its id."""
        return gymnasium.spec(f"leprechaun/{self.name.title()}-v0")

    @abstractmethod
    def encoding(self, settings: Mapping[str, Any]) -> dict[str, object]:
        """Picks the settings that make an `Encoding` from those of an environment."""

    def crowd(self, settings: Mapping[str, Any]) -> tuple[int, int]:
        """The most players and pieces that these settings name, beyond what `size_numbers` imply."""
        return 0, 0

    @abstractmethod
    def modes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """How an agent with these settings sees and acts, as the native code reads it."""

    @abstractmethod
    def lineup(self, seated: Mapping[str, Any], learner: SeatT, agents: int) -> list[SeatT]:
        """The native lineup, from whoever the `seat_settings` name."""

    @abstractmethod
    def with_outsider(self, outsider: Any, settings: Mapping[str, Any]) -> tuple[int, list[Any]]:
        """Seats the outside player of a live game. Returns its side, and the players of all sides."""

    def is_one_player(self, settings: Mapping[str, Any]) -> bool:
        """Whether these settings give the outside player of a live game a single piece to move."""
        return True

    @abstractmethod
    def outcomes(self, game: Any, forfeits: Mapping[int, str]) -> list[Outcome]:
        """Each side's outcome in a `Game` that has ended. `forfeits` has the reasons by side."""

    @abstractmethod
    def answers(self, game: Any, tape: Tape) -> list[Answer]:
        """Reads from the tape the answers that follow this position. Players who gave none are left out."""

    def side_names(self, names: list[str]) -> list[str]:
        """The names of the sides, from those of a lineup's filled entries."""
        return names

    def player_names(self, players: int, agents: int, team: Any = None) -> tuple[str, ...]:
        """The names of the agents' players. `team` is the setting of that name, if the game has one."""
        return tuple(f"player_{seat}" for seat in range(players))

    def actions(self, modes: Mapping[str, Any], sizes: Sequence[int]) -> "Actions":
        return Actions(sizes)

    def __reduce__(self) -> tuple[Any, ...]:
        return game_called, (self.name,)


class Actions:
    """The action space, whose members are the whole numbers that the native code takes."""

    def __init__(self, sizes: Sequence[int]) -> None:
        self.sizes = list(sizes)

    def space(self) -> gymnasium.Space[Any]:
        if len(self.sizes) == 1:
            return gymnasium.spaces.Discrete(self.sizes[0])
        return MaskedMultiDiscrete(self.sizes)

    def encode(self, actions: Any, library: ModuleType = np) -> Any:
        """Turns actions into the native code's numbers. `library` is numpy, or another with its
        functions."""
        return actions

    def decode(self, numbers: Any) -> Any:
        return numbers


class MaskedMultiDiscrete(gymnasium.spaces.MultiDiscrete):
    """A `MultiDiscrete` that also samples with the flat mask that observations carry."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if getattr(mask, "shape", None) == (self.nvec.sum(),):
            ends = self.nvec.cumsum()
            mask = tuple(mask[end - size : end] for size, end in zip(self.nvec, ends, strict=True))
        return super().sample(mask, probability)


GAMES: dict[str, Description] = {}


def register(game: Description) -> None:
    GAMES[game.name] = game
    module, title = f"leprechaun.{game.name}._gym", game.name.title()
    for version, defaults in enumerate(game.versions):
        gymnasium.register(
            f"leprechaun/{title}-v{version}",
            entry_point=f"{module}:{title}Env",
            vector_entry_point=f"{module}:{title}VectorEnv",
            kwargs=dict(defaults),
            # The engine checks order and actions itself, for less than these wrappers would cost.
            order_enforce=False,
            disable_env_checker=True,
        )


def game_called(name: str) -> Description:
    if name not in GAMES:
        raise ValueError(f"game must be one of {', '.join(GAMES)}, not {name!r}")
    return GAMES[name]


def games_with(part: str) -> list[Description]:
    """The games that have this `Part`. Every part is optional."""
    return [game for game in GAMES.values() if vars(Description)[part].belongs_to(game.name)]


def game_of(thing: Any) -> Description:
    """The game that a board, a view or a `Game` belongs to."""
    for game in GAMES.values():
        if type(thing) in (game.Board, game.View, game.Game):
            return game
    raise TypeError(f"expected a board, a view or a game, not {type(thing).__name__}")
