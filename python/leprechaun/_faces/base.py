"""What every environment offers, whichever library it faces."""

from typing import Any, Generic

from leprechaun._faces.engine import Engine, GameT


class Face(Generic[GameT]):
    render_mode: str | None

    def _attach(self, engine: Engine[GameT], render_mode: str | None) -> None:
        if render_mode is not None:
            raise ValueError(f"render_mode must be None, not {render_mode!r}")
        self._engine = engine
        self.render_mode = render_mode

    @property
    def plane_names(self) -> tuple[str, ...]:
        """The name of each plane of an observation."""
        return tuple(name for name, _ in self._engine.layout["planes"])

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The name of each float of an observation."""
        return tuple(name for name, _, _ in self._engine.layout["features"])

    def render(self) -> Any:
        return None


class OneGame(Face[GameT]):
    @property
    def game(self) -> GameT:
        """A copy of the game in progress, hidden parts included."""
        return self._engine.game(0)
