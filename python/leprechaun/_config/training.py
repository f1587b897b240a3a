"""What a game tells the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from leprechaun._config.task import Outcome
from leprechaun._statistics import Bounds

Arrays = Mapping[str, NDArray[Any]]


class Speech(NamedTuple):
    """Where the rows of an observation show talk by symbols."""

    heard: slice
    """The columns of what others have said."""
    speaks: int
    """The column that is 1 in a step of speech. Its actions are silence, then each symbol for each thing."""
    things: int
    symbols: int


class Training(ABC):
    best_obs: str
    """The observation from which the strongest agents come."""
    arena: Mapping[str, object]
    """The default boards and opponents of the best learner."""
    reward_scale = 1.0
    figure: str
    """The key of the info that the learning curve follows."""
    opponent_setting: str
    league: tuple[str, ...]
    """The strategies that a league starts with."""
    most_variety = 1.0
    """The largest share of a league's seats that may go to other players than the run's named opponents."""
    own_reward: str | None = None
    """The reward that pays each player of a team for its own doing, if the game has one."""
    exploiting: Mapping[str, object] = {}
    """The settings with which a best response learns to beat its opponent."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """The opponents of each table of the evaluation."""

    @abstractmethod
    def figures(self, outcomes: Sequence[Outcome], seat: int) -> dict[str, float]:
        """What the evaluation reports of one seat, beside whether it won."""

    @abstractmethod
    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        """How badly each ended game went for the learner, from 0 for the best result to 1 for the worst."""

    @abstractmethod
    def seeing_and_acting(
        self, obs: str, given: Mapping[str, object], has_task: bool
    ) -> dict[str, object]:
        """The default encoding settings of a new run with this observation."""

    @abstractmethod
    def ppo_for(self, obs: str, is_shared: bool) -> dict[str, object]:
        """The hyper-parameters that differ from the usual ones, in one process or in several."""

    def bounds(self, players: int) -> dict[str, Bounds]:
        """The least and the most of each of the `figures` that has bounds."""
        return {}

    def check(self, encoding: Mapping[str, object]) -> None:  # noqa: B027
        """Refuses an encoding that no trained policy can have."""

    def settings_to_imitate(self, strategy: str) -> list[dict[str, object]]:
        """Changes of settings to try, until one lets the learner's actions express that strategy's play."""
        return []

    def fixed_by(self, task: Mapping[str, object], obs: str) -> dict[str, object]:
        """A task's settings, for a learner with this observation."""
        return dict(task)

    def speech(self, labels: Sequence[str]) -> Speech | None:
        """Finds talk among the labels of an observation. `None` unless the learner talks by symbols."""
        return None

    def discounts_by_turn(self, obs: str) -> bool:
        """Whether `gamma` is for a turn of the game, and not for a decision."""
        return False
