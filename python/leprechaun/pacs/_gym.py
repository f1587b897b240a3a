"""PACS for Gymnasium."""

from typing import Any

from leprechaun._faces.engine import Form
from leprechaun._faces.single import SingleEnv
from leprechaun._faces.vector import MultiAgentVectorEnv, NativeVectorEnv
from leprechaun._native import PacsGame as Game
from leprechaun.pacs._engine import PacsEngine


class PacsEnv(SingleEnv[Game]):
    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(PacsEngine(Form(axes=0), **settings), render_mode)


class PacsVectorEnv(NativeVectorEnv[Game]):
    def __init__(self, num_envs: int = 1, **settings: Any) -> None:
        super().__init__(PacsEngine, num_envs, **settings)


def parallel_vector_env(num_envs: int = 1, **settings: Any) -> MultiAgentVectorEnv[Game]:
    """A batch in which Python plays white (agent 0) and black (1). The team with the go is `active`."""
    return MultiAgentVectorEnv(PacsEngine, num_envs, **settings)
