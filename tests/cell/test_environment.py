"""What CELL's observations, actions and rewards mean."""

import gymnasium
import numpy as np
import pytest
from helpers import assert_same, legal_actions
from leprechaun import cell


def make(**settings):
    return gymnasium.make("leprechaun/Cell-v0", **settings).unwrapped


def greedy_move(env):
    return cell.bot("greedy").move(env.game.view(0))


def test_an_environment_deals_the_game_of_its_seed():
    env = make()
    env.reset(seed=7)
    game = cell.Game("meadow", 4, seed=7)
    assert_same([env.game.positions, env.game.leprechauns], [game.positions, game.leprechauns])


def expected_planes(game, width):
    planes = np.zeros((9, width, width), np.uint8)
    for (row, col), color in np.ndenumerate(game.map.colors):
        planes[color, row, col] = color >= 0
    for plane, cells in enumerate([game.positions[:1], game.positions[1:], game.leprechauns], 6):
        for row, col in cells[cells[:, 0] >= 0]:
            planes[plane, row, col] += 1
    return planes


@pytest.mark.parametrize("seed", range(8))
def test_planes_show_the_board(seed):
    board, window = (make(map=["pond", "meadow"], obs=obs) for obs in ("board", "window"))
    planes = board.reset(seed=seed)[0]["observation"]
    assert_same(planes, expected_planes(board.game, 15))
    row, col = board.game.positions[0]
    padded = np.pad(planes, [(0, 0), (5, 5), (5, 5)])
    assert_same(
        window.reset(seed=seed)[0]["observation"], padded[:, row : row + 11, col : col + 11]
    )


def distance(a, b):
    rows, cols = np.subtract(b, a)
    return max(abs(rows), abs(cols), abs(rows - cols))


@pytest.mark.parametrize("seed", range(8))
def test_features_say_what_their_names_say(seed):
    env = make(obs="vector")
    seen = dict(zip(env.feature_names, env.reset(seed=seed)[0]["observation"], strict=True))
    here, *rivals = env.game.positions
    assert (seen["sack_red"], seen["wealth"]) == pytest.approx((20 / 480, 0.25))
    assert (seen["turns_left"], seen["rivals"], seen["row"]) == pytest.approx(
        (1, 3 / 8, here[0] / 7 - 1), abs=1e-6
    )
    for index, target in enumerate(
        sorted(env.game.leprechauns, key=lambda c: distance(here, c))[:4]
    ):
        of = {
            name.split("_", 2)[2]: value
            for name, value in seen.items()
            if name.startswith(f"leprechaun_{index}")
        }
        steps = distance(here, target)
        assert [8 * of["rows"], 8 * of["cols"], 8 * of["distance"]] == [*(target - here), steps]
        assert 8 * sum(of[f"cost_{color}"] for color in cell.COLORS) == steps
        assert of[f"cost_{cell.COLORS[env.game.map.colors[tuple(target)]]}"] > 0
        assert 3 * of["lead"] == pytest.approx(
            np.clip(min(distance(r, target) for r in rivals) - steps, -3, 3)
        )
        for name, step in zip(cell.DIRECTIONS, cell.STEPS, strict=True):
            assert of[f"via_{name}"] == (distance(here + step, target) < steps)


def test_equal_weights_win_whenever_a_win_is_affordable():
    env = make(trade="portfolio", opponents=[], obs="vector")
    can_win, rate = env.feature_names.index("can_win"), env.feature_names.index("rate_red")
    for seed in range(20):
        observation, _ = env.reset(seed=seed)
        ended = False
        while not ended:
            features, offers = observation["observation"], env.game.offers
            if not offers:
                assert not features[rate : rate + 6].any()
                action = [greedy_move(env), *[0] * 6]
            else:
                assert features[rate : rate + 6] + 1 == pytest.approx(offers[0])
                assert features[can_win] == (offers[0] @ env.game.sacks[0] >= 80 * offers[0].sum())
                action = [
                    0,
                    *(
                        [seed % 8] * 6
                        if features[can_win]
                        else 1 + 6 * (offers[0] == offers[0].min())
                    ),
                ]
            observation, _, ended, _, info = env.step(action)
            assert (info.get("status") == "won") == bool(features[can_win])


@pytest.mark.parametrize(
    ("illegal", "status"),
    [("forfeit", "disqualified"), ("random", "playing"), ("raise", "playing")],
)
def test_illegal_moves_and_trades(illegal, status):
    env = make(trade="exact", illegal=illegal, opponents=[], map="pond")
    nothing = {"give": [0] * 6, "request": [0] * 6}

    def offend(action):
        turn = env.game.turn
        if illegal == "raise":
            with pytest.raises(ValueError, match="is illegal"):
                env.step(action)
        else:
            env.step(action)
        assert (env.game.status, env.game.turn) == ([status], turn + (illegal != "raise"))

    seed = next(seed for seed in range(99) if not env.reset(seed=seed)[0]["action_mask"].all())
    offend({"move": env.action_masks().argmin(), **nothing})
    env.reset(seed=seed)
    while not env.game.offers:
        env.step({"move": greedy_move(env), **nothing})
    offend({"move": 0, "give": [0] * 6, "request": [1] * 6})


def episode(env, seed, choose):
    env.reset(seed=seed)
    rewards, ended = [], False
    while not ended:
        _, reward, ended, truncated, info = env.step(choose(env))
        assert not truncated
        rewards.append(reward)
    return rewards, info


def test_rewards():
    progress, win, rank = (make(reward=reward) for reward in ("progress", "win", "rank"))
    statuses = set()
    for seed in range(60):
        rewards, info = episode(progress, seed, greedy_move)
        statuses.add(info["status"])
        assert max(map(abs, rewards)) <= 1
        if info["status"] == "won":
            assert sum(rewards) == pytest.approx(1 - 0.25 * info["turn"] / 100 - 0.125)
        outcome = {"won": 1, "playing": 0, "stuck": -1}[info["status"]]
        assert episode(win, seed, greedy_move)[0] == [0] * (len(rewards) - 1) + [outcome]
        assert sum(episode(rank, seed, greedy_move)[0]) == pytest.approx(
            1 - (info["rank"] - 1) * 2 / 3
        )
    assert "won" in statuses


def test_a_loser_ranks_behind_those_who_still_play():
    rewards, info = episode(make(reward="rank"), 0, lambda env: 0)
    assert (rewards[-1], info["status"], info["rank"]) == (-1, "disqualified", 4)


class Waster:
    """Moves as greedy does, and gives away `waste` marbles of each colour at each visit."""

    def __init__(self, waste):
        self.waste = waste

    def move(self, view):
        return cell.bot("greedy").move(view)

    def trade(self, view, rates):
        return [self.waste] * 6, [0] * 6


@pytest.mark.parametrize("obs", ["board", "window", "vector"])
def test_observations_do_not_show_other_sacks(obs):
    envs = [make(opponents=[Waster(waste)], marbles=500, max_turns=40, obs=obs) for waste in (0, 3)]
    assert_same(*(env.reset(seed=1) for env in envs))
    rng = np.random.default_rng(0)
    for _ in range(39):
        action = legal_actions(envs[0].action_space, envs[0].action_masks(), rng)
        assert_same(*(env.step(action) for env in envs))
    assert envs[0].game.sacks[1].sum() > envs[1].game.sacks[1].sum()


@pytest.mark.parametrize("trade", ["auto", "portfolio"])
def test_the_self_play_batch_equals_the_parallel_environment(trade):
    settings = {"agents": 3, "opponents": ["greedy"], "trade": trade, "marbles": 3, "map": "pond"}
    many, one = cell.parallel_vector_env(4, **settings), cell.parallel_env(**settings)
    many.reset(seed=10)
    one.reset(seed=12)
    rng, games = np.random.default_rng(0), 0
    for _ in range(300):
        actions = legal_actions(one.action_space("player_0"), many.action_masks(), rng)
        arrays, rewards, ended, _, info = many.step(actions)
        assert arrays in many.observation_space
        if not one.agents:
            games += 1
            one.reset()
            continue
        seen, earned, left, _, infos = one.step(
            {name: actions[2, int(name[-1])] for name in one.agents}
        )
        for name in seen:
            at = 2, int(name[-1])
            assert_same(seen[name]["observation"], arrays["observation"][at])
            assert (earned[name], left[name]) == (rewards[at], ended[at])
            assert all(info[key][at] == value for key, value in infos[name].items())
        assert info["active"][2].tolist() == [name in one.agents for name in one.possible_agents]
        assert info["game_over"][2] == (not one.agents)
    assert games > 3
