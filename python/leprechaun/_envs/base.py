"""What every environment offers, whichever library it faces."""

from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from leprechaun._config.spaces import box, label_names
from leprechaun._envs.engine import Engine
from leprechaun._replay import Replay
from leprechaun.viewer import _window, to_ansi, to_image

GameT = TypeVar("GameT")
RENDER_MODES = ["human", "rgb_array", "ansi"]


class Environment(Generic[GameT]):
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 4}  # noqa: RUF012
    render_mode: str | None

    def _attach(self, engine: Engine) -> None:
        render_mode = engine.settings["render_mode"]
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(
                f"render_mode must be None or one of {', '.join(RENDER_MODES)}, not {render_mode!r}"
            )
        self._engine = engine
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": engine.game.render_fps}

    def configure(self, **settings: Any) -> None:
        """Changes settings. Each game adopts them at its next reset. A change of a space is refused."""
        self._engine.configure(settings)

    @property
    def plane_names(self) -> tuple[str, ...]:
        """The name of each plane of an observation."""
        return label_names(self._engine.layout, planes=True).get("observation", ())

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The name of each float of an observation, apart from those of its sets."""
        return next(iter(label_names(self._engine.layout, planes=False).values()))

    @property
    def entity_names(self) -> dict[str, tuple[str, ...]]:
        """With `obs="entities"`: for each set, the name of each float of a member."""
        return dict(list(label_names(self._engine.layout, planes=False).items())[1:])

    @property
    def status_names(self) -> tuple[str, ...]:
        """The names that the full info's `status` indexes."""
        return tuple(self._engine.layout["statuses"])

    @property
    def player_names(self) -> tuple[str, ...]:
        """The names of CELL's seats, or of the agents' players in PACS: white's first, or with no colour if
        that varies."""
        engine = self._engine
        players = engine.layout["extent"]["players"]
        return engine.game.player_names(players, engine.agents, engine.settings.get("team"))

    @cached_property
    def _state_space(self) -> spaces.Box:
        self._engine.batch.fix_state()
        return box(self._engine.layout["state"])

    def _render(self, index: int) -> Any:
        if self.render_mode is None:
            return None
        game = self._engine.batch.game(index, False)
        if self.render_mode == "ansi":
            return to_ansi(game)
        image = to_image(game, self._engine.names(index))
        if self.render_mode == "rgb_array":
            return np.array(image)
        _window.show(image, self.metadata["render_fps"])
        self._has_window = True
        return None

    def _show(self) -> None:
        """Draws the window, if there is one. Each reset and step ends with this call."""
        if self.render_mode == "human":
            self._render(0)

    def _close(self) -> None:
        if "_engine" in vars(self):
            self._engine.close()
        if vars(self).pop("_has_window", False):
            _window.close()

    def _replay(self, index: int, previous: bool) -> Replay:
        return Replay.of(
            self._engine.batch.game(index, previous), self._engine.names(index, previous)
        )


class OneGame(Environment[GameT]):
    @property
    def game(self) -> GameT:
        """A copy of the game in progress, hidden parts included."""
        game: GameT = self._engine.batch.game(0, False)
        return game

    def drawn(self) -> dict[str, Any]:
        """The board, the numbers and the players of the game in progress."""
        return self._engine.drawn(0)

    @property
    def state_space(self) -> spaces.Box:
        return self._state_space

    @state_space.setter
    def state_space(self, space: spaces.Box) -> None:
        self._state_space = space

    def state(self) -> NDArray[np.float32]:
        """The whole game as one row of floats, for a centralised critic."""
        state: NDArray[np.float32] = self._engine.batch.state()["state"][0]
        return state

    def arrays(self) -> dict[str, Any]:
        """The raw pieces of the game, hidden ones included."""
        return {name: array[0] for name, array in self._engine.batch.arrays().items()}

    def replay(self, previous: bool = False) -> Replay:
        """With `record=True`: the current game so far, or the last one that ended before a reset."""
        return self._replay(0, previous)

    def render(self) -> Any:
        return self._render(0)

    def close(self) -> None:
        self._close()


def one_info(info: dict[str, Any] | None, row: Any = ...) -> dict[str, Any]:
    """One agent's part of the full info, with plain numbers."""
    values = {name: array[row] for name, array in (info or {}).items()}
    return {name: value.copy() if value.ndim else value.item() for name, value in values.items()}
