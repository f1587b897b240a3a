"""What the models of one side say and cost in one game, for those who keep results."""

import copy
import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from leprechaun._players.ensembles import each_choice, each_member, members_of
from leprechaun._players.kinds import AgentObject, Native, Use
from leprechaun.text._agent import COUNTS, Agent, Line

NO_MOVE_SECONDS = "a server's delay is no fault of its model, so it has a timeout of its own"


class Models(NamedTuple):
    """Those among the members of one player."""

    settings: list[dict[str, Any]]
    connections: int
    has_limit: bool
    are_alone: bool
    """Whether all other members are native, so that its games can share a process."""

    @classmethod
    def of(cls, player: Any) -> "Models | None":
        members = members_of(player)
        agents = list(dict.fromkeys(filter(None, map(agent_of, members))))
        if not agents:
            return None
        return cls(
            [agent.settings for agent in agents],
            min(getattr(agent.ask, "connections", 1) for agent in agents),
            any(getattr(agent.ask, "max_calls", None) is not None for agent in agents),
            all(isinstance(member, Native) or agent_of(member) for member in members),
        )


def agent_of(member: Any) -> Agent | None:
    is_model = isinstance(member, AgentObject) and isinstance(member.agent, Agent)
    return member.agent if is_model else None


class Minutes:
    """`player` is the one given, with agents of its own."""

    def __init__(self, player: Any) -> None:
        self._agents: list[Agent] = []
        self.player = each_choice(player, self._seat)

    def _seat(self, player: Any) -> Any:
        def fresh(member: Any) -> Any:
            if not agent_of(member):
                return member
            self._agents.append(agent := copy.deepcopy(member.agent))
            agent._forget()
            return replace(member, agent=agent, use=Use.ITSELF)

        return each_member(player, fresh)

    @property
    def lines(self) -> list[Line]:
        return [line for agent in self._agents for line in agent.transcript]


def total(counts: Iterable[Mapping[str, Any]]) -> dict[str, int]:
    listed = list(counts)
    return {name: sum(each.get(name, 0) for each in listed) for name in COUNTS}


def in_order(sides: Iterable[list[Line]]) -> list[Line]:
    return sorted((line for lines in sides for line in lines), key=lambda line: line["turn"])


def notes(name: str, settings: list[dict[str, Any]], counts: Mapping[str, int]) -> list[str]:
    shown = ", ".join(f"{count:,} {key.replace('_', ' ')}" for key, count in counts.items())
    return [f"{name} is {', '.join(map(json.dumps, settings))}", f"{name} had {shown}"]
