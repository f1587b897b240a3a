"""Imagined games whose rivals are calibrated, or whose viewer changes seats."""

import gymnasium
import numpy as np
import pytest
from leprechaun import cell


def games_at(turn, strategy, count=200, **settings):
    games = [cell.Game("generated", seed=seed, **settings) for seed in range(count)]
    for seed, game in enumerate(games):
        game.play_out([strategy] * 4, seed=seed, turns=turn)
    return [game for game in games if game.status[0] == "playing"]


@pytest.mark.parametrize(
    ("turn", "strategy", "settings"),
    [
        (8, "planner", {}),
        (25, "planner", {}),
        (16, "champion", {}),
        (20, "planner", {"marbles": 1365}),
        (10, "planner", {"marbles": 8, "leprechauns": 15}),
    ],
)
def test_calibrated_rivals_hold_about_what_real_ones_do(turn, strategy, settings):
    pairs = [
        (game.sacks[seat].sum(), game.view(0).imagine(seed).sacks[seat].sum())
        for seed, game in enumerate(games_at(turn, strategy, **settings))
        for seat in range(1, 4)
        if game.status[seat] == "playing"
    ]
    real, guessed = np.array(pairs).T
    assert guessed.mean() == pytest.approx(real.mean(), rel=0.15)
    assert guessed.std() == pytest.approx(real.std(), rel=0.3)
    assert np.corrcoef(real, guessed)[0, 1] > 0.2


def test_the_view_of_a_calibrated_game_is_the_view():
    for position in cell.play("pond", ["planner"] * 3, seed=1, marbles=5).replay.positions():
        view = position.view(1)
        again = view.imagine(4).view(1)
        assert again.imagine(0).key() == view.imagine(0).key()
        np.testing.assert_equal(*(cell.observe([each], obs="entities") for each in (again, view)))


def test_a_viewer_in_seat_0_is_a_batchs_agent():
    positions = cell.play("pond", ["planner"] * 3, seed=1).replay.positions()
    views = [game.view(2) for game in positions]
    views = [view for view in views if view.legal_moves().any() or view.rates is not None]
    assert {view.phase for view in views} == {"move", "trade"}
    settings = {"obs": "vector", "trade": "reserves"}
    envs = gymnasium.make_vec("leprechaun/Cell-v0", len(views), opponents=["shy"] * 2, **settings)
    games = [view.imagine(0, seat=0) for view in views]
    shown, _ = envs.reset(options={"games": games})
    assert (shown["observation"] == cell.observe(views, **settings)["observation"]).all()
    for view, game in zip(views, games, strict=True):
        assert (game.positions == view.positions[::-1]).all()


def test_a_seat_or_a_flag_that_is_none_is_refused():
    view = cell.Game(seed=0).view(0)
    with pytest.raises(ValueError, match="from 0 to 3"):
        view.imagine(seat=4)
    with pytest.raises(TypeError, match="calibrated must be True or False"):
        view.imagine(calibrated="yes")


@pytest.mark.parametrize("marbles", [1, 20, 5000])
def test_every_position_can_be_imagined_from_every_seat(marbles):
    players = ["planner", "random", "gambler", lambda view: 0]
    replay = cell.play("pond", players, marbles=marbles, max_turns=60, seed=0).replay
    for game in replay.positions():
        for seat in range(len(players)):
            imagined = game.view(seat).imagine(seat)
            assert (imagined.status, imagined.phase) == (game.status, game.phase)
            assert imagined.sacks[seat].tolist() == game.sacks[seat].tolist()
