"""The text holds all that a player needs, and nothing that its view hides."""

import ast
import re

import numpy as np
import pytest
from leprechaun import cell, pacs, text

CELL = r"(\(\d+, \d+\))"


def found(pattern, lines):
    return list(map(ast.literal_eval, re.findall(pattern, lines, re.M)))


class GreedyReader:
    """It builds the position from the text alone, and asks `greedy` about that."""

    def __init__(self, seed):
        self.bot = cell.bot("greedy").seated(seed, 0)

    def __call__(self, messages):
        rules, now = messages[0]["content"], messages[-1]["content"]
        rows = re.findall(r"^row \d+: (.*)", rules, re.M)
        colors = np.full((len(rows), len(rows)), -1)
        for row, cells in enumerate(rows):
            for col, name in map(str.split, cells.split(", ")):
                colors[row, int(col)] = cell.COLORS.index(name)
        players = found(rf"^Player .* is at {CELL}", now)
        leprechauns = found(rf"^A leprechaun is at {CELL}", now)
        sack = found(r"[a-z] (\d+)[,.]", re.search("Your sack: .*", now)[0])
        rates = found(r"(\d\.\d+)", "".join(re.findall("offers .*", now)))
        if (
            rates
        ):  # a set position has no player on a leprechaun, and a trade needs only their number
            free = [each for each in map(tuple, np.argwhere(colors >= 0)) if each not in players]
            leprechauns = free[: len(leprechauns)]
        (marbles,) = found(r"You start with (\d+)", rules)
        sacks = [sack] * len(players)
        view = cell.Game(cell.Map(colors), players, marbles, leprechauns, sacks=sacks).view(0)
        if not rates:
            return f"ACTION: {cell.DIRECTIONS[self.bot.move(view)]}"
        give, request = self.bot.trade(view, rates)
        return "ACTION: sack " + " ".join(map(str, sack - give + request))


@pytest.mark.parametrize("rivals", [[], ["planner", "greedy"]])
def test_a_reader_of_the_text_plays_greedys_very_games(rivals):
    won = 0
    for seed in range(12):
        agent = text.Agent(GreedyReader(seed), retries=0)
        read, native = (
            cell.play("generated", [own, *rivals], seed=seed) for own in (agent, "greedy")
        )
        assert read.game.key() == native.game.key()
        assert agent.counts["defaults"] == 0
        won += read.status[0] == "won"
    assert won >= 10


def gatherer(messages):
    """It steps on an apple if it can, goes home with any, and else heads for one or wanders."""
    rules, now = messages[0]["content"], messages[-1]["content"]
    options = re.findall(r"^- go (\d+) (\d+): (.*) (\d+)$", now, re.M)
    apples = found(rf"You see an apple at {CELL}", now)
    if "You are white_eater" not in rules or not options:
        return "ACTION: stop"

    def cost(option):
        row, col, words, to_home = option
        if "You carry apples: 0" not in now:
            return int(to_home)
        gaps = [abs(int(row) - apple[0]) + abs(int(col) - apple[1]) for apple in apples]
        return -1 if "steps on an apple" in words else min(gaps, default=-int(to_home))

    return "ACTION: go {} {}".format(*min(options, key=cost))


def test_a_reader_of_the_text_brings_apples_home():
    agent, points = text.Agent(gatherer), {"bonus_points": 0, "kill_points": 0, "max_turns": 60}
    scores = [
        pacs.play("generated", agent, "random", seed=seed, **points).score[0] for seed in range(4)
    ]
    assert min(scores) >= 3
    assert agent.counts["illegal"] == agent.counts["unreadable"] == 0


def views_of(game):
    if isinstance(game, cell.Game):
        return [(seat, game.view(seat)) for seat in range(len(game.status))]
    return [(name, game.view(name)) for name in game.names]


@pytest.mark.parametrize("seed", range(3))
def test_what_is_hidden_never_changes_the_text(seed):
    games = [
        *cell.play(
            "generated:side=5", ["greedy", "planner", "random"], 6, seed=seed
        ).replay.positions(),
        *list(
            pacs.play(
                "generated", "tactician", "raider", seed=seed, max_turns=40
            ).replay.positions()
        )[::31],
    ]
    others = 0
    for game in games:
        for player, view in views_of(game):
            imagined = view.imagine(seed)
            others += imagined.key() != game.key()
            twin = imagined.view(player)
            assert (text.rules(twin), text.describe(twin)) == (
                text.rules(view),
                text.describe(view),
            )
    assert others > 200


def test_every_listed_go_ends_where_it_says_or_at_an_unseen_player():
    replay = pacs.play("generated", "tactician", "greedy", seed=0, max_turns=12).replay
    arrived = stopped = 0
    for game in [game for game in replay.positions() if game.to_act][::17]:
        name, view = game.to_act, game.view(game.to_act)
        for row, col in re.findall(r"^- go (\d+) (\d+)", text.describe(view), re.M):
            agent, future = text.Agent(lambda _, to=f"{row} {col}": f"ACTION: go {to}"), game.copy()
            while (future.to_act, future.turn) == (name, game.turn):
                action, _ = agent.move(future.view(name))
                assert future.legal_actions()[action]
                future.step(action)
            goal = int(row), int(col)
            assert agent.counts["calls"] == 1
            if future.players.get(name) == goal:
                arrived += 1
            else:
                stopped += 1
                assert game.mines.size or game.players.keys() - view.players.keys() - {name}
    assert arrived > 20 * stopped


def test_a_message_stays_data():
    game = pacs.Game(seed=0, order=["black_eater", "white_eater"])
    game.step(4, '"\\:')
    assert 'black_eater says "\\"\\\\:".' in text.describe(game.view("white_eater")).splitlines()


def test_the_prompts_are_those_of_their_version(golden):
    replay = cell.play("pond", ["planner", "greedy"], seed=0).replay
    views = [view for view, _ in replay.decisions(0)]
    shown = [views[0], next(view for view in views if view.phase == "trade"), views[-1]]
    replay = pacs.play("generated:width=7:height=5", seed=0, max_turns=8).replay
    latest = {view.role: view for view, _ in replay.decisions("white") if view.can_talk}
    environment = text.Environment("cell", map="pond")
    agent = text.Agent(lambda _: "")
    agent.move(shown[0])
    lines = [text.rules(shown[0]), *map(text.describe, shown), text.rules(latest["eater"])]
    lines += [*map(text.describe, latest.values()), agent.transcript[3]["content"]]
    golden(f"prompts_{text.VERSION}.txt", [*lines, environment.reset(seed=0)[-900:]])
