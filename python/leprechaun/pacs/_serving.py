"""What the page of a person who plays PACS gets. All of it comes from the view of one player."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from leprechaun._config.recipe import as_list
from leprechaun.pacs._description import TEAMS
from leprechaun.pacs._native import ROLES, View
from leprechaun.pacs._terminal import turn_shown
from leprechaun.pacs._ways import WITH_MINE, in_reach


def lesson(settings: Mapping[str, Any]) -> list[str]:
    return [
        f"You play {settings['team']}'s {' and '.join(as_list(settings['control']))}. "
        f"The team with more points after {settings['max_turns']} turns wins.",
        f"The eater (E) picks up apples and brings them to a home, for {settings['apple_points']} each. "
        "A load slows it down.",
        f"The explorer (X) picks up stars, for {settings['bonus_points']} each, and can turn each into a "
        "hidden mine, which kills whoever ends a go on it.",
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
        "canTalk": view.can_talk,
        "canMine": bool(view.legal_actions()[WITH_MINE:].any()),
    }


def preview(view: View, answer: Any) -> dict[str, Any]:
    return {}
