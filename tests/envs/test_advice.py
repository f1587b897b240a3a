import gymnasium
import numpy as np
import pytest
from leprechaun import cell, pacs


@pytest.mark.parametrize(
    ("trade", "name"), [("auto", "greedy"), ("exact", "planner"), ("exact", "search:budget=20")]
)
def test_following_advice_plays_the_strategys_game(trade, name):
    env = gymnasium.make("leprechaun/Cell-v0", trade=trade, map="generated").unwrapped
    for seed in range(5):
        env.reset(seed=seed)
        ended = False
        while not ended:
            assert env.advice(name) in env.action_space
            _, _, ended, _, info = env.step(env.advice(name))
        result = cell.play("generated", [name, *["greedy"] * 3], seed=seed)
        assert (info["status"], info["turn"]) == (result.status[0], result.exit_turn[0] or 100)


def test_advice_wins_with_portfolios_in_a_batch():
    envs = gymnasium.make_vec(
        "leprechaun/Cell-v0", 50, trade="portfolio", opponents=[], num_threads=2
    )
    envs.reset(seed=0)
    infos = [envs.step(envs.advice("planner", partial=True))[4] for _ in range(150)]
    statuses = [status for info in infos for status in info.get("status", []) if status]
    assert statuses.count("won") >= 0.97 * len(statuses) > 50


def test_following_advice_plays_the_teams_game():
    envs = gymnasium.make_vec("leprechaun/Pacs-v0", 2, talk=True, max_turns=30)
    envs.reset(seed=6)
    while not (step := envs.step(envs.advice("tactician")))[2][1]:
        pass
    assert (
        envs.game(1).score
        == pacs.play(seed=7, max_turns=30).score
        == (step[4]["score"][1], step[4]["opponent_score"][1])
    )


@pytest.mark.parametrize("mode", [{"trader": "planner"}, {"trade": "reserves"}])
def test_the_planners_advice_keeps_its_strength_without_exact_trades(mode):
    def mean_rank(partial=False, **settings):
        envs = gymnasium.make_vec(
            "leprechaun/Cell-v0", 6000, obs="vector", opponents=["planner"] * 3, **settings
        )
        envs.reset(seed=0)
        ranks = np.zeros(envs.num_envs)
        while not ranks.all():
            _, _, ended, _, info = envs.step(envs.advice("planner", partial))
            ranks = np.where(ended & (ranks == 0), info.get("rank", 0), ranks)
        return ranks.mean()

    exact = mean_rank(trade="exact")
    assert abs(mean_rank(**mode) - exact) < 0.05
    assert mean_rank(partial=True) - exact > 0.05


@pytest.mark.parametrize(
    ("make", "strategy", "words"),
    [
        (lambda: gymnasium.make("leprechaun/Pacs-v0").unwrapped, "tactician", "talk=True"),
        (lambda: pacs.parallel_vector_env(2).flat(), "raider", "talk=True"),
        (lambda: pacs.env(), "tactician", "talk=True"),
        (lambda: cell.parallel_env(trader="planner"), "greedy", "as planner makes them"),
        (lambda: cell.env(trade="portfolio"), "planner", "rounds coarsely"),
    ],
)
def test_advice_that_the_actions_cannot_carry_is_refused_unless_partial(make, strategy, words):
    env = make()
    env.reset(seed=0)
    assert env.advice(strategy, partial=True) is not None
    for _ in range(2):
        with pytest.raises(ValueError, match=f"{words}.*partial=True"):
            env.advice(strategy)


def test_reserves_keep_what_they_name_and_win_when_they_can():
    for marbles, expected in [(40, [3, 0, 22, 1, 0]), (90, [80] * 5)]:
        game = cell.Game("meadow", [(7, 7)], leprechauns=[(7, 6)], sacks=[[marbles] * 6], seed=0)
        game.move([0])
        game.set_rates(0, [1.0, 1.9, 1.9, 1.9, 1.9, 1.9])
        env = gymnasium.make("leprechaun/Cell-v0", trade="reserves", opponents=[]).unwrapped
        env.reset(options={"games": [game]})
        env.step([0, 0, 3, 0, 11, 1, 0])
        assert env.game.sacks[0, 1:].tolist() == expected


def test_a_trader_needs_the_engine_to_trade():
    with pytest.raises(ValueError, match="trader needs trade='auto'"):
        gymnasium.make("leprechaun/Cell-v0", trade="reserves", trader="planner")
