"""The teams with other plans, and the trained one."""

import numpy as np
import pytest
from leprechaun import pacs

STOP = 4
QUIET = {"max_turns": 120, "ghost_rate": 0}


def lead(white, black, games=20):
    return np.mean(
        [
            np.subtract(*result.score)
            for result in pacs.play_many("generated:test", white, black, seeds=range(games))
        ]
    )


@pytest.mark.parametrize("name", ["raider", "guardian"])
def test_it_beats_greedy_by_far(name):
    assert lead(name, "greedy") > 80


def test_the_revised_tactician_beats_the_first_with_either_colour():
    assert lead("tactician-v1", "tactician") > 10
    assert lead("tactician", "tactician-v1") < -10


@pytest.mark.parametrize("maze", list(pacs.Maze.shipped()))
@pytest.mark.parametrize("apples", [6, 7])
def test_its_laden_eater_gets_home_from_anywhere(maze, apples):
    def delivers(name, place):
        game = pacs.Game(
            maze, seed=0, players={"white_eater": place}, loads={"white_eater": apples}, **QUIET
        )
        game.play_out([pacs.Lineup(lambda _: STOP, eater=name), lambda _: STOP], seed=0)
        return game.score[0] >= apples

    ground = np.argwhere(pacs.Maze.load(maze).homes < 0)[apples % 5 :: 5].tolist()
    assert [place for place in ground if not delivers("tactician-v1", place)] == []


def test_each_plan_posts_its_killers_elsewhere():
    def mean_rows(name):
        replay = pacs.play("orchard", name, "random", seed=0, max_turns=80).replay
        places = [game.players for game in replay.positions()]
        return [
            np.mean([each[player][0] for each in places if player in each])
            for player in ("white_ghost_0", "white_hunter")
        ]

    (ghost, hunter), (_, raiding_hunter), (guarding_ghost, _) = map(
        mean_rows, ("tactician", "raider", "guardian")
    )
    assert raiding_hunter > hunter
    assert guarding_ghost < ghost


def test_champion_beats_learned_with_either_colour():
    assert lead("champion", "learned", 60) > 0 > lead("learned", "champion", 60)


def test_champion_v1_beats_the_best_written_team_with_either_colour():
    assert lead("champion-v1", "tactician-v1", 20) > 0 > lead("tactician-v1", "champion-v1", 20)


def test_a_mirrored_policy_plays_black_as_it_plays_white():
    maze = pacs.Maze.generate(9, 7, seed=0)

    def probabilities(own, other, flip, **options):
        places = {"eater": (2, 4), "explorer": (2, 5), "hunter": (4, 1), "ghost_0": (6, 4)}
        others = {"eater": (0, 4), "explorer": (5, 7), "hunter": (5, 2), "ghost_0": (1, 3)}
        players = {f"{own}_{role}": flip(*cell) for role, cell in places.items()}
        players |= {f"{other}_{role}": flip(*cell) for role, cell in others.items()}
        game = pacs.Game(maze, players=players, apples=[flip(3, 4)], order=[f"{own}_eater"], seed=0)
        return np.array(pacs.bot("learned", **options)._probabilities(game.view(f"{own}_eater")))

    white = probabilities("white", "black", lambda row, col: (row, col), mirror=True)
    black, plain = (
        probabilities("black", "white", lambda row, col: (6 - row, col), mirror=mirror)
        for mirror in (True, False)
    )
    north_for_south = [2, 1, 0, 3, 4, 7, 6, 5, 8]
    assert black[north_for_south] == pytest.approx(white, abs=1e-5)
    assert plain[north_for_south] != pytest.approx(white, abs=1e-5)
