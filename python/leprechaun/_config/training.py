"""What a game tells the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class Training(ABC):
    settings: Mapping[str, Any] = {}
    """Where training's defaults differ from the environment's."""
    ppo: Mapping[str, Any] = {}
    reward_scale = 1.0
    figure: str
    """The key of the info that the learning curve follows."""
    opponent_setting: str
    league: tuple[str, ...]
    """The strategies that a league starts with."""
    has_own_rewards = False
    """Whether an agent is a team whose players can each be paid for their own doing."""

    @abstractmethod
    def tables(self) -> dict[str, Any]:
        """The opponents of each table of the evaluation."""

    @abstractmethod
    def defeat(self, info: Arrays, players: int) -> NDArray[Any]:
        """For games that have ended: from 0 for the best result to 1 for the worst."""

    @abstractmethod
    def metadata(self, settings: Mapping[str, Any]) -> dict[str, str]:
        """What a native policy must know of the settings that it learned under."""

    def settings_for_tasks(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """How the reference learner of a benchmark's tasks sees and acts, unless it is told."""
        return {}

    def ppo_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self.ppo)

    def own_rewards(self, info: Arrays, settings: Mapping[str, Any]) -> NDArray[Any]:
        """For each game and each player of the team. Only with `has_own_rewards`."""
        raise NotImplementedError
