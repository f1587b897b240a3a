"""What every environment offers, whichever library it faces."""

from typing import Any, Generic

import numpy as np

from leprechaun._faces.engine import Engine, GameT
from leprechaun._replay import Replay

RENDER_MODES = ["human", "rgb_array", "ansi"]


class Face(Generic[GameT]):
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012
    render_mode: str | None

    def _attach(self, engine: Engine[GameT], render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(
                f"render_mode must be None or one of {', '.join(RENDER_MODES)}, not {render_mode!r}"
            )
        self._engine = engine
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": engine.render_fps}

    @property
    def plane_names(self) -> tuple[str, ...]:
        """The name of each plane of an observation."""
        return tuple(name for name, _ in self._engine.layout["planes"])

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The name of each float of an observation."""
        return tuple(name for name, _, _ in self._engine.layout["features"])

    def _render(self, index: int) -> Any:
        from leprechaun import viewer
        from leprechaun.viewer import _window

        if self.render_mode is None:
            return None
        game: Any = self._engine.game(index)
        if self.render_mode == "ansi":
            return viewer.to_ansi(game)
        image = viewer.to_image(game, self._engine.names)
        if self.render_mode == "rgb_array":
            return np.array(image)
        _window.show(image, self.metadata["render_fps"])
        self._has_window = True
        return None

    def _show(self) -> None:
        """Each reset and step ends with this."""
        if self.render_mode == "human":
            self._render(0)

    def _close_window(self) -> None:
        if vars(self).pop("_has_window", False):
            from leprechaun.viewer import _window

            _window.close()

    def _replay(self, index: int, previous: bool) -> Replay:
        game: Any = self._engine.game(index, previous)
        return Replay.of(game, self._engine.names)


class OneGame(Face[GameT]):
    @property
    def game(self) -> GameT:
        """A copy of the game in progress, hidden parts included."""
        return self._engine.game(0)

    def replay(self, previous: bool = False) -> Replay:
        """With `record=True`: the current game so far, or the last one that ended before a reset."""
        return self._replay(0, previous)

    def render(self) -> Any:
        return self._render(0)

    def close(self) -> None:
        self._close_window()
