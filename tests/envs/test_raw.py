"""`obs="raw"` holds all of a view, and nothing that the view hides."""

import gymnasium
import numpy as np
import pytest
from helpers import assert_same
from leprechaun import OneOf, arena, cell, pacs


def positions(game, seed):
    if game is cell:
        return cell.play(
            "generated:side=4", ["planner", "greedy", "random"], seed=seed, marbles=6
        ).replay.positions()
    return pacs.play(
        "generated", "tactician", "raider", seed=seed, max_turns=14, bonus_rate=1
    ).replay.positions()


def views(game, position):
    return [position.view(each) for each in (range(3) if game is cell else position.names)]


def one(game, view):
    return {key: rows[0] for key, rows in game.observe([view], obs="raw").items()}


@pytest.mark.parametrize("game", [cell, pacs])
def test_games_that_differ_only_in_what_is_hidden_look_the_same_in_a_batch(game):
    """The batch has the whole game, so unlike a `View` it could leak."""
    make = cell.parallel_vector_env if game is cell else pacs.parallel_vector_env
    settings = (
        {"agents": 3, "map": "generated:side=4", "trade": "reserves"}
        if game is cell
        else {"maze": "generated"}
    )
    envs, differing = make(2, obs="raw", **settings), 0
    for seed in range(3):
        for step, real in enumerate(positions(game, seed)):
            player = step % 3 if game is cell else real.to_act
            if player is None or (
                game is cell and (real.phase == "over" or real.status[player] != "playing")
            ):
                continue
            other = real.view(player).imagine(step)
            differing += other.key() != real.key()
            seen, _ = envs.reset(options={"games": [real, other]})
            agent = player if game is cell else player.startswith("black")
            both = [
                {key: rows[index, int(agent)] for key, rows in seen.items()} for index in range(2)
            ]
            assert_same(*both)
    assert differing > 50


def test_cell_has_all_of_the_view_with_the_player_first():
    names = gymnasium.make("leprechaun/Cell-v1", obs="raw").unwrapped.feature_names
    offers = 0
    for view in (view for position in positions(cell, 0) for view in views(cell, position)):
        seen, order = one(cell, view), sorted(range(3), key=lambda seat: seat != view.player)
        assert dict(zip(names, seen["observation"].tolist(), strict=True)) == {
            "seat": view.player,
            "phase": ["move", "trade", "over"].index(view.phase),
            "side": view.map.side,
            "max_rate": view.settings["max_rate"],
            "collision": ["scare", "lottery"].index(view.settings["collision"]),
            **{name: getattr(view, name) for name in ("turn", "max_turns", "marbles", "goal")},
        }
        assert seen["colors"].tolist() == view.map.colors.tolist()
        assert seen["sack"].tolist() == view.sack.tolist()
        assert seen["leprechauns"].tolist() == view.leprechauns.tolist()
        assert seen["positions"].tolist() == view.positions[order].tolist()
        statuses = ["playing", "won", "stuck", "disqualified"]
        assert [statuses[each] for each in seen["status"]] == [view.status[seat] for seat in order]
        assert seen["rates"] == pytest.approx(np.zeros(6) if view.rates is None else view.rates)
        offers += view.rates is not None
    assert offers > 0


def test_cell_tells_the_last_moves_and_the_trades():
    game = cell.Game("meadow", [(7, 6), (3, 3)], leprechauns=[(7, 7)], seed=0)
    assert one(cell, game.view(1))["last_moves"].tolist() == [-1, -1]
    game.move([1, 4])
    game.trade({0: ([0] * 6, [0] * 6)})
    seen = one(cell, game.view(1))
    assert (seen["last_moves"].tolist(), seen["trades"].tolist()) == ([4, 1], [0, 1])


def test_pacs_has_all_of_the_view_with_the_own_team_first():
    env = gymnasium.make("leprechaun/Pacs-v1", obs="raw").unwrapped
    met = 0
    for position in list(positions(pacs, 0))[::7]:
        for view in views(pacs, position):
            seen = one(pacs, view)
            numbers = dict(zip(env.feature_names, seen["observation"].tolist(), strict=True))
            teams = sorted(["white", "black"], key=lambda team: team != view.team)
            names = [f"{team}_{player}" for team in teams for player in env.player_names]
            assert names[int(numbers["player"])] == view.name
            assert (numbers["load"], numbers["moves_left"]) == (view.load, view.moves_left)
            assert numbers["own_score"] == view.score[view.team == "black"]
            assert numbers["mines"] == view.counts["mine"]
            places = zip(names, map(tuple, seen["positions"].reshape(-1, 2).tolist()), strict=True)
            shown = {name: place for name, place in places if place != (-1, -1)}
            assert shown == view.players | ({view.name: view.position} if view.position else {})
            said = zip(names, seen["messages"].reshape(-1, 3), strict=True)
            assert {
                name: bytes(text).decode() for name, text in said if text.any()
            } == view.messages
            assert np.array_equal(seen["in_sight"], view.in_sight)
            for key in ("apples", "bonuses", "mines"):
                assert np.argwhere(seen[key]).tolist() == sorted(getattr(view, key).tolist())
            met += len(view.players) > 0 and len(view.messages) > 0
    assert met > 20


@pytest.mark.parametrize("team", ["white", "black"])
def test_the_own_homes_have_the_same_bit_in_both_colours(team):
    envs = gymnasium.make_vec("leprechaun/Pacs-v1", 1, obs="raw", team=team)
    terrain = envs.reset(seed=0)[0]["terrain"][0]
    whole = envs.arrays()["terrain"][0]
    assert np.array_equal(terrain & 15, whole & 15)
    assert np.array_equal(terrain & 16 > 0, whole & (16 if team == "white" else 32) > 0)
    assert np.array_equal(terrain & 32 > 0, whole & (32 if team == "white" else 16) > 0)


def test_a_policy_keeps_the_shapes_of_its_settings_at_a_smaller_table():
    settings = {
        "obs": "raw",
        "map": "meadow",
        "opponents": ["greedy"] * 3,
        "leprechauns": OneOf([2, 6]),
    }
    space = gymnasium.make_vec("leprechaun/Cell-v1", 1, **settings).single_observation_space

    def first_legal(observations):
        assert {key: rows[0] for key, rows in observations.items()} in space
        return observations["action_mask"].argmax(axis=1)

    mine = cell.Policy(first_legal, name="mine", **settings)
    standings = arena.tournament("cell", ["greedy", mine], maps="pond", seeds=3, progress=False)
    assert standings["mine"].errors == {}
    assert cell.play("pond", [mine], seed=0).replay.players == ["mine"]
