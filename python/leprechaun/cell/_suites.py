"""CELL's benchmark suites. A released one never changes: a change is a suite with a new name."""

from typing import Any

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
    )
}
