"""A start or a resumption of a run, and what each of its processes does."""

import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch

from leprechaun._config.recipe import pin_board
from leprechaun._games import Description
from leprechaun._players.loading import resolve
from leprechaun._players.processes import usable_cores
from leprechaun._runs.kept import Settings, each_value, located
from leprechaun._runs.model import Model, remove_pickles
from leprechaun._runs.record import CHECKPOINTS, Run
from leprechaun.learn._checkpoints import Checkpoints
from leprechaun.learn._games import Games
from leprechaun.learn._league import MOST_CHECKPOINTS, League
from leprechaun.learn._opening import is_under_torchrun, processes
from leprechaun.learn._options import Callback, Hyper, Options
from leprechaun.learn._ppo import Learner
from leprechaun.learn._processes import Group, LostWorker, with_helpers
from leprechaun.learn._reports import reports
from leprechaun.learn._trainer import Trainer

STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Session:
    """One session of training. It has read all its files, so a copy of it trains on any machine."""

    def __init__(
        self, checkpoints: Checkpoints, model: Model | None, options: Options, new: Settings
    ) -> None:
        """`new` are the settings that its run does not have yet."""
        self.checkpoints, self.model, self.options, self.new = checkpoints, model, options, new
        run, game = checkpoints.run, checkpoints.encoding.game
        self.run, self.hyper, self.league = run, Hyper(**run.ppo), None
        self.settings = _pinned(game, {**located(run, run.settings), **new})
        if run.credit == "player":
            self.settings["reward"] = game.training.own_reward
        if run.league is not None:
            seat = game.training.opponent_setting

            def find(player: object) -> object:
                named = {seat: player}
                return _pinned(game, named if seat in new else located(run, named))[seat]

            self.league = League(game, new.get(seat, run.settings[seat]), run.league, find)
            members = [int(name[5:]) for name in run.league if re.fullmatch(r"step \d+", name)]
            for step in members or run.checkpoints[-MOST_CHECKPOINTS:]:
                self.league.add(step, checkpoints.player(step))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"new": {}}

    def lead(self, callback: Callback | None) -> bool:
        """Trains, with all the processes that it can use. Returns whether it has spent its budget."""
        with _noting_signals() as signals, ExitStack() as held:
            remove_pickles(self.run)
            if is_under_torchrun():
                (group := Group.of_torchrun()).announce(self)
            else:
                helpers = processes(self.options, self.hyper) - 1
                group = held.enter_context(with_helpers(helpers, self.help))
            report = held.enter_context(reports(self.run, self.options, callback))
            is_whole = self._train(group, signals, report)
        if signal.SIGINT in signals:
            raise KeyboardInterrupt(self.run.folder)
        if signals:
            raise SystemExit(128 + signals[0])
        return is_whole

    def help(self, group: Group) -> Run:
        """Trains as a helper process, whose league's checkpoints go to a folder of its own."""
        folder, self.run.evaluation = self.run.folder, []
        with _noting_signals() as signals, tempfile.TemporaryDirectory() as scratch:
            self.run.folder = Path(scratch)
            Path(scratch, CHECKPOINTS).mkdir()
            self._train(group, signals, lambda _: None)
        self.run.folder = folder
        return self.run

    def _train(self, group: Group, signals: list[int], report: Callback) -> bool:
        run, options, hyper, checkpoints = self.run, self.options, self.hyper, self.checkpoints
        threads = max(1, (options.threads or usable_cores()) // group.size)
        threads = (options.threads or 1) if is_under_torchrun() else threads
        # A resumed run must not play its first games again. All seeds lie below those of any test.
        luck = [run.seed, run.steps, run.imitation_steps]
        own, first = group.share(hyper.n_envs), int(np.random.default_rng(luck).integers(2**39))
        rng = np.random.default_rng([*luck, 1 + group.rank])
        settings = self.settings | (self.league.settings() if self.league else {})
        game = checkpoints.encoding.game
        games = Games(game, settings, len(own), first + own.start, threads)
        with own_torch(threads, int(rng.integers(2**62))):
            network, speech = (
                checkpoints.network.to(options.device),
                game.training.speech(checkpoints.encoding.labels("observation")),
            )
            learner = Learner(network, games, hyper, group, rng, speech)
            if self.model:
                learner.optimizer.restore(self.model)
            return Trainer(learner, checkpoints, self.league, options).train(signals, report)


def follow() -> Run:
    """Trains as any process of torchrun but the first."""
    try:
        group = Group.of_torchrun()
        return cast(Session, group.announce()).help(group)
    except LostWorker as error:
        raise LostWorker("another process of this run was lost") from error


def _pinned(game: Description, settings: Mapping[str, object]) -> dict[str, object]:
    """The settings with the files of their boards and players read."""

    def player(given: object) -> object:
        return resolve(game, given, str(given)) if isinstance(given, str | os.PathLike) else given

    readers: dict[str, Callable[[object], object]] = dict.fromkeys(game.seat_settings, player)
    readers[game.board_setting] = partial(pin_board, game)
    read = {name: each_value(settings[name], readers[name]) for name in readers if name in settings}
    return {**settings, **read}


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Collects stop signals in a list, so that no update and no file is left half done. nohup still
    holds."""
    heard: list[int] = []
    with ExitStack() as held:
        for each in STOPPING if threading.current_thread() is threading.main_thread() else ():
            handler = signal.getsignal(each)
            if handler is not None and (handler, each.name) != (signal.SIG_IGN, "SIGHUP"):
                held.callback(signal.signal, each, handler)
                signal.signal(each, lambda number, _: heard.append(number))
        yield heard


@contextmanager
def own_torch(threads: int, seed: int) -> Iterator[None]:
    """Sets torch's threads and seed within the block. The caller gets its own back."""
    with torch.random.fork_rng(devices=[]), ExitStack() as held:
        held.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(threads)
        torch.manual_seed(seed)
        yield
