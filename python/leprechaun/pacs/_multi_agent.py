"""The forms of PACS in which Python plays both teams."""

from typing import TYPE_CHECKING, Any

from leprechaun._config.settings import defaults, takes
from leprechaun._envs.options import BatchSettings
from leprechaun._envs.self_play import MultiAgentVectorEnv
from leprechaun._extras import require_pettingzoo
from leprechaun.pacs._description import PACS, SelfPlaySettings
from leprechaun.pacs._native import Game

if TYPE_CHECKING:
    from leprechaun.pacs._zoo import PacsAECEnv


@takes(SelfPlaySettings, BatchSettings)
def parallel_vector_env(num_envs: int = 1, **settings: Any) -> MultiAgentVectorEnv[Game]:
    """A batch in which Python plays white (agent 0) and black (1). The team with the go is `active`."""
    return MultiAgentVectorEnv(PACS, num_envs, 2, defaults(SelfPlaySettings), settings)


@takes(SelfPlaySettings)
def env(**settings: Any) -> "PacsAECEnv":
    """One agent a player and a ghost slot, each paid its team's reward. An empty slot gets no goes."""
    require_pettingzoo()
    from leprechaun.pacs._zoo import PacsAECEnv

    return PacsAECEnv(**settings)
