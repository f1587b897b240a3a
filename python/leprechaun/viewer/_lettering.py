"""Names in pictures: two that differ never look alike."""

import functools
import unicodedata
from collections.abc import Sequence
from importlib.resources import files
from io import BytesIO
from itertools import takewhile

from PIL import ImageFont

from leprechaun._text import printable

# No font has a glyph for this.
NONCHARACTER = "\uffff"
LETTERS_OF_CONTEXT = 10


@functools.lru_cache(64)
def font(size: int) -> ImageFont.FreeTypeFont:
    """A font with accents, which Pillow's own lacks."""
    file = files("font_source_sans_pro") / "files" / "SourceSansPro-Semibold.ttf"
    return ImageFont.truetype(
        BytesIO(file.read_bytes()), size, layout_engine=ImageFont.Layout.BASIC
    )


@functools.lru_cache(4096)
def _glyph(char: str) -> bytes:
    return bytes(font(24).getmask(char))


def drawable(text: str) -> str:
    """Characters that the font lacks are spelled out."""
    return "".join(
        ascii(char)[1:-1] if _glyph(char) == _glyph(NONCHARACTER) else char
        for char in printable(unicodedata.normalize("NFC", text))
    )


def shortened(names: Sequence[str], room: float, size: int) -> list[str]:
    """Shortens names to `room` pixels. Each keeps the part that tells it from the others."""
    whole = list(map(drawable, names))
    labels = [_shortened(name, whole, room, size) for name in whole]
    # Names that differ in several distant places can still come out alike.
    return [
        f"{label} ({seat})"
        if len({name for name, same in zip(whole, labels, strict=True) if same == label}) > 1
        else label
        for seat, label in enumerate(labels)
    ]


def _shared_start(name: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, name, other))))


def _shortened(name: str, others: Sequence[str], room: float, size: int) -> str:
    def fits(text: str) -> bool:
        return font(size).getlength(text) <= room

    if fits(name[:200]):
        return name
    shared = max((_shared_start(name, other) for other in others if other != name), default=0)
    if shared > 2 * LETTERS_OF_CONTEXT:
        name = f"{name[: LETTERS_OF_CONTEXT - 2]}\u2026{name[shared - LETTERS_OF_CONTEXT :]}"
    cuts = (name[:end] + "\u2026" * (end < len(name)) for end in range(min(len(name), 200), 0, -1))
    return next(filter(fits, cuts), "")
