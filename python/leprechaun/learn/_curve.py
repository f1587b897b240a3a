from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from leprechaun._files import replacing


def plot(curve: Sequence[Mapping[str, float]], names: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        axes.plot([point["steps"] / 1e6 for point in curve], [point[name] for point in curve])
        axes.set(title=f"mean {name}", xlabel="million steps")
    with replacing(path) as scratch:
        figure.savefig(scratch)
