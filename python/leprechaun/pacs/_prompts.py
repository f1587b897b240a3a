"""PACS as text. A change of any word, here or in `rules.txt`, needs a new `text.VERSION`."""

import itertools
import json
import re
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from typing import Any

import numpy as np

from leprechaun._parts import Order
from leprechaun.pacs._description import TEAMS
from leprechaun.pacs._native import DIRECTIONS, ROLES, Game, View
from leprechaun.pacs._ways import (
    STOP,
    WITH_MINE,
    Cell,
    beside,
    distances,
    exits,
    homes,
    in_reach,
)
from leprechaun.text._replies import Illegal, Unreadable, numbers, plain, quoted

PASS = "stop"
MESSAGE_LENGTH = 3
MOST_APPLES, MOST_BONUSES = 7, 6
"""What one go can deliver, and pick up."""
SAYING = re.compile(r"""\bsay[\s*_`]*(?:"((?:\\.|[^"\\])*)"|“([^”]*)”|'([^']*)')""", re.I)
ACTION = re.compile(r"(?:stop|go(?![a-z])([^a-z]*?))(?:[ ,]+(mine))?[ ,]*")
HEARD_BY = {"all": "both teams hear", "team": "only the sender's team hears"}
RULES = (files(__package__) / "rules.txt").read_text(encoding="utf-8").strip()


def rules(view: View) -> str:
    ways = (
        f"{cell}: {' '.join(DIRECTIONS[way] for way in open_ways)}"
        for cell, open_ways in exits(view.maze).items()
    )
    return RULES.format(
        name=view.name,
        team=view.team,
        maze="\n".join(ways),
        **{team: ", ".join(map(str, homes(view.maze, team))) for team in TEAMS},
        heard_by=HEARD_BY[view.settings["hearing"]],
        **view.settings,
    )


def describe(view: View) -> str:
    here, counts, last = view.position, view.counts, view.settings["max_turns"]
    lines = [
        f"Turn {min(view.turn + 1, last)} of {last}. White has {view.score[0]}, and black {view.score[1]}.",
        f"In the whole maze: apples {counts['apple']}, bonuses {counts['bonus']}, mines {counts['mine']}, "
        f"white ghosts {counts['white_ghost']}, black ghosts {counts['black_ghost']}.",
    ]
    if here is None:
        return "\n".join([*lines, "You are not in the maze."])
    carried = {"eater": "apples", "explorer": "bonuses"}.get(view.role)
    lines.append(f"You are at {here}. Moves in this go: {view.moves_left}.")
    lines += [f"You carry {carried}: {view.load}."] * bool(carried)
    away, things = distances(view, [here]), list(_in_sight(view))
    for thing, cell in things:
        distance = f"at distance {away[cell]}" if cell in away else "where you cannot go"
        lines.append(f"You see {thing} at {cell}, {distance}.")
    lines += [] if things else ["You see nobody and nothing."]
    lines += [f"{sender} says {json.dumps(message)}." for sender, message in view.messages.items()]
    if ways := in_reach(view):
        to_home = distances(view, homes(view.maze, view.team))
        lines += ["Legal actions:", f"- stop: home at distance {to_home[here]}"]
        for (row, col), way in itertools.islice(ways.items(), 1, None):
            parts = [f"by {' '.join(DIRECTIONS[step] for step in way)}", *_along(view, here, way)]
            lines.append(
                f"- go {row} {col}: {'; '.join(parts)}; home at distance {to_home[row, col]}"
            )
        lines += ["You can add mine to a go."] * bool(view.legal_actions()[WITH_MINE:].any())
    return "\n".join(lines)


def _in_sight(view: View) -> Iterator[tuple[str, Cell]]:
    yield from view.players.items()
    for thing, cells in [
        ("an apple", view.apples),
        ("a bonus", view.bonuses),
        ("a mine", view.mines),
    ]:
        yield from ((thing, (row, col)) for row, col in cells.tolist())


def _along(view: View, start: Cell, way: tuple[int, ...]) -> Iterator[str]:
    cells = list(itertools.accumulate(way, beside, initial=start))[1:]
    wanted = {"eater": "an apple", "explorer": "a bonus"}.get(view.role)
    for thing, cell in _in_sight(view):
        if cell in cells and thing == wanted:
            yield f"steps on {thing}"
        elif cell in cells and thing in view._victims:
            yield f"kills {thing}"


def choices(view: View) -> list[str]:
    return [f"go {row} {col}" if way else PASS for (row, col), way in in_reach(view).items()]


def read(view: View, action: str) -> Order:
    sayings = list(SAYING.finditer(action))
    match = ACTION.fullmatch(plain(SAYING.sub("", action)))
    if not match or len(sayings) > 1 or (sayings and not plain(action[: sayings[0].start()])):
        raise Unreadable(
            f'{quoted(action)} is not one action: expected go ROW COL or stop, and perhaps mine or say "abc"'
        )
    goal: Any = view.position if match[1] is None else tuple(numbers(match[1], 2))
    message = _message(view, sayings[0]) if sayings else None
    if not (ways := in_reach(view)):
        raise Illegal("it is not your go")
    if goal not in ways:
        raise Illegal(_why_out_of_reach(view, goal))
    first = ways[goal][0] if ways[goal] else STOP
    if match[2]:
        if first == STOP:
            raise Illegal("a mine is laid on the cell that you leave, so it needs a go")
        if not view.legal_actions()[first := WITH_MINE + first]:
            raise Illegal(
                "only an explorer with a bonus can lay a mine, on an empty cell that is no home"
            )
    return Order((first, message), partial(_towards, goal), goal)


def _message(view: View, saying: re.Match[str]) -> str:
    message = saying[2] or saying[3] or re.sub(r'\\(["\\])', r"\1", saying[1] or "")
    if not (0 < len(message) <= MESSAGE_LENGTH and message.isascii() and message.isprintable()):
        raise Illegal(f"a message has 1 to 3 printable ASCII characters, unlike {quoted(message)}")
    if view.moves_left and not view.can_talk:
        raise Illegal("you have already spoken in this go")
    return message.ljust(MESSAGE_LENGTH)


def _why_out_of_reach(view: View, goal: Cell) -> str:
    if goal not in exits(view.maze):
        return f"{goal} is outside the maze"
    steps = distances(view, [view.position or goal]).get(goal)
    if steps is None:
        return f"your team cannot enter {goal}"
    if steps > view.moves_left:
        return f"{goal} is at distance {steps}, and you can go only {view.moves_left}"
    return f"a player stands on {goal} or in the way to it"


def _towards(goal: Cell, view: View) -> tuple[int, None] | None:
    way = in_reach(view).get(goal)
    return (way[0], None) if way else None


def player(view: View) -> str:
    return view.name


def moment(view: View) -> tuple[int, int]:
    return view.turn, -view.moves_left


def is_new(view: View) -> bool:
    return view.is_newborn and view.role == ROLES[-1]


def reward(game: Game, side: int) -> float:
    return game.score[side] - game.score[1 - side]


def reward_for_quitting(view: View) -> float:
    """The lead, less the most that the opponents could score in the turns that are left."""
    settings, side = view.settings, TEAMS.index(view.team)
    players = len(ROLES) - 1 + max(settings["max_ghosts"], *np.ravel(settings["ghosts"]))
    # Between two goes of the quitter, each other player has at most two.
    most = 2 * (
        MOST_APPLES * settings["apple_points"]
        + MOST_BONUSES * settings["bonus_points"]
        + players * settings["kill_points"]
    )
    lead = view.score[side] - view.score[1 - side]
    return float(lead - most * (settings["max_turns"] - view.turn))
