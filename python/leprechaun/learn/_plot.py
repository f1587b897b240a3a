"""Learning curves: those of one run, and those of several methods in one figure."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from leprechaun._files import replacing
from leprechaun._games import game_called
from leprechaun._runs.record import CURVE, Run
from leprechaun._statistics import student

AXES = {"steps": (1e6, "million steps"), "seconds": (1, "seconds of training")}
POINTS = 200


class Curves(Figure):
    """A figure that shows even in a notebook that has not imported pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := io.BytesIO(), format="png")
        return picture.getvalue()


def plot(methods: Mapping[str, Any], by: str, metric: str | None) -> Figure:
    if not isinstance(methods, Mapping) or not methods:
        raise ValueError(f"methods must be a dict from names to runs, not {methods!r}")
    if by not in AXES:
        raise ValueError(f"by must be {' or '.join(AXES)}, not {by!r}")
    runs = {str(name): _runs(name, given) for name, given in methods.items()}
    games = sorted({run.game for each in runs.values() for run in each.values()})
    if len(games) > 1:
        raise ValueError(f"these are runs of {' and '.join(games)}: plot one game at a time")
    usual = game_called(games[0]).training.figure
    if (metric := metric or usual) not in (usual, "won", "return"):
        raise ValueError(f"metric must be {usual}, won or return, not {metric!r}")
    figure = Curves(figsize=(6, 3.6), layout="constrained")
    axes, (unit, label) = figure.subplots(), AXES[by]
    for name, each in runs.items():
        xs, ys = _on_one_grid(name, [_points(*run, by, metric) for run in each.items()])
        mean, count = ys.mean(axis=0), len(ys)
        (line,) = axes.plot(xs / unit, mean, label=name)
        if count > 1:
            half = student(count - 1) * ys.std(axis=0, ddof=1) / count**0.5
            band = xs / unit, mean - half, mean + half
            axes.fill_between(*band, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel=label, ylabel=f"mean {metric} in training")
    # Matplotlib would drop a name that starts with an underscore, and read dollars as mathematics.
    for text, name in zip(axes.legend(axes.lines, ["."] * len(runs)).texts, runs, strict=True):
        text.set(text=name, parse_math=False)
    return figure


def save_curve(run: Run, names: Sequence[str]) -> None:
    """The picture in a run's folder."""
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        pairs = [(point.get("steps"), point.get(name)) for point in run.curve]
        steps, values = np.array([pair for pair in pairs if None not in pair]).reshape(-1, 2).T
        axes.plot(steps / 1e6, values)
        axes.set(title=f"mean {name}", xlabel="million steps")
    with replacing(run.folder / CURVE) as scratch:
        figure.savefig(scratch)


def _runs(name: str, given: Any) -> dict[str, Run]:
    """A method's runs, by the names that an error would give them."""
    is_one = isinstance(given, str | os.PathLike | Run) or not isinstance(given, Iterable)
    runs = {}
    for index, run in enumerate([given] if is_one else given):
        if isinstance(run, Run):
            runs[f"run {index} of {name}"] = run
        elif not isinstance(run, str | os.PathLike):
            raise TypeError(f"{name}: expected a run or its folder, not {type(run).__name__}")
        elif os.fspath(run) in runs:
            raise ValueError(f"{name}: {run} is given twice, and would count twice")
        else:
            runs[os.fspath(run)] = Run.load(Path(run))
    if not runs:
        raise ValueError(f"{name} has no runs")
    return runs


def _points(where: str, run: Run, by: str, metric: str) -> NDArray[np.float64]:
    pairs = [(point.get(by), point.get(metric)) for point in run.curve]
    if len(pairs := [pair for pair in pairs if None not in pair]) < 2:
        raise ValueError(f"{where} is too short to have a curve")
    return np.array(pairs, float).T


def _on_one_grid(name: str, curves: list[NDArray[np.float64]]) -> tuple[Any, Any]:
    """Resamples curves over the stretch that all of them cover, so that every point has the same seeds."""
    first, last = max(xs[0] for xs, _ in curves), min(xs[-1] for xs, _ in curves)
    if first >= last:
        raise ValueError(f"the curves of {name} do not overlap")
    grid = np.linspace(first, last, POINTS)
    return grid, np.array([np.interp(grid, *curve) for curve in curves])
