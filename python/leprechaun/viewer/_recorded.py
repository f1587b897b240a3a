import json
from collections.abc import Iterator
from typing import Any, Protocol

from leprechaun._games import Tape, game_called
from leprechaun._native import Recording


class Recorded(Protocol):
    """What the viewer needs of a `Replay`."""

    @property
    def game(self) -> str: ...

    @property
    def players(self) -> list[str]: ...

    @property
    def turns(self) -> int: ...

    @property
    def forfeits(self) -> dict[int, str]: ...

    @property
    def _recording(self) -> Recording: ...

    def positions(self) -> Iterator[Any]: ...

    def to_json(self) -> str: ...


def taped(replay: Recorded) -> Tape:
    """The tape's actions. They hold what was tried, even where the rules refused it."""
    kinds = game_called(replay.game).taped_actions
    entries = json.loads(replay.to_json())["tape"]
    return (entry for entry in entries if not entry.keys().isdisjoint(kinds))
