import itertools
import os
from collections.abc import Iterator, Sequence
from html import escape
from numbers import Integral
from typing import Any, Self

from leprechaun._files import replacing, write_whole
from leprechaun._games import game_called
from leprechaun._native import Recording
from leprechaun.viewer import to_html, write_gif
from leprechaun.viewer._recorded import taped

Path = str | os.PathLike[str]


class Replay:
    """A recorded game of CELL or PACS. Every way of making one checks it against the rules."""

    _recording: Recording

    def __init__(self, text: str | bytes) -> None:
        """Reads the JSON of a replay."""
        self._recording = Recording.parse(text)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a replay's file."""
        return cls._holding(Recording.load(path))

    @classmethod
    def of(cls, game: Any, players: Sequence[str], forfeits: dict[int, str] | None = None) -> Self:
        """The replay of a `Game` made with `record=True`, as far as it has come."""
        return cls._holding(Recording.of(game, players, forfeits or {}))

    @classmethod
    def _holding(cls, recording: Recording) -> Self:
        replay = cls.__new__(cls)
        replay._recording = recording
        return replay

    @property
    def game(self) -> str:
        """`"cell"` or `"pacs"`."""
        return self._recording.game

    @property
    def players(self) -> list[str]:
        """A name for each seat, or for white and black."""
        return self._recording.players

    @property
    def turns(self) -> int:
        """Turns completed."""
        return self._recording.turns

    @property
    def forfeits(self) -> dict[int, str]:
        """Why each seat or team that forfeited did so, by its place in `players`."""
        return self._recording.forfeits

    def game_at(self, turn: int, seed: int | None = None) -> Any:
        """A live `Game` after that many turns, to branch from. `seed` picks its future."""
        return next(self._recording.positions(turn)).copy(seed)

    def positions(self) -> Iterator[Any]:
        """A live `Game` at the start, and after each action."""
        return self._recording.positions(0)

    def decisions(self, seat: int | str) -> Iterator[tuple[Any, Any]]:
        """Each view that this seat was asked about, with its action as an agent would have answered.
        A PACS team is 0 or `"white"`, or 1 or `"black"`. A failure to answer is left out."""
        game, seats = game_called(self.game), range(len(self.players))
        side = game.teams.index(seat) if seat in game.teams else seat
        if isinstance(side, bool) or not isinstance(side, Integral) or side not in seats:
            known = ", ".join(map(repr, [*seats, *game.teams]))
            raise ValueError(f"seat must be one of {known}, not {seat!r}")
        tape = taped(self)
        return (
            (position.view(answer.player), answer.action)
            for position, _ in itertools.pairwise(self.positions())
            for answer in game.answers(position, tape)
            if answer.side == side
        )

    def to_json(self) -> str:
        """The text of its file."""
        return self._recording.to_json()

    def save(self, path: Path) -> None:
        """Writes the file whole, or not at all."""
        write_whole(path, self.to_json())

    def to_html(self, path: Path | None = None, advice: Any = None) -> str:
        """A viewer in one page that needs no network. With a path, it is written there too.
        `advice` is a player of any kind, whose choices are shown beside those that were made."""
        page = to_html(self, advice)
        if path is not None:
            write_whole(path, page)
        return page

    def to_gif(self, path: Path, fps: float = 4) -> None:
        """An animation, with a frame for each turn."""
        with replacing(path) as scratch:
            write_gif(self, scratch, fps)

    def _repr_html_(self) -> str:
        # A frame keeps the viewers of one notebook apart, and away from the notebook itself.
        attributes = (
            'title="Replay" sandbox="allow-scripts" style="width:100%;height:680px;border:0"'
        )
        return f'<iframe {attributes} srcdoc="{escape(self.to_html())}"></iframe>'

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.to_json(),)

    def __repr__(self) -> str:
        return f"<Replay of {self.game.upper()}, {self.turns} turns, {self.players}>"
