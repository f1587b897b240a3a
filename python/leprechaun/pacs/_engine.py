"""The settings that all of PACS's environments take."""

from collections.abc import Sequence
from typing import Any

from leprechaun import _native
from leprechaun._faces.engine import Engine, Form, as_list, pin_boards
from leprechaun._native import PacsBot as Bot
from leprechaun._native import PacsGame as Game
from leprechaun._native import PacsMaze as Maze
from leprechaun._replay import name_of
from leprechaun.pacs._play import MazeSource


class PacsEngine(Engine[Game]):
    """A form with an axis for agents has two of them, white and black."""

    render_fps = 12

    def __init__(
        self,
        form: Form,
        /,
        *,
        maze: MazeSource | Sequence[MazeSource] = "orchard",
        obs: str = "board",
        talk: bool = False,
        record: bool | Sequence[int] = False,
        **settings: Any,
    ) -> None:
        sources, self.mazes = pin_boards(maze, Maze.load)
        recipe = form._asdict() | {
            "maze": sources,
            "obs": obs,
            "talk": talk,
            "record": record,
            "settings": settings,
        }
        recipe |= {"agents": 2 if form.axes == 2 else 1, "control": _native.PACS_ROLES}
        self.names = [
            "agent",
            "agent" if form.axes == 2 else name_of(settings.get("opponent", "greedy")),
        ]
        if form.axes < 2:
            recipe["control"] = as_list(settings.pop("control", _native.PACS_ROLES))
            recipe |= {
                key: form.seat(settings.pop(key, "greedy"), Bot)
                for key in ("teammates", "opponent")
            }
        super().__init__(_native.pacs_batch(recipe))

    def game(self, index: int, previous: bool = False) -> Game:
        return _native.pacs_game_of(self.batch, index, previous)
