"""The folder of a training run."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from leprechaun._files import replacing
from leprechaun._statistics import Z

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
