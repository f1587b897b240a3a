import json
from collections.abc import Iterator
from typing import Any, Protocol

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


def taped(replay: Recorded, *keys: str) -> Iterator[dict[str, Any]]:
    """The tape's entries of these kinds. They hold what was tried, even where the rules refused it."""
    return (
        entry for entry in json.loads(replay.to_json())["tape"] if not entry.keys().isdisjoint(keys)
    )
