"""`leprechaun train`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from leprechaun import learn
from leprechaun._config.one_of import OneOf
from leprechaun._config.suites import task_called
from leprechaun._games import GAMES, game_called
from leprechaun._runs import RUN
from leprechaun._statistics import show
from leprechaun.cli._options import (
    BOARD_OPTIONS,
    GAME_NAMES,
    assignments,
    numbers_set,
    settings_from,
    single,
    split_names,
    with_options_of,
)
from leprechaun.cli._output import console, print_table

OF_GAMES = [game.commands.training_settings for game in GAMES.values()]


@with_options_of(OF_GAMES)
def train(
    out: Annotated[Path, Option(help="The folder of the run.")],
    game: Annotated[
        str | None, Argument(help=f"{GAME_NAMES} With --task it may be left out.")
    ] = None,
    task: Annotated[
        str | None, Option(help="Train by the rules of a task, such as cell-v0/contested.")
    ] = None,
    minutes: Annotated[
        float | None, Option(help="How long to train. 10 unless --steps is given.")
    ] = None,
    steps: Annotated[int | None, Option(help="Stop after this many steps.")] = None,
    seed: Annotated[int | None, Option(help="By default, 0.")] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on from --out. Other options replace its settings.")
    ] = False,
    device: Annotated[str, Option(help="For torch: auto, cpu, cuda, ...")] = "auto",
    threads: Annotated[int | None, Option(help="For torch and the batch.")] = None,
    init: Annotated[
        str | None, Option(help="A policy file, a run or a shipped network to start from.")
    ] = None,
    imitate: Annotated[str | None, Option(help="A strategy to imitate first.")] = None,
    imitate_share: Annotated[
        float | None, Option(help="The part of the budget for that. By default, 0.3.")
    ] = None,
    board: Annotated[
        str | None,
        Option(*BOARD_OPTIONS, help="Names, files or generated, separated by commas."),
    ] = None,
    opponents: Annotated[
        str | None, Option(help="Separated by commas; empty for solo play.")
    ] = None,
    league: Annotated[
        bool | None, Option(help="Draw opponents from strategies and the run's own checkpoints.")
    ] = None,
    obs: Annotated[
        str | None,
        Option(help="vector (the default), board, window, CELL's entities or PACS's destinations."),
    ] = None,
    setting: Annotated[
        list[str] | None,
        Option(
            "--set", help="NAME=NUMBER[,NUMBER...], a number of the rules. Each game draws one."
        ),
    ] = None,
    reward: Annotated[list[str] | None, Option(help="NAME=WEIGHT, a part of the reward.")] = None,
    ppo: Annotated[list[str] | None, Option(help="NAME=VALUE, a hyper-parameter.")] = None,
    tensorboard: Annotated[
        bool, Option("--tensorboard", help="Log to the folder tensorboard in --out.")
    ] = False,
    eval_games: Annotated[int, Option(help="Games at each table of the final evaluation.")] = 500,
    **of_games: Any,
) -> None:
    """Train an agent with PPO, and evaluate it."""
    if game is None and task is None:
        raise ValueError(f"name a --task, or a game: {GAME_NAMES}")
    description = game_called(game or task_called(str(task)).game)
    numbers = numbers_set(description, setting)
    settings: dict[str, Any] = {
        name: values[0] if len(values) == 1 else OneOf(values) for name, values in numbers.items()
    }
    settings["obs"] = obs
    settings |= settings_from(OF_GAMES, of_games)
    if board is not None:
        settings[description.board_setting] = (
            boards if len(boards := split_names(board)) > 1 else board
        )
    if opponents is not None:
        names = split_names(opponents) if opponents.strip() else []
        one_seat = names[0] if len(names) == 1 else OneOf(names or [opponents])
        settings[description.training.opponent_setting] = one_seat if description.sides else names
    if reward:
        settings["reward"] = single("--reward", assignments("--reward", reward))
    options: dict[str, Any] = {
        "minutes": minutes,
        "steps": steps,
        "seed": seed,
        "league": league,
        "threads": threads,
    }
    options |= {"imitate_share": imitate_share, "eval_games": eval_games}
    try:
        run = learn.train(
            description.name,
            out,
            task=task,
            resume=resume,
            ppo=single("--ppo", assignments("--ppo", ppo, words=True)),
            init=init,
            imitate=imitate,
            device=device,
            tensorboard=tensorboard,
            **{name: value for name, value in (options | settings).items() if value is not None},
        )
    except TypeError as error:
        raise ValueError(error) from error
    except KeyboardInterrupt:
        console().print(
            "Stopped"
            + (", with a checkpoint: --resume goes on from it." if (out / RUN).exists() else ".")
        )
        raise Exit(130) from None
    share = run.env_seconds / run.seconds
    taught = f" and {run.imitation_steps:,} of imitation" if run.imitation_steps else ""
    console().print(
        f"{run.steps:,} steps{taught} in {run.seconds:.0f} s, {share:.1%} of it in the environment."
    )
    rows = [
        [
            table["against"],
            *(
                show(figure, ".1%" if name == "won" else ".2f")
                for name, figure in list(table.items())[1:]
            ),
        ]
        for table in run.evaluation
    ]
    print_table(list(run.evaluation[0]), rows)
