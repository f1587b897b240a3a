"""What a game supplies to get its environments."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from typing import Any, Generic, NamedTuple, TypeVar

from gymnasium import spaces
from gymnasium.vector import AutoresetMode

from leprechaun import _native
from leprechaun._faces.spaces import action_space, observation_space

GameT = TypeVar("GameT")
BoardT = TypeVar("BoardT")


class Form(NamedTuple):
    """The arrangement of a native batch."""

    axes: int  # how many of (games, agents) stand in front of each agent's data
    num_envs: int = 1
    num_threads: int | None = 1
    autoreset_mode: str = AutoresetMode.DISABLED.value
    copy: bool = True

    def seat(self, player: Any, native: type) -> Any:
        """A player as the native batch takes it: a Python agent needs a memory for each game."""
        if isinstance(player, str | PathLike):
            return native(player)  # so that copies need no policy's file
        if isinstance(player, native | type) or self.num_envs == 1:
            return player
        return [copy.deepcopy(player) for _ in range(self.num_envs)]


class Engine(ABC, Generic[GameT]):
    """A native batch, with its spaces and a way to its games."""

    render_fps: int
    names: list[str]
    """Of the players, for pictures and replays."""

    def __init__(self, batch: _native.Batch) -> None:
        self.batch = batch
        self.layout = batch.layout

    def observation_space(self, *, split_mask: bool = False) -> spaces.Dict:
        return observation_space(self.layout, split_mask=split_mask)

    def action_space(self) -> spaces.Space[Any]:
        return action_space(self.layout)

    def encode(self, actions: Any) -> Any:
        """Members of the action space as the whole numbers that the batch takes."""
        return actions

    def decode(self, numbers: Any) -> Any:
        """The reverse of `encode`."""
        return numbers

    @abstractmethod
    def game(self, index: int, previous: bool = False) -> GameT:
        """A copy of one game, or of the recorded one before it."""


def as_list(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def pin_boards(sources: Any, load: Callable[[Any, int], BoardT]) -> tuple[list[Any], list[BoardT]]:
    """The sources with their files read, so that copies need none, and a board of each size."""
    pairs = [(source, load(source, 0)) for source in as_list(sources)]
    pinned = [source if is_generated(source) else board for source, board in pairs]
    return pinned, [board for _, board in pairs]


def is_generated(source: Any) -> bool:
    return isinstance(source, str) and source.split(":")[0] == "generated"
