"""`run.json`, and the names of a run's other files."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self

from leprechaun._config.settings import defaults
from leprechaun._documents import (
    UNNAMED_RELEASE,
    Fields,
    read_document,
    record,
    typed,
    write_document,
)
from leprechaun._games import Description, game_called
from leprechaun._native import __version__, policy_header
from leprechaun._statistics import Z

VERSION = 4
RUN, MODEL, POLICY, CURVE = "run.json", "model.safetensors", "policy.safetensors", "curve.png"
CHECKPOINTS, KEPT, OLD_MODEL = "checkpoints", "kept", "model.zip"
GENTLE = 0.3
"""The `rate_scale` of a network that has been taught, which a fresh start's rate would spoil."""


@dataclass
class Architecture:
    network: str
    """The name of the network's class. The sizes of its layers follow from its weights."""
    is_own: bool = False
    """Whether the network is a user's, which has to be named whenever the run is opened."""
    is_native: bool = False
    """Whether the run's policy file and checkpoints are native policies."""
    activation: str = "relu"


@dataclass
class Run:
    """What `run.json` holds."""

    game: str
    settings: dict[str, Any]
    seed: int
    steps: int = 0
    """The steps of reinforcement learning, without those of imitation."""
    imitation_steps: int = 0
    seconds: float = 0.0
    env_seconds: float = 0.0
    curve: list[dict[str, int | float | None]] = field(default_factory=list)
    evaluation: list[dict[str, Any]] = field(default_factory=list)
    """For each table, each figure and its 95% interval."""
    encoding: dict[str, Any] = field(default_factory=dict)
    architecture: Architecture | None = None
    ppo: dict[str, Any] = field(default_factory=dict)
    rate_scale: float = 1.0
    """Every session starts at this part of the learning rate."""
    credit: Literal["team", "player"] = "team"
    league: dict[str, float] | None = None
    """How much each member beats the learner, from 0 to 1."""
    checkpoints: list[int] = field(default_factory=list)
    """The steps at which this run has written a checkpoint."""
    kept: dict[str, str] = field(default_factory=dict)
    """For each file or run that the settings name, its copy in this folder."""
    task: str | None = None
    """The task of a suite whose rules it was trained by."""
    sessions: list[dict[str, Any]] = field(default_factory=list)
    """What each start or resumption was given, and the versions of the packages."""
    version: int = VERSION
    release: str = __version__
    """The release of leprechaun-gym that last saved the run."""
    folder: Path = field(default=Path(), compare=False)
    """Where the run is now. The file does not hold it."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        run = read_document(
            folder / RUN, "describe a run", VERSION, partial(_migrate, folder), cls._of
        )
        run.folder = folder
        return run

    @classmethod
    def _of(cls, fields: Fields) -> Self:
        run: Self = record(fields, cls)
        for name in ("seed", "steps", "imitation_steps", "seconds", "env_seconds", "rate_scale"):
            if not getattr(run, name) >= 0:
                raise ValueError(f"{name} must be 0 or more, not {getattr(run, name)}")
        for name, defeats in (run.league or {}).items():
            if not 0 <= defeats <= 1:
                raise ValueError(f"the league's record of {name} must be from 0 to 1")
        return run

    def save(self) -> None:
        self.release = __version__
        write_document(
            self.folder / RUN,
            {name: value for name, value in asdict(self).items() if name != "folder"},
        )

    @property
    def has_model(self) -> bool:
        return (self.folder / MODEL).exists() or (self.folder / OLD_MODEL).exists()

    @property
    def is_native(self) -> bool:
        return bool(self.architecture and self.architecture.is_native)

    @property
    def is_own(self) -> bool:
        return bool(self.architecture and self.architecture.is_own)

    def checkpoint(self, step: int) -> Path:
        return self.folder / CHECKPOINTS / f"{step:012}.safetensors"


def _migrate(folder: Path, fields: Fields, version: int) -> Fields:
    """Up to version 3, the model was a checkpoint of Stable-Baselines3, and held some of these facts."""
    game = game_called(typed(fields.get("game"), str))
    settings = defaults(game.settings) | typed(fields.get("settings"), Fields)
    if version == 1:  # a figure was a mean and its standard error
        fields["evaluation"] = typed(fields.get("evaluation", []), list[Fields])
        for table in fields["evaluation"]:
            for name in table.keys() - {"against"}:
                mean, error = typed(table[name], tuple[float, float])
                table[name] = [mean, mean - Z * error, mean + Z * error]
        fields = _of_the_first_release(folder) | fields
    name, policy = typed(fields.pop("network", None) or "VectorNetwork", str), folder / POLICY
    is_own = name.removeprefix("own ") not in ("VectorNetwork", *_network_names(game))
    architecture = Architecture(name.removeprefix("own "), is_own, policy.is_file())
    if architecture.is_native:
        architecture.activation = policy_header(policy.read_bytes())["activation"]
    steps = sorted(
        {int(path.stem) for path in folder.glob(f"{CHECKPOINTS}/*") if path.stem.isdecimal()}
    )
    if version < 3 and (league := typed(fields.get("league") or {}, Fields)):
        # These did not save every kind of member.
        lost = {name for name in league if name.startswith("step ")} - {
            f"step {step}" for step in steps
        }
        fields["league"] = {name: defeats for name, defeats in league.items() if name not in lost}
    sessions = typed(fields.get("sessions", []), list[Fields])
    try:
        encoding = game.encoding(settings)
    except (TypeError, AttributeError) as error:
        raise ValueError(f"its settings are wrong: {error}") from error
    return fields | {
        "encoding": json.loads(json.dumps(encoding)),
        "architecture": asdict(architecture),
        "rate_scale": GENTLE
        if any(each.get("imitate") or each.get("init") for each in sessions)
        else 1,
        "checkpoints": steps,
        "version": VERSION,
        "release": UNNAMED_RELEASE,
    }


def _network_names(game: Description) -> set[str | None]:
    return {observation.network for observation in game.observations.values()}


def _of_the_first_release(folder: Path) -> Fields:
    """The steps and the hyper-parameters, from the plain numbers among the model's JSON."""
    try:
        with zipfile.ZipFile(folder / OLD_MODEL) as archive:
            data = typed(json.loads(archive.read("data")), Fields)
    except (FileNotFoundError, zipfile.BadZipFile, KeyError):
        return {}
    names = (
        "n_envs",
        "n_steps",
        "batch_size",
        "n_epochs",
        "gamma",
        "gae_lambda",
        "ent_coef",
        "vf_coef",
    )
    ppo = {name: data[name] for name in names if name in data}
    return {
        "steps": data.get("num_timesteps", 0),
        "ppo": ppo | {"optimizer": "adam", "learning_rate": 1.5e-3},
    }
