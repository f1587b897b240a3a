"""A function from a batch of observations to actions, seated at games as a player."""

import functools
import hashlib
import secrets
import weakref
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from leprechaun._config.encoding import Encoding, usual_encoding
from leprechaun._config.settings import copied
from leprechaun._games import Description
from leprechaun._players.members import Member, Seat, Traits, identity_of

Ints = NDArray[np.int64]


class Context(dict[str, Any]):
    """An array each of `slot`, `first` and `seed`, as keys and as attributes."""

    @property
    def slot(self) -> Ints:
        """Which player of which game: the index of its memory."""
        return np.asarray(self["slot"])

    @property
    def first(self) -> NDArray[np.bool_]:
        """Whether this is its first decision of a game."""
        return np.asarray(self["first"])

    @property
    def seed(self) -> Ints:
        """For sampling. It differs between decisions, and is the same when a game is played again."""
        return np.asarray(self["seed"])


def observe_views(game: Description, views: Sequence[Any], **settings: Any) -> dict[str, Any]:
    """An encoding takes longer to make than a few views take to observe, so the usual ones are kept."""
    is_usual = len(settings) == 2 and all(type(value) in (str, bool) for value in settings.values())
    encoding = usual_encoding(game, **settings) if is_usual else Encoding.of(game, settings)
    return encoding.observe(views)


class Slots:
    """A range of a policy's slots. They are free again once nobody holds this object."""

    def __init__(self, start: int, count: int) -> None:
        self.start, self.end = start, start + count

    def __deepcopy__(self, memo: object) -> Self:
        return self


class BatchedPolicy:
    _game: Description
    _has_memory = True
    _file: Path | None = None
    """Where its weights came from, if that is known."""
    _weights: "Callable[[BatchedPolicy], bytes | None] | None" = None
    """For a run's policy: gives its weights, if those alone decide how it plays."""
    _seated: "Callable[[BatchedPolicy, Sequence[str]], object] | None" = None
    """For a run's policy: gives the player that the run's name stands for, in some roles."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        context: bool = False,
        name: str | None = None,
        **settings: Any,
    ) -> None:
        if not callable(function):
            raise TypeError(f"a Policy needs a function, not {type(function).__name__}")
        if not isinstance(context, bool | np.bool_):
            raise TypeError(f"context must be True or False, not {context!r}")
        if not isinstance(name, str | None):
            raise TypeError(f"name must be a string, not {name!r}")
        self.name = name
        """What results and replays call it."""
        self.function, self.context, self.settings = function, context, copied(settings)
        self._encoding = self._encoding_of(self.settings)
        self._slots: weakref.WeakSet[Slots] = weakref.WeakSet()

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_slots": list(self._slots)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _slots=weakref.WeakSet(state["_slots"]))

    def _encoding_of(self, settings: Mapping[str, Any]) -> Encoding:
        return Encoding.of(self._game, settings)

    def _reserve(self, count: int) -> Slots:
        """Reserves the lowest slots that are free, so that no two games ever share a memory."""
        start = 0
        for taken in sorted(self._slots, key=lambda slots: slots.start):
            if start + count > taken.start:
                start = max(start, taken.end)
        self._slots.add(slots := Slots(start, count))
        return slots

    @property
    def _function_name(self) -> str:
        return self.name or getattr(self.function, "__name__", type(self.function).__name__)

    def _ask(self, observations: dict[str, Any], context: Context | None) -> Ints:
        """A row of whole numbers for each observation."""
        rows, actions = len(observations["action_mask"]), self._encoding.actions
        answer = (
            self.function(observations, context) if self.context else self.function(observations)
        )
        numbers, parts = np.asarray(actions.encode(answer)), len(actions.sizes)
        shape = (rows, parts) if parts > 1 else (rows,)
        if numbers.dtype.kind not in "iu" or numbers.shape != shape:
            raise ValueError(
                f"the policy {self._function_name} must return whole numbers of shape {shape}, "
                f"not {numbers.dtype} {numbers.shape}"
            )
        return np.ascontiguousarray(numbers.reshape(rows, parts), np.int64)

    def _act(self, views: Sequence[Any], context: Context | None = None) -> list[list[int]]:
        if self.context and context is None:
            if self._has_memory:
                raise ValueError(
                    "a view does not tell which game it is from: seat a policy with context=True "
                    "in play, an environment or a tournament"
                )
            slot, seed = np.arange(len(views)), secrets.randbits(62)
            context = Context(slot=slot, first=slot >= 0, seed=seed + slot)
        return list(self._ask(self._encoding.observe(views), context).tolist())


class Batched(Member):
    def __init__(self, policy: BatchedPolicy) -> None:
        self.policy = policy

    @functools.cached_property
    def traits(self) -> Traits:  # type: ignore[override]
        weights = self.policy._weights and self.policy._weights(self.policy)
        modes = [identity_of(mode) for mode in self.policy._encoding.modes.values()]
        identity = repr(modes), hashlib.sha256(weights or b"").hexdigest()
        return Traits(True, needs_main_thread=True, is_signed=bool(weights), identity=identity)

    def seat(self, games: int, shared: dict[object, object]) -> "PolicySeat":
        return PolicySeat(self.policy, games)


class PolicySeat(Seat):
    traits = Traits(is_batched=True)

    def __init__(self, policy: BatchedPolicy, games: int) -> None:
        self.policy, self._games, self._slots = policy, games, dict[int, Slots]()
        self.name, self.wants_context = str(policy._function_name), bool(policy.context)
        self.modes, self.extent = policy._encoding.modes, policy._encoding.room

    def __call__(self, observations: dict[str, Any], places: tuple[Ints, ...] | None) -> Ints:
        return self.policy._ask(observations, self._context(*places) if places else None)

    def _context(self, games: Ints, players: Ints, decisions: Ints, seeds: Ints) -> Context:
        present = np.bincount(players)
        for player in present.nonzero()[0].tolist():
            if player not in self._slots:
                self._slots[player] = self.policy._reserve(self._games)
            present[player] = self._slots[player].start
        return Context(slot=present[players] + games, first=decisions == 0, seed=seeds)
