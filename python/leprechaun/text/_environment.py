"""A game as TRL's `GRPOTrainer` takes it."""

from collections.abc import Callable
from numbers import Integral
from typing import Any

from leprechaun._games import game_called
from leprechaun._live import LiveGame, live_settings
from leprechaun.text._replies import ACTION_LINE, action_in

HOW_TO_PLAY = (
    "To play, call the tool act with exactly one action. It answers with what you see next."
)


class Environment:
    """For `GRPOTrainer(environment_factory=lambda: text.Environment("cell"))`. The model plays one seat,
    or one role of a team, by calling `act`.

    Args:
        game: `"cell"` or `"pacs"`.
        settings: The board, the numbers of the rules and the other players, as the game's environment
            takes them. In PACS also `team`, and `control`, which is the eater by default.
    """

    def __init__(self, game: str, **settings: Any) -> None:
        self._game = game_called(game)
        self._settings = live_settings(self._game, settings)
        if not self._game.is_one_player(self._settings):
            raise ValueError("a conversation is one player's: control one role, of one member")
        self.reset(seed=0)  # so that a mistake shows now

    def reset(self, seed: int | None = None, **row: Any) -> str:
        """Starts the game that the row's `seed` fixes, and returns the rules and the first view."""
        if not isinstance(seed, Integral):
            raise ValueError(f"each row needs a whole number as its seed, not {seed!r}")
        given = {name: row[name] for name in self._settings if row.get(name) is not None}
        self._live: LiveGame = LiveGame(self._game, self._settings | given, int(seed), "model")
        self._reward: float | None = None
        self._go_on(self._live.start)
        view = self._live.view
        rules = [] if view is None else [self._game.prompts.rules(view), HOW_TO_PLAY]
        return "\n\n".join(["", *rules, self._news()])

    def act(self, action: str) -> str:
        """Makes your next choice in the game.

        Args:
            action: One of the legal actions.

        Returns:
            What you see next, or why the action cannot be played.
        """
        line = str(action)
        try:
            order = self._live.read(
                action_in(line if ACTION_LINE.match(line) else f"ACTION: {line}")
            )
        except ValueError as error:
            return f"That cannot be played: {error}."
        self._go_on(lambda: self._live.play(order))
        return self._news()

    def get_reward(self) -> float:
        """Ends the game. A model that has stopped playing gets less than playing on could have brought."""
        if (view := self._live.view) is not None:
            self._reward, self._live.view = self._game.prompts.reward_for_quitting(view), None
        if self._reward is None:
            raise ValueError("the game has failed, so it has no reward")
        return self._reward

    def _go_on(self, play: Callable[[], object]) -> None:
        play()
        if self._live.view is None:
            self._reward = self._game.prompts.reward(self._live.so_far().game, self._live.side)

    def _news(self) -> str:
        if self._live.view is None:
            end = self._live.so_far()
            own = self._game.outcomes(end.game, end.forfeits)[self._live.side]
            return f"The game is over. Your rank is {own.rank}, and your status: {own.status}."
        return self._game.prompts.describe(self._live.view)
