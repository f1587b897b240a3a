"""`obs="centered"`, against the manual's words."""

import gymnasium
import numpy as np
import pytest
from leprechaun import cell

RADIUS, WIDTH = 5, 11
ROWS, COLS = np.indices((WIDTH, WIDTH)) - RADIUS
STEPS = (abs(ROWS) + abs(COLS) + abs(ROWS - COLS)) // 2


def planes_of(game):
    return cell.observe([game.view(0)], obs="centered")["observation"][0]


def in_range(game, cells, scale):
    plane = np.zeros((WIDTH, WIDTH))
    for row, col in np.reshape(cells, (-1, 2)) - game.positions[0]:
        steps = max(abs(row), abs(col), abs(row - col))
        if steps < RADIUS:
            plane[row + RADIUS, col + RADIUS] = scale / max(steps, 1)
    return plane


@pytest.mark.parametrize("side", [2, 8, 13, 16, 17, 40])
def test_the_planes_show_the_cells_round_the_player(side):
    rng = np.random.default_rng(side)
    for seed in range(30):
        sacks = rng.integers(1, 12, (3, 6))
        game = cell.Game(f"generated:side={side}", 3, leprechauns=side, sacks=sacks, seed=seed)
        supply, rivals, leprechauns, ahead = planes_of(game)
        row, col = game.positions[0]
        colors = np.pad(game.map.colors, RADIUS, constant_values=-1)[
            row : row + WIDTH, col : col + WIDTH
        ]
        held = np.where((colors >= 0) & (STEPS <= RADIUS), sacks[0].clip(max=8)[colors], 0)
        held[RADIUS, RADIUS] = 8
        assert supply == pytest.approx(0.25 * held / 8 / STEPS.clip(1))
        inner = STEPS < RADIUS
        assert rivals * inner == pytest.approx(in_range(game, game.positions[1:], 2))
        assert leprechauns * inner == pytest.approx(in_range(game, game.leprechauns, 8))
        rows, cols = (game.leprechauns[:, None] - game.positions).T
        own, *others = (abs(rows) + abs(cols) + abs(rows - cols)) // 2
        won = game.leprechauns[own < np.min(others, axis=0)]
        assert ahead * inner == pytest.approx(in_range(game, won, 8))
        assert not (rivals + leprechauns + ahead)[STEPS > RADIUS].any()


@pytest.mark.parametrize(
    ("offset", "shown"),
    [
        ((0, 5), {(0, 5): 8 / 5}),
        ((18, 18), {(5, 5): 8 / 18}),
        ((10, 4), {(5, 2): 8 / 10}),
        ((10, 5), {(5, 2): 8 / 20, (5, 3): 8 / 20}),
        ((-2, 6), {(-2, 3): 0.25 * 8 / 8, (-1, 4): 0.75 * 8 / 8}),
    ],
)
def test_a_leprechaun_out_of_range_shows_where_the_line_to_it_crosses_the_rim(offset, shown):
    there = (19 + offset[0], 19 + offset[1])
    plane = planes_of(cell.Game("generated:side=20", [(19, 19)], leprechauns=[there], seed=0))[2]
    found = {
        (row - RADIUS, col - RADIUS): plane[row, col] for row, col in np.argwhere(plane).tolist()
    }
    assert found == pytest.approx(shown)


def test_the_shapes_are_the_same_on_every_map_and_the_centre_tells_who_is_out():
    env = gymnasium.make("leprechaun/Cell-v1", map="pond").unwrapped
    assert env.observation_space == gymnasium.make("leprechaun/Cell-v1").observation_space
    assert (env.plane_names, len(env.feature_names)) == (
        ("supply", "rivals", "leprechauns", "ahead"),
        28,
    )
    env.reset(seed=0)
    while not (step := env.step(0))[2]:
        assert step[0]["observation"][0, RADIUS, RADIUS]
    assert not step[0]["observation"][0, RADIUS, RADIUS]
