import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Generic, TypeVar

ChoiceT = TypeVar("ChoiceT")
MOST_CHOICES = 1_000_000


class OneOf(dict[str, Any], Generic[ChoiceT]):
    """A board, a number of the rules or a seat that each game draws afresh, from its own seed.

    It is a dict, so that a Gymnasium spec or a run that holds one can be stored as JSON.

    Args:
        choices: What can be drawn. `None` leaves a CELL seat empty.
        weights: How likely each choice is, relative to the others. By default they are equal.
    """

    def __init__(self, choices: Iterable[ChoiceT], weights: Iterable[float] | None = None) -> None:
        listed = _listed(choices, "choices")
        match listed:
            # `dataclasses.asdict`, and so `EnvSpec.to_json`, rebuilds a dict from its items.
            case [("one_of", listed_before), ("weights", weights_before)]:
                listed, weights = listed_before, weights_before
        shares = [1.0] * len(listed) if weights is None else _listed(weights, "weights")
        if not listed:
            raise ValueError("a OneOf is empty: it needs at least one choice")
        if any(isinstance(choice, OneOf) for choice in listed):
            raise ValueError("a OneOf cannot hold another: list all their choices in one")
        if len(shares) != len(listed):
            raise ValueError(f"a OneOf has {len(listed)} choices and {len(shares)} weights")
        for index, weight in enumerate(shares):
            if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
                raise ValueError(
                    f"a OneOf's weights[{index}] must be a finite number, 0 or more, not {weight!r}"
                )
        shares = [float(weight) for weight in shares]
        if not 0 < sum(shares) < math.inf:
            raise ValueError("a OneOf's weights must have a finite sum above 0")
        super().__init__(one_of=listed, weights=shares)

    @property
    def choices(self) -> tuple[ChoiceT, ...]:
        return tuple(self["one_of"])

    @property
    def weights(self) -> tuple[float, ...]:
        return tuple(self["weights"])

    def __repr__(self) -> str:
        weights = "" if set(self.weights) == {1} else f", weights={self['weights']}"
        return f"OneOf({self['one_of']}{weights})"


def _listed(items: Any, name: str) -> list[Any]:
    # The order of a set differs from run to run, and so would the games.
    if isinstance(items, str | bytes | Mapping | set | frozenset) or not isinstance(
        items, Iterable
    ):
        raise TypeError(f"a OneOf's {name} must be a list, not {items!r}")
    listed = [item for item, _ in zip(items, range(MOST_CHOICES + 1), strict=False)]
    if len(listed) > MOST_CHOICES:
        raise ValueError(f"a OneOf has at most {MOST_CHOICES} {name}")
    return listed


def is_one_of(value: Any) -> bool:
    """Whether a value is a `OneOf`, also one that has been through JSON."""
    return isinstance(value, dict) and value.keys() == {"one_of", "weights"}


def as_one_of(value: Any) -> OneOf[Any]:
    """Treats a fixed value as a `OneOf` with a single choice."""
    return OneOf(value["one_of"], value["weights"]) if is_one_of(value) else OneOf([value])
