"""What the page of a person who plays PACS gets. All of it comes from the view of one player."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from leprechaun._config.recipe import as_list
from leprechaun._games import Outcome
from leprechaun._parts import Played
from leprechaun.pacs._description import TEAMS
from leprechaun.pacs._native import ROLES, View
from leprechaun.pacs._terminal import turn_shown
from leprechaun.pacs._ways import STOP, WITH_MINE, Cell, beside, in_reach

DEATHS = {
    "eater": "was killed by a ghost or a mine. It is back at home, and has dropped any apples",
    "explorer": "was killed by a ghost or a mine. It is back at home",
    "hunter": "was killed by a mine. It is back at home",
    "ghost": "was killed by the hunter or a mine, and is gone",
}


def lesson(settings: Mapping[str, Any]) -> list[str]:
    team = settings["team"]
    return [
        f"You play {team}'s {' and '.join(as_list(settings['control']))}. "
        f"The team with more points after {settings['max_turns']} turns wins.",
        f"The cells marked {team[0].upper()} are your homes. The other team cannot enter them, "
        "and a player who is killed starts again there. A ghost that is killed is gone.",
        f"The eater (E) picks up apples and brings them home, for {settings['apple_points']} each. "
        "A load slows it down.",
        f"The explorer (X) picks up bonuses, which look like stars, for {settings['bonus_points']} each. "
        "Each bonus pays for a hidden mine, which kills whoever ends a go on it.",
        "A ghost (G) kills the other team's eater and explorer, and the hunter (H) its ghosts, "
        f"for {settings['kill_points']} each.",
        "You see along straight lines. The eater and the explorer also see a little through walls.",
        "Click or tap a marked cell to go there. Or step with the arrow keys, and end your go with Space.",
    ]


def first_player(side: int) -> str:
    return f"{TEAMS[side]}_{ROLES[0]}"


def shown(view: View) -> dict[str, Any]:
    return {
        "turn": turn_shown(view),
        "maxTurns": view.settings["max_turns"],
        "player": view.name,
        "cell": view.position,
        "load": view.load,
        "movesLeft": view.moves_left,
        "score": view.score,
        "sight": np.flatnonzero(view.in_sight).tolist(),
        "players": view.players,
        **{things: getattr(view, things).tolist() for things in ("apples", "bonuses", "mines")},
        "messages": view.messages,
        "reach": list(in_reach(view)),
        "isOverheard": view.settings["hearing"] == "all",
        "canTalk": view.can_talk,
        "canMine": bool(view.legal_actions()[WITH_MINE:].any()),
    }


def preview(view: View, answer: Any) -> dict[str, Any]:
    return {}


def ending(outcomes: Sequence[Outcome], side: int) -> str:
    own, other = outcomes[side], outcomes[1 - side]
    score = f"{own.score} to {other.score}"
    if "disqualified" in (own.status, other.status):
        return "Your team won, since the other forfeited." if own.rank == 1 else "Your team lost."
    result = "It is a draw" if own.status == "drawn" else f"Your team {own.status}"
    return f"Time ran out. {result}, {score}."


class Narrator:
    """Marks the mines that the person has laid and not seen go, and where a player has just died."""

    def __init__(self) -> None:
        self.marks: dict[str, Any] = {"mines": [], "deaths": {}}

    def follow(self, before: View, played: Played | None, after: View) -> Iterator[str]:
        mines, deaths = set[Cell](self.marks["mines"]), dict(self.marks["deaths"])
        stood: Any = before.position
        if played:
            deaths.pop(before.name, None)
            if played.order.answer[0] >= WITH_MINE:
                mines.add(stood)
                yield "You laid a mine."
            last, stood = played.answer[0] % WITH_MINE, played.view.position
            if (stood := stood if last == STOP else beside(stood, last)) != played.order.goal:
                yield f"Your {before.role} stopped short, since another player was in its way."
        if stood is not None and after.position != stood:
            deaths[before.name] = stood
            mines.discard(stood)
            yield f"Your {before.role} {DEATHS[before.role]}."
        if after.role == "explorer" and not after.mines.size:
            mines -= {after.position}
        self.marks = {"mines": sorted(mines) if after.counts["mine"] else [], "deaths": deaths}
