import numpy as np
import pytest
from helpers import assert_same
from leprechaun import cell


def turned(game, k):
    """The same position, built by walking the turned directions from the centre."""
    centre = np.full(2, game.map.side - 1)
    down, across = (np.array(cell.STEPS[cell.SYMMETRIES[k, way]]) for way in (4, 1))

    def move(cells):
        offsets = np.reshape(cells, (-1, 2)) - centre
        return centre + offsets[:, :1] * down + offsets[:, 1:] * across

    colors, cells = np.full_like(game.map.colors, -1), np.argwhere(game.map.colors >= 0)
    colors[*move(cells).T] = game.map.colors[*cells.T]
    return cell.Game(
        cell.Map(colors),
        move(game.positions),
        leprechauns=move(game.leprechauns),
        sacks=game.sacks,
        seed=0,
    )


def positions():
    rng = np.random.default_rng(0)
    for seed, board in enumerate(["pond", "meadow", "generated:side=30", "hive"] * 10):
        yield cell.Game(
            board,
            3,
            leprechauns=9,
            sacks=rng.integers(0, 4, (3, 6)) + np.eye(3, 6, dtype=int),
            seed=seed,
        )


@pytest.mark.parametrize("k", range(12))
@pytest.mark.parametrize(
    ("obs", "trade"),
    [("board", "auto"), ("board", "reserves"), ("centered", "auto"), ("centered", "portfolio")],
)
def test_a_turned_observation_is_that_of_the_turned_game(k, obs, trade):
    games = [game for game in positions() if game.status == ["playing"] * 3]
    pairs = [(game, turned(game, k)) for game in games]
    for game, twin in pairs[::2]:  # some trade, leave or go on
        moves = game.legal_moves().argmax(axis=1)
        moves[0] = 0
        if game.move(moves):
            twin.move(cell.SYMMETRIES[k, moves])
            for player, rates in game.offers.items():
                twin.set_rates(player, rates)
        else:
            twin.move(cell.SYMMETRIES[k, moves])
    pairs = [
        (game, twin)
        for game, twin in pairs
        if game.phase == "trade" or game.turn == 0 or not game.events[1:]
    ]
    pairs = [
        (game, twin)
        for game, twin in pairs
        if not any(event["kind"] == "collided" for event in game.events)
    ]
    original, expected = (
        cell.observe([pair[side].view(0) for pair in pairs], obs, trade) for side in range(2)
    )
    assert len(pairs) > 20
    assert_same(cell.transform(original, k), expected)


def test_the_symmetries_are_twelve_and_refuse_a_window():
    assert len({tuple(row) for row in cell.SYMMETRIES}) == 12
    assert cell.SYMMETRIES[[0, 1, 6]].tolist() == [
        [0, 1, 2, 3, 4, 5],
        [2, 5, 3, 1, 0, 4],
        [3, 4, 2, 0, 1, 5],
    ]
    with pytest.raises(ValueError, match="window"):
        cell.transform(cell.observe([cell.Game(seed=0).view(0)], obs="window"), 1)


def test_entities_tell_what_a_route_costs_against_the_sack():
    board = cell.Map.parse("111XX\n1121X\n11311\nX1111\nXX111")
    game = cell.Game(
        board, [(1, 1), (4, 4)], leprechauns=[(2, 3)], sacks=[[9, 9, 0, 0, 0, 0], [1] * 6]
    )
    seen = {key: values[0] for key, values in cell.observe([game.view(0)], obs="entities").items()}
    assert seen["leprechaun_mask"].tolist() == [1] + [0] * 7
    assert seen["rival_mask"].sum() == 1
    assert (8 * seen["costs"][0, :, 0]).tolist() == [1, 1, 0, 0, 0, 0]
    gain, affordable, best = seen["routes"][0].T
    assert (gain[[1, 5]].tolist(), affordable.nonzero()[0].tolist(), best.argmax()) == (
        [1, 1],
        [1],
        1,
    )
