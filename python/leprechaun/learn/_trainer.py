"""One session of a run: imitation, reinforcement learning and the evaluation."""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from stable_baselines3.common.logger import Logger, configure

from leprechaun._config.suites import task_called
from leprechaun._games import Description
from leprechaun._native import __version__
from leprechaun._runs import MODEL, Run
from leprechaun.learn._budget import Budget
from leprechaun.learn._checkpoints import Checkpoints
from leprechaun.learn._curve import RecentGames, plot
from leprechaun.learn._evaluation import evaluate
from leprechaun.learn._hyperparameters import for_session
from leprechaun.learn._imitation import imitate
from leprechaun.learn._league import MOST_CHECKPOINTS, League
from leprechaun.learn._model import act, is_finite, open_model
from leprechaun.learn._session import Session
from leprechaun.learn._training_env import TrainingEnv

SECONDS_BETWEEN_CHECKPOINTS = 60
# These go by the part of the budget that is spent, so that a run of so many steps can be repeated.
LEAGUE_CHECKPOINTS, LEAGUE_DRAWS = 12, 100
Report = Callable[[float, str], None]


class Trainer:
    def __init__(
        self,
        game: Description,
        run: Run,
        folder: Path,
        settings: Mapping[str, Any],
        session: Session,
        ppo: Mapping[str, Any],
        network: Any,
    ) -> None:
        """Refuses what cannot be done, and writes nothing."""
        self.game, self.run, self.folder = game, run, folder
        self.settings, self.session = settings, session
        run.ppo = for_session(folder, run.ppo, game.training.ppo_for(settings), ppo)
        self.league = None if run.league is None else League(game, settings, run.league)
        first = self.league.settings() if self.league else {}
        self.env = TrainingEnv(
            game, {**settings, **first}, run.ppo["n_envs"], session.threads or 1, run.credit
        )
        self.model = open_model(run, folder, self.env, network, session.device)
        self.checkpoints = Checkpoints(game, folder, self.model, settings)
        self.recent = RecentGames(game.training.figure, self.env.status_names)
        if self.league:
            self._restore(self.league)
        self._sample = self.env.envs.reset(seed=0)[0]

    def _restore(self, league: League) -> None:
        """The checkpoints that were its members. A new league starts with the latest."""
        present = self.checkpoints.steps()
        members = league.recorded_checkpoints() or present[-MOST_CHECKPOINTS:]
        if lost := [step for step in members if step not in present]:
            problem = f"the league has lost its member {self.checkpoints.path(lost[0])}"
            if self.run.version > 2:  # earlier runs did not save all kinds of member
                raise ValueError(f"{problem}: put it back, or go on without a league")
            warnings.warn(f"{problem}, and goes on with those that are left", stacklevel=4)
        for step in filter(present.__contains__, members):
            league.add(step, self.checkpoints.player(step))
        self.env.configure(**league.settings())

    def train(self, report: Report) -> None:
        run, session = self.run, self.session
        self._begin()
        with _torch_threads(session.threads):
            with self.budget.catching_ctrl_c(), closing(self.model.logger):
                if session.imitate:
                    self._imitate(session.imitate, report)
                self._reinforce(report)
                self._checkpoint()
            if self.budget.is_interrupted:
                raise KeyboardInterrupt
            report(1, "evaluating")
            run.evaluation = evaluate(self.game, self._act, self.settings, session.eval_games)
        run.save(self.folder)
        if not self._log["updates"] and not (session.imitate and session.imitate_share == 1):
            warnings.warn(
                f"PPO made no update: one takes {self.model.n_steps * self.env.num_envs:,} steps, "
                "and the budget left fewer. Give more, or lower n_envs or n_steps",
                stacklevel=4,
            )

    def _begin(self) -> None:
        run, session, model = self.run, self.session, self.model
        self._log: dict[str, Any] = {
            "first_step": model.num_timesteps,
            "seed": run.seed,
            "settings": run.settings,
            "ppo": run.ppo,
            **session._asdict(),
            "device": str(model.device),
            "league": self.league is not None,
            "versions": {"leprechaun-gym": __version__}
            | {name: version(name) for name in ("sb3-contrib", "torch")},
            "updates": 0,
            "learning_rates": [],
        }
        run.sessions.append(self._log)
        run.league = self.league.records if self.league else None
        # From here on the folder holds a run that resumes, whenever the process is killed.
        run.save(self.folder)
        logs = session.tensorboard
        model.set_logger(configure(logs, ["tensorboard"]) if logs else Logger(None, []))
        # A policy that was taught needs a gentler start than one that knows nothing.
        self._first_rate = run.ppo["learning_rate"] * (
            0.3 if session.imitate or session.init else 1
        )
        model.learning_rate = self._first_rate
        self._earlier_seconds, self._earlier_env_seconds = run.seconds, run.env_seconds
        self.budget, self._saved_at = Budget(session), 0.0

    def _imitate(self, strategy: str, report: Report) -> None:
        budget, share = self.budget, self.session.imitate_share
        for steps in imitate(self.model, strategy, lambda: budget.spent() / share):
            budget.steps += steps
            self.run.imitation_steps += steps
            self._after_update(report, f"imitating {strategy}")
            if budget.is_interrupted:
                break

    def _reinforce(self, report: Report) -> None:
        model, budget, games = self.model, self.budget, self.env.num_envs
        # A task's budget is a limit, which no step may pass.
        limit = math.inf
        if self.run.task and self.session.steps:
            limit = min(task_called(self.run.task).steps, model.num_timesteps + self.session.steps)

        def may_step() -> bool:
            return not budget.is_interrupted and model.num_timesteps + games <= limit

        while (before := budget.spent()) < 1:
            rate = self._first_rate * max(0.02, 1 - budget.spent(model.n_steps * games))
            if not model.learn_once(rate, may_step):
                return
            budget.steps += model.n_steps * games
            self._log["updates"] += 1
            self._log["learning_rates"] = [*(self._log["learning_rates"][:1] or [rate]), rate]
            self._after_update(report, self._note_finished_games())
            if self.league:
                self._renew(self.league, before, budget.spent())

    def _note_finished_games(self) -> str:
        """Returns a line on how they went."""
        logger, steps = self.model.logger, self.model.num_timesteps
        if finished := self.env.take_finished():
            self.recent.note(finished)
            if self.league:
                self.league.note(finished)
        means = self.recent.means()
        for name, value in means.items():
            logger.record(f"rollout/{name}", value)
        logger.dump(steps)
        if not means:
            return "learning"
        self.run.curve.append({"steps": steps, "seconds": self._seconds(), **means})
        figure = self.game.training.figure
        return f"won {means['won']:.0%}, {figure} {means[figure]:.2f}"

    def _renew(self, league: League, before: float, now: float) -> None:
        adds, draws = (
            int(before * parts) != int(now * parts) for parts in (LEAGUE_CHECKPOINTS, LEAGUE_DRAWS)
        )
        if adds:
            step = self.checkpoints.add()
            league.add(step, self.checkpoints.player(step))
        if adds or draws:
            self.env.configure(**league.settings())

    def _after_update(self, report: Report, status: str) -> None:
        report(min(1, self.budget.spent()), status)
        self._check_finite(None)
        if self.budget.seconds - self._saved_at > SECONDS_BETWEEN_CHECKPOINTS:
            self._checkpoint()

    def _check_finite(self, observations: Mapping[str, Any] | None) -> None:
        if not is_finite(self.model.policy, observations):
            kept = (
                f"its checkpoint of step {self.run.steps:,}"
                if (self.folder / MODEL).exists()
                else "no model"
            )
            raise ValueError(
                f"training diverged by step {self.model.num_timesteps:,}: the network's numbers are "
                f"not finite. {self.folder} holds {kept}. Try a lower learning_rate or smaller rewards"
            )

    def _checkpoint(self) -> None:
        run = self.run
        self._check_finite(self._sample)
        self.checkpoints.save_model()
        run.steps, run.seconds = self.model.num_timesteps, self._seconds()
        run.env_seconds = self._earlier_env_seconds + self.env.seconds
        run.league = self.league.records if self.league else None
        run.evaluation = []  # it was of an earlier model
        run.save(self.folder)
        plot(run.curve, self.recent.names, self.folder / "curve.png")
        self._saved_at = self.budget.seconds

    def _seconds(self) -> float:
        return self._earlier_seconds + self.budget.seconds

    def _act(self, observations: Mapping[str, Any]) -> Any:
        return act(self.model.policy, observations)[0].cpu().numpy()


@contextmanager
def _torch_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)
