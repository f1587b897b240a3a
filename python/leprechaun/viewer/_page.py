"""A replay as a web page. All that needs a rule is worked out here, and the page only draws."""

import json
from importlib.resources import files
from typing import Any

import numpy as np

from leprechaun import Replay, cell, pacs
from leprechaun._text import printable
from leprechaun.viewer import _palette


def to_html(replay: Replay) -> str:
    """The viewer of a replay, as one page that needs no network."""
    data = _cell_data(replay) if replay.game == "cell" else _pacs_data(replay)
    data["names"] = [printable(name) for name in replay.players]
    data["palette"] = {name: value for name, value in vars(_palette).items() if name.isupper()}
    # Without a raw "<", no text of a user's can end the script that holds it.
    payload = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    assets = files("leprechaun.viewer") / "page"
    page, style, *scripts = (
        (assets / name).read_text(encoding="utf-8")
        for name in ("page.html", "page.css", "shared.js", f"{replay.game}.js")
    )
    return (
        page.replace("/*STYLE*/", style)
        .replace("/*SCRIPT*/", "\n".join(scripts))
        .replace("/*DATA*/", payload)
    )


def _cell_data(replay: Replay) -> dict[str, Any]:
    frames: list[dict[str, Any]] = []
    arrival: cell.Game | None = None
    for game in replay.positions():
        if game.phase == "trade":
            arrival = game
            continue
        offers = arrival.offers if arrival else {}
        moved = (arrival or game).positions.tolist()
        visited = frames[-1]["leprechauns"] if frames else []
        leprechauns = game.leprechauns.tolist()
        traded_at = [moved[player] for player in offers]
        frames.append(
            {
                "positions": game.positions.tolist(),
                "moved": moved,
                "leprechauns": leprechauns,
                "sacks": game.sacks.tolist(),
                "status": game.status,
                "ranks": game.ranks(),
                "trades": [
                    {
                        "player": player,
                        "rates": rates.round(2).tolist(),
                        "change": (game.sacks - arrival.sacks)[player].tolist(),
                    }
                    for player, rates in offers.items()
                    if arrival
                ],
                "collisions": [
                    old
                    for old, new in zip(visited, leprechauns, strict=False)
                    if old != new and old not in traded_at
                ],
            }
        )
        arrival = None
    return {
        "colors": game.map.colors.tolist(),
        "colorNames": cell.COLORS,
        "goal": 4 * game.marbles,
        "maxTurns": game.max_turns,
        "frames": frames,
    }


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


def _pacs_data(replay: Replay) -> dict[str, Any]:
    pool, frames, events = _Pool(), [], []
    known: dict[tuple[Any, ...], int] = {}

    def player(game: pacs.Game, name: str, position: Any, load: int, mines: int) -> int:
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
