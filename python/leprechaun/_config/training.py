"""What a game tells the trainer."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = Mapping[str, NDArray[Any]]


class Credit(ABC):
    """Pays each player of a learning team for its own doing. Arrays have a row for each game of a batch."""

    @abstractmethod
    def start(self, games: NDArray[np.bool_]) -> None:
        """These games have just been dealt."""

    @abstractmethod
    def pay(self, info: Arrays) -> NDArray[Any]:
        """For one step, from its full info: a column for each player."""

    def leavers(self, info: Arrays) -> NDArray[np.bool_] | bool:
        """The players whose place somebody new takes after this step."""
        return False


class Training(ABC):
    settings: Mapping[str, Any] = {}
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

    @abstractmethod
    def settings_of(self, metadata: Mapping[str, str]) -> dict[str, Any]:
        """The settings that `metadata` came from."""

    def settings_for(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Where a new run's defaults differ from the environment's."""
        return dict(self.settings)

    def fixed_by(self, task: Mapping[str, Any], obs: str | None) -> dict[str, Any]:
        """A task's settings, for a learner with this observation."""
        return dict(task)

    def settings_for_tasks(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """How the reference learner of a benchmark's tasks sees and acts, unless it is told."""
        return {}

    def ppo_for(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        return dict(self.ppo)

    def clock(self, info: Arrays) -> NDArray[Any] | None:
        """The turn of each game, if a discount is for a turn and not for a decision."""
        return None

    def credit(self, envs: Any, settings: Mapping[str, Any]) -> Credit:
        """Only with `has_own_rewards`."""
        raise NotImplementedError
