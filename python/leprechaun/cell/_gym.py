"""CELL for Gymnasium."""

from typing import Any

from leprechaun._faces.engine import Form
from leprechaun._faces.single import SingleEnv
from leprechaun._faces.vector import MultiAgentVectorEnv, NativeVectorEnv
from leprechaun._native import CellGame as Game
from leprechaun.cell._engine import CellEngine


class CellEnv(SingleEnv[Game]):
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(CellEngine(Form(axes=0), agents=1, **settings), render_mode)


class CellVectorEnv(NativeVectorEnv[Game]):
    def __init__(self, num_envs: int = 1, **settings: Any) -> None:
        super().__init__(CellEngine, num_envs, agents=1, **settings)


def parallel_vector_env(
    num_envs: int = 1, agents: int = 4, **settings: Any
) -> MultiAgentVectorEnv[Game]:
    """A batch for self-play, with the settings of `gymnasium.make_vec`, and no opponents unless given."""
    return MultiAgentVectorEnv(CellEngine, num_envs, agents=agents, **{"opponents": (), **settings})
