"""The folder of a training run."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from leprechaun._documents import (
    UNNAMED_RELEASE,
    Fields,
    read_document,
    record,
    typed,
    write_document,
)
from leprechaun._native import __version__
from leprechaun._statistics import Z

VERSION = 4
RUN, MODEL, POLICY = "run.json", "model.zip", "policy.safetensors"


@dataclass
class Run:
    """What `run.json` holds."""

    game: str
    settings: dict[str, Any]
    seed: int
    steps: int = 0
    """Those of reinforcement learning."""
    seconds: float = 0.0
    env_seconds: float = 0.0
    curve: list[dict[str, int | float | None]] = field(default_factory=list)
    evaluation: list[dict[str, Any]] = field(default_factory=list)
    """For each table, each figure and its 95% interval."""
    ppo: dict[str, Any] = field(default_factory=dict)
    network: str | None = None
    credit: Literal["team", "player"] = "team"
    league: dict[str, float] | None = None
    """How much each member beats the learner, from 0 to 1."""
    task: str | None = None
    """The task of a suite whose rules it was trained by."""
    sessions: list[dict[str, Any]] = field(default_factory=list)
    """What each start or resumption was given, and the versions of the packages."""
    version: int = VERSION
    """Of the file that it was read from, until it is saved."""
    imitation_steps: int = 0
    release: str = __version__
    """The release of leprechaun-gym that last saved the run."""

    @classmethod
    def load(cls, folder: Path) -> Self:
        return read_document(folder / RUN, "describe a run", VERSION, _migrate, cls._of)

    @classmethod
    def _of(cls, fields: dict[str, Any]) -> Self:
        run: Self = record(fields, cls)
        for name in ("seed", "steps", "imitation_steps", "seconds", "env_seconds"):
            if not getattr(run, name) >= 0:
                raise ValueError(f"{name} must be 0 or more, not {getattr(run, name)}")
        for name, defeats in (run.league or {}).items():
            if not 0 <= defeats <= 1:
                raise ValueError(f"the league's record of {name} must be from 0 to 1")
        return run

    def save(self, folder: Path) -> None:
        self.version, self.release = VERSION, __version__
        write_document(folder / RUN, asdict(self))


def _migrate(fields: Fields, version: int) -> Fields:
    if version == 1:  # a figure was a mean and its standard error
        fields["evaluation"] = typed(fields.get("evaluation", []), list[Fields])
        for table in fields["evaluation"]:
            for name in table.keys() - {"against"}:
                mean, error = typed(table[name], tuple[float, float])
                table[name] = [mean, mean - Z * error, mean + Z * error]
    return fields | {"release": UNNAMED_RELEASE}
