"""A replay as the data of its page. All that needs a rule is worked out here, and the page only draws.

There is a frame for the start of each turn, with its births, and one after each move.
"""

import itertools
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from leprechaun._text import printable
from leprechaun.pacs._description import TEAMS, next_move
from leprechaun.pacs._native import DIRECTIONS, STEPS, Game, Maze, View
from leprechaun.pacs._terminal import results
from leprechaun.pacs._ways import STOP
from leprechaun.viewer._adviser import Adviser
from leprechaun.viewer._recorded import Recorded, taped

Record = dict[str, Any]
ACTIONS = [*DIRECTIONS, "stop", *(f"mine and {direction}" for direction in DIRECTIONS)]
BIRTHS = ("born", "ghost_born")


class _Frames:
    """Each distinct value is stored once, in `pool`: most of a position stays the same from move to move."""

    def __init__(self) -> None:
        self.frames: list[list[Any]] = []
        self.turns: list[int] = []
        self.events: list[Record] = []
        self.pool: list[Any] = []
        self._indices: dict[str, int] = {}
        self._players: dict[tuple[Any, ...], int] = {}

    def add(self, game: Game, turn: int, events: list[Record], unborn: list[Record]) -> None:
        """`unborn` are births of the next turn, which the game has already made."""
        new = [list(birth["position"]) for birth in unborn if birth["kind"] == "born"]
        apples, bonuses, mines = (
            self._pooled([cell for cell in cells.tolist() if cell not in new])
            for cells in (game.apples, game.bonuses, game.mines)
        )
        loads, absent = game.loads, [birth.get("player") for birth in unborn]
        players = [
            self._player(game, name, cell, loads.get(name, 0), mines)
            for name, cell in game.players.items()
            if name not in absent
        ]
        shown = [game.to_act if game.turn < turn else None, game.score, game.messages, game.pairs]
        self.events += [{"frame": len(self.frames)} | _entry(game, event) for event in events]
        self.frames.append([*map(self._pooled, shown), apples, bonuses, mines, players])
        self.turns.append(turn)

    def add_victims(self, game: Game, before: Game) -> None:
        """Gives each kill of the last frame its victim, as it stood and saw when it died."""
        for event in itertools.takewhile(
            lambda each: each["frame"] == len(self.frames) - 1, reversed(self.events)
        ):
            if event["kind"] == "kill":
                name, cell = game.names[event["players"][0]], event["position"]
                radius, stand_in = game.settings["radius"], re.sub(r"\d+", "0", name)
                there = Game(game.maze, players={stand_in: cell}, radius=radius, seed=0)
                seen = _seeing(there.view(stand_in), self._pooled) | {
                    "name": name,
                    "load": before.loads.get(name, 0),
                }
                is_on_mine = len(event["players"]) == 1 and name.endswith("explorer")
                event["victim"] = self._pooled(seen | {"mines": [cell] * is_on_mine})

    def _pooled(self, value: Any) -> int:
        index = self._indices.setdefault(repr(value), len(self.pool))
        if index == len(self.pool):
            self.pool.append(value)
        return index

    def _player(self, game: Game, name: str, cell: Any, load: int, mines: int) -> int:
        if (key := (name, cell, load, mines)) not in self._players:
            seen = _seeing(game.view(name), self._pooled)
            self._players[key] = self._pooled(seen | {"name": name, "load": load})
        return self._players[key]


def _seeing(view: View, pooled: Callable[[Any], int]) -> Record:
    sight = pooled(np.flatnonzero(view.in_sight).tolist())
    return {"cell": view.position, "sight": sight, "mines": view.mines.tolist()}


def board(maze: Maze) -> Record:
    return {
        "title": f"PACS in {maze.name or 'an unnamed maze'}",
        "walls": (maze.walls * [1, 2, 4, 8]).sum(axis=2).tolist(),
        "homes": maze.homes.tolist(),
    }


def data(replay: Recorded, names: list[str], adviser: Adviser | None) -> Record:
    positions, shown, decisions = replay.positions(), _Frames(), []
    game: Game = next(positions)
    shown.add(game, 1, game.events, [])
    tape = taped(replay)
    for after in positions:
        action, message = next_move(tape)
        mover, events = str(game.to_act), after.events
        if adviser:
            decisions.append([len(shown.frames) - 1, *_advised(adviser, game, mover, action)])
        births = [event for event in events if event["kind"] in BIRTHS]
        pairs = " and ".join(
            f"{symbol} of {row, col}" for row, col, symbol in after.pairs.get(mover, [])
        )
        said = [{"kind": "said", "player": mover, "message": message, "pairs": pairs}] * (
            message is not None
        )
        if action != STOP and not game.legal_actions()[action]:
            said.append({"kind": "refused", "player": mover, "action": ACTIONS[action]})
        shown.add(
            after, game.turn + 1, said + [event for event in events if event not in births], births
        )
        shown.add_victims(after, game)
        if after.turn > game.turn and after.to_act:
            shown.add(after, after.turn + 1, births, [])
        game = after
    for team, reason in replay.forfeits.items():
        text = f"{TEAMS[team]} forfeits: {printable(reason)}"
        players = list(range(team, len(game.names), 2))
        shown.events.append(
            {"frame": len(shown.frames) - 1, "kind": "forfeit", "players": players, "text": text}
        )
    return {
        **board(game.maze),
        "maxTurns": game.settings["max_turns"],
        "hearing": game.settings["hearing"],
        "ids": game.names,
        "players": list(map(_spoken, game.names)),
        "actions": ACTIONS,
        "steps": [*STEPS, (0, 0), *STEPS],
        "pool": shown.pool,
        "frames": shown.frames,
        "turns": shown.turns,
        "results": results(game, names, replay.forfeits)
        if replay.forfeits or not game.to_act
        else None,
        "events": shown.events,
        "decisions": decisions,
    }


def _advised(adviser: Adviser, game: Game, mover: str, action: int) -> list[Any]:
    advised = adviser.actions(game)[-1]["act"]
    return [game.names.index(mover), action, advised, adviser.probabilities(game.view(mover))]


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _entry(game: Game, event: Record) -> Record:
    named = [name for key in ("player", "killer") if (name := event.get(key))]
    kind, text = _describe(event, *map(_spoken, named))
    place = f" at {tuple(event['position'])}" if "position" in event else ""
    entry = {"kind": kind, "players": list(map(game.names.index, named)), "text": text + place}
    return entry | {key: event[key] for key in ("position", "message") if key in event}


def _describe(event: Record, player: str = "", killer: str = "a mine") -> tuple[str, str]:
    apples = f"{event.get('apples')} apple{'s' * (event.get('apples') != 1)}"
    pairs = event.get("pairs")
    element = "an apple" if event.get("element") == "apple" else "a bonus"
    return {
        "born": ("birth", f"{element} appears"),
        "ghost_born": ("birth", f"{player} is born"),
        "picked": ("pick-up", f"{player} picks up {element}"),
        "delivered": ("delivery", f"{player} delivers {apples}"),
        "mine_laid": ("mine", f"{player} lays a mine"),
        "killed": ("kill", f"{killer} kills {player}"),
        "scattered": ("spill", "a spilt apple lands"),
        "lost": ("spill", f"there is no room for {apples} of those spilt"),
        "refused": (
            "illegal move",
            f"{player} tries {event.get('action')}, which is not allowed and ends its go",
        ),
        "said": ("message", f"{player} says {f'{pairs}, as ' * bool(pairs)}"),
    }[event["kind"]]
