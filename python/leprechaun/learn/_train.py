"""`learn.train`. All that can be refused is refused before anything is written."""

import dataclasses
import inspect
import os
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, get_type_hints

from leprechaun._config.encoding import Encoding
from leprechaun._extras import require
from leprechaun._files import exclusively
from leprechaun._games import Description, game_called
from leprechaun._players.trained import maker_of, trained
from leprechaun._runs.folder import check_folder, free_folder
from leprechaun._runs.kept import json_of, keep, located
from leprechaun._runs.record import CHECKPOINTS, MODEL, RUN, Run
from leprechaun.learn import _opening
from leprechaun.learn._evaluation import evaluate
from leprechaun.learn._games import make
from leprechaun.learn._options import REMEDIES, Callback, Options, checked

if TYPE_CHECKING:
    from leprechaun._networks import Maker
    from leprechaun.learn._session import Session

_KINDS, _HINTS = get_type_hints(Options), get_type_hints(Options, include_extras=True)
OPTIONS = {name: (kind, _HINTS[name].__metadata__[-1]) for name, kind in _KINDS.items()}
"""For each, its type and its help."""


def train(
    game: str,
    out: str | os.PathLike[str] | None = None,
    *,
    ppo: Mapping[str, object] | None = None,
    network: "Maker | str | None" = None,
    callback: Callback | None = None,
    **settings: object,
) -> Run:
    """Trains an agent with PPO, evaluates it, and returns what `run.json` holds.

    Ctrl-C, SIGTERM and SIGHUP write a checkpoint, and then end the program as they would have.

    Args:
        game: `"cell"` or `"pacs"`.
        out: The folder of the run. By default, the first of `runs/GAME-1`, `runs/GAME-2`... that is free.
        ppo: Hyper-parameters.
        network: A module, what makes one from the two spaces, or `"FILE.py:Class"`. By default, the
            one that suits `obs`.
        callback: Is given a `Progress` after each update. If it returns `False`, the run is saved, and
            ends without an evaluation.
        settings: Those of the environment. By default, those of the game's best learner.
    """
    description = game_called(game)
    given = {name: settings.pop(name) for name in OPTIONS if name in settings}
    options = checked(Options, given, "option")
    if options.device == "auto":  # nothing else has been tested
        options = dataclasses.replace(options, device="cpu")
    if options.imitate_share and not options.imitate:
        raise ValueError("imitate_share needs a strategy to imitate")
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be a function, not {type(callback).__name__}")
    if options.resume and out is None:
        raise ValueError("to resume, name the run's folder as --out")
    if _opening.is_follower():
        from leprechaun.learn._session import follow

        return follow()
    with ExitStack() as held:
        folder = Path(out) if out is not None else Path("runs", f"{game}-new")
        if out is not None:
            check_folder(folder, options.resume)
        if options.resume:
            held.enter_context(exclusively(folder / RUN))
        session = _prepare(description, folder, options, settings, ppo or {}, network)
        run = session.run
        if not options.resume:
            run.folder = folder = free_folder(game) if out is None else folder
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(exclusively(folder / RUN))
            check_folder(folder, False)  # another run may have been quicker
        (folder / CHECKPOINTS).mkdir(exist_ok=True)
        keep(run, session.new)
        if session.lead(callback):
            from leprechaun.learn._session import own_torch

            played = {**located(run, run.settings), **session.new}
            player, games = player_of(run, network, played), options.eval_games
            with own_torch(1, 0):  # the games have the cores
                run.evaluation = evaluate(description, player, played, games, options.threads)
            run.save()
    return run


def player_of(run: Run, network: "Maker | str | None", settings: Mapping[str, object]) -> object:
    """The player that the run's name stands for."""
    return trained(run, True, network).seated(game_called(run.game).roles, settings)


def _prepare(
    game: Description,
    folder: Path,
    options: Options,
    given: Mapping[str, object],
    ppo: Mapping[str, object],
    network: "Maker | str | None",
) -> "Session":
    training = game.training
    init, learned = _opening.open_init(game, options.init) if options.init else (None, None)
    run, new = _opening.open_session(game, folder, options, given, learned, network is not None)
    goes_on = options.resume and run.has_model
    source = run if goes_on else init
    if network is not None and source and not (isinstance(source, Run) and source.is_own):
        raise ValueError(f"network cannot be given too: {options.init or folder} has its own")
    settings = located(run, run.settings) | new
    # The evaluation's tables too, or a mistake would show only after the training.
    for opponents in training.tables().values():
        make(game, 1, settings | {training.opponent_setting: opponents})
    sample = make(game, 4, settings).reset(seed=0)[0]
    encoding = Encoding.of_environment(game, settings)
    training.check(encoding.settings)
    hyper = _opening.hyper_of(game, run, options, encoding.obs, ppo)
    remedies = [name for name in REMEDIES if getattr(hyper, name)]
    if remedies and not training.speech(encoding.labels("observation")):
        raise ValueError(f"{remedies[0]} applies only to a team that talks by symbols")
    _opening.with_budget(run, options, hyper)  # before the slow import of torch
    if not goes_on and (run.steps or run.imitation_steps):
        raise ValueError(f"{folder} has lost its {MODEL}, and cannot go on without it")

    logs = ["tensorboard"] if options.tensorboard else []
    for module in ("torch", "safetensors", "matplotlib", *logs):
        require(module, "train")
    from leprechaun._runs.model import Model, network_of
    from leprechaun.learn import _start
    from leprechaun.learn._checkpoints import Checkpoints
    from leprechaun.learn._session import Session

    _start.check_device(options.device)
    maker, model = maker_of(network), Model.load(run) if goes_on else None
    if model:
        run.steps = int(model.counts["steps"])
        run.imitation_steps = int(model.counts["imitation_steps"])
        built = network_of(run, encoding, model.weights, maker)
    else:
        built = _start.first_network(encoding, run.seed, maker, init)
    _start.check_fit(built, encoding, sample)
    if not model:
        run.architecture = _start.architecture_of(run, built, maker, encoding, sample)
    run.encoding, run.ppo = json_of(encoding.settings), dataclasses.asdict(hyper)
    options = _opening.with_budget(run, options, hyper)
    return Session(Checkpoints(run, encoding, built), model, options, new)


def _spell_out() -> None:
    """Puts the options in `train`'s signature and docstring."""
    signature = inspect.signature(train)
    *own, settings = signature.parameters.values()
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    more = [
        keyword(name, default=getattr(Options, name), annotation=_KINDS[name]) for name in OPTIONS
    ]
    vars(train)["__signature__"] = signature.replace(parameters=[*own, *more, settings])
    lines = "".join(f"\n    {name}: {text}" for name, (_, text) in OPTIONS.items())
    train.__doc__ = f"{inspect.getdoc(train)}{lines}"


_spell_out()
