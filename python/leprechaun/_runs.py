"""The folder of a training run."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from leprechaun._extras import require
from leprechaun._files import replacing
from leprechaun._games import Description, game_called
from leprechaun._policy import BatchedPolicy
from leprechaun._statistics import Z
from leprechaun._torch_policy import as_player

VERSION = 2
RUN, MODEL, POLICY = "run.json", "model.zip", "policy.safetensors"


@dataclass
class Run:
    """What `run.json` holds."""

    game: str
    settings: dict[str, Any]
    seed: int
    steps: int = 0
    seconds: float = 0.0
    env_seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    evaluation: list[dict[str, Any]] = field(default_factory=list)
    """For each table, each figure and its 95% interval."""
    ppo: dict[str, Any] = field(default_factory=dict)
    network: str | None = None
    credit: str = "team"
    league: dict[str, float] | None = None
    """How much each member beats the learner, from 0 to 1."""
    task: str | None = None
    """The task of a suite whose rules it was trained by."""
    sessions: list[dict[str, Any]] = field(default_factory=list)
    """What each start or resumption was given, and the versions of the packages."""
    version: int = VERSION

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / RUN
        try:
            fields = json.loads(path.read_bytes())
            if fields["version"] == 1:  # it had a mean and a standard error
                for table in fields["evaluation"]:
                    for name, (mean, error) in list(table.items())[1:]:
                        table[name] = [mean, mean - Z * error, mean + Z * error]
            if fields["version"] <= VERSION:
                return cls(**fields | {"version": VERSION})
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} does not describe a run: {error}") from error
        raise ValueError(f"{path} has a format newer than {VERSION}: upgrade leprechaun-gym")

    def save(self, folder: Path) -> None:
        with replacing(folder / RUN) as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


def _split(spec: str) -> tuple[Path, str]:
    """A folder, and the setting that may follow it."""
    folder, _, setting = spec.rpartition(":")
    return (Path(folder), f":{setting}") if setting.startswith("sample=") else (Path(spec), "")


def is_run(spec: str) -> bool:
    return bool(spec) and (_split(spec)[0] / RUN).is_file()


def run_player(game: Description, spec: str) -> Any:
    """Its native policy if it has one, which needs no torch."""
    folder, setting = _split(spec)
    if (trained := Run.load(folder).game) != game.name:
        raise ValueError(f"{folder} holds a run of {trained}, not {game.name}")
    if (folder / POLICY).is_file():
        return game.Bot(f"{folder / POLICY}{setting}")
    if setting.lower() not in ("", ":sample=true", ":sample=false"):
        raise ValueError(f"{spec}: sample must be true or false")
    return load_policy(folder, sample=setting.lower() != ":sample=false")


def load_policy(folder: Path, sample: bool = True, device: str = "cpu") -> BatchedPolicy:
    if not (folder / RUN).is_file():
        raise ValueError(f"{folder} holds no run")
    run = Run.load(folder)
    if not (folder / MODEL).is_file():
        raise ValueError(f"{folder} holds no model yet: resume its run")
    save_util = require("stable_baselines3.common.save_util", "train")
    data, weights, _ = save_util.load_from_zip_file(folder / MODEL, device=device)
    # Building a network draws its first weights, which must not disturb the caller's luck.
    with require("torch", "train").random.fork_rng(devices=[]):
        policy = data["policy_class"](
            data["observation_space"], data["action_space"], lambda _: 0.0, **data["policy_kwargs"]
        )
    policy.load_state_dict(weights["policy"])
    player = as_player(game_called(run.game), policy.to(device).eval(), run.settings, sample)
    player._file = folder / MODEL
    return player
