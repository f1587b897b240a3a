"""From what a session is asked for to its run and its settings. Nothing here writes, or needs torch."""

import contextlib
import dataclasses
import math
import os
from pathlib import Path

from leprechaun._config.encoding import Encoding
from leprechaun._config.settings import check_names, copied, defaults
from leprechaun._config.suites import task_called
from leprechaun._games import Description
from leprechaun._native import policy_header, unknown
from leprechaun._players.processes import usable_cores
from leprechaun._players.trained import open_run
from leprechaun._runs.kept import Settings, located, needs_code
from leprechaun._runs.record import GENTLE, POLICY, RUN, Run
from leprechaun.learn._games import make
from leprechaun.learn._options import Hyper, Options, checked

OUR_SETTINGS = ("info", "record", "render_mode")
# A helper takes a few seconds to start, and pays only with this much to do.
HELPED_MINUTES, HELPED_STEPS, HELPED_GAMES, HELPED_BATCH = 0.25, 300_000, 32, 64


def is_under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ and int(os.environ["WORLD_SIZE"]) > 1


def is_follower() -> bool:
    return is_under_torchrun() and os.environ["RANK"] != "0"


def open_init(game: Description, source: str) -> tuple[Run | bytes, Settings]:
    """Opens a run, whose model has a critic too, or else a policy file. Its encoding comes with it."""
    if source not in game.strategies and not source.endswith(".safetensors"):
        if not Path(source, RUN).is_file():
            raise ValueError(f"init: {source} is no run's folder, policy file or shipped network")
        run = open_run(Path(source), game)
        if run.has_model or not (run.folder / POLICY).is_file():
            return run, run.encoding
        source = str(run.folder / POLICY)
    if (file := game.Bot(source)._policy_file) is None:
        raise ValueError(f"init: {source} has no network. To learn from its play, imitate it")
    return file, policy_header(file)["encoding"]


def open_session(
    game: Description,
    folder: Path,
    options: Options,
    given: Settings,
    learned: Settings | None,
    has_network: bool,
) -> tuple[Run, dict[str, object]]:
    """The run, and the settings that are new to it. `learned` is the encoding of `init`."""
    training, known = game.training, defaults(game.settings)
    check_names(given, known := {name: known[name] for name in known if name not in OUR_SETTINGS})
    fresh = Run(game.name, known, 0, task=options.task, folder=folder)
    run = open_run(folder, game) if options.resume else fresh
    if options.task not in (None, run.task):
        raise ValueError(f"{folder} was not begun as a run of {options.task}")
    if strays := run.settings.keys() - known.keys():
        raise ValueError(f"{folder / RUN}: {unknown('setting', min(strays), known)}")
    run.settings = known | run.settings
    for name, value in run.settings.items():
        if name not in given and needs_code(game, name, value):
            raise ValueError(
                f"{name} held Python objects or code, and opening a run never runs code: pass it again"
            )
    if learned and run.has_model:
        raise ValueError(f"{folder} already has its network, which cannot be replaced")
    fixed = learned or (run.encoding if options.resume else {})
    if fixed and (misfit := Encoding.of(game, fixed).misfit(given)):
        raise ValueError(
            f"{options.init or folder} was trained with {misfit}={fixed.get(misfit)!r}, "
            f"and its network cannot take {misfit}={given[misfit]!r}"
        )
    usual_obs = "vector" if has_network else training.best_obs
    usual_obs = task_called(run.task).settings.get("obs", usual_obs) if run.task else usual_obs
    obs, usual = str(given.get("obs") or fixed.get("obs") or usual_obs), dict(learned or {})
    if not options.resume:
        arena = training.arena if obs == training.best_obs and not run.task else {}
        usual = {
            "obs": obs,
            **arena,
            **training.seeing_and_acting(obs, given, bool(run.task)),
        } | usual
    of_task = _of_task(game, run.task, obs, given, options) if run.task else {}
    new = usual | copied(given) | of_task
    if options.imitate:
        settings = located(run, run.settings) | new
        settled = settings if options.resume else {**fixed, **given}
        new |= _carrying(game, options.imitate, settings, settled)
    if "reward" in given or not options.resume:
        run.credit = "player" if training.own_reward and "reward" not in given else "team"
    run.seed = run.seed if options.seed is None else options.seed
    run.rate_scale = GENTLE if options.imitate or options.init else run.rate_scale
    if options.league is not None:
        run.league = (run.league or {}) if options.league else None
    return run, new


def processes(options: Options, hyper: Hyper) -> int:
    """The number of processes that will share the training."""
    if is_under_torchrun():
        return int(os.environ["WORLD_SIZE"])
    minutes, steps = options.minutes or math.inf, options.steps or math.inf
    is_short = not options.threads and (minutes < HELPED_MINUTES or steps < HELPED_STEPS)
    games, batch = (1, 2) if options.threads else (HELPED_GAMES, HELPED_BATCH)
    most = min(options.threads or usable_cores(), hyper.n_envs // games, hyper.batch_size // batch)
    return 1 if is_short or options.device != "cpu" else max(1, most)


def hyper_of(game: Description, run: Run, options: Options, obs: str, given: Settings) -> Hyper:
    """The hyper-parameters: those `given`, or else those that the run has recorded, or else the
    defaults."""
    alone = checked(Hyper, {**game.training.ppo_for(obs, False), **given}, "hyper-parameter")
    is_shared = processes(options, alone) > 1
    try:
        usual = checked(Hyper, game.training.ppo_for(obs, is_shared) | run.ppo, "hyper-parameter")
    except ValueError as error:
        raise ValueError(f"{run.folder / RUN}: {error}") from error
    hyper = checked(Hyper, {**dataclasses.asdict(usual), **given}, "hyper-parameter")
    if run.has_model and hyper.optimizer != usual.optimizer:
        raise ValueError(
            f"{run.folder} has the state of {usual.optimizer}, not another optimizer's"
        )
    if processes(options, hyper) > min(hyper.n_envs, hyper.batch_size // 2):
        raise ValueError("n_envs and batch_size are too small to share among torchrun's processes")
    if hyper.steps < 2:
        raise ValueError("n_steps or n_envs must be 2 or more: one step is too few to learn from")
    return hyper


def with_budget(run: Run, options: Options, hyper: Hyper) -> Options:
    """Settles the session's budget. A task's budget is a limit, which no step may pass."""
    steps = options.steps
    if run.task:
        if (left := (whole := task_called(run.task).steps) - run.steps) <= 0:
            raise ValueError(f"the run has spent all {whole:,} steps of {run.task}")
        if (steps := steps or left) > left:
            raise ValueError(f"{run.task} allows {left:,} more steps, not {steps:,}")
    if steps and (own := int(steps * (1 - options.imitated or 1))) < hyper.steps:
        raise ValueError(
            f"one update takes {hyper.steps:,} steps, and the budget leaves {own:,}. "
            "Give more, or lower n_envs or n_steps"
        )
    steps = steps - steps % hyper.steps if steps and run.task else steps
    minutes = options.minutes or (None if steps else 10)
    return dataclasses.replace(options, steps=steps, minutes=minutes)


def _of_task(game: Description, name: str, obs: str, given: Settings, options: Options) -> Settings:
    """The settings that a task fixes: the rules and, if it has an `obs`, how the learner sees and acts."""
    if (task := task_called(name)).game != game.name:
        raise ValueError(f"{task.name} is a task of {task.game}, not {game.name}")
    usual = defaults(game.settings)
    names = [
        *game.numbers,
        *(game.encoding(usual | task.settings) if "obs" in task.settings else ()),
    ]
    fixed = {name: usual[name] for name in names} | game.training.fixed_by(task.settings, obs)
    changed = [name for name, value in fixed.items() if given.get(name, value) != value]
    helped = [name for name in ("league", "imitate", "init") if getattr(options, name)]
    if refused := changed + helped:
        raise ValueError(f"{task.name} fixes what is trained on, so {refused[0]} cannot be set")
    return fixed


def _carrying(game: Description, teacher: str, settings: Settings, fixed: Settings) -> Settings:
    """The change of settings with which the learner's actions can express all of the teacher's play."""

    def loss(change: Settings) -> str | None:
        return make(game, 1, {**settings, **change})._engine.batch.loss_in_advice(teacher)

    if not (lost := loss({})):
        return {}
    for change in game.training.settings_to_imitate(teacher):
        is_free = all(fixed.get(name, value) == value for name, value in change.items())
        with contextlib.suppress(ValueError):  # not every change goes with every observation
            game.training.check(game.encoding({**settings, **change}))
            if is_free and not loss(change):
                return change
    raise ValueError(f"to imitate {teacher} with these settings would lose {lost}")
