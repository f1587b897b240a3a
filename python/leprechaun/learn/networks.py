"""Networks that suit the games, for plain torch and, through `ActorCritic`, for `MaskablePPO`.

Each game's own are found here too: `BoardNetwork`, `EntitiesNetwork` and `HexConv2d` of CELL, and
`DestinationsNetwork` and `MazeNetwork` of PACS. They need the extra `train`.
"""

from typing import Any

from leprechaun._games import games_with
from leprechaun._networks import Network, VectorNetwork, network_for
from leprechaun.learn._network import ActorCritic

_OF_THE_GAMES = {
    name: getattr(game.networks, name)
    for game in games_with("networks")
    for name in game.networks.PUBLIC
}

__all__ = ["ActorCritic", "Network", "VectorNetwork", "network_for"]
__all__.extend(_OF_THE_GAMES)


def __getattr__(name: str) -> Any:
    if name not in _OF_THE_GAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _OF_THE_GAMES[name]


def __dir__() -> list[str]:
    return __all__
