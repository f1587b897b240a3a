"""A training run: Stable-Baselines3's MaskablePPO, with a budget, checkpoints and a clean stop."""

import signal
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvStepReturn

from leprechaun.learn._imitation import imitate
from leprechaun.learn._run import Run
from leprechaun.learn._vec_env import NativeVecEnv

NUM_ENVS = 512
SECONDS_BETWEEN_CHECKPOINTS = 60
LEARNING_RATE = 1.5e-3
# A PACS step is one move of many, so its rewards come many more steps late.
DISCOUNTS = {"cell": 0.97, "pacs": 0.99}
# A CELL trade pays a few hundredths, which a fresh critic's own noise would drown.
REWARD_SCALES = {"cell": 20.0, "pacs": 1.0}


class Budget(NamedTuple):
    """It ends with the time or with the steps. `imitation` is the part of it spent imitating."""

    seconds: float
    steps: float
    teacher: str | None
    imitation: float


class ScaledVecEnv(NativeVecEnv):
    """The learner gets scaled rewards. Episode statistics keep the true ones."""

    def __init__(self, run: Run) -> None:
        super().__init__(run.env_id, NUM_ENVS, num_threads=1, **run.settings)
        self._scale = REWARD_SCALES[run.game]

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, dones, infos = super().step_wait()
        return observations, rewards * self._scale, dones, infos


class Trainer(BaseCallback):
    def __init__(
        self, run: Run, folder: Path, budget: Budget, report: Callable[[float, str], None]
    ) -> None:
        super().__init__()
        self.run, self.folder, self.budget, self.report = run, folder, budget, report
        self.interrupted = False
        self.env = ScaledVecEnv(run)
        self._episodes: deque[dict[str, Any]] = deque(maxlen=2 * NUM_ENVS)

    def train(self, device: str, resume: bool) -> MaskablePPO:
        """Ctrl-C ends it early, with a checkpoint."""
        torch.distributions.Distribution.set_default_validate_args(False)
        self.model = model = self._load(device) if resume else self._create(device)
        self._started = self._saved = time.monotonic()
        self._before = self.run.seconds, self.run.env_seconds, model.num_timesteps
        self._done, self._imitated = 0.0, 0
        handler = signal.signal(signal.SIGINT, lambda *_: setattr(self, "interrupted", True))
        try:
            if self.budget.teacher:
                imitate(model, self.budget.teacher, self._imitation_progress)
            if self._advance("learning") < 1:
                model.learn(2**62, self, reset_num_timesteps=False)
            self._checkpoint()
        finally:
            signal.signal(signal.SIGINT, handler)
        return model

    def _create(self, device: str) -> MaskablePPO:
        return MaskablePPO(
            "MultiInputPolicy",
            self.env,
            n_steps=32,
            batch_size=1024,
            n_epochs=2,
            gamma=DISCOUNTS[self.run.game],
            gae_lambda=0.85,
            ent_coef=0.005,
            policy_kwargs={"net_arch": [128, 128], "activation_fn": torch.nn.ReLU},
            seed=self.run.seed * NUM_ENVS % 2**32,
            device=device,
        )

    def _load(self, device: str) -> MaskablePPO:
        model = MaskablePPO.load(self.folder / "model.zip", self.env, device)
        # Loading seeds the games as at the start, and they would all be played again.
        model.set_random_seed((self.run.seed * NUM_ENVS + model.num_timesteps) % 2**32)
        return model

    def _advance(self, status: str) -> float:
        steps = self.model.num_timesteps - self._before[2] + self._imitated
        self._done = max(
            (time.monotonic() - self._started) / self.budget.seconds, steps / self.budget.steps
        )
        self.report(min(1, self._done), status)
        return 1e9 if self.interrupted else self._done

    def _imitation_progress(self, steps: int) -> float:
        self._imitated = steps
        return self._advance(f"imitating {self.budget.teacher}") / self.budget.imitation

    def _on_step(self) -> bool:
        infos = self.locals["infos"]
        self._episodes.extend(infos[game] for game in self.locals["dones"].nonzero()[0])
        return not self.interrupted and self._done < 1

    def _on_rollout_end(self) -> None:
        status = "learning"
        if episodes := self._episodes:
            figure = "rank" if self.run.game == "cell" else "score"
            point = {
                "steps": self.model.num_timesteps,
                "seconds": self._before[0] + time.monotonic() - self._started,
                "return": fmean(info["episode"]["r"] for info in episodes),
                "won": fmean(info["status"] == "won" for info in episodes),
                figure: fmean(info[figure] for info in episodes),
            }
            self.run.curve.append(point)
            status = f"won {point['won']:.0%}, {figure} {point[figure]:.2f}"
        # A policy that was taught needs a gentler start than one that knows nothing.
        rate = (
            LEARNING_RATE
            * (0.3 if self.budget.teacher else 1)
            * max(0.02, 1 - self._advance(status))
        )
        self.model.lr_schedule = ConstantSchedule(rate)
        if time.monotonic() - self._saved > SECONDS_BETWEEN_CHECKPOINTS:
            self._checkpoint()

    def _checkpoint(self) -> None:
        self.run.seconds = self._before[0] + time.monotonic() - self._started
        self.run.env_seconds = self._before[1] + self.env.seconds
        self.run.save(self.folder, self.model)
        self._saved = time.monotonic()
