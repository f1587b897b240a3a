"""What a game tells the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class Training(ABC):
    settings: Mapping[str, Any] = {}
    ppo: Mapping[str, Any] = {}
    reward_scale = 1.0
    figure: str
    """The key of the info that the learning curve follows."""
    opponent_setting: str
    league: tuple[str, ...]
    """The strategies that a league starts with."""
    own_reward: str | None = None
    """The reward that pays each player of a team for its own doing, if the game has one."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """The opponents of each table of the evaluation."""

    @abstractmethod
    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        """For games that have ended: from 0 for the best result to 1 for the worst."""

    def check(self, encoding: Mapping[str, object]) -> None:  # noqa: B027
        """Refuses an encoding that no trained policy can have."""

    def settings_to_imitate(self, strategy: str) -> list[dict[str, object]]:
        """Changes of which one may let the learner's actions carry that strategy's play."""
        return []

    def settings_for(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Where a new run's defaults differ from the environment's."""
        return dict(self.settings)

    def fixed_by(self, task: Mapping[str, Any], obs: str | None) -> dict[str, Any]:
        """A task's settings, for a learner with this observation."""
        return dict(task)

    def settings_for_tasks(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """How the reference learner of a benchmark's tasks sees and acts, unless it is told."""
        return {}

    def discounts_by_turn(self, settings: Mapping[str, Any]) -> bool:
        """Whether `gamma` is for a turn of the game, and not for a decision."""
        return False

    def ppo_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self.ppo)
