"""`goal`, `max_rate` and `collision`, each against the rule's own words."""

import json
import pickle
from collections import Counter

import gymnasium
import numpy as np
import pytest
from leprechaun import OneOf, Replay, arena, cell, text

VARIANTS = [
    {"goal": 1},
    {"goal": 2, "max_rate": 1.0},
    {"goal": 3, "max_rate": 1.25, "collision": "lottery"},
    {"goal": 9, "max_rate": 4.0},
    {"goal": 100, "max_rate": 100.0, "collision": "lottery"},
]
each_variant = pytest.mark.parametrize("variant", VARIANTS, ids=str)


def turns(seed, players=5, **settings):
    """For each turn of a crowded game: the game after its moves, and after its trades."""
    game = cell.Game("hive", players, leprechauns=3, seed=seed, max_turns=40, **settings)
    bot = cell.bot("greedy", seed)
    while game.phase != "over":
        before = set(map(tuple, game.leprechauns.tolist()))
        moves = [
            bot.move(game.view(p)) if game.status[p] == "playing" else 0 for p in range(players)
        ]
        cells = {
            seat: tuple(game.positions[seat] + cell.STEPS[move])
            for seat, move in enumerate(moves)
            if game.status[seat] == "playing"
        }
        offers = game.move(moves)
        moved = game.copy()
        if offers:
            game.trade({p: bot.trade(game.view(p), rates) for p, rates in offers.items()})
        visitors = {spot: [p for p in cells if cells[p] == spot] for spot in before}
        yield {spot: seats for spot, seats in visitors.items() if seats}, moved, game


@each_variant
@pytest.mark.parametrize("players", [5, 12])
def test_each_turn_follows_the_words_of_its_variant(variant, players):
    rules, seen = cell.Game(**variant).settings, Counter()
    for seed in range(12):
        for visitors, moved, game in turns(seed, players, **variant):
            for spot, seats in visitors.items():
                is_traded = len(seats) == 1 or rules["collision"] == "lottery"
                assert len(set(seats) & set(moved.offers)) == is_traded
                assert list(spot) not in game.leprechauns.tolist() or len(visitors) > 1
                seen["ties"] += len(seats) > 1
            collided = {event["player"] for event in moved.events if event["kind"] == "collided"}
            arrived = {seat for seats in visitors.values() for seat in seats}
            assert collided == arrived - set(moved.offers)
            assert set(moved.offers) <= arrived
            for seat, rates in moved.offers.items():
                assert (rates >= 1).all()
                assert (rates < rules["max_rate"]).all() or (rates == 1).all()
                has_enough = game.sacks[seat].min() >= rules["goal"] * rules["marbles"]
                assert (game.status[seat] == "won") == has_enough
                seen["offers"] += 1
    assert min(seen["ties"], seen["offers"]) > 10


def test_rates_are_uniform_up_to_the_highest():
    offers = (
        moved.offers for seed in range(30) for _, moved, _ in turns(seed, max_rate=3.5, goal=100)
    )
    rates = np.concatenate([rates for each in offers for rates in each.values()])
    assert is_even(np.histogram(rates, 10, (1, 3.5))[0])


def test_a_lottery_favours_no_seat():
    won = Counter()
    for seed in range(3000):
        game = cell.Game(
            players=[(7, 6)] * 3 + [(0, 0)], leprechauns=[(7, 7)], collision="lottery", seed=seed
        )
        won.update(game.move([1] * 4).keys())
    assert sorted(won) == [0, 1, 2]
    assert is_even(list(won.values()))


def is_even(counts):
    return bool(np.abs(counts - np.mean(counts)).max() < 4 * np.mean(counts) ** 0.5)


@each_variant
def test_the_solver_wins_just_when_the_sack_is_worth_the_goal(variant):
    rng, rules = np.random.default_rng(0), cell.Game(**variant).settings
    goal = rules["goal"] * rules["marbles"]
    for _ in range(300):
        sack, rates = rng.integers(0, 2 * goal + 1, 6), rng.uniform(1, rules["max_rate"], 6)
        give, request = cell.best_trade(sack, rates, **rules)
        after = sack - give + request
        assert (after >= 0).all()
        assert rates @ request <= rates @ give + 1e-6
        if abs(spare := rates @ (sack - goal)) > 1e-6:
            assert (after.min() >= goal) == (spare > 0)
            assert spare > 0 or after.sum() == int(rates @ sack / rates.min() + 1e-9)


@each_variant
def test_a_copy_a_pickle_and_a_view_keep_the_variant(variant):
    for _, moved, _ in turns(3, **variant):
        again = pickle.loads(pickle.dumps(moved))
        assert (again.key(), again.events) == (moved.key(), moved.events)
        assert again.offers.keys() == moved.offers.keys()
        imagined = pickle.loads(pickle.dumps(moved.view(0))).imagine(1)
        assert imagined.settings == moved.settings
    assert cell.Game(seed=0, **variant).key() != cell.Game(seed=0).key()


@each_variant
def test_every_strategy_plays_legally_and_its_replay_opens(variant):
    players = [name.replace("search", "search:budget=20") for name in cell.STRATEGIES]
    result = cell.play("meadow", players, seed=1, max_turns=40, **variant)
    assert "disqualified" not in result.status
    replay = Replay(result.replay.to_json())
    assert next(replay.positions()).settings.items() >= variant.items()
    assert list(replay.positions())[-1].key() == result.game.key()


def test_a_replay_cannot_give_the_lot_to_a_bystander_or_exceed_the_rate():
    result = cell.play("hive", ["greedy"] * 5, seed=0, collision="lottery", max_rate=1.5)
    for kind, wrong in [("lot", 9), ("rates", [1.75] * 6)]:
        data = json.loads(result.replay.to_json())
        next(entry for entry in data["tape"] if kind in entry)[kind] = wrong
        with pytest.raises(ValueError, match="breaks the rules"):
            Replay(json.dumps(data))
    assert "the lottery for the leprechaun" in result.replay.to_html()


@pytest.mark.parametrize("obs", ["vector", "entities", "centered", "raw"])
def test_games_draw_their_variants_and_are_observed_within_bounds(obs):
    drawn = {
        "goal": OneOf([1, 6]),
        "max_rate": OneOf([1, 50.0]),
        "collision": OneOf(["scare", "lottery"]),
    }
    envs = gymnasium.make_vec("leprechaun/Cell-v1", 64, obs=obs, trade="reserves", **drawn)
    envs.reset(seed=0)
    games = [envs.game(index).settings for index in range(64)]
    assert len({tuple(rules[name] for name in drawn) for rules in games}) == 8
    for _ in range(40):
        assert envs.step(envs.advice("planner", partial=True))[0] in envs.observation_space


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"goal": 0}, "goal must be from 1 to 100"),
        ({"goal": 2.5}, "goal"),
        ({"max_rate": 0.5}, "max_rate must be from 1"),
        ({"max_rate": float("nan")}, "max_rate"),
        ({"collision": "fight"}, "collision must be one of scare, lottery"),
        ({"collision": 1}, "collision"),
    ],
)
def test_a_wrong_variant_is_refused_by_name(settings, message):
    for make in (cell.Game, lambda **given: gymnasium.make("leprechaun/Cell-v1", **given)):
        with pytest.raises((ValueError, TypeError), match=message):
            make(**settings)


def test_a_prompt_states_the_variant():
    rules = text.rules(cell.Game(goal=3, max_rate=2.5, collision="lottery").view(0))
    for words in ("at least 60 of", "from 1 to 2.5 for", "drawn by lot"):
        assert words in rules


def test_results_name_the_variant(tmp_path):
    settings = [{"collision": "lottery", "goal": 2}, {}]
    arena.tournament(
        "cell",
        ["greedy", "planner"],
        settings=settings,
        seeds=2,
        out=tmp_path / "r.csv",
        progress=False,
    )
    assert "lottery" in (tmp_path / "r.csv").read_text(encoding="utf-8")
