"""The forms of CELL in which Python plays several seats."""

from typing import TYPE_CHECKING, Any

from leprechaun._config.settings import takes
from leprechaun._envs.options import BatchSettings
from leprechaun._envs.self_play import MultiAgentVectorEnv
from leprechaun._extras import require_pettingzoo
from leprechaun.cell._description import CELL, SELF_PLAY, Settings
from leprechaun.cell._native import Game

if TYPE_CHECKING:
    from leprechaun.cell._zoo import CellAECEnv, CellParallelEnv


@takes(Settings, BatchSettings, opponents=())
def parallel_vector_env(
    num_envs: int = 1, agents: int = 4, **settings: Any
) -> MultiAgentVectorEnv[Game]:
    """A batch for self-play, in which the agents take the first seats."""
    return MultiAgentVectorEnv(CELL, num_envs, agents, SELF_PLAY, settings)


@takes(Settings, opponents=())
def parallel_env(agents: int = 2, **settings: Any) -> "CellParallelEnv":
    """Agents `player_0`, `player_1` and so on, who take the first seats."""
    require_pettingzoo()
    from leprechaun.cell._zoo import CellParallelEnv

    return CellParallelEnv(agents, **settings)


@takes(Settings, opponents=())
def env(agents: int = 2, **settings: Any) -> "CellAECEnv":
    """`parallel_env`, with the agents choosing in turn. Nobody sees another's choice."""
    parallel = parallel_env(agents, **settings)
    from leprechaun.cell._zoo import CellAECEnv

    return CellAECEnv(parallel)
