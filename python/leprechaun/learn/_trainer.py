"""Spends a session's budget, update by update. Every process of a run goes through this in step."""

import dataclasses
import math
import time

import numpy as np
import torch

from leprechaun._documents import Fields
from leprechaun._native import __version__
from leprechaun._players.trained import logits_of
from leprechaun.learn._checkpoints import Checkpoints
from leprechaun.learn._league import League
from leprechaun.learn._options import Callback, Options, Progress
from leprechaun.learn._plot import save_curve
from leprechaun.learn._ppo import LESSON_STEPS, Learner
from leprechaun.learn._processes import LostWorker

SECONDS_BETWEEN_CHECKPOINTS = 60
# These go by the part of the budget that is spent, so that a run of so many steps can be repeated.
LEAGUE_CHECKPOINTS, LEAGUE_DRAWS = 12, 100
RECENT_GAMES = 1024


class Trainer:
    def __init__(
        self, learner: Learner, checkpoints: Checkpoints, league: League | None, options: Options
    ) -> None:
        self.learner, self.checkpoints, self.league = learner, checkpoints, league
        self.options, self.group, self.run = options, learner.group, checkpoints.run
        self._names = ("return", "won", checkpoints.encoding.game.training.figure)
        self._recent = np.empty((0, len(self._names)))
        self._steps, self._seconds, self._saved = 0, 0.0, (self.run.steps, 0.0)
        self._log: Fields = dataclasses.asdict(options) | {
            "first_step": self.run.steps,
            "seed": self.run.seed,
            "settings": self.run.settings,
            "ppo": self.run.ppo,
            "processes": self.group.size,
            "league": league is not None,
            "versions": {"leprechaun-gym": __version__, "torch": str(torch.__version__)},
            "updates": 0,
            "learning_rates": [],
        }

    def train(self, signals: list[int], report: Callback) -> bool:
        """Returns whether the budget is spent. Any process's signal stops them all."""
        self.run.sessions.append(self._log)
        if self.group.rank == 0:
            # From here on the folder holds a run that resumes, whenever the process is killed.
            self.run.save()
            self.checkpoints.save_model(self.learner.optimizer)
        self._started, failure, is_stopped = time.monotonic(), None, False
        try:
            while not is_stopped and (self._spent() < 1 or self._owes_an_update()):
                progress = self._update()
                try:
                    verdict = report(progress)
                except Exception as error:  # such as a sweep's way to prune
                    verdict, failure = False, error
                own = torch.tensor(
                    [max(signals, default=0), verdict is False or verdict is np.False_]
                )
                heard, is_refused = self.group.gather(own).amax(dim=0).tolist()
                signals += [heard] if heard else []
                is_stopped = bool(heard or is_refused)
                if self._seconds - self._saved[1] > SECONDS_BETWEEN_CHECKPOINTS:
                    self._save()
        except LostWorker as error:
            raise LostWorker(f"a worker process was lost. {self._what_is_kept()}") from error
        self._save()
        if failure:
            raise failure
        return not is_stopped

    def _spent(self, more_steps: int = 0) -> float:
        minutes, steps = self.options.minutes or math.inf, self.options.steps or math.inf
        return max(self._seconds / 60 / minutes, (self._steps + more_steps) / steps)

    def _owes_an_update(self) -> bool:
        return not self._log["updates"] and self.options.imitated < 1

    def _update(self) -> Progress:
        run, options, learner, log = self.run, self.options, self.learner, self._log
        before, hyper = self._spent(), learner.hyper
        if options.imitate and before < options.imitated:
            rate = 3e-3 * (1.02 - (done := before / options.imitated))
            losses = learner.imitate(options.imitate, done, rate)
            run.imitation_steps += (steps := LESSON_STEPS * hyper.n_envs)
        else:
            rate = hyper.learning_rate * run.rate_scale * max(0.02, 1 - self._spent(hyper.steps))
            losses = learner.reinforce(rate)
            run.steps += (steps := hyper.steps)
            log["updates"] += 1
            log["learning_rates"] = [*(log["learning_rates"][:1] or [rate]), rate]
        self._check_finite()
        seconds, figures = self._compare_notes()
        run.seconds += seconds - self._seconds
        run.env_seconds += learner.games.take_seconds()
        self._steps, self._seconds = self._steps + steps, seconds
        if figures:
            run.curve.append({"steps": run.steps, "seconds": run.seconds, **figures})
        if self.league and log["updates"]:
            self._renew(self.league, before, self._spent())
        totals = run.steps, run.imitation_steps, run.seconds
        return Progress(*totals, min(1, self._spent()), log["updates"], rate, figures, losses)

    def _compare_notes(self) -> tuple[float, dict[str, float]]:
        """Gathers the leader's seconds, and the means over the recent games of all processes."""
        if finished := self.learner.games.take_finished():
            newest = np.column_stack([finished[name] for name in self._names])
            self._recent = np.vstack([self._recent, newest])[-RECENT_GAMES // self.group.size :]
            if self.league:
                self.league.note(finished, self.group.size)
        own = [time.monotonic() - self._started, len(self._recent), *self._recent.sum(axis=0)]
        notes = self.group.gather(torch.tensor(own, dtype=torch.float64))
        _, count, *sums = notes.sum(dim=0).tolist()
        means = {name: each / count for name, each in zip(self._names, sums, strict=True) if count}
        return float(notes[0, 0]), means

    def _renew(self, league: League, before: float, now: float) -> None:
        if adds := int(before * LEAGUE_CHECKPOINTS) != int(now * LEAGUE_CHECKPOINTS):
            self._check_finite(with_logits=True)
            self.checkpoints.add()
            league.add(self.run.steps, self.checkpoints.player(self.run.steps))
        if adds or int(before * LEAGUE_DRAWS) != int(now * LEAGUE_DRAWS):
            self.learner.games.envs.configure(**league.settings())

    def _save(self) -> None:
        if self.group.rank == 0:
            self._check_finite(with_logits=True)
            self.checkpoints.save_policy()
            self.checkpoints.save_model(self.learner.optimizer)
            self.run.league = self.league.records if self.league else None
            self.run.evaluation = []  # it was of an earlier model
            self.run.save()
            save_curve(self.run, self._names)
        self._saved = self.run.steps, self._seconds

    def _check_finite(self, with_logits: bool = False) -> None:
        network, games = self.learner.network, self.learner.games
        numbers = [*network.parameters(), self.learner.optimizer.squares]
        if with_logits:
            numbers.append(torch.as_tensor(logits_of(network.eval(), games.observations)))
        if self.group.rank == 0 and not all(each.isfinite().all() for each in numbers):
            raise ValueError(
                f"training diverged by step {self.run.steps:,}: the network's numbers are not finite. "
                f"Try a lower learning_rate or smaller rewards. {self._what_is_kept()}"
            )

    def _what_is_kept(self) -> str:
        return f"{self.run.folder} holds its checkpoint of step {self._saved[0]:,}, which resumes"
