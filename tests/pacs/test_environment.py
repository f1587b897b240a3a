"""What PACS's observations, actions and rewards mean, and how its teams compare."""

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, pick
from leprechaun import pacs
from scipy import stats


def make(**settings):
    return gymnasium.make("leprechaun/Pacs-v0", **settings).unwrapped


def test_planes_and_features_show_the_view():
    board, window, vector = (
        make(obs=obs, maze=["courtyard", "orchard"], opponent="tactician")
        for obs in ("board", "window", "vector")
    )
    rng = np.random.default_rng(0)
    for step in range(900):
        if step % 300 == 0:
            seen = [env.reset(seed=step)[0] for env in (board, window, vector)]
        view = board.game.view(board.game.to_act)
        height, width = view.maze.homes.shape
        planes = dict(
            zip(board.plane_names, seen[0]["observation"][:, :height, :width], strict=True)
        )
        assert np.array_equal(
            np.stack([planes[f"wall_{way}"] for way in pacs.DIRECTIONS], -1), view.maze.walls
        )
        assert np.array_equal(planes["own_home"], view.maze.homes == 0)
        assert np.array_equal(planes["in_sight"], view.in_sight)
        assert np.array_equal(np.argwhere(planes["apple"]), view.apples)
        for name, cell in view.players.items():
            assert planes[f"{'teammate' if name[0] == 'w' else 'opponent'}_{name.split('_')[1]}"][
                cell
            ]
        row, col = view.position
        padded = np.pad(seen[0]["observation"][4:], [(0, 0), (4, 4), (4, 4)])
        assert_same(seen[1]["observation"][4:], padded[:, row : row + 9, col : col + 9])

        features = dict(zip(vector.feature_names, seen[2]["observation"], strict=True))
        assert features[f"is_{view.role}"] == 1
        assert 6 * features["moves_left"] == pytest.approx(view.moves_left)
        if len(view.apples):
            assert [
                row + 8 * features["apple_0_rows"],
                col + 8 * features["apple_0_cols"],
            ] in view.apples.tolist()
        if message := view.messages.get("black_eater"):
            assert (
                "".join(
                    chr(31 + round(95 * features[f"opponent_eater_says_{i}"])) for i in range(3)
                )
                == message
            )
        action = pick(board.action_masks(), rng)
        seen = [env.step(action)[0] for env in (board, window, vector)]


@pytest.mark.parametrize("control", [["eater"], ["ghost", "hunter"]])
def test_rewards_add_up_to_the_lead(control):
    env, team = make(control=control, max_turns=40), pacs.bot("greedy")
    env.reset(seed=0)
    total, ended = 0, False
    while not ended:
        view = env.game.view(env.game.to_act)
        assert view.team == "white"
        assert view.role in control
        _, reward, ended, _, info = env.step(team.move(view)[0])
        total += reward
    assert (info["score"], info["opponent_score"]) == env.game.score
    assert total == info["score"] - info["opponent_score"]
    assert info["status"] == ["lost", "drawn", "won"][1 + int(np.sign(total))]


def test_talk():
    env = make(talk=True)
    env.reset(seed=0)
    name = env.game.to_act
    env.step([env.action_masks().argmax(), 0, 0, 0])
    assert not env.game.messages
    env.step([env.action_masks().argmax(), *(ord(letter) - 32 for letter in "hi!")])
    assert env.action_masks()[9:].sum() == 3
    env.step([4, 1, 1, 1])
    assert env.game.messages == {name: "hi!"}


def test_python_plays_both_teams_of_a_batch():
    many, aec = (
        pacs.parallel_vector_env(3, max_turns=10, maze="courtyard"),
        pacs.env(max_turns=10, maze="courtyard"),
    )
    observations, info = many.reset(seed=4)
    aec.reset(seed=5)
    rng = np.random.default_rng(0)
    while aec.game.to_act:
        team = int(aec.agent_selection.startswith("black"))
        assert info["active"][1].tolist() == [team == 0, team == 1]
        assert_same({key: array[1, team] for key, array in observations.items()}, aec.last()[0])
        assert not observations["observation"][1, 1 - team].any()
        actions = pick(observations["action_mask"], rng)
        observations, rewards, ended, _, info = many.step(actions)
        aec.step(actions[1, team])
        assert rewards[1].tolist() == [aec.rewards["white_ghost_2"], aec.rewards["black_eater"]]
    assert ended[1].all()


def test_a_python_team_plays_as_the_bot_that_it_wraps():
    class Wrapper:
        move = pacs.bot("tactician").move

    assert pacs.play(white=Wrapper(), black="random", seed=0) == pacs.play(
        white="tactician", black="random", seed=0
    )


def margins(team, opponent, games):
    """Each generated maze is played from both sides."""
    for game in range(games):
        side = game % 2
        score = pacs.play(
            pacs.Maze.generate(15, 11, game // 2), *[team, opponent][:: 1 - 2 * side], seed=game
        ).score
        yield score[side] - score[1 - side]


@pytest.mark.parametrize(
    ("team", "opponent", "share"),
    [
        ("greedy", "random", 0.95),
        ("tactician", "greedy", 0.8),
        ("tactician", "tactician:talk=false", 0.55),
    ],
)
def test_stronger_teams_win(team, opponent, share):
    assert np.mean(np.array(list(margins(team, opponent, 60))) > 0) >= share


@pytest.mark.parametrize("team", ["greedy", "tactician"])
def test_neither_colour_is_favoured(team):
    winners = [
        pacs.play(pacs.Maze.generate(9, 7, seed), team, team, seed=seed, max_turns=50).winner
        for seed in range(600)
    ]
    assert stats.binomtest(winners.count("white"), len(winners) - winners.count(None)).pvalue > 1e-3


@pytest.mark.parametrize(("width", "height"), [(2, 2), (2, 3), (3, 2), (3, 3), (128, 2), (40, 40)])
def test_teams_cope_with_any_size(width, height):
    assert (
        pacs.play(
            pacs.Maze.generate(width, height, 0), max_turns=20, seed=0, ghosts=(9, 1), radius=99
        ).game.turn
        == 20
    )


@pytest.mark.parametrize(
    "settings",
    [
        {"maze": "courtyard", "radius": 0},
        {"maze": "generated:width=128:height=4", "radius": 200, "apple_rate": 1},
        {"maze": "generated:width=66:height=5", "radius": 5, "apple_rate": 1, "bonus_rate": 1},
        {"ghosts": 40, "max_ghosts": 40},
    ],
)
def test_the_window_is_a_crop_of_the_board(settings):
    pair = [
        gymnasium.make_vec("leprechaun/Pacs-v0", 4, obs=obs, **settings)
        for obs in ("board", "window")
    ]
    observations = [envs.reset(seed=0)[0] for envs in pair]
    for _ in range(600):
        for board, window in zip(*(each["observation"] for each in observations), strict=True):
            row, col = np.argwhere(board[pair[0].plane_names.index("self")])[0]
            framed = np.pad(board, [(0, 0), (4, 4), (4, 4)])
            framed[:4] = np.pad(board[:4], [(0, 0), (4, 4), (4, 4)], constant_values=1)
            assert np.array_equal(window, framed[:, row : row + 9, col : col + 9])
        actions = pair[0].advice("tactician", partial=True)
        observations = [envs.step(actions)[0] for envs in pair]
