from collections.abc import Iterator
from typing import Any, Protocol


class Recorded(Protocol):
    """What the viewer needs of a `Replay`."""

    @property
    def game(self) -> str: ...

    @property
    def players(self) -> list[str]: ...

    @property
    def turns(self) -> int: ...

    def positions(self) -> Iterator[Any]: ...
