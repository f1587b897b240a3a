"""Opponents drawn from strategies and a run's own checkpoints, more often the more they beat it."""

import itertools
import os
from collections.abc import Callable, Mapping

import numpy as np

from leprechaun._config.one_of import OneOf, as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.training import Arrays
from leprechaun._games import Description
from leprechaun._players.spec import name_of

MOST_CHECKPOINTS = 8
# A member's record is that of about this many of its last games.
GAMES_REMEMBERED = 2000
# Even an opponent that is always beaten is met now and then, so that the way to beat it is kept.
LEAST_WEIGHT = 0.02


class League:
    """The opponents of a league. Each keeps its index for good, since games in progress report it."""

    def __init__(
        self,
        game: Description,
        opponents: object,
        records: Mapping[str, float],
        find: Callable[[object], object],
    ) -> None:
        """`find` gives the player that one of the `opponents` stands for."""
        self._game, seats = game, as_list(opponents)
        self._seats = len(seats) if game.sides is None else None
        if not seats:
            raise ValueError("a league needs a seat for an opponent")
        self._members: dict[str, object] = {}
        named = [each for seat in seats for each in as_one_of(seat).choices]
        for player in [*game.training.league, *named]:
            if not any(_is_same(player, member) for member in self._members.values()):
                self._members[self._free_name(name_of(player))] = player
        members = enumerate(self._members.values())
        self._named = [at for at, member in members if any(_is_same(member, one) for one in named)]
        self._members = {name: find(player) for name, player in self._members.items()}
        self._names, self._known = list(self._members), records
        self._strategies = len(self._names)
        self._defeats = [records.get(name, 0.5) for name in self._names]

    def _free_name(self, name: str) -> str:
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if each not in self._members)

    @property
    def records(self) -> dict[str, float]:
        return dict(zip(self._names, self._defeats, strict=True))

    def add(self, step: int, player: object) -> None:
        """Adds a checkpoint. Once there are enough, it replaces the one that troubles the learner least."""
        name, index = self._free_name(f"step {step}"), len(self._names)
        if index == self._strategies + MOST_CHECKPOINTS:
            index = self._strategies + int(np.argmin(self._defeats[self._strategies :]))
            del self._members[self._names[index]]
        self._names[index : index + 1] = [name]
        self._defeats[index : index + 1] = [self._known.get(name, 0.5)]
        self._members[name] = player

    def note(self, finished: Arrays, processes: int) -> None:
        """Records results. Each process records its own games, which stand for those of all."""
        training = self._game.training
        opponents = finished[training.opponent_setting].reshape(len(finished["status"]), -1)
        defeats = training.defeat(finished, 1 + opponents.shape[1])
        for index, old in enumerate(self._defeats):
            if len(met := defeats[(opponents == index).any(axis=1)]):
                share = min(1.0, processes * len(met) / GAMES_REMEMBERED)
                self._defeats[index] = float(old + share * (met.mean() - old))

    def settings(self) -> dict[str, object]:
        training, weights = self._game.training, LEAST_WEIGHT + np.square(self._defeats)
        named = weights[self._named].sum()
        if (others := weights.sum() - named) > (most := training.most_variety) * weights.sum():
            weights[self._named] *= (1 - most) / most * others / named
        pool = OneOf([self._members[name] for name in self._names], weights.tolist())
        return {training.opponent_setting: [pool] * self._seats if self._seats else pool}


def _is_same(player: object, other: object) -> bool:
    return player is other or (isinstance(player, str | os.PathLike) and player == other)
