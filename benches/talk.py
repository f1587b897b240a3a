"""What talk is worth on the task `pacs-v1/code`, and what helps a team to learn it: `make talk`."""

from leprechaun import arena
from methods import FIXED_CODE, MUTE, Method, train_all

(TASK,) = MUTE.chosen()
REMEDIES = {
    "credit": {"hearer_coef": 1.0},
    "signalling": {"signalling_coef": 0.1},
    "listening": {"listening_coef": 0.02},
}
TEAMS = [
    MUTE,
    FIXED_CODE,
    Method("pacs-v1", "train", tasks=("code",)),
    *(Method("pacs-v1", name, {"ppo": ppo}, ("code",)) for name, ppo in REMEDIES.items()),
]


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
    train_all(TEAMS)
    print("| team | games won | with its messages scrambled |\n|---|---|---|")
    for method in TEAMS:
        runs = [method.player(TASK, seed) for seed in method.seeds]
        wins = (", ".join(won(f"{run}{how}") for run in runs) for how in ("", "+messages=scramble"))
        print(f"| {method.name} |", *(f"{each} |" for each in wins), flush=True)
