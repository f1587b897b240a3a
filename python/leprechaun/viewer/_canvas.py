"""Smooth shapes on a picture of fixed size."""

import math
from collections.abc import Iterable

from PIL import Image, ImageDraw

from leprechaun.viewer._lettering import drawable, font
from leprechaun.viewer._palette import INK, PAPER

WIDTH, HEIGHT = 880, 560
BOARD_WIDTH = 640
MARGIN = 16
# Pillow does not smooth edges, so everything is drawn larger and then shrunk.
OVERSAMPLING = 2
Point = tuple[float, float]


def regular(x: float, y: float, radius: float, corners: int) -> list[Point]:
    """A polygon with a corner on top."""
    angles = (math.tau * corner / corners for corner in range(corners))
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


class Canvas:
    def __init__(self, background: "Canvas | None" = None) -> None:
        size = WIDTH * OVERSAMPLING, HEIGHT * OVERSAMPLING
        self._image: Image.Image = (
            background._image.copy() if background else Image.new("RGB", size, PAPER)
        )
        self._draw = ImageDraw.Draw(self._image)

    @staticmethod
    def _scaled(points: Iterable[Point]) -> list[Point]:
        return [(x * OVERSAMPLING, y * OVERSAMPLING) for x, y in points]

    def polygon(self, points: Iterable[Point], fill: str) -> None:
        self._draw.polygon(self._scaled(points), fill)

    def box(self, x: float, y: float, width: float, height: float, fill: str) -> None:
        self._draw.rectangle(self._scaled([(x, y), (x + width, y + height)]), fill)

    def disc(self, x: float, y: float, radius: float, fill: str, outline: str) -> None:
        corners = self._scaled([(x - radius, y - radius), (x + radius, y + radius)])
        self._draw.ellipse(corners, fill, outline, max(1, round(radius * OVERSAMPLING / 7)))

    def line(self, start: Point, end: Point, width: float, fill: str) -> None:
        self._draw.line(self._scaled([start, end]), fill, max(1, round(width * OVERSAMPLING)))

    def text(
        self, x: float, y: float, text: str, size: float, fill: str = INK, anchor: str = "mm"
    ) -> None:
        if size >= 5:
            self._draw.text(
                self._scaled([(x, y)])[0],
                drawable(text),
                fill,
                font(round(size * OVERSAMPLING)),
                anchor,
            )

    def finish(self, width: int = WIDTH) -> Image.Image:
        return self._image.reduce(OVERSAMPLING).crop((0, 0, width, HEIGHT))
