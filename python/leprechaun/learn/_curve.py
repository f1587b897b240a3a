"""The learning curve."""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from matplotlib.figure import Figure

from leprechaun._files import replacing


class RecentGames:
    """Their means are the next point of the curve. `figure` is the key of the info that it follows."""

    def __init__(self, figure: str, statuses: Sequence[str]) -> None:
        self._figure, self._won = figure, statuses.index("won")
        self.names = ("return", "won", figure)
        self._games: deque[tuple[float, ...]] = deque(maxlen=1024)

    def note(self, finished: Mapping[str, Any]) -> None:
        columns = finished["return"], finished["status"] == self._won, finished[self._figure]
        self._games.extend(zip(*(column.tolist() for column in columns), strict=True))

    def means(self) -> dict[str, float]:
        """Empty until a game has ended."""
        return dict(zip(self.names, map(fmean, zip(*self._games, strict=True)), strict=False))


def plot(curve: Sequence[Mapping[str, Any]], names: Sequence[str], path: Path) -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(names)), names, strict=True):
        points = [point for point in curve if None not in (point.get("steps"), point.get(name))]
        axes.plot([point["steps"] / 1e6 for point in points], [point[name] for point in points])
        axes.set(title=f"mean {name}", xlabel="million steps")
    with replacing(path) as scratch:
        figure.savefig(scratch)
