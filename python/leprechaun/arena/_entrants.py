"""Who takes part in a tournament."""

from collections.abc import Mapping, Sequence
from typing import Any

from leprechaun._games import Description
from leprechaun._isolation import IMPORTING, asking
from leprechaun._players import InFile, locate, name_of, resolve
from leprechaun._policy import BatchedPolicy
from leprechaun.arena._fingerprints import fingerprint


class Entrant:
    """An agent's file runs only when its player is first needed, and so only in a worker."""

    def __init__(self, game: Description, name: str, given: Any) -> None:
        self.game, self.name = game, name
        found = locate(game, given)
        self.file = found if isinstance(found, InFile) else None
        self._player = None if self.file else resolve(game, found, name)
        self.fingerprint = fingerprint(self.file or self._player)
        self.is_bot = isinstance(self._player, game.Bot)
        self.is_policy = isinstance(self._player, BatchedPolicy)
        self.is_batched = is_batched(self._player)

    def player(self, seat: int = 0) -> Any:
        if self._player is None:
            with asking(seat, IMPORTING):
                self._player = resolve(self.game, self.file, self.name)
        return self._player

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_player": None if self.file else self._player}


def is_batched(player: Any) -> bool:
    return hasattr(player, "move_all")


def enrol(game: Description, entrants: Sequence[Any] | Mapping[str, Any]) -> list[Entrant]:
    """A name that is given twice is one entrant in two places."""
    if isinstance(entrants, str) or not entrants:
        raise ValueError(f"entrants must be a list or a dict that is not empty, not {entrants!r}")
    if isinstance(entrants, Mapping):
        named = [(str(name), given) for name, given in entrants.items()]
    else:
        named = [(name_of(given), given) for given in entrants]
    firsts = dict(named[::-1])
    for name, given in named:
        if given is not firsts[name] and given != firsts[name]:
            raise ValueError(f"two different entrants are called {name!r}: name them in a dict")
    enrolled = {name: Entrant(game, name, given) for name, given in firsts.items()}
    return [enrolled[name] for name, _ in named]
