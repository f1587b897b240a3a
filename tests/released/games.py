"""Seeded games of the releases, a digest for each case.

At a release, `python tests/released/games.py > tests/released/games.txt` adds its cases. No line that
is there may change.
"""

import copy
import hashlib
import json

import gymnasium
import numpy as np
from leprechaun import OneOf, cell, pacs

CELL_BOTS = """random greedy planner search:budget=20 learned stubborn shy spoiler gambler champion
champion-v1"""
PACS_BOTS = "random greedy tactician learned raider guardian champion tactician-v1"
RICH = {"obs": "entities", "trade": "reserves"}
FULL = {"info": "full", "reward": {"rank": 2, "progress": 1, "trades": 0.5, "marbles_gained": 0.01}}
LEAGUE = OneOf(["greedy", "planner", "learned", None], weights=[3, 2, 1, 1])


def first_legal(observations):
    return observations["action_mask"][:, :6].argmax(axis=1)


def cases():
    """The name of each, its game, its steps, its adviser and its settings."""
    for name in CELL_BOTS.split():
        settings = {"map": "generated", "obs": "vector", "opponents": [name, "greedy", name]}
        yield f"against {name}", "Cell", 120, name, settings
    for name in PACS_BOTS.split():
        settings = {"maze": "generated", "obs": "window", "opponent": name, "max_turns": 25}
        yield f"against {name}", "Pacs", 500, name, settings | {"talk": True, "info": "full"}
    for obs in ("vector", "window", "board", "entities"):
        for board in ("generated:side=3", "meadow", "castle", "generated:side=16"):
            yield f"{obs} on {board}", "Cell", 150, "greedy", {"obs": obs, "map": board}
        crowd = {"obs": obs, "map": "steppe", "leprechauns": 14, "opponents": ["greedy"] * 11}
        yield f"{obs} with 12 players", "Cell", 120, "planner", crowd | FULL
    for trade in ("portfolio", "reserves", "exact"):
        settings = {"obs": "entities", "trade": trade, "map": "generated", "illegal": "random"}
        yield f"{trade} trades", "Cell", 200, "planner", settings | {"opponents": ["planner"] * 3}
    for players, leprechauns in [(1, 0), (1, 8), (8, 8), (8, 9), (9, 8), (70, 40)]:
        settings = {"leprechauns": leprechauns, "opponents": ["greedy"] * (players - 1)}
        yield f"{players} by {leprechauns}", "Cell", 120, "greedy", settings | RICH | FULL
    for marbles in (1, 11, 64, 682, 683, 1400, 3000, 1_000_000):
        yield f"{marbles} marbles", "Cell", 150, "planner", {"obs": "vector", "marbles": marbles}
    for side in (64, 65, 130):
        settings = {"obs": "vector", "map": f"generated:side={side}", "marbles": 300}
        yield f"side {side}", "Cell", 60, "greedy", settings | {"max_turns": 40}
    varied = {
        "map": OneOf(["pond", "generated", "steppe"]),
        "marbles": OneOf([5, 20, 5000]),
        "leprechauns": OneOf([2, 8, 12]),
        "opponents": [LEAGUE] * 9,
    }
    yield "OneOf", "Cell", 300, "greedy", varied | RICH | FULL
    yield "same step", "Cell", 200, "greedy", varied | FULL | {"autoreset_mode": "SameStep"}
    yield "truncation", "Cell", 60, "greedy", {"obs": "vector", "max_episode_steps": 7}
    yield "trader", "Cell", 120, "greedy", {"obs": "vector", "trader": "planner"}
    yield "self-play", "Cell", 200, "greedy", {"agents": 4, "obs": "vector"} | FULL
    yield "self-play with reserves", "Cell", 200, "planner", {"agents": 3, "map": "hive"} | RICH
    policies = [cell.Policy(first_legal, obs="vector"), "greedy", cell.Policy(first_legal)]
    yield "policies", "Cell", 120, "greedy", {"obs": "vector", "opponents": policies} | FULL
    for obs in ("vector", "window", "board"):
        for maze in ("orchard", "warren", "generated:width=70:height=5"):
            settings = {"obs": obs, "maze": maze, "max_turns": 20, "opponent": "tactician"}
            yield f"{obs} on {maze}", "Pacs", 450, "tactician", settings
    varied = {
        "max_turns": OneOf([5, 30]),
        "ghosts": OneOf([1, 6]),
        "radius": OneOf([0, 3, 9]),
        "opponent": OneOf(["greedy", "tactician"]),
        "control": ["eater", "ghost"],
        "reward": {"lead": 1, "deaths": -0.5},
    }
    yield "OneOf", "Pacs", 600, "greedy", varied | {"info": "full", "autoreset_mode": "SameStep"}
    yield "self-play", "Pacs", 600, "greedy", {"agents": 2, "obs": "window", "max_turns": 12}
    walks = {"obs": "destinations", "max_turns": 25, "info": "full"}
    for maze in ("orchard", "generated:width=21:height=15"):
        settings = walks | {"maze": maze, "opponent": "champion-v1"}
        yield f"destinations on {maze}", "Pacs", 300, "champion-v1", settings
    yield "silent self-play", "Pacs", 300, "greedy", walks | {"agents": 2, "reports": False}
    lineups = {
        "team": OneOf(["white", "black"]),
        "control": ["eater", "hunter"],
        "teammates": pacs.Lineup("tactician-v1", explorer="champion-v1"),
        "opponent": pacs.Lineup("tactician", eater="learned", messages="scramble"),
    }
    yield "lineups of either colour", "Pacs", 300, "tactician-v1", walks | lineups


def absorb(digest, value):
    if isinstance(value, dict):
        for key in sorted(value):
            digest.update(key.encode())
            absorb(digest, value[key])
    elif isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        for part in value:
            absorb(digest, part)
    elif isinstance(value, np.ndarray):
        digest.update(value.tobytes())
    else:
        digest.update(json.dumps(value).encode())


def make(game, games, settings):
    if "agents" not in settings:
        return gymnasium.make_vec(f"leprechaun/{game}-v0", games, **settings)
    if game == "Cell":
        return cell.parallel_vector_env(games, **settings)
    return pacs.parallel_vector_env(games, **{k: v for k, v in settings.items() if k != "agents"})


def stepped(game, steps, adviser, settings, games=6):
    """Follows the adviser, but for a few moves that may be illegal. A copy plays the second half."""
    envs, digest = make(game, games, settings), hashlib.sha256()
    absorb(digest, envs.reset(seed=0))
    for step in range(steps):
        actions = envs.advice(adviser, partial=True)
        moves = actions["move"] if isinstance(actions, dict) else actions
        if step % 23 == 22:
            moves[(step % games, *[0] * (moves.ndim - 1))] = step % 6
        absorb(digest, envs.step(actions))
        absorb(digest, envs.game(step % games).events)
        if step % 10 == 0:
            absorb(digest, (envs.state(), envs.arrays()))
        if step == steps // 2:
            envs = copy.deepcopy(envs)
    return digest


def hoarding():
    """Buys what is cheap but never orange, so it cannot win, and its sack passes 32 bits."""
    settings = {"map": "generated:mixed:side=3", "obs": "vector", "trade": "exact", "info": "full"}
    envs = make("Cell", 6, settings | {"max_turns": 400, "opponents": ["greedy"]})
    digest, largest = hashlib.sha256(), 0
    envs.reset(seed=0)
    for _ in range(900):
        actions, arrays = envs.advice("greedy"), envs.arrays()
        sacks, rates = arrays["sacks"][:, 0], arrays["rates"][:, 0]
        for game in np.flatnonzero(rates.any(axis=1) & (sacks.sum(axis=1) > 100)):
            give, request = np.minimum(sacks[game], 1 << 27), np.full(6, 8)
            spare = sum(map(float, rates[game] * (give - request)))
            request[rates[game, :5].argmin()] += spare // rates[game, :5].min() - 1
            actions["give"][game], actions["request"][game] = give, request
        absorb(digest, (envs.step(actions), arrays, envs.game(0).events))
        largest = max(largest, sacks.max())
    assert largest > 1 << 32
    return digest


def long_game():
    """Its turns pass 16 bits."""
    game, digest = cell.Game("pond", 2, 100_000, 0, max_turns=70_000, seed=0), hashlib.sha256()
    game.play_out(["random", "greedy"], seed=0, turns=66_000)
    game.move(game.legal_moves().argmax(axis=1), forfeits=[0])
    game.play_out(["random", "greedy"], seed=1)
    assert (game.turn, game.exit_turn) == (70_000, [66_001, None])
    absorb(digest, (game.sacks, game.positions))
    return digest


def by_hand():
    """The rules level: copies with other luck, fixed rates, and imagined games."""
    digest, bot = hashlib.sha256(), cell.bot("greedy")
    for seed, players in enumerate([3, 8, 11] * 3):
        game = cell.Game("hive", players, 9, 6, seed=seed)
        while game.phase != "over":
            if game.phase == "move":
                legal = game.legal_moves().any(axis=1)
                game.move([bot.move(game.view(p)) if legal[p] else 0 for p in range(players)])
            else:
                if game.turn % 4 == 0:
                    game = game.copy(seed=game.turn)
                elif game.turn % 4 == 1:
                    game.set_rates(max(game.offers), [1.0, 1.1, 1.2, 1.3, 1.4, 1.5])
                imagined = game.view(min(game.offers)).imagine(seed, calibrated=False)
                absorb(digest, (tuple(imagined.offers.values()), imagined.sacks))
                imagined.play_out(["greedy"] * players, seed=0, turns=3)
                absorb(digest, (imagined.sacks, imagined.leprechauns, imagined.events))
                game.trade({p: bot.trade(game.view(p), rates) for p, rates in game.offers.items()})
            absorb(digest, (game.events, game.key().hex(), tuple(game.offers.values())))
    return digest


def digests():
    """The name of each case, and a function that plays it."""
    for name, game, *rest in cases():
        yield f"{game.upper()} {name}", lambda game=game, rest=rest: stepped(game, *rest)
    for play in (hoarding, long_game, by_hand):
        yield f"CELL {play.__name__}", play


if __name__ == "__main__":
    for name, play in digests():
        print(play().hexdigest()[:16], name)
