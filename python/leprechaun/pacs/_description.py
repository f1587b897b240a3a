"""PACS's settings, and what shared code needs to know of it."""

from collections.abc import Mapping, Sequence
from os import PathLike
from types import MappingProxyType
from typing import Annotated, Any, TypedDict

import numpy as np

from leprechaun._config.one_of import OneOf, as_one_of
from leprechaun._config.recipe import as_list
from leprechaun._config.settings import About
from leprechaun._envs.options import CommonSettings
from leprechaun._games import Answer, Description, Outcome, SeatT, Tape
from leprechaun._players.ensembles import assemble
from leprechaun._players.spec import name_of
from leprechaun.pacs import _native

TEAMS = ("white", "black")
MODES = ("obs", "talk", "symbols", "code", "reports", "eavesdrop")
USUAL_SYMBOLS = 5
MazeSource = _native.Maze | str | PathLike[str]
Mazes = MazeSource | Sequence[MazeSource] | OneOf[Any]
Whole = int | OneOf[int]
Rate = float | OneOf[float]


class Numbers(TypedDict, total=False):
    max_turns: Annotated[Whole, About(200, "The game ends after this turn.")]
    ghosts: Annotated[
        Whole | Sequence[int], About(1, "At the start: a number, or white's and black's.")
    ]
    max_ghosts: Annotated[Whole, About(3, "A team with this many gains no more.")]
    apple_rate: Annotated[Rate, About(0.5, "The chance of a new apple in a turn.")]
    bonus_rate: Annotated[Rate, About(0.1, "The chance of a new bonus in a turn.")]
    ghost_rate: Annotated[Rate, About(0.04, "The chance of a new ghost for a team in a turn.")]
    apple_points: Annotated[Whole, About(1, "For each apple delivered.")]
    bonus_points: Annotated[Whole, About(1, "For each bonus picked up.")]
    kill_points: Annotated[Whole, About(2, "For each death of an opponent.")]
    radius: Annotated[Whole, About(3, "How far eaters and explorers see through walls.")]
    hearing: Annotated[
        str | OneOf[str], About("all", 'With "team", opponents hear no message of a team.')
    ]


class SelfPlaySettings(CommonSettings, Numbers, total=False):
    maze: Annotated[
        Mazes,
        About("orchard", 'A name, a path, a Maze or "generated", or a list or OneOf of them.'),
    ]
    obs: Annotated[
        str, About("board", f"One of {', '.join(name for name, *_ in _native.OBSERVATIONS)}.")
    ]
    talk: Annotated[
        bool, About(False, "Whether an action has a message, or with destinations, symbols.")
    ]
    symbols: Annotated[
        int | None, About(None, "With destinations and talk, how many there are. By default, 5.")
    ]
    code: Annotated[
        str, About("chosen", 'With symbols, "fixed" speaks for the agent, which only listens.')
    ]
    reports: Annotated[
        bool | None,
        About(None, "With destinations and no talk, False stops the players' reports."),
    ]
    eavesdrop: Annotated[bool, About(False, "Whether they also read the other team's reports.")]
    reward: Annotated[
        str | Mapping[str, float],
        About("lead", '"lead" or "own", or weights over those and the counts of events.'),
    ]


class Settings(SelfPlaySettings, total=False):
    team: Annotated[
        str | OneOf[str], About("white", 'The agent\'s colour: "white", "black" or a OneOf.')
    ]
    control: Annotated[
        str | Sequence[str], About(tuple(_native.ROLES), "The roles that the agent plays.")
    ]
    teammates: Annotated[
        Any, About("greedy", "Who plays its team's other roles: a player, or a OneOf of them.")
    ]
    opponent: Annotated[
        Any, About("greedy", "Who plays the other team: a player, or a OneOf of them.")
    ]


def next_move(tape: Tape) -> tuple[int, str | None]:
    if "act" in (entry := next(tape)):
        return entry["act"], None
    return next(tape)["act"], entry["say"] if "say" in entry else entry["pairs"][0]


class Pacs(Description):
    name = "pacs"
    board_setting = "maze"
    default_board = "orchard"
    numbers = tuple(Numbers.__annotations__)
    size_numbers = ("ghosts", "max_ghosts")
    shaping_settings = ("obs", "talk", "symbols")
    seat_settings = ("teammates", "opponent")
    outsider_settings = MappingProxyType({"team": "white", "control": "eater"})
    settings = Settings
    versions = (
        {},
        {
            "obs": "destinations",
            "maze": "generated",
            "team": OneOf(TEAMS),
            "reward": "own",
            "info": "full",
        },
    )
    sides = 2
    teams = TEAMS
    roles = tuple(_native.ROLES)
    teammates_setting = "teammates"
    render_fps = 12
    statuses = ("won", "lost", "drawn", "disqualified")
    taped_actions = ("say", "pairs", "act")

    def encoding(self, settings: Mapping[str, Any]) -> dict[str, object]:
        has_symbols = settings["obs"] == "destinations" and settings["talk"]
        found = {name: settings[name] for name in MODES} | {"control": as_list(settings["control"])}
        if found["reports"] is None:
            found["reports"] = not has_symbols
        if has_symbols and found["symbols"] is None:
            found["symbols"] = USUAL_SYMBOLS
        if settings["obs"] != "destinations":  # the others have a place for each ghost's message
            counts = [as_one_of(settings[name]).choices for name in self.size_numbers]
            found["max_ghosts"] = max(np.max(count).item() for each in counts for count in each)
        return found

    def modes(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """A learner shares its team by `control`. A policy leaves all but its `roles` to `greedy`."""
        has_teammates = settings.get("teammates") is not None
        if not (control := as_list(settings.get("control", self.roles))):
            raise ValueError(f"control must name at least one of {', '.join(_native.ROLES)}")
        return {
            **{name: settings[name] for name in MODES},
            "control": control if has_teammates else [],
            "roles": _native.ROLES if has_teammates else control,
        }

    def lineup(self, seated: Mapping[str, Any], learner: SeatT, agents: int) -> list[SeatT]:
        return [seated["teammates"], seated["opponent"], learner] if seated else [learner] * 2

    def with_outsider(self, outsider: Any, settings: Mapping[str, Any]) -> tuple[int, list[Any]]:
        team, roles = settings["team"], as_list(settings["control"])
        if team not in TEAMS:
            raise ValueError(f"team must be white or black, not {team!r}")
        if not roles or not set(roles) <= set(self.roles):
            raise ValueError(f"control must name some of {', '.join(self.roles)}, not {roles}")
        own = assemble(self.roles, settings["teammates"], dict.fromkeys(roles, outsider), name_of)
        players = [outsider if set(roles) == set(self.roles) else own, settings["opponent"]]
        return TEAMS.index(team), players if team == TEAMS[0] else players[::-1]

    def is_one_player(self, settings: Mapping[str, Any]) -> bool:
        return as_list(settings["control"]) in [[role] for role in self.roles[:-1]]

    def outcomes(self, game: _native.Game, forfeits: Mapping[int, str]) -> list[Outcome]:
        def outcome(team: int) -> Outcome:
            own = game.score[team]
            if team in forfeits:
                return Outcome(2, "disqualified", game.turn, own, forfeits[team])
            lead = 1 if forfeits else own - game.score[1 - team]
            status = "won" if lead > 0 else "lost" if lead < 0 else "drawn"
            return Outcome(1 + (lead < 0), status, game.turn, own)

        return [outcome(0), outcome(1)]

    def answers(self, game: _native.Game, tape: Tape) -> list[Answer]:
        player, (action, message) = str(game.to_act), next_move(tape)
        side = TEAMS.index(player.partition("_")[0])
        return [Answer(side, player, action if message is None else (action, message))]

    def side_names(self, names: list[str]) -> list[str]:
        return [names[2], names[1]] if len(names) == 3 else names

    def player_names(self, players: int, agents: int, team: Any = None) -> tuple[str, ...]:
        *roles, ghost = _native.ROLES
        roles += [f"{ghost}_{slot}" for slot in range(players // 2 - len(roles))]
        teams = TEAMS[:agents] if team is None else set(as_one_of(team).choices)
        if len(teams) > agents:
            return tuple(roles)
        return tuple(f"{team}_{role}" for team in teams for role in roles)


PACS = Pacs(_native, _native.Maze)
