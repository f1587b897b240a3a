"""Players as the native code takes them, for the games of one batch.

An agent's object plays one seat of one game at a time. Any further seat or game gets a deep copy.
"""

import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from leprechaun._config.one_of import is_one_of
from leprechaun._config.recipe import Choices, Recipe
from leprechaun._games import Description
from leprechaun._players.agents import AgentSeat
from leprechaun._players.ensembles import Ensemble, each_member
from leprechaun._players.loading import resolve
from leprechaun._players.members import Member, Seat
from leprechaun._players.policy import Batched, PolicySeat
from leprechaun._players.spec import name_of

_IN_AN_ENVIRONMENT: weakref.WeakValueDictionary[int, AgentSeat] = weakref.WeakValueDictionary()


class Seating:
    def __init__(self, game: Description, games: int, is_environment: bool) -> None:
        self._game, self._games, self._is_environment = game, games, is_environment
        self._policies: list[PolicySeat] = []
        self._seats: list[object] = []
        self._token = object()

    @contextmanager
    def beside(self, kept: Iterable[Choices]) -> Iterator[None]:
        """Seats a new lineup within the block. The objects of the old one are free to sit again, except
        those `kept`."""
        self._seats = list(seats_of(kept))
        try:
            yield
        finally:
            self._seats = []

    def drop_policies(self, lineup: Iterable[Choices]) -> None:
        """Forgets the policies that this lineup no longer has."""
        seated = set(map(id, seats_of(lineup)))
        self._policies = [policy for policy in self._policies if id(policy) in seated]

    def entry(self, player: object, where: str) -> Choices:
        return Choices.of(player, lambda choice: self._side(choice, where))

    def entries(self, players: object, where: str) -> list[Choices]:
        if isinstance(players, str) or is_one_of(players) or not isinstance(players, Iterable):
            raise TypeError(
                f"{where} must be a list with an entry for each seat, such as ['planner', 'greedy'], "
                f"not {players!r}"
            )
        return [self.entry(player, f"{where}[{seat}]") for seat, player in enumerate(players)]

    def close(self, lineup: Iterable[Choices] = ()) -> None:
        for seat in (seat for seat in [*self._seats, *seats_of(lineup)] if isinstance(seat, Seat)):
            seat.close()
        for key, seat in list(_IN_AN_ENVIRONMENT.items()) if self._is_environment else ():
            if seat.owner is self._token:
                del _IN_AN_ENVIRONMENT[key]

    def _side(self, given: object, where: str) -> object:
        if given is None and self._game.sides is None:
            return None
        shared: dict[object, object] = {}
        seated = each_member(resolve(self._game, given, where), lambda one: self._seat(one, shared))
        if isinstance(seated, Ensemble):
            return tuple(zip(seated.members, seated.speech, strict=True))
        return seated

    def _seat(self, member: object, shared: dict[object, object]) -> object:
        if not isinstance(member, Member):
            return member
        if isinstance(member, Batched):  # its slots keep its seats apart
            for known in (known for known in self._policies if known.policy is member.policy):
                return known
        seat = member.seat(self._games, shared)
        if isinstance(seat, PolicySeat):
            self._policies.append(seat)
        elif isinstance(seat, AgentSeat) and seat.lasting:
            places = self._games if self._is_environment and not seat.is_batched else 1
            if places > 1 or not self._claim(seat):
                seat.lasting = [seat.member.new() for _ in range(places)]
        self._seats.append(seat)
        return seat

    def _claim(self, seat: AgentSeat) -> bool:
        agent, seat.owner = _holder(seat.lasting[0]), self._token
        others = (other.lasting for other in self._seats if isinstance(other, AgentSeat))
        if any(agent is _holder(each) for lasting in others for each in lasting):
            return False
        if self._is_environment:
            if _IN_AN_ENVIRONMENT.get(id(agent), seat).owner is not self._token:
                return False
            _IN_AN_ENVIRONMENT[id(agent)] = seat
        return True


def _holder(agent: object) -> object:
    """The object that holds an agent's memory. Each mention of a bound method makes a new method object."""
    return getattr(agent, "__self__", agent)


def seats_of(lineup: Iterable[Choices]) -> Iterator[object]:
    """All that the native code may seat. A team by role is a tuple of seats, each with its speech."""
    for choice in (choice for entry in lineup for choice in entry.native):
        yield from (seat for seat, _ in choice) if isinstance(choice, tuple) else [choice]


def each_seat(lineup: Iterable[Choices], change: Callable[[object], object]) -> list[Choices]:
    def changed(choice: object) -> object:
        if isinstance(choice, tuple):
            return tuple((change(seat), speech) for seat, speech in choice)
        return change(choice)

    return [entry._replace(native=list(map(changed, entry.native))) for entry in lineup]


def side_names(game: Description, recipe: Recipe, drawn: Sequence[int]) -> list[str]:
    chosen = [entry.given[choice] for entry, choice in zip(recipe.lineup, drawn, strict=True)]
    return game.side_names([name_of(player) for player in chosen if player is not None])
