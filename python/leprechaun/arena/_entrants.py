"""Who takes part in a tournament."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from leprechaun._config.one_of import OneOf, is_one_of
from leprechaun._games import Description
from leprechaun._players.ensembles import each_choice, each_member, members_of
from leprechaun._players.kinds import (
    AgentObject,
    InFile,
    Player,
    PolicyPlayer,
    Use,
    is_in_file,
    is_native,
    locate,
    name_of,
    resolve,
)
from leprechaun._text import printable
from leprechaun.arena._fingerprints import alias, fingerprint
from leprechaun.text._minutes import Models


class Entrant:
    """An agent's file runs only when its player is first needed, and so only in a worker."""

    def __init__(self, game: Description, name: str, given: Any) -> None:
        self.game, self.name = game, name
        found = each_choice(given, self._locate)
        self.file = found if is_in_file(found) else None
        self._player: Player | OneOf[Player] | None = None if self.file else found
        self.fingerprint = fingerprint(found)
        self.is_bot = is_native(found)
        self.has_weights = self.is_bot and not _is_strategy(game, given)
        self.is_batched, self.models = is_batched(self._player), Models.of(self._player)

    def player(self) -> Player | OneOf[Player]:
        self._player = self._player or each_choice(self.file, self._resolve)
        return self._player

    def note_memory(self) -> None:
        """After its games, which may have changed arrays that its fingerprint takes for weights."""
        if not (self.is_bot or self.file):
            alias(self.player(), self.fingerprint)

    def _locate(self, given: Any) -> Any:
        return each_member(
            locate(self.game, given),
            lambda member: member if isinstance(member, InFile) else self._resolve(member),
        )

    def _resolve(self, found: Any) -> Player:
        return each_member(resolve(self.game, found, self.name), _for_many_games)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_player": None if self.file else self._player}


def _for_many_games(player: Player) -> Player:
    if not isinstance(player, AgentObject):
        return player
    use = Use.ALL_GAMES_AT_ONCE if hasattr(player.agent, "move_all") else Use.COPY_FOR_EACH_GAME
    return replace(player, use=use)


def _is_strategy(game: Description, given: Any) -> bool:
    return name_of(given).split(":")[0].strip() in game.strategies


def is_batched(player: Player | OneOf[Player] | None) -> bool:
    return any(
        isinstance(member, PolicyPlayer)
        or (isinstance(member, AgentObject) and member.use is Use.ALL_GAMES_AT_ONCE)
        for member in members_of(player)
    )


def enrol(game: Description, entrants: Sequence[Any] | Mapping[str, Any]) -> list[Entrant]:
    """A name that is given twice is one entrant in two places."""
    if isinstance(entrants, str) or is_one_of(entrants) or not entrants:
        raise ValueError(f"entrants must be a list or a dict that is not empty, not {entrants!r}")
    if isinstance(entrants, Mapping):
        named = [(str(name), given) for name, given in entrants.items()]
    else:
        named = [(name_of(given), given) for given in entrants]
    shown = {printable(name): name for name, _ in named}
    if hidden := [name for name, _ in named if shown[printable(name)] != name]:
        raise ValueError(f"{hidden[0]!r} would look like another entrant's name in the results")
    firsts = dict(named[::-1])
    for name, given in named:
        if given is not firsts[name] and given != firsts[name]:
            raise ValueError(f"two different entrants are called {name!r}: name them in a dict")
    enrolled = {name: Entrant(game, name, given) for name, given in firsts.items()}
    return [enrolled[name] for name, _ in named]
