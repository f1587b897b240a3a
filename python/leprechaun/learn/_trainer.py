"""A session of training, with a budget, checkpoints and a clean stop."""

import copy
import math
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.logger import Logger, configure
from stable_baselines3.common.utils import ConstantSchedule

from leprechaun._files import replacing
from leprechaun._games import Description
from leprechaun._native import __version__
from leprechaun._players.kinds import name_of
from leprechaun._players.trained import as_player
from leprechaun._runs import MODEL, POLICY, Run
from leprechaun.learn._curve import plot
from leprechaun.learn._evaluation import evaluate
from leprechaun.learn._export import can_export, export
from leprechaun.learn._hyperparameters import DEFAULTS, FIRST_RELEASE, NOT_THE_MODELS, checked
from leprechaun.learn._imitation import imitate
from leprechaun.learn._league import MOST_CHECKPOINTS, League
from leprechaun.learn._muon import Muon
from leprechaun.learn._network import ActorCritic
from leprechaun.learn._ppo import NativePPO, prepared
from leprechaun.learn._session import Session
from leprechaun.learn._training_env import TrainingEnv

SECONDS_BETWEEN_CHECKPOINTS = 60
# These go by the part of the budget that is spent, so that a run of so many steps can be repeated.
LEAGUE_CHECKPOINTS, LEAGUE_DRAWS = 12, 100


class Trainer(BaseCallback):
    model: NativePPO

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
        super().__init__()
        self.game, self.run, self.folder, self.settings, self.session = (
            game,
            run,
            folder,
            settings,
            session,
        )
        self.training = game.training
        _check_device(session.device)
        has_model, given = (folder / MODEL).exists(), checked(ppo)
        usual: dict[str, Any] = (
            FIRST_RELEASE
            if has_model and not run.ppo
            else DEFAULTS | self.training.ppo_for(settings) | run.ppo
        )
        if has_model and given.get("optimizer", usual["optimizer"]) != usual["optimizer"]:
            raise ValueError(
                f"{folder} was trained with {usual['optimizer']}, whose state another optimizer cannot take"
            )
        if run.network and run.network.startswith("own ") and not has_model and network is None:
            raise ValueError(f"{folder} was stopped before it had saved its network: pass it again")
        run.ppo = usual | given
        self.league = None if run.league is None else League(game, settings, run.league)
        first = self.league.settings() if self.league else {}
        self.env = TrainingEnv(
            game, {**settings, **first}, run.ppo["n_envs"], session.threads or 1, run.credit
        )
        self.model = self._load(given) if has_model else self._create(network)
        run.ppo |= {
            name: _plain(getattr(self.model, name))
            for name in DEFAULTS
            if name not in NOT_THE_MODELS
        }
        self._recent: deque[tuple[float, ...]] = deque(maxlen=1024)
        self._is_interrupted, self._done, self._imitated = False, 0.0, 0

    def _create(self, network: Any) -> NativePPO:
        run = self.run
        optimizer = (
            {"optimizer_class": Muon}
            if run.ppo["optimizer"] == "muon"
            else {"optimizer_kwargs": {"eps": 1e-5, "fused": True}}
        )
        model = NativePPO(
            ActorCritic,
            self.env,
            policy_kwargs={"network": network, **optimizer},
            seed=run.seed * self.env.num_envs % 2**32,
            device=self.session.device,
            **{name: value for name, value in run.ppo.items() if name not in NOT_THE_MODELS},
        )
        run.network = "own " * (network is not None) + name_of(model.policy.network)
        with torch.no_grad():  # a network of the wrong shape is refused now
            model.policy.predict_values(
                dict(prepared(model.policy, self.env.envs.reset(seed=0)[0])[0])
            )
        return model

    def _load(self, given: Mapping[str, Any]) -> NativePPO:
        changes = {name: value for name, value in given.items() if name not in NOT_THE_MODELS}
        try:
            model = NativePPO.load(
                self.folder / MODEL, self.env, self.session.device, custom_objects=changes
            )
        except ValueError as error:
            if "spaces do not match" not in str(error):
                raise
            shapes = {
                key: space.shape for key, space in self.env.envs.single_observation_space.items()
            }
            raise ValueError(
                f"{self.folder} cannot go on with these settings: they change the observations to {shapes}"
            ) from error
        # Loading seeds the games as at the start, and they would all be played again.
        model.set_random_seed((self.run.seed * self.env.num_envs + model.num_timesteps) % 2**32)
        return model

    def train(self, report: Callable[[float, str], None]) -> None:
        run, model, session, self._report = self.run, self.model, self.session, report
        versions = {"leprechaun-gym": __version__} | {
            name: version(name) for name in ("sb3-contrib", "torch")
        }
        begun = {
            "first_step": model.num_timesteps,
            "seed": run.seed,
            "settings": run.settings,
            "ppo": run.ppo,
        }
        run.sessions.append(
            begun | session._asdict() | {"league": run.league is not None, "versions": versions}
        )
        # From here on the folder holds a run that resumes, whenever the process is killed.
        run.save(self.folder)
        model.set_logger(
            configure(session.tensorboard, ["tensorboard"])
            if session.tensorboard
            else Logger(None, [])
        )
        if self.league:
            for path in sorted(self.folder.glob("checkpoints/[0-9]*.safetensors"))[
                -MOST_CHECKPOINTS:
            ]:
                self.league.add(f"step {int(path.stem)}", self.game.Bot(path))
        self._started = self._saved = time.monotonic()
        self._before = run.seconds, run.env_seconds, model.num_timesteps
        with _torch_threads(session.threads):
            with self._catching_ctrl_c():
                if session.imitate:
                    imitate(model, session.imitate, self._imitation_progress)
                if self._advance("learning") < 1:
                    model.learn(2**62, self, log_interval=2**62, reset_num_timesteps=False)
                run.evaluation = []
                self._checkpoint()
            model.logger.close()
            if self._is_interrupted:
                raise KeyboardInterrupt
            report(1, "evaluating")
            run.evaluation = evaluate(self.game, self._act, self.settings, session.eval_games)
        run.save(self.folder)

    def _act(self, observations: Mapping[str, Any]) -> Any:
        inputs, masks = prepared(self.model.policy, observations)
        with torch.no_grad():
            return self.model.policy(inputs, action_masks=masks)[0].cpu().numpy()

    @contextmanager
    def _catching_ctrl_c(self) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        handler = signal.signal(signal.SIGINT, lambda *_: setattr(self, "_is_interrupted", True))
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, handler)

    def _advance(self, status: str) -> float:
        steps = self.model.num_timesteps - self._before[2] + self._imitated
        minutes = (time.monotonic() - self._started) / 60
        self._done = max(
            minutes / (self.session.minutes or math.inf), steps / (self.session.steps or math.inf)
        )
        self._report(min(1, self._done), status)
        return 1e9 if self._is_interrupted else self._done

    def _imitation_progress(self, steps: int) -> float:
        self._imitated = steps
        return self._advance(f"imitating {self.session.imitate}") / self.session.imitate_share

    def _on_step(self) -> bool:
        # A task's budget is a limit, which no step may pass.
        steps = self.model.num_timesteps + self.env.num_envs - self._before[2]
        is_over_budget = self.run.task is not None and steps > (self.session.steps or math.inf)
        return not (self._is_interrupted or is_over_budget) and self._done < 1

    def _on_rollout_end(self) -> None:
        before = self._done
        self._advance(self._note_finished_games())
        # A policy that was taught needs a gentler start than one that knows nothing.
        rate = (
            self.run.ppo["learning_rate"]
            * (0.3 if self.session.imitate else 1)
            * max(0.02, 1 - self._done)
        )
        self.model.lr_schedule = ConstantSchedule(rate)
        has_crossed = [
            int(before * parts) != int(self._done * parts)
            for parts in (LEAGUE_CHECKPOINTS, LEAGUE_DRAWS)
        ]
        if self.league and has_crossed[0]:
            self.league.add(f"step {self.model.num_timesteps}", self._frozen())
        if self.league and any(has_crossed):
            self.env.configure(**self.league.settings())
        if time.monotonic() - self._saved > SECONDS_BETWEEN_CHECKPOINTS:
            self._checkpoint()

    def _note_finished_games(self) -> str:
        figure = self.training.figure
        if finished := self.env.take_finished():
            won = finished["status"] == self.env.status_names.index("won")
            self._recent.extend(
                zip(
                    finished["return"].tolist(),
                    won.tolist(),
                    finished[figure].tolist(),
                    strict=True,
                )
            )
            if self.league:
                self.league.note(finished)
        if not self._recent:
            return "learning"
        point = dict(
            zip(("return", "won", figure), map(fmean, zip(*self._recent, strict=True)), strict=True)
        )
        for name, value in point.items():
            self.model.logger.record(f"rollout/{name}", value)
        self.model.logger.dump(self.model.num_timesteps)
        seconds = self._before[0] + time.monotonic() - self._started
        self.run.curve.append({"steps": self.model.num_timesteps, "seconds": seconds, **point})
        return f"won {point['won']:.0%}, {figure} {point[figure]:.2f}"

    def _export(self, path: Path) -> Path:
        export(self.model.policy, path, self.game.name, **self.run.settings)
        return path

    def _checkpoint_path(self) -> Path:
        return self.folder / f"checkpoints/{self.model.num_timesteps:012}.safetensors"

    def _frozen(self) -> Any:
        if can_export(self.model.policy):
            return self.game.Bot(self._export(self._checkpoint_path()))
        network = getattr(self.model.policy, "network", self.model.policy)
        return as_player(self.game, copy.deepcopy(network).eval(), self.settings)

    def _checkpoint(self) -> None:
        run = self.run
        run.seconds = self._before[0] + time.monotonic() - self._started
        run.env_seconds = self._before[1] + self.env.seconds
        run.league = self.league.records if self.league else None
        run.steps = self.model.num_timesteps
        with replacing(self.folder / MODEL) as scratch:
            self.model.save(scratch)
        if can_export(self.model.policy):
            self._export(self._checkpoint_path())
            with replacing(self.folder / POLICY) as scratch:
                scratch.write_bytes(self._checkpoint_path().read_bytes())
        run.save(self.folder)
        plot(run.curve, ["return", "won", self.training.figure], self.folder / "curve.png")
        self._saved = time.monotonic()


def _plain(value: Any) -> Any:
    """Stable-Baselines3 turns a number into a schedule."""
    return value(1) if callable(value) else value


@contextmanager
def _torch_threads(threads: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _check_device(device: str) -> None:
    try:
        torch.empty(0, device="cpu" if device == "auto" else device)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(
            f"the device {device} is not available: {str(error).splitlines()[0]}"
        ) from error
