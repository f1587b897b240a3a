"""Players as the native code takes them, for the games of one batch."""

import warnings
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from leprechaun._config.one_of import is_one_of
from leprechaun._config.recipe import Choices, Recipe
from leprechaun._games import Description
from leprechaun._players.ensembles import Ensemble, each_member
from leprechaun._players.kinds import AgentObject, Native, PolicyPlayer, Use, name_of, resolve
from leprechaun._players.seats import SeatedAgent, SeatedPolicy
from leprechaun._players.workers import Watch

_IN_AN_ENVIRONMENT: weakref.WeakValueDictionary[int, SeatedAgent] = weakref.WeakValueDictionary()


class Seating:
    """With `copies`, no two seats or environments share an agent, since it may have a memory."""

    def __init__(self, game: Description, games: int, copies: bool) -> None:
        self._game, self._games, self._copies = game, games, copies
        self._policies: list[SeatedPolicy] = []
        self._batched: dict[int, SeatedAgent] = {}
        self._claim = object()
        self._taken: list[Any] = []

    @contextmanager
    def beside(self, kept: Iterable[Choices]) -> Iterator[None]:
        """For a new lineup. An agent of the old one is free to sit again, unless it is among `kept`."""
        self._taken = list(seats_of(kept))
        try:
            yield
        finally:
            self._taken = []

    def entry(self, player: Any, where: str, watch: Watch | None = None) -> Choices:
        return Choices.of(player, lambda choice: self._seat(choice, where, watch))

    def entries(self, players: Any, where: str, watches: Sequence[Watch] = ()) -> list[Choices]:
        if isinstance(players, str) or is_one_of(players) or not hasattr(players, "__iter__"):
            raise TypeError(
                f"{where} must be a list with an entry for each seat, such as ['greedy', 'random'], "
                f"not {players!r}"
            )
        return [
            self.entry(player, f"{where}[{seat}]", watches[seat] if watches else None)
            for seat, player in enumerate(players)
        ]

    def keep_only(self, lineup: Sequence[Choices]) -> None:
        """Lets go of the policies that a league has dropped."""
        seated = set(map(id, seats_of(lineup)))
        self._policies = [policy for policy in self._policies if id(policy) in seated]

    def close(self) -> None:
        for agent, seat in list(_IN_AN_ENVIRONMENT.items()):
            if seat.claim is self._claim:
                del _IN_AN_ENVIRONMENT[agent]

    def _seat(self, given: Any, where: str, watch: Watch | None) -> Any:
        if given is None and self._game.sides is None:
            return None
        match player := resolve(self._game, given, where):
            case Native(bot):
                return bot
            case Ensemble():
                seated: Any = each_member(player, lambda member: self._seat(member, where, watch))
                return tuple(zip(seated.members, seated.speech, strict=True))
            case PolicyPlayer(policy):
                if not any(seated.policy is policy for seated in self._policies):
                    self._policies.append(SeatedPolicy(player, self._games, watch))
                return next(seated for seated in self._policies if seated.policy is policy)
            case AgentObject(agent, Use.ALL_GAMES_AT_ONCE):
                return self._batched.setdefault(id(agent), SeatedAgent(player, watch))
            case AgentObject(agent, Use.ITSELF) if self._copies:
                return self._alone(agent, SeatedAgent(player, watch))
            case _:
                return SeatedAgent(player, watch)

    def _alone(self, agent: Any, seat: SeatedAgent) -> SeatedAgent:
        if self._games == 1:
            seat.claim = self._claim
            own = _IN_AN_ENVIRONMENT.setdefault(id(agent), seat)
            if own.claim is self._claim and not any(own is taken for taken in self._taken):
                self._taken.append(own)
                return own
        try:
            return seat.copied_for(self._games)
        except TypeError as error:
            if self._games > 1:
                raise TypeError(
                    f"{name_of(agent)} cannot be copied for each game: {error}"
                ) from error
            warnings.warn(f"{name_of(agent)} cannot be copied, so its seats share it", stacklevel=2)
            return seat


def seats_of(lineup: Iterable[Choices]) -> Iterator[Any]:
    """All that the native code may seat. A team by role is a tuple of seats, each with its speech."""
    for choice in (choice for entry in lineup for choice in entry.native):
        yield from (seat for seat, _ in choice) if isinstance(choice, tuple) else [choice]


def side_names(game: Description, recipe: Recipe, drawn: Sequence[int]) -> list[str]:
    chosen = [entry.given[choice] for entry, choice in zip(recipe.lineup, drawn, strict=True)]
    return game.side_names([name_of(player) for player in chosen if player is not None])
