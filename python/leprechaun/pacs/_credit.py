"""What each player of a learning team is paid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.one_of import is_one_of
from leprechaun._config.training import Arrays, Credit

EATER, EXPLORER, FIRST_GHOST = 0, 1, 3
POINTS = ("apple_points", "bonus_points", "kill_points")
# An apple pays in part when it is picked up, so that a learner need not find its way home by chance.
PAID_ON_PICKING = 0.3


class OwnEvents(Credit):
    """The points of its own apples, bonuses, kills and deaths, at the values that its game drew."""

    def __init__(self, envs: Any, settings: Mapping[str, Any]) -> None:
        self._envs, self._varies = envs, any(is_one_of(settings[name]) for name in POINTS)
        fixed = [0] * len(POINTS) if self._varies else [settings[name] for name in POINTS]
        self._points = np.tile(np.array(fixed, float)[:, None, None], (1, envs.num_envs, 1))

    def start(self, games: NDArray[np.bool_]) -> None:
        for game in np.flatnonzero(games) if self._varies else ():
            drawn = self._envs.drawn(game)
            self._points[:, game, 0] = [drawn[name] for name in POINTS]

    def pay(self, info: Arrays) -> NDArray[Any]:
        apple, bonus, kill = self._points
        apples = (
            PAID_ON_PICKING * info["apples_taken"]
            + (1 - PAID_ON_PICKING) * info["apples_delivered"]
        )
        return np.asarray(
            apple * apples + bonus * info["bonuses"] + kill * (info["kills"] - info["deaths"])
        )


class OwnEventsAndMines(OwnEvents):
    """The explorer is also paid for mines, and an eater that dies pays back what its load earned."""

    def __init__(self, envs: Any, settings: Mapping[str, Any]) -> None:
        super().__init__(envs, settings)
        self._score, self._load = np.zeros((2, envs.num_envs), np.int64)

    def start(self, games: NDArray[np.bool_]) -> None:
        super().start(games)
        self._score[games] = self._load[games] = 0

    def pay(self, info: Arrays) -> NDArray[Any]:
        paid, (apple, bonus, kill) = super().pay(info), self._points
        scored = apple * info["apples_delivered"] + bonus * info["bonuses"] + kill * info["kills"]
        # Only a mine scores without being any player's event.
        paid[:, EXPLORER] += info["score"] - self._score - scored.sum(axis=1)
        self._score[:] = info["score"]
        # A bonus buys a mine, whose kill comes too late to draw the explorer out of its home.
        paid += kill * info["bonuses"]
        self._load += info["apples_taken"][:, EATER] - info["apples_delivered"][:, EATER]
        dropped = self._load * (info["deaths"][:, EATER] > 0)
        self._load -= dropped
        paid[:, EATER] -= PAID_ON_PICKING * apple[:, 0] * dropped
        return paid

    def leavers(self, info: Arrays) -> NDArray[np.bool_]:
        is_ghost = np.arange(info["deaths"].shape[1]) >= FIRST_GHOST
        return np.asarray((info["deaths"] > 0) & is_ghost)
