"""`leprechaun train`."""

import math
from pathlib import Path
from typing import Annotated, Any

from rich.progress import Progress
from typer import Argument, Exit, Option

from leprechaun._extras import require
from leprechaun.cli._output import console, print_table
from leprechaun.cli._tournament import combinations


def train(
    game: Annotated[str, Argument(help="cell or pacs.")],
    out: Annotated[Path, Option(help="The folder of the run.")],
    minutes: Annotated[
        float | None, Option(help="How long to train. 10 unless --steps is given.")
    ] = None,
    steps: Annotated[int | None, Option(help="Stop after this many steps.")] = None,
    seed: int = 0,
    resume: Annotated[
        bool, Option("--resume", help="Go on from --out, with its settings.")
    ] = False,
    device: Annotated[str, Option(help="For torch: auto, cpu, cuda, ...")] = "auto",
    imitate: Annotated[str | None, Option(help="A strategy to imitate first.")] = None,
    imitate_share: Annotated[float, Option(help="The part of the budget for that.")] = 0.3,
    board: Annotated[
        str | None, Option("--map", "--maze", help="A name, a file or generated.")
    ] = None,
    opponents: Annotated[
        str | None, Option(help="Separated by commas; empty for solo play.")
    ] = None,
    obs: str = "vector",
    trade: Annotated[str | None, Option(help="CELL: auto or portfolio.")] = None,
    control: Annotated[
        str | None, Option(help="PACS: the roles to learn. By default, eater.")
    ] = None,
    setting: Annotated[
        list[str] | None, Option("--set", help="NAME=NUMBER, a number of the rules.")
    ] = None,
    eval_games: Annotated[int, Option(help="Games at each table of the final evaluation.")] = 500,
) -> None:
    """Train an agent with PPO, and evaluate it."""
    if game not in ("cell", "pacs"):
        raise ValueError(f"game must be cell or pacs, not {game!r}")
    if trade == "exact":
        raise ValueError("Stable-Baselines3 cannot learn exact trades: use --trade portfolio")
    if not (
        0 < imitate_share <= 1 and all(n is None or n > 0 for n in (minutes, steps, eval_games))
    ):
        raise ValueError(
            "--minutes, --steps and --eval-games must be above 0, and --imitate-share at most 1"
        )
    if (out / "run.json").exists() != resume:
        raise ValueError(
            f"{out} holds no run to resume"
            if resume
            else f"{out} holds a run: pass --resume, or another --out"
        )
    for module in ("sb3_contrib", "safetensors", "matplotlib"):
        require(module, "train")
    from leprechaun.learn._evaluation import evaluate
    from leprechaun.learn._run import Run
    from leprechaun.learn._training import Budget, Trainer

    run = (
        Run.load(out)
        if resume
        else Run(game, _settings(game, board, opponents, obs, trade, control, setting), seed)
    )
    if run.game != game:
        raise ValueError(f"{out} holds a run of {run.game}, not {game}")
    _check_device(device)
    budget = Budget(
        60 * (minutes or (math.inf if steps else 10)), steps or math.inf, imitate, imitate_share
    )
    with Progress(console=console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=1)
        try:
            trainer = Trainer(
                run,
                out,
                budget,
                lambda done, text: bar.update(task, completed=done, description=text),
            )
        except TypeError as error:
            raise ValueError(error) from error
        model = trainer.train(device, resume)
    share = run.env_seconds / run.seconds
    console().print(
        f"{model.num_timesteps:,} steps in {run.seconds:.0f} s, {share:.1%} of it in the environment."
    )
    if trainer.interrupted:
        console().print("Stopped, with a checkpoint: --resume goes on from it.")
        raise Exit(130)
    run.evaluation = evaluate(model, run, eval_games)
    run.save(out, model)
    rows = [
        [name, *(f"{mean:.2f} +- {1.96 * error:.2f}" for mean, error in figures)]
        for name, *figures in map(dict.values, run.evaluation)
    ]
    print_table(list(run.evaluation[0]), rows)


def _settings(
    game: str,
    board: str | None,
    opponents: str | None,
    obs: str,
    trade: str | None,
    control: str | None,
    numbers: list[str] | None,
) -> dict[str, Any]:
    names = (
        None
        if opponents is None
        else [name.strip() for name in opponents.split(",") if name.strip()]
    )
    if game == "cell":
        given = {"map": board, "opponents": names, "trade": trade, "control": control}
    else:
        given = {
            "maze": board,
            "opponent": opponents,
            "trade": trade,
            "control": (control or "eater").split(","),
        }
    return {
        "obs": obs,
        **combinations(numbers or [])[0],
        **{key: value for key, value in given.items() if value is not None},
    }


def _check_device(device: str) -> None:
    import torch

    try:
        torch.empty(0, device="cpu" if device == "auto" else device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(
            f"--device {device} is not available: {str(error).splitlines()[0]}"
        ) from error
