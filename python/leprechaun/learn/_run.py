"""The folder of a training run."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from leprechaun._files import replacing
from leprechaun.learn._export import export

VERSION = 1


@dataclass
class Run:
    """What `run.json` holds."""

    game: str
    settings: dict[str, Any]
    seed: int
    seconds: float = 0.0
    env_seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    evaluation: list[dict[str, Any]] = field(default_factory=list)
    version: int = VERSION

    @property
    def env_id(self) -> str:
        return f"leprechaun/{self.game.title()}-v0"

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "run.json"
        try:
            fields = json.loads(path.read_text(encoding="utf-8"))
            if fields["version"] <= VERSION:
                return cls(**fields)
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} does not describe a run: {error}") from error
        raise ValueError(f"{path} has a format newer than {VERSION}: upgrade leprechaun-gym")

    def save(self, folder: Path, model: Any) -> None:
        (folder / "checkpoints").mkdir(parents=True, exist_ok=True)
        with replacing(folder / "model.zip") as scratch:
            model.save(scratch)
        if self.settings["obs"] == "vector":
            for name in ("policy", f"checkpoints/{model.num_timesteps:012}"):
                export(model, folder / f"{name}.safetensors", self.game, **self.settings)
        with replacing(folder / "run.json") as scratch:
            scratch.write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")
        self._plot(folder / "curve.png")

    def _plot(self, path: Path) -> None:
        from matplotlib.figure import Figure

        names = ["return", "won", "rank" if self.game == "cell" else "score"]
        figure = Figure(figsize=(10, 3), layout="constrained")
        for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
            axes.plot(
                [point["steps"] / 1e6 for point in self.curve],
                [point[name] for point in self.curve],
            )
            axes.set(title=f"mean {name}", xlabel="million steps")
        with replacing(path) as scratch:
            figure.savefig(scratch)
