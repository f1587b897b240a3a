"""PACS's benchmark suites. A released one never changes: a change is a suite with a new name."""

from collections.abc import Sequence
from typing import Any

from leprechaun._config.one_of import OneOf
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
# About what a strong team scores in a game.
SMOOTHING = 150


def _lead(outcomes: Sequence[Outcome], seat: int) -> float:
    if outcomes[seat].status == "disqualified":
        return FORFEITED_LEAD
    return outcomes[seat].score - outcomes[1 - seat].score


def _share(outcomes: Sequence[Outcome], seat: int) -> float:
    """The team's share of the points, after both teams have been given `SMOOTHING` more.

    It is above a half just when the team wins. The lead would reward hiding at home, and the plain share
    would rank a team that trades many deaths above a careful one that beats it.
    """
    own, other = outcomes[seat], outcomes[1 - seat]
    if own.status == "disqualified":
        return 0
    return (own.score + SMOOTHING) / (own.score + other.score + 2 * SMOOTHING)


LEAD, SHARE = Figure("lead", _lead), Figure("share of the points", _share, lambda _: (0, 1))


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


BY_DESTINATIONS = WHOLE_TEAM | {"obs": "destinations", "team": OneOf(["white", "black"])}
BY_SYMBOLS = {"talk": True, "symbols": 5, "code": "chosen"}
POOL = {"opponent": OneOf(["tactician", "tactician-v1", "champion-v1"])}


def _v1_task(
    name: str,
    about: str,
    *,
    train: dict[str, Any],
    test: dict[str, Any],
    validation: dict[str, Any] | None = None,
    deals: int,
    baselines: dict[str, float],
) -> Task:
    settings = USUAL | BY_DESTINATIONS | train
    return Task(
        name=f"pacs-v1/{name}",
        game="pacs",
        about=about,
        settings=settings,
        steps=120 * 2**15,
        test_settings=settings | {"maze": "generated:test"} | test,
        validation_settings=validation and settings | validation,
        seeds=seeds(deals),
        baselines=baselines,
        _figure=SHARE,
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
    ),
    "pacs-v1": (
        _v1_task(
            "pool",
            "Can a team win matches against the strongest teams?",
            train=POOL,
            test={},
            deals=50,
            baselines={"greedy": 0.389923, "champion-v1": 0.525783},
        ),
        _v1_task(
            "code",
            "Can a team invent a code that is worth as much as a given one?",
            train=BY_SYMBOLS | {"hearing": "team", "opponent": "tactician"},
            test={},
            deals=150,
            baselines={"mute": 0.508266, "fixed-code": 0.535663},
        ),
        _v1_task(
            "overheard",
            "What is worth saying to team-mates when the other team listens in?",
            train=BY_SYMBOLS
            | {
                "control": ["explorer", "hunter"],
                "teammates": "tactician-v1",
                "opponent": "tactician-v1:eavesdrop=true",
            },
            test={},
            deals=150,
            baselines={"greedy": 0.397278, "champion-v1": 0.487896},
        ),
        _v1_task(
            "teammates",
            "Does it play beside team-mates that training never meets?",
            train={
                "control": ["explorer", "hunter"],
                "teammates": OneOf(["greedy", "tactician", "guardian"]),
                "opponent": "tactician-v1",
            },
            validation={"teammates": OneOf(["raider", "learned", "tactician:talk=false"])},
            test={"teammates": OneOf(["champion", "tactician-v1", "champion-v1"])},
            deals=50,
            baselines={"greedy": 0.41019, "champion-v1": 0.496304},
        ),
        _v1_task(
            "mazes",
            "Does it play mazes of 11 x 9 and 21 x 15, after training on 15 x 11?",
            train=POOL,
            test={
                "maze": ["generated:width=11:height=9:test", "generated:width=21:height=15:test"]
            },
            deals=50,
            baselines={"greedy": 0.400894, "champion-v1": 0.523879},
        ),
    ),
}
