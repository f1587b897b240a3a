"""Players as the native code takes them, for the games of one batch."""

import copy
import warnings
import weakref
from collections.abc import Sequence
from typing import Any

from leprechaun._games import Description
from leprechaun._one_of import is_one_of
from leprechaun._players import Maker, name_of, resolve
from leprechaun._policy import BatchedPolicy, SeatedPolicy
from leprechaun._recipe import Choices, Recipe


class AgentByPlace:
    """One agent for each place in a batch, which keeps its memory from game to game."""

    def __init__(self, agents: list[Any]) -> None:
        self.agents = agents

    def __call__(self, game: int, deal: int) -> Any:
        return self.agents[game % len(self.agents)]


class AgentByGame:
    """A new agent for each game."""

    def __init__(self, maker: Maker) -> None:
        self._maker = maker
        self._current: dict[int, tuple[int, Any]] = {}

    def __call__(self, game: int, deal: int) -> Any:
        if game not in self._current or self._current[game][0] != deal:
            self._current[game] = deal, self._maker()
        return self._current[game][1]


_IN_AN_ENVIRONMENT: weakref.WeakValueDictionary[int, AgentByPlace] = weakref.WeakValueDictionary()


class Seating:
    """With `copies`, no two seats or environments share an agent, since it may have a memory."""

    def __init__(self, game: Description, games: int, copies: bool) -> None:
        self._game, self._games, self._copies = game, games, copies
        self._policies: list[SeatedPolicy] = []
        self._claims: list[int] = []

    def entry(self, player: Any, where: str) -> Choices:
        return Choices.of(player, lambda choice: self._seat(choice, where))

    def entries(self, players: Any, where: str) -> list[Choices]:
        if isinstance(players, str) or is_one_of(players) or not hasattr(players, "__iter__"):
            raise TypeError(
                f"{where} must be a list with an entry for each seat, such as ['greedy', 'random'], "
                f"not {players!r}"
            )
        return [self.entry(player, f"{where}[{seat}]") for seat, player in enumerate(players)]

    def keep_only(self, lineup: Sequence[Choices]) -> None:
        """Lets go of the policies that a league has dropped."""
        seated = {id(native) for entry in lineup for native in entry.native}
        self._policies = [policy for policy in self._policies if id(policy) in seated]

    def close(self) -> None:
        while self._claims:
            _IN_AN_ENVIRONMENT.pop(self._claims.pop(), None)

    def _seat(self, given: Any, where: str) -> Any:
        if given is None and self._game.sides is None:
            return None
        player = resolve(self._game, given, where)
        if isinstance(player, self._game.Bot):
            return player
        if isinstance(player, Maker):
            return AgentByGame(player)
        if isinstance(player, BatchedPolicy):
            if not any(seated.policy is player for seated in self._policies):
                self._policies.append(SeatedPolicy(player, self._games))
            return next(seated for seated in self._policies if seated.policy is player)
        if not self._copies:
            return AgentByPlace([player])
        if self._games == 1 and id(player) not in _IN_AN_ENVIRONMENT:
            self._claims.append(id(player))
            return _IN_AN_ENVIRONMENT.setdefault(id(player), AgentByPlace([player]))
        return self._copied(player)

    def _copied(self, agent: Any) -> AgentByPlace:
        try:
            return AgentByPlace([copy.deepcopy(agent) for _ in range(self._games)])
        except TypeError as error:
            if self._games > 1:
                raise TypeError(
                    f"{name_of(agent)} cannot be copied for each game: {error}"
                ) from error
            warnings.warn(f"{name_of(agent)} cannot be copied, so its seats share it", stacklevel=2)
            return AgentByPlace([agent])


def side_names(game: Description, recipe: Recipe, drawn: Sequence[int]) -> list[str]:
    chosen = [entry.given[choice] for entry, choice in zip(recipe.lineup, drawn, strict=True)]
    return game.side_names([name_of(player) for player in chosen if player is not None])
