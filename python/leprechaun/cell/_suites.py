"""CELL's benchmark suites. A released one never changes: a change is a suite with a new name."""

from typing import Any

from leprechaun._config.one_of import OneOf
from leprechaun._config.task import Figure, Task, seeds

USUAL: dict[str, Any] = {
    "map": "generated",
    "marbles": 20,
    "leprechauns": 5,
    "max_turns": 100,
    "opponents": ["planner"] * 3,
}
RANK = Figure(
    "rank", lambda outcomes, seat: outcomes[seat].rank, lambda test: (1, 1 + len(test["opponents"]))
)
TURNS = Figure(
    "turns to win",
    lambda outcomes, seat: (
        outcomes[seat].turn if outcomes[seat].status == "won" else USUAL["max_turns"]
    ),
    lambda test: (1, test["max_turns"]),
)


def _task(
    name: str,
    about: str,
    *,
    train: dict[str, Any],
    test: dict[str, Any],
    rollouts: int,
    deals: int,
    greedy: float,
    planner: float,
    figure: Figure = RANK,
) -> Task:
    return Task(
        name=f"cell-v0/{name}",
        game="cell",
        about=about,
        settings=USUAL | train,
        steps=rollouts * 2**14,
        test_settings=USUAL | train | {"map": "generated:test"} | test,
        seeds=seeds(deals),
        baselines={"greedy": greedy, "planner": planner},
        _figure=figure,
    )


FROM_THE_GRID = {
    "obs": "centered",
    "trade": "auto",
    "opponents": [OneOf(["greedy", "planner", "gambler"])] * 3,
}
FROM_ENTITIES = {"obs": "entities", "trade": "reserves"}


def _v1_task(
    name: str,
    about: str,
    *,
    train: dict[str, Any],
    test: dict[str, Any],
    validation: dict[str, Any] | None = None,
    deals: int,
    floor: float,
    mark: float,
) -> Task:
    settings = USUAL | train
    return Task(
        name=f"cell-v1/{name}",
        game="cell",
        about=about,
        settings=settings,
        steps=180 * 2**14,
        test_settings=settings | {"map": "generated:test"} | test,
        validation_settings=validation and settings | validation,
        seeds=seeds(deals),
        baselines={"greedy": floor, "champion-v1": mark},
        _figure=RANK,
    )


SUITES = {
    "cell-v0": (
        _task(
            "solo",
            "Routes and trades, with nobody else on the board.",
            train={"opponents": []},
            test={},
            rollouts=200,
            deals=1500,
            greedy=30.330667,
            planner=26.938667,
            figure=TURNS,
        ),
        _task(
            "contested",
            "Races at a table of four.",
            train={},
            test={},
            rollouts=180,
            deals=200,
            greedy=3.0675,
            planner=2.47,
        ),
        _task(
            "crowd",
            "Eight players for five leprechauns.",
            train={"opponents": ["planner"] * 7},
            test={},
            rollouts=150,
            deals=50,
            greedy=5.975,
            planner=4.44,
        ),
        _task(
            "scarce",
            "So few marbles that a careless walk ends the game.",
            train={"marbles": 6},
            test={},
            rollouts=180,
            deals=200,
            greedy=2.885,
            planner=2.48,
        ),
        _task(
            "larger",
            "Maps of side 12, after training on side 8.",
            train={},
            test={"map": "generated:side=12:test"},
            rollouts=180,
            deals=100,
            greedy=3.2125,
            planner=2.485,
        ),
        _task(
            "strangers",
            "Co-players that training never meets.",
            train={},
            test={"opponents": ["stubborn", "shy", "spoiler"]},
            rollouts=180,
            deals=200,
            greedy=2.88625,
            planner=2.32125,
        ),
    ),
    "cell-v1": (
        _v1_task(
            "grid",
            "Can a network learn to race from the hex grid?",
            train=FROM_THE_GRID,
            test={"opponents": ["planner"] * 3},
            deals=200,
            floor=3.0675,
            mark=2.16125,
        ),
        _v1_task(
            "strong",
            "Can it hold its own against the strongest rivals?",
            train=FROM_ENTITIES | {"opponents": ["champion-v1"] * 3},
            test={},
            deals=200,
            floor=3.25375,
            mark=2.465,
        ),
        _v1_task(
            "scarce",
            "Can it budget so few marbles that a careless walk ends the game?",
            train=FROM_ENTITIES | {"marbles": 6},
            test={},
            deals=200,
            floor=2.885,
            mark=1.80375,
        ),
        _v1_task(
            "rules",
            "Does it play by goals, rates and a lottery that training never has?",
            train=FROM_ENTITIES | {"goal": OneOf([3, 4, 5]), "max_rate": OneOf([1.8, 2.0, 2.5])},
            test={"goal": OneOf([2, 8]), "max_rate": OneOf([1.6, 4.0]), "collision": "lottery"},
            deals=200,
            floor=3.035,
            mark=2.21,
        ),
        _v1_task(
            "sizes",
            "Does it play maps of sides 5 and 12, after training on side 8?",
            train=FROM_THE_GRID,
            test={
                "map": ["generated:side=5:test", "generated:side=12:test"],
                "opponents": ["planner"] * 3,
            },
            deals=100,
            floor=2.92625,
            mark=2.18375,
        ),
        _v1_task(
            "rivals",
            "Does it play against rivals that training never meets?",
            train=FROM_THE_GRID,
            validation={"opponents": ["shy", "learned", "search:budget=100"]},
            test={"opponents": ["stubborn", "spoiler", "champion"]},
            deals=200,
            floor=3.1,
            mark=2.34125,
        ),
    ),
}
