"""`learn.train`: what a run is asked for is checked before torch is imported or anything is written."""

import contextlib
import json
import math
import os
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, cast

import gymnasium

from leprechaun._config.encoding import Encoding
from leprechaun._config.settings import check_names, copied, defaults
from leprechaun._config.suites import task_called
from leprechaun._config.task import Task
from leprechaun._extras import require
from leprechaun._files import exclusively
from leprechaun._games import Description, game_called
from leprechaun._native import unknown
from leprechaun._runs import MODEL, RUN, Run
from leprechaun.learn._session import Session
from leprechaun.learn._start import Start
from leprechaun.learn._stored import NOT_STORED, stored

SET_BY_THE_TRAINER = ("info", "record", "render_mode")


def train(
    game: str,
    out: str | os.PathLike[str],
    *,
    task: str | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int | None = None,
    resume: bool = False,
    ppo: Mapping[str, Any] | None = None,
    network: Any = None,
    init: str | os.PathLike[str] | None = None,
    league: bool | None = None,
    imitate: str | None = None,
    imitate_share: float | None = None,
    eval_games: int = 500,
    device: str = "auto",
    threads: int | None = None,
    tensorboard: bool | str | os.PathLike[str] = False,
    progress: bool = True,
    **settings: Any,
) -> Run:
    """Trains an agent with `MaskablePPO`, evaluates it, and returns what `run.json` holds.

    Ctrl-C writes a checkpoint, and then raises `KeyboardInterrupt`.

    Args:
        game: `"cell"` or `"pacs"`.
        out: The folder of the run.
        task: Train on what this task of a suite allows, and for its budget of steps.
        minutes: How long to train. It is 10 unless `steps` is given.
        steps: Stop after this many steps.
        seed: 0, or that of the run that is resumed.
        resume: Go on from `out`. Whatever else is given replaces what the run had.
        ppo: Hyper-parameters of `MaskablePPO`, and `n_envs` and `optimizer`.
        network: A module, or what makes one from the two spaces. By default, the one that suits `obs`.
        init: A policy file, a run or a shipped network to start from. It gives the defaults of how
            the agent sees and acts.
        league: Draw opponents from strategies and the run's own checkpoints.
        imitate: A strategy to imitate first.
        imitate_share: The part of the budget for that, 0.3 by default.
        eval_games: Games at each table of the final evaluation.
        device: For torch.
        threads: For torch and the batch. By default, torch's own choice and one.
        tensorboard: Whether to log to `out/tensorboard`, or the folder to log to.
        progress: Whether to show a progress bar.
        settings: Those of the environment. `obs` is `"vector"` by default.
    """
    description, folder = game_called(game), Path(out)
    for name, value, kind in [
        ("minutes", minutes, Real),
        ("steps", steps, Integral),
        ("eval_games", eval_games, Integral),
        ("threads", threads, Integral),
    ]:
        if value is not None and not (isinstance(value, kind) and 0 < float(value) < math.inf):
            raise ValueError(
                f"{name} must be a {'whole ' * (kind is Integral)}number above 0, not {value!r}"
            )
    if seed is not None and not (isinstance(seed, Integral) and seed >= 0):
        raise ValueError(f"seed must be a whole number, 0 or more, not {seed!r}")
    if imitate_share is not None and not (imitate and 0 < imitate_share <= 1):
        raise ValueError(
            "imitate_share must be above 0 and at most 1, and needs a strategy to imitate"
        )
    begun = Run.load(folder) if resume and (folder / RUN).exists() else None
    if begun:
        if task not in (None, begun.task):
            raise ValueError(f"{folder} was not begun as a run of {task}")
        task = begun.task
    if task is not None:
        settings = _by_the_rules_of(
            task_called(task),
            description,
            settings,
            begun,
            league=league,
            imitate=imitate,
            init=init,
        )
    if start := None if init is None else Start(description, init):
        if network is not None:
            raise ValueError("init brings its own network, so network cannot be given too")
        settings = start.settings(settings)
    run, live = _open(description, folder, resume, settings)
    if imitate:
        fixed = {**settings, **(live if begun else {})}
        carrying = _carrying(description, imitate, live, fixed)
        run, live = _open(description, folder, resume, settings | carrying)
    if task is not None:
        run.task, steps = task, _steps_left(task_called(task), run, steps)
    if resume and (network is not None or start) and (folder / MODEL).exists():
        raise ValueError(f"{folder} already has its network, which cannot be replaced")
    _check_environment(description, live)
    run.seed = run.seed if seed is None else int(seed)
    if league is not None:
        run.league = (run.league or {}) if league else None
    for module in (
        "sb3_contrib",
        "safetensors",
        "matplotlib",
        *["tensorboard"] * bool(tensorboard),
    ):
        require(module, "train")
    from leprechaun.learn._trainer import Trainer

    session = Session(
        minutes=minutes or (None if steps else 10),
        steps=steps,
        init=start.name if start else None,
        imitate=imitate,
        imitate_share=imitate_share or 0.3,
        eval_games=eval_games,
        device=device,
        threads=threads,
        tensorboard=str(folder / "tensorboard")
        if tensorboard is True
        else (tensorboard and os.fspath(tensorboard)) or None,
    )
    network = start.network(live) if start else network
    trainer = Trainer(description, run, folder, live, session, dict(ppo or {}), network)
    (folder / "checkpoints").mkdir(parents=True, exist_ok=True)
    with exclusively(folder / RUN):
        _with_progress(trainer.train, progress)
    return run


def _by_the_rules_of(
    task: Task, game: Description, given: Mapping[str, Any], begun: Run | None, **other_players: Any
) -> dict[str, Any]:
    """A task fixes the games. How the learner sees, acts and is paid is the method's own affair."""
    if task.game != game.name:
        raise ValueError(f"{task.name} is a task of {task.game}, not {game.name}")
    fixed = game.training.fixed_by(task.settings, (begun.settings if begun else given).get("obs"))
    changed = [name for name, value in fixed.items() if given.get(name, value) != value]
    if refused := changed + [name for name, value in other_players.items() if value]:
        raise ValueError(f"{task.name} fixes what is trained on, so {refused[0]} cannot be set")
    usual = {} if begun else game.training.settings_for_tasks(given)
    return usual | dict(given) | fixed


def _steps_left(task: Task, run: Run, asked: int | None) -> int:
    if (left := task.steps - run.steps) <= 0:
        raise ValueError(f"the run has spent all {task.steps:,} steps of {task.name}")
    if asked and asked > left:
        raise ValueError(f"{task.name} allows {left:,} more steps, not {asked:,}")
    return asked or left


def _open(
    game: Description, folder: Path, resume: bool, given: Mapping[str, Any]
) -> tuple[Run, dict[str, Any]]:
    """The run, and its settings with the objects that JSON cannot hold."""
    if (folder / RUN).exists() != resume:
        raise ValueError(
            f"{folder} holds no run to resume"
            if resume
            else f"{folder} holds a run: pass --resume, or another --out"
        )
    if (folder / MODEL).exists() and not resume:
        raise ValueError(
            f"{folder} holds a {MODEL}, which a new run would replace: choose another --out"
        )
    nearest = next(
        path for path in [folder.absolute(), *folder.absolute().parents] if path.exists()
    )
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(f"--out {folder}: {nearest} is not a folder that can be written to")
    training = game.training
    known = {
        name: value
        for name, value in defaults(game.settings).items()
        if name not in SET_BY_THE_TRAINER
    }
    check_names(given, known)
    usual = {"obs": "vector", **training.settings_for(given)}
    run = Run.load(folder) if resume else Run(game.name, usual, 0)
    if run.game != game.name:
        raise ValueError(f"{folder} holds a run of {run.game}, not {game.name}")
    if strays := run.settings.keys() - known.keys():
        raise ValueError(f"{folder / RUN}: {unknown('setting', min(strays), known)}")
    learned = Encoding(game, game.encoding(known | run.settings))
    if resume and (name := learned.misfit(given)):
        raise ValueError(
            f"{folder} was trained with {name}={learned.settings[name]!r}, "
            f"and its network cannot take {name}={given[name]!r}"
        )
    for name in run.settings.keys() - given.keys():
        if f'"{NOT_STORED}":' in json.dumps(run.settings[name]):
            raise ValueError(
                f"{name} held Python objects, which a run does not store: pass it again"
            )
    live = known | run.settings | copied(given)
    if "reward" in given or not resume:
        run.credit = "player" if training.own_reward and "reward" not in given else "team"
    run.settings = json.loads(json.dumps(live, default=stored))
    return run, live


def _check_environment(game: Description, settings: Mapping[str, Any]) -> None:
    """Those of the evaluation too, or a mistake would show only after the training."""
    training = game.training
    for opponents in [settings[training.opponent_setting], *training.tables().values()]:
        gymnasium.make_vec(game.spec, 1, **{**settings, training.opponent_setting: opponents})
    training.check(Encoding.of(game, settings).settings)


def _carrying(
    game: Description, teacher: str, settings: Mapping[str, Any], fixed: Mapping[str, Any]
) -> dict[str, object]:
    """The change of settings with which the learner's actions carry all of the teacher's play."""

    def loss(change: Mapping[str, object]) -> str | None:
        envs: Any = gymnasium.make_vec(game.spec, 1, **{**settings, **change})
        return cast(str | None, envs._engine.batch.loss_in_advice(teacher))

    if not (lost := loss({})):
        return {}
    for change in game.training.settings_to_imitate(teacher):
        is_free = all(fixed.get(name, value) == value for name, value in change.items())
        with contextlib.suppress(ValueError):  # not every change goes with every observation
            game.training.check(game.encoding({**settings, **change}))
            if is_free and not loss(change):
                return change
    raise ValueError(f"to imitate {teacher} with these settings would lose {lost}")


def _with_progress(work: Callable[[Callable[[float, str], None]], None], show: bool) -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not show) as bar:
        task = bar.add_task("starting", total=1)
        work(lambda done, text: bar.update(task, completed=done, description=escape(text)))
