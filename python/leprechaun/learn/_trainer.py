"""One session of a run: its budget, its league, its curve and its checkpoints."""

import copy
import dataclasses
import math
import signal
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import nn

from leprechaun._config.encoding import Encoding
from leprechaun._config.recipe import pin_board
from leprechaun._documents import Fields
from leprechaun._files import replacing
from leprechaun._games import Description
from leprechaun._native import __version__
from leprechaun._players.kinds import locate
from leprechaun._players.trained import as_player, logits_of
from leprechaun._players.workers import usable_cores
from leprechaun._runs.kept import each_value, located
from leprechaun._runs.model import Model, checkpoint_weights, remove_pickles, save_tensors
from leprechaun._runs.record import CHECKPOINTS, POLICY, Run
from leprechaun.learn._export import save_policy
from leprechaun.learn._games import Games
from leprechaun.learn._league import MOST_CHECKPOINTS, League
from leprechaun.learn._opening import is_under_torchrun, processes
from leprechaun.learn._options import Callback, Hyper, Options, Progress
from leprechaun.learn._plot import save_curve
from leprechaun.learn._ppo import LESSON_STEPS, Learner
from leprechaun.learn._processes import Group, LostWorker, with_helpers
from leprechaun.learn._reports import reports

SECONDS_BETWEEN_CHECKPOINTS = 60
# These go by the part of the budget that is spent, so that a run of so many steps can be repeated.
LEAGUE_CHECKPOINTS, LEAGUE_DRAWS = 12, 100
RECENT_GAMES = 1024
STOPPING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Session:
    """It names no file, so that a copy of it trains on any machine."""

    def __init__(
        self,
        run: Run,
        options: Options,
        encoding: Encoding,
        new: Mapping[str, object],
        network: nn.Module,
        model: Model | None,
    ) -> None:
        self.run, self.options, self.encoding, self.network, self._model = (
            run,
            options,
            encoding,
            network,
            model,
        )
        self.hyper, game = Hyper(**run.ppo), encoding.game
        self.is_native = bool(run.architecture and run.architecture.is_native)
        self.device = "cpu" if options.device == "auto" else options.device
        try:
            torch.zeros(1, device=self.device).item()
        except (RuntimeError, AssertionError, ImportError) as error:
            raise ValueError(
                f"the device {self.device} is not available: {str(error).splitlines()[0]}"
            ) from error
        self.settings = _pinned(game, located(run, run.settings) | dict(new))
        self.league, self._signal, self._saved_step = None, 0, run.steps
        if run.credit == "player":
            self.settings["reward"] = game.training.own_reward
        if run.league is not None:
            name = game.training.opponent_setting

            def find(player: object) -> object:
                return _pinned(
                    game, {name: player} if name in new else located(run, {name: player})
                )[name]

            self.league = League(game, new.get(name, run.settings[name]), run.league, find)
            members = [step for step in run.checkpoints if f"step {step}" in run.league]
            for step in members or run.checkpoints[-MOST_CHECKPOINTS:]:
                self.league.add(step, self._earlier_self(step))

    def _earlier_self(self, step: int) -> object:
        path = self.run.checkpoint(step)
        if not (path.exists() or path.with_suffix(".pt").exists()):
            raise ValueError(
                f"the league has lost its member {path}: put it back, or go on without a league"
            )
        if self.is_native:
            return self.encoding.game.Bot(path)
        network = copy.deepcopy(self.network)
        network.load_state_dict(checkpoint_weights(self.run, step))
        return as_player(self.encoding, network)

    def lead(self, callback: Callback | None) -> bool:
        """Trains, with all the processes that it can use. Returns whether it has spent its budget."""
        run, options = self.run, self.options
        with self._catching_signals(), ExitStack() as held:
            remove_pickles(run)
            try:
                if is_under_torchrun():
                    (group := Group.of_torchrun()).announce(self)
                else:
                    group = held.enter_context(
                        with_helpers(processes(options, self.hyper) - 1, self.help)
                    )
                is_whole = self._train(group, held.enter_context(reports(run, options, callback)))
            except LostWorker as error:
                raise ValueError(
                    f"a worker process was lost. {self._last_checkpoint()}, and --resume goes on from it"
                ) from error
        if self._signal:
            raise (
                KeyboardInterrupt(run.folder)
                if self._signal == signal.SIGINT
                else SystemExit(128 + self._signal)
            )
        return is_whole

    def help(self, group: Group) -> Run:
        """Its league's checkpoints go to a folder of its own."""
        folder = self.run.folder
        with self._catching_signals(), tempfile.TemporaryDirectory() as scratch:
            self.run.folder = Path(scratch)
            Path(scratch, CHECKPOINTS).mkdir()
            self._train(group, lambda _: None)
        self.run.folder = folder
        return self.run

    def _train(self, group: Group, report: Callback) -> bool:
        run, options, hyper = self.run, self.options, self.hyper
        if group.size > min(hyper.n_envs, hyper.batch_size // 2):
            raise ValueError(
                f"n_envs and batch_size are too small to share among {group.size} processes"
            )
        cores = options.threads or usable_cores()
        threads = options.threads or 1 if is_under_torchrun() else max(1, cores // group.size)
        # A resumed run must not play its first games again. All seeds lie below those of any test.
        luck = [run.seed, run.steps, run.imitation_steps]
        seeds, first = group.share(hyper.n_envs), int(np.random.default_rng(luck).integers(2**39))
        rng = np.random.default_rng([*luck, 1 + group.rank])
        settings = self.settings | (self.league.settings() if self.league else {})
        games = Games(
            self.encoding.game, settings, range(first + seeds.start, first + seeds.stop), threads
        )
        with own_torch(threads, int(rng.integers(2**62))):
            self._learner = Learner(self.network.to(self.device), games, hyper, group, rng)
            if model := self._model:
                self._learner.optimizer.restore(
                    model.means, model.squares, int(model.counts["optimizer_steps"])
                )
            self._log: Fields = dataclasses.asdict(options) | {
                "first_step": run.steps,
                "seed": run.seed,
                "settings": run.settings,
                "ppo": run.ppo,
                "device": self.device,
                "processes": group.size,
                "league": self.league is not None,
                "versions": {"leprechaun-gym": __version__, "torch": str(torch.__version__)},
                "updates": 0,
                "learning_rates": [],
            }
            run.sessions.append(self._log)
            run.evaluation = run.evaluation if group.rank == 0 else []
            self._save(is_first=True)
            return self._spend_budget(report)

    def _spend_budget(self, report: Callback) -> bool:
        run, options, hyper, learner, log = (
            self.run,
            self.options,
            self.hyper,
            self._learner,
            self._log,
        )
        started, earlier, earlier_in_env = time.monotonic(), run.seconds, run.env_seconds
        self._recent = np.empty((0, 3))
        steps, seconds, saved_at, is_stopped, failure = 0, 0.0, 0.0, False, None

        def spent(more: int = 0) -> float:
            return max(
                seconds / 60 / (options.minutes or math.inf),
                (steps + more) / (options.steps or math.inf),
            )

        while not is_stopped and (
            (before := spent()) < 1 or (not log["updates"] and options.imitated < 1)
        ):
            if options.imitate and before < options.imitated:
                rate = 3e-3 * (1.02 - (done := before / options.imitated))
                losses, made = (
                    learner.imitate(options.imitate, done, rate),
                    LESSON_STEPS * hyper.n_envs,
                )
                run.imitation_steps += made
            else:
                rate = hyper.learning_rate * run.rate_scale * max(0.02, 1 - spent(hyper.steps))
                losses, made = learner.reinforce(rate), hyper.steps
                run.steps += made
                log["updates"], log["learning_rates"] = (
                    log["updates"] + 1,
                    [*(log["learning_rates"][:1] or [rate]), rate],
                )
            self._check_finite()
            steps, (seconds, figures) = (
                steps + made,
                self._compare_notes(time.monotonic() - started),
            )
            run.seconds, run.env_seconds = earlier + seconds, earlier_in_env + learner.games.seconds
            run.curve += [{"steps": run.steps, "seconds": run.seconds, **figures}] * bool(figures)
            if self.league and log["updates"]:
                self._renew(self.league, before, spent())
            try:
                verdict = report(
                    Progress(
                        run.steps,
                        run.imitation_steps,
                        run.seconds,
                        min(1, spent()),
                        log["updates"],
                        rate,
                        figures,
                        losses,
                    )
                )
            except Exception as error:  # such as a sweep's way to prune
                verdict, failure = False, error
            own = torch.tensor([self._signal, verdict is False or verdict is np.False_])
            self._signal, is_stopped = learner.group.gather(own).amax(dim=0).tolist()
            is_stopped = is_stopped or self._signal
            if seconds - saved_at > SECONDS_BETWEEN_CHECKPOINTS:
                saved_at = seconds
                self._save()
        self._save()
        if failure:
            raise failure
        return not is_stopped

    def _compare_notes(self, seconds: float) -> tuple[float, dict[str, float]]:
        """The leader's seconds, and the means over the recent games of all processes."""
        game, group = self.encoding.game, self._learner.group
        if finished := self._learner.games.take_finished():
            won = finished["status"] == self._learner.games.envs.status_names.index("won")
            newest = np.column_stack([finished["return"], won, finished[game.training.figure]])
            self._recent = np.vstack([self._recent, newest])[-RECENT_GAMES // group.size :]
            if self.league:
                self.league.note(finished, group.size)
        notes = group.gather(
            torch.tensor(
                [seconds, len(self._recent), *self._recent.sum(axis=0)], dtype=torch.float64
            )
        )
        _, count, *sums = notes.sum(dim=0).tolist()
        names = ("return", "won", game.training.figure)
        return float(notes[0, 0]), {
            name: total / count for name, total in zip(names, sums, strict=True) if count
        }

    def _renew(self, league: League, before: float, now: float) -> None:
        adds, draws = (
            int(before * parts) != int(now * parts) for parts in (LEAGUE_CHECKPOINTS, LEAGUE_DRAWS)
        )
        if adds:
            self._add_checkpoint()
            league.add(self.run.steps, self._earlier_self(self.run.steps))
        if adds or draws:
            self._learner.games.envs.configure(**league.settings())

    def _add_checkpoint(self) -> Path:
        run = self.run
        self._check_finite(with_logits=True)
        if self.is_native:
            save_policy(self.network, run.checkpoint(run.steps), self.encoding, run.settings)
        else:
            save_tensors(run.checkpoint(run.steps), self.network.state_dict())
        run.checkpoints = sorted({*run.checkpoints, run.steps})
        return run.checkpoint(run.steps)

    def _save(self, is_first: bool = False) -> None:
        """From the first time on, the folder holds a run that resumes, whenever the process is killed."""
        run, optimizer = self.run, self._learner.optimizer
        if self._learner.group.rank:
            return
        if not is_first:
            self._check_finite(with_logits=True)
            run.evaluation = []  # it was of an earlier model
            if self.is_native:
                with replacing(run.folder / POLICY) as scratch:
                    scratch.write_bytes(self._add_checkpoint().read_bytes())
        run.league, self._saved_step = self.league.records if self.league else None, run.steps
        counts = {
            "steps": run.steps,
            "imitation_steps": run.imitation_steps,
            "optimizer_steps": optimizer.steps,
        }
        means, squares = map(optimizer.by_name, (optimizer.means, optimizer.squares))
        if is_first:
            run.save()
        Model(
            self.network.state_dict(),
            means,
            squares,
            {name: torch.tensor(count) for name, count in counts.items()},
        ).save(run.folder)
        if not is_first:
            run.save()
            save_curve(run, ("return", "won", self.encoding.game.training.figure))

    def _check_finite(self, with_logits: bool = False) -> None:
        numbers = [*self.network.parameters(), self._learner.optimizer.squares]
        if with_logits:
            numbers.append(
                torch.as_tensor(logits_of(self.network.eval(), self._learner.games.observations))
            )
        if not all(each.isfinite().all() for each in numbers):
            raise ValueError(
                f"training diverged by step {self.run.steps:,}: the network's numbers are not finite. "
                f"{self._last_checkpoint()}. Try a lower learning_rate or smaller rewards"
            )

    def _last_checkpoint(self) -> str:
        return f"{self.run.folder} holds its checkpoint of step {self._saved_step:,}"

    @contextmanager
    def _catching_signals(self) -> Iterator[None]:
        """They are only noted, so that no update and no file is left half done. nohup still holds."""
        is_main = threading.current_thread() is threading.main_thread()
        caught = [
            each
            for each in STOPPING
            if is_main and signal.getsignal(each) not in (signal.SIG_IGN, None)
        ]
        handlers = {
            each: signal.signal(each, lambda number, _: setattr(self, "_signal", number))
            for each in caught
        }
        try:
            yield
        finally:
            for each, handler in handlers.items():
                signal.signal(each, handler)


def _pinned(game: Description, settings: Mapping[str, object]) -> dict[str, object]:
    """With the files of their boards and players read."""
    readers = {game.board_setting: partial(pin_board, game)} | dict.fromkeys(
        game.seat_settings, partial(locate, game)
    )
    return {
        name: each_value(value, readers[name]) if name in readers else value
        for name, value in settings.items()
    }


def follow() -> Run:
    """What each process of torchrun but the first does."""
    try:
        group = Group.of_torchrun()
        return cast(Session, group.announce()).help(group)
    except LostWorker as error:
        raise ValueError("another process of this run was lost") from error


@contextmanager
def own_torch(threads: int, seed: int) -> Iterator[None]:
    """The caller gets back its own threads and luck."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(before)
