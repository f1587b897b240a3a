"""What talk is worth on the task `pacs-v1/code`, and what helps a team to learn it: `make talk`."""

from leprechaun import arena
from methods import FIXED_CODE, MUTE, Method, Outsider, train_all

(TASK,) = MUTE.chosen()
CREDIT = {"hearer_coef": 1.0}
REMEDIES = {
    "credit": CREDIT,
    "signalling": {"signalling_coef": 0.1},
    "listening": {"listening_coef": 0.02},
}
FROM_NOTHING = [
    MUTE,
    FIXED_CODE,
    Method("pacs-v1", "train", tasks=("code",)),
    *(Method("pacs-v1", name, {"ppo": ppo}, ("code",)) for name, ppo in REMEDIES.items()),
]
HEARERS_FIRST = Outsider("pacs-v1", "hearers-first", {"init": FIXED_CODE, "ppo": CREDIT}, ("code",))


def won(player):
    test = TASK.test_settings
    standings = arena.tournament(
        "pacs",
        {"team": player, "opponent": test["opponent"]},
        maps=test["maze"],
        settings={"hearing": test["hearing"]},
        seeds=TASK.seeds,
        progress=False,
    )
    return f"{standings['team'].win_rate.value:.0%}"


if __name__ == "__main__":
    train_all(FROM_NOTHING)
    train_all([HEARERS_FIRST])
    print("| team | games won | with its messages scrambled |\n|---|---|---|")
    for method in [*FROM_NOTHING, HEARERS_FIRST]:
        runs = [method.player(TASK, seed) for seed in method.seeds]
        wins = (", ".join(won(f"{run}{how}") for run in runs) for how in ("", "+messages=scramble"))
        print(f"| {method.name} |", *(f"{each} |" for each in wins), flush=True)
