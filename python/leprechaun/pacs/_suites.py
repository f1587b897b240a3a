"""PACS's benchmark suites. A released one never changes: a change is a suite with a new name."""

from collections.abc import Sequence
from typing import Any

from leprechaun._config.task import Figure, Outcome, Task, seeds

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
FORFEITED_LEAD = -1000


def _lead(outcomes: Sequence[Outcome], seat: int) -> float:
    if outcomes[seat].status == "disqualified":
        return FORFEITED_LEAD
    return outcomes[seat].score - outcomes[1 - seat].score


LEAD = Figure("lead", _lead)


def _task(
    name: str,
    about: str,
    *,
    train: dict[str, Any],
    test: dict[str, Any],
    rollouts: int,
    greedy: float,
    tactician: float,
) -> Task:
    settings = USUAL | WHOLE_TEAM | train
    return Task(
        name=f"pacs-v0/{name}",
        game="pacs",
        about=about,
        settings=settings,
        steps=rollouts * 2**15,
        test_settings={name: settings[name] for name in USUAL} | {"maze": "generated:test"} | test,
        seeds=seeds(300),
        baselines={"greedy": greedy, "tactician": tactician},
        _figure=LEAD,
    )


SUITES = {
    "pacs-v0": (
        _task(
            "eater",
            "Gathering, in a game where only apples score.",
            train={
                "control": ["eater"],
                "bonus_points": 0,
                "kill_points": 0,
            },
            test={},
            rollouts=250,
            greedy=-0.82,
            tactician=14.273333,
        ),
        _task(
            "team",
            "All four roles against a team that does not talk.",
            train={},
            test={},
            rollouts=250,
            greedy=-3.58,
            tactician=169.736667,
        ),
        _task(
            "talk",
            "Nobody sees through walls, so a team knows little without its messages.",
            train={"talk": True, "radius": 0},
            test={},
            rollouts=120,
            greedy=0.646667,
            tactician=148.773333,
        ),
        _task(
            "haunted",
            "Three ghosts a side from the start, against a team that uses them well.",
            train={"ghosts": 3, "ghost_rate": 0.2, "opponent": "tactician"},
            test={},
            rollouts=200,
            greedy=-212.92,
            tactician=-0.82,
        ),
        _task(
            "larger",
            "Mazes of 21 x 15, after training on 15 x 11.",
            train={},
            test={"maze": "generated:width=21:height=15:test"},
            rollouts=250,
            greedy=0.473333,
            tactician=102.483333,
        ),
        _task(
            "strangers",
            "A team that training never meets.",
            train={},
            test={"opponent": "raider"},
            rollouts=250,
            greedy=-166.546667,
            tactician=10.516667,
        ),
    )
}
