"""PACS's benchmark suites. A released one never changes: a change is a suite with a new name."""

from collections.abc import Mapping
from typing import Any

from leprechaun._suites import Figure, Task, seeds

USUAL = {
    "maze": "generated",
    "max_turns": 200,
    "ghosts": 1,
    "max_ghosts": 3,
    "apple_rate": 0.5,
    "bonus_rate": 0.1,
    "ghost_rate": 0.04,
    "apple_points": 1,
    "bonus_points": 1,
    "kill_points": 2,
    "radius": 3,
    "opponent": "greedy",
}
WHOLE_TEAM = {
    "control": ["eater", "explorer", "hunter", "ghost"],
    "teammates": "greedy",
    "talk": False,
}
# A forfeit ends the game before the other team has scored, and must not pay.
FORFEITED_LEAD = -500


def _lead(row: Mapping[str, Any], seat: int) -> float:
    if row[f"status_{seat}"] == "disqualified":
        return FORFEITED_LEAD
    return float(row[f"score_{seat}"] - row[f"score_{1 - seat}"])


LEAD = Figure("lead", _lead)
APPLES = Figure(
    "apples", lambda row, seat: row[f"score_{seat}"] * (row[f"status_{seat}"] != "disqualified")
)


def _task(
    name: str,
    about: str,
    *,
    train: dict[str, Any],
    test: dict[str, Any],
    rollouts: int,
    greedy: float,
    tactician: float,
    figure: Figure = LEAD,
) -> Task:
    settings = USUAL | WHOLE_TEAM | train
    return Task(
        name=f"pacs-v0/{name}",
        game="pacs",
        about=about,
        settings=settings,
        steps=rollouts * 2**15,
        test_settings={name: settings[name] for name in USUAL} | {"maze": "generated:test"} | test,
        seeds=seeds(150),
        baselines={"greedy": greedy, "tactician": tactician},
        _figure=figure,
    )


SUITES = {
    "pacs-v0": (
        _task(
            "eater",
            "Gathering, where only apples score and the other team plays at random.",
            train={
                "control": ["eater"],
                "opponent": "random",
                "apple_rate": 1.0,
                "bonus_points": 0,
                "kill_points": 0,
            },
            test={},
            rollouts=250,
            greedy=0.0,
            tactician=1.0,
            figure=APPLES,
        ),
        _task(
            "team",
            "All four roles against a team that does not talk.",
            train={},
            test={},
            rollouts=250,
            greedy=0.0,
            tactician=1.0,
        ),
        _task(
            "talk",
            "Nobody sees through walls, so a team knows little without its messages.",
            train={"talk": True, "radius": 0},
            test={},
            rollouts=120,
            greedy=0.0,
            tactician=1.0,
        ),
        _task(
            "haunted",
            "Three ghosts a side from the start, against a team that uses them well.",
            train={"ghosts": 3, "ghost_rate": 0.2, "opponent": "tactician"},
            test={},
            rollouts=200,
            greedy=0.0,
            tactician=1.0,
        ),
        _task(
            "larger",
            "Mazes of 21 x 15, after training on 15 x 11.",
            train={},
            test={"maze": "generated:width=21:height=15:test"},
            rollouts=250,
            greedy=0.0,
            tactician=1.0,
        ),
        _task(
            "strangers",
            "A team that training never meets.",
            train={},
            test={"opponent": "raider"},
            rollouts=250,
            greedy=0.0,
            tactician=1.0,
        ),
    )
}
