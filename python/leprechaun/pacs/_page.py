"""A replay as the data of its page. All that needs a rule is worked out here, and the page only draws."""

from typing import Any

import numpy as np

from leprechaun._replay import Replay
from leprechaun.pacs._native import Game


class _Pool:
    """Stores each distinct value once: most of a position stays the same from move to move."""

    def __init__(self) -> None:
        self._indices: dict[str, int] = {}
        self.values: list[Any] = []

    def __call__(self, value: Any) -> int:
        index = self._indices.setdefault(repr(value), len(self.values))
        if index == len(self.values):
            self.values.append(value)
        return index


def data(replay: Replay) -> dict[str, Any]:
    pool, frames, events = _Pool(), [], []
    known: dict[tuple[Any, ...], int] = {}

    def player(game: Game, name: str, position: Any, load: int, mines: int) -> int:
        if (key := (name, position, load, mines)) not in known:
            view = game.view(name)
            sight = pool(np.flatnonzero(view.in_sight).tolist())
            known[key] = pool(
                {
                    "name": name,
                    "cell": position,
                    "load": load,
                    "sight": sight,
                    "mines": view.mines.tolist(),
                }
            )
        return known[key]

    for index, game in enumerate(replay.positions()):
        apples, bonuses, mines = (
            pool(cells.tolist()) for cells in (game.apples, game.bonuses, game.mines)
        )
        loads = game.loads
        players = [
            player(game, name, position, loads.get(name, 0), mines)
            for name, position in game.players.items()
        ]
        frames.append(
            [
                game.turn,
                pool(game.to_act),
                pool(game.score),
                pool(game.messages),
                apples,
                bonuses,
                mines,
                players,
            ]
        )
        events += [
            {"frame": index, "turn": game.turn, **event}
            for event in game.events
            if event["kind"] in ("killed", "delivered")
        ]
    walls = (game.maze.walls * [1, 2, 4, 8]).sum(axis=2).tolist()
    return {
        "walls": walls,
        "homes": game.maze.homes.tolist(),
        "players": game.names,
        "maxTurns": game.settings["max_turns"],
        "pool": pool.values,
        "frames": frames,
        "events": events,
    }
