"""A native batch with its settings."""

import itertools
from collections.abc import Mapping
from operator import index
from typing import Any

from leprechaun._config.recipe import (
    LEARNER,
    UNSWAPPED,
    Recipe,
    as_list,
    board_choices,
    number_choices,
    side_choices,
)
from leprechaun._config.settings import check_names, copied
from leprechaun._envs.options import BatchOptions
from leprechaun._games import Description
from leprechaun._native import Batch
from leprechaun._players.seating import Seating, side_names

FIXED_AT_THE_START = ("record", "render_mode")


class Engine:
    def __init__(
        self,
        game: Description,
        options: BatchOptions,
        agents: int,
        defaults: Mapping[str, Any],
        given: Mapping[str, Any],
    ) -> None:
        """`defaults` names every setting that this form of the environment takes."""
        check_names(given, defaults)
        if isinstance(agents, bool) or not hasattr(agents, "__index__"):
            raise TypeError(f"agents must be a whole number, not {type(agents).__name__}")
        if not 1 <= agents <= 256:
            raise ValueError(f"agents must be from 1 to 256, not {agents}")
        self.game, self.agents = game, index(agents)
        games = options.num_envs if hasattr(options.num_envs, "__index__") else 1
        self._seating = Seating(game, games, is_environment=True)
        self.settings = copied({**defaults, **given})
        self.recipe = self._write_recipe(self.settings, self.settings, None)
        self.batch = Batch(self.recipe, options._replace(record=self.settings["record"]))
        self.layout = self.batch.layout
        self._carried: set[str] = set()
        """The strategies whose play the actions are known to carry."""
        self.actions = game.actions(self.recipe.modes, self.layout["action_sizes"])

    def _write_recipe(
        self, settings: Mapping[str, Any], changed: Mapping[str, Any], old: Recipe | None
    ) -> Recipe:
        """Builds the recipe. Only the settings that have `changed` are read anew, so other files need not
        exist any more."""
        game, seated = self.game, dict(old.seated if old else {})
        kept = [each for name, each in seated.items() if name not in changed]
        seat = self._seating.entries if game.sides is None else self._seating.entry
        with self._seating.beside(kept if game.sides else itertools.chain(*kept)):
            seated |= {
                name: seat(settings[name], name) for name in game.seat_settings if name in changed
            }
        assistants = {
            name: mode
            for name, mode in (old.modes if old else {}).items()
            if isinstance(mode, game.Bot) and settings.get(name) and name not in changed
        }
        if settings["info"] not in ("result", "full"):
            raise ValueError(f"info must be one of result, full, not {settings['info']!r}")
        reward, board = settings["reward"], game.board_setting
        return Recipe(
            game.name,
            old.boards if old and board not in changed else board_choices(game, settings[board]),
            number_choices({name: settings[name] for name in game.numbers}),
            game.lineup(seated, LEARNER, self.agents),
            game.modes({**settings, **assistants}),
            self.agents,
            dict(reward) if isinstance(reward, Mapping) else {str(reward): 1.0},
            settings["info"] == "full",
            seated,
            side_choices(game, settings["team"]) if "team" in settings else UNSWAPPED,
        )

    def configure(self, changes: Mapping[str, Any]) -> None:
        if fixed := [
            name
            for name in changes
            if name in (*FIXED_AT_THE_START, "agents", *BatchOptions._fields)
        ]:
            raise ValueError(f"{fixed[0]} cannot be changed: make a new environment")
        check_names(changes, self.settings)
        settings = self.settings | copied(changes)
        try:
            recipe = self._write_recipe(settings, changes, self.recipe)
            self.batch.configure(recipe)
        except ValueError as error:
            raise ValueError(f"configure({', '.join(changes)}): {error}") from error
        self.settings, self.recipe = settings, recipe
        self._seating.drop_policies(recipe.lineup)
        self._carried.clear()
        self.layout = self.batch.layout

    def reset(
        self, seed: Any, mask: Any = None, games: Any = None, out: object = None
    ) -> tuple[dict[str, Any], Any]:
        if games is None:
            return self.batch.reset(seed, mask, None, out)
        try:
            games = [games] if isinstance(games, self.game.Game) else games
            return self.batch.reset(seed, mask, games, out)
        finally:
            self.layout = self.batch.layout

    def drawn(self, index: int) -> dict[str, Any]:
        recipe, board, numbers, lineup, is_swapped = self.batch.drawn(index, False)
        name = self.game.board_setting
        if board is None:
            position = self.batch.game(index, False)
            drawn = {name: getattr(position, name), **position.settings}
        else:
            drawn = {name: as_list(recipe.boards.given[board[0]])[board[1]]}
            for (number, choices), choice in zip(recipe.numbers.items(), numbers, strict=True):
                drawn[number] = choices.given[choice]
        players = {
            id(entry): entry.given[choice]
            for entry, choice in zip(recipe.lineup, lineup, strict=True)
        }
        for setting, seated in recipe.seated.items():
            is_list = isinstance(seated, list)
            drawn[setting] = (
                [players[id(entry)] for entry in seated] if is_list else players[id(seated)]
            )
        if recipe.swapped != UNSWAPPED:
            drawn["team"] = self.game.teams[is_swapped]
        return drawn

    def names(self, index: int, previous: bool = False) -> list[str]:
        """The names of the sides, for pictures and replays."""
        recipe, _, _, lineup, is_swapped = self.batch.drawn(index, previous)
        return side_names(self.game, recipe, lineup)[:: -1 if is_swapped else 1]

    def advice(self, strategy: str, partial: bool) -> Any:
        return self.actions.decode(self.advised_numbers(strategy, partial)[()])

    def advised_numbers(self, strategy: str, partial: bool) -> Any:
        if not (partial or strategy in self._carried):
            if loss := self.batch.loss_in_advice(strategy):
                raise ValueError(
                    f"the advice of {strategy} would lack {loss}. "
                    "To take what is left of it, pass partial=True"
                )
            self._carried.add(strategy)
        return self.batch.advice(strategy)

    def close(self) -> None:
        self._seating.close(self.recipe.lineup)
