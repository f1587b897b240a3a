"""Opponents drawn from strategies and a run's own checkpoints, more often the more they beat it."""

import itertools
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from leprechaun._config.one_of import OneOf, as_one_of
from leprechaun._games import Description
from leprechaun._players.kinds import name_of

MOST_CHECKPOINTS = 8
# A member's record is that of about this many of its last games.
GAMES_REMEMBERED = 2000
# Even an opponent that is always beaten is met now and then, so that the way to beat it is kept.
LEAST_WEIGHT = 0.02


class League:
    """A member keeps its index for good, since games in progress report their opponents by it."""

    def __init__(
        self, game: Description, settings: Mapping[str, Any], records: Mapping[str, float]
    ) -> None:
        self._training = game.training
        given = settings[self._training.opponent_setting]
        self._seats = len(given) if game.sides is None else None
        if self._seats == 0:
            raise ValueError("a league needs a seat for an opponent")
        named = [
            player
            for seat in (given if self._seats else [given])
            for player in as_one_of(seat).choices
        ]
        self._members: dict[str, Any] = {}
        for player in [*self._training.league, *named]:
            if not any(_is_same(player, member) for member in self._members.values()):
                self._members[self._free_name(name_of(player))] = player
        self._names, self._strategies = list(self._members), len(self._members)
        self._known = records
        self._defeats = [records.get(name, 0.5) for name in self._names]

    def _free_name(self, name: str) -> str:
        numbered = (f"{name} ({number})" for number in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if each not in self._members)

    @property
    def records(self) -> dict[str, float]:
        return dict(zip(self._names, self._defeats, strict=True))

    def recorded_checkpoints(self) -> list[int]:
        """The steps of those that were members when the run was saved."""
        found = (re.fullmatch(r"step (\d+)", name) for name in self._known)
        return [int(match[1]) for match in found if match]

    def add(self, step: int, player: Any) -> None:
        """Once there are enough checkpoints, it replaces the one that troubles the learner least."""
        name, index = self._free_name(f"step {step}"), len(self._names)
        if index == self._strategies + MOST_CHECKPOINTS:
            index = self._strategies + int(np.argmin(self._defeats[self._strategies :]))
            del self._members[self._names[index]]
        self._names[index : index + 1] = [name]
        self._defeats[index : index + 1] = [self._known.get(name, 0.5)]
        self._members[name] = player

    def note(self, finished: Mapping[str, Any]) -> None:
        opponents = finished[self._training.opponent_setting].reshape(len(finished["status"]), -1)
        defeats = self._training.defeat(finished, 1 + opponents.shape[1])
        for index, old in enumerate(self._defeats):
            if len(met := defeats[(opponents == index).any(axis=1)]):
                share = min(1.0, len(met) / GAMES_REMEMBERED)
                self._defeats[index] = float(old + share * (met.mean() - old))

    def settings(self) -> dict[str, Any]:
        weights = [LEAST_WEIGHT + defeat**2 for defeat in self._defeats]
        pool = OneOf([self._members[name] for name in self._names], weights)
        return {self._training.opponent_setting: [pool] * self._seats if self._seats else pool}


def _is_same(player: Any, other: Any) -> bool:
    return player is other or (isinstance(player, str | os.PathLike) and player == other)
