"""`leprechaun train`."""

import inspect
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from leprechaun import learn
from leprechaun._config.one_of import OneOf
from leprechaun._config.suites import task_called
from leprechaun._games import game_called, games_with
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
from leprechaun.learn._train import OPTIONS


def _options(**given: object) -> dict[str, object]:
    """Passes on the options of `learn.train`, which its signature is given."""
    return given


vars(_options)["__signature__"] = inspect.Signature(
    [
        inspect.Parameter(
            name,
            inspect.Parameter.POSITIONAL_OR_KEYWORD,
            default=None,
            annotation=Annotated[(bool if kind == bool | str else kind) | None, Option(help=text)],
        )
        for name, (kind, text) in OPTIONS.items()
    ]
)
MORE = [_options, *(game.commands.training_settings for game in games_with("commands"))]


@with_options_of(MORE)
def train(
    game: Annotated[
        str | None, Argument(help=f"{GAME_NAMES} With --task it may be left out.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="The folder of the run. By default, a new one in runs.")
    ] = None,
    network: Annotated[str | None, Option(help="FILE.py:Class, a network of your own.")] = None,
    board: Annotated[
        str | None,
        Option(*BOARD_OPTIONS, help="Names, files or generated, separated by commas."),
    ] = None,
    opponents: Annotated[
        str | None, Option(help="Separated by commas; empty for solo play.")
    ] = None,
    obs: Annotated[
        str | None,
        Option(help="What the agent sees. By default, CELL's entities or PACS's destinations."),
    ] = None,
    setting: Annotated[
        list[str] | None,
        Option("--set", help="NAME=VALUE[,VALUE...], a setting of the rules. Each game draws one."),
    ] = None,
    reward: Annotated[list[str] | None, Option(help="NAME=WEIGHT, a part of the reward.")] = None,
    ppo: Annotated[list[str] | None, Option(help="NAME=VALUE, a hyper-parameter.")] = None,
    **more: Any,
) -> None:
    """Train an agent with PPO, and evaluate it."""
    if game is None and more["task"] is None:
        raise ValueError(f"name a --task, or a game: {GAME_NAMES}")
    description = game_called(game or task_called(more["task"]).game)
    numbers = numbers_set(description, setting)
    settings: dict[str, Any] = {
        name: values[0] if len(values) == 1 else OneOf(values) for name, values in numbers.items()
    }
    settings["obs"] = obs
    settings |= settings_from(MORE, more)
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
    given = {name: value for name, value in settings.items() if value is not None}
    try:
        ppo_given = single("--ppo", assignments("--ppo", ppo, words=True))
        run = learn.train(description.name, out, ppo=ppo_given, network=network, **given)
    except TypeError as error:
        raise ValueError(error) from error
    except KeyboardInterrupt as stop:
        console().print(
            "Stopped" + (f". --resume --out {stop} goes on from there." if stop.args else ".")
        )
        raise Exit(130) from None
    if not run.evaluation:  # under torchrun, only the first process has one
        return
    share = run.env_seconds / run.seconds
    taught = f" and {run.imitation_steps:,} of imitation" if run.imitation_steps else ""
    console().print(
        f"{run.folder}: {run.steps:,} steps{taught} in {run.seconds:.0f} s, "
        f"{share:.1%} of it in the environment."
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
