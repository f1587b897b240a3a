"""Every mode of every environment, for the tests that all of them must pass."""

import itertools

import pytest
from leprechaun import OneOf, cell, pacs

CELL = "leprechaun/Cell-v0"
PACS = "leprechaun/Pacs-v0"
OBS = ["board", "window", "vector"]

# Few marbles and turns, so that many games end in a short test.
CELL_MODES = [
    {
        "map": ["pond", "generated:side=7"],
        "marbles": 4,
        "max_turns": 20,
        "trade": trade,
        "obs": obs,
        "reward": reward,
        "illegal": illegal,
    }
    for (trade, obs), (reward, illegal) in zip(
        itertools.product(["auto", "portfolio", "exact"], OBS),
        itertools.cycle(itertools.product(["progress", "win", "rank"], ["forfeit", "random"])),
    )
]
PACS_MODES = [
    {"maze": ["courtyard", "generated:width=6:height=9"], "max_turns": 3, "obs": obs, "talk": talk}
    for obs, talk in itertools.product(OBS, [False, True])
]
SIDES = [
    {"opponent": "greedy"},
    {"opponent": "tactician", "control": ["eater"], "teammates": "tactician", "max_turns": 12},
    {"opponent": "tactician", "control": ["ghost"], "teammates": "random", "max_turns": 8},
]


def case(first, settings):
    name = first if isinstance(first, str) else first.__module__.split(".")[1]
    return pytest.param(first, settings, id="-".join(map(str, [name, *settings.values()])))


GYM = [case(CELL, settings) for settings in CELL_MODES]
AEC = [
    case(cell.env, {"agents": 3, "opponents": ["greedy"], **settings}) for settings in CELL_MODES
]
GYM += [case(PACS, settings | sides) for settings, sides in zip(PACS_MODES, itertools.cycle(SIDES))]
AEC += [case(pacs.env, settings) for settings in PACS_MODES]
RELEASED_GYM = list(GYM)

LEAGUE = OneOf(["greedy", "planner", None])
CELL_MODES += [
    {
        "marbles": OneOf([3, 4]),
        "leprechauns": OneOf([2, 9]),
        "max_turns": 20,
        "obs": "entities",
        "trade": "reserves",
        "info": "full",
    },
    {
        "map": OneOf(["pond", "hive"]),
        "max_turns": 9,
        "trader": "planner",
        "reward": {"win": 1, "trades": 0.5},
    },
]
VARIED_PACS = {
    "max_turns": OneOf([2, 3]),
    "max_ghosts": OneOf([1, 4]),
    "info": "full",
    "reward": {"lead": 1, "kills": 2},
}
GYM += [case(CELL, {"opponents": [LEAGUE] * 3, **settings}) for settings in CELL_MODES[-2:]]
GYM += [case(PACS, VARIED_PACS | {"opponent": OneOf(["greedy", "tactician"])})]
AEC += [case(cell.env, {"opponents": [LEAGUE], **settings}) for settings in CELL_MODES[-2:]]
AEC += [case(pacs.env, VARIED_PACS | {"max_ghosts": 2})]

WALKING = {
    "maze": ["courtyard", "generated:width=6:height=9"],
    "max_turns": 4,
    "obs": "destinations",
}
BOTH_COLOURS = {"team": OneOf(["white", "black"]), "info": "full"}
LINEUP = pacs.Lineup("tactician", eater="greedy", messages="scramble")
GYM += [
    case(PACS, WALKING | BOTH_COLOURS | {"opponent": "tactician+messages=mute"}),
    case(PACS, WALKING | {"control": ["ghost"], "teammates": LINEUP, "reports": False}),
    case(PACS, BOTH_COLOURS | {"obs": "window", "max_turns": 3, "control": ["eater"]}),
]
AEC += [case(pacs.env, WALKING)]

NEW_CELL = [
    {"obs": obs, "trade": trade, "marbles": 4, "max_turns": 20, "map": ["pond", "generated:side=9"]}
    for obs, trade in [
        ("centered", "auto"),
        ("centered", "reserves"),
        ("centered", "exact"),
        ("raw", "portfolio"),
    ]
]
RAW_PACS = {"obs": "raw", "talk": True, "max_turns": 3, "maze": WALKING["maze"], "reward": "own"}
CELL_MODES += NEW_CELL
GYM += [case("leprechaun/Cell-v1", settings) for settings in NEW_CELL]
GYM += [case("leprechaun/Pacs-v1", settings) for settings in (RAW_PACS, WALKING)]
AEC += [case(cell.env, settings) for settings in NEW_CELL[1::2]] + [case(pacs.env, RAW_PACS)]
IDS = [CELL, PACS]
