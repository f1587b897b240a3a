"""The rule book, sentence by sentence, on drawn positions.

In a drawing, capitals are white's and small letters black's: E eater, X explorer, H hunter, G ghost.
`o` is an apple, `*` a bonus and `!` a mine. Whoever is not drawn is at home.
"""

import copy
import pickle
import re
from collections import Counter

import pytest
from leprechaun import pacs
from scipy import stats

N, E, S, W, STOP = range(5)
MINE = 5
ROLES = {"e": "eater", "x": "explorer", "h": "hunter", "g": "ghost_0"}
ELEMENTS = {"o": "apples", "*": "bonuses", "!": "mines"}


def drawn(picture, first="white_eater", **settings):
    rows = [row.strip() for row in picture.strip().splitlines()]
    position = {"players": {}, "apples": [], "bonuses": [], "mines": []}
    for row, line in enumerate(rows[1::2]):
        for col, char in enumerate(line[1::2]):
            if char in ELEMENTS:
                position[ELEMENTS[char]].append((row, col))
            elif char.lower() in ROLES:
                position["players"][
                    f"{'white' if char.isupper() else 'black'}_{ROLES[char.lower()]}"
                ] = row, col
    maze = pacs.Maze.parse(re.sub(r"[^#WB\n]", " ", "\n".join(rows)))
    return pacs.Game(maze, **{"seed": 0, "order": [first], **position, **settings})


def corridor(cells, first="white_eater", **settings):
    """One row of cells, numbered from 0, above the two homes at its ends."""
    wall = "#" * (2 * len(cells) + 1)
    homes = f"#W{' ' * (2 * len(cells) - 3)}B#"
    inner = f"# {'#' * (2 * len(cells) - 3)} #"
    return drawn("\n".join([wall, f"#{' '.join(cells)}#", inner, homes, wall]), first, **settings)


def do(game, *actions):
    for action in actions:
        game.step(action)
    return game


def until(game, name):
    while game.to_act != name:
        game.step(STOP)
    return game


def next_turn(game):
    turn = game.turn
    while game.turn == turn:
        game.step(STOP)
    return game


def legal(game):
    return set(game.legal_actions().nonzero()[0])


def assert_uniform(samples, outcomes):
    counts = Counter(samples)
    assert len(counts) == outcomes
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


ROOM = """
    ###########
    #W . . . W#
    # # # # # #
    #. . E . .#
    # # # # # #
    #B . . . B#
    ###########"""


@pytest.mark.parametrize(("action", "target"), [(N, (0, 2)), (E, (1, 3)), (S, (2, 2)), (W, (1, 1))])
def test_directions(action, target):
    assert do(drawn(ROOM), action).players["white_eater"] == target


def test_teams_start_whole_on_random_homes():
    maze = drawn(ROOM).maze
    games = [pacs.Game(maze, seed=seed, ghosts=(2, 1), ghost_rate=0) for seed in range(400)]
    assert Counter(name.split("_")[1] for name in games[0].players) == {
        "eater": 2,
        "explorer": 2,
        "hunter": 2,
        "ghost": 3,
    }
    assert_uniform([(g.players["white_eater"], g.players["black_ghost_0"]) for g in games], 4)
    assert all(
        row == (2 if name[0] == "b" else 0) for g in games for name, (row, _) in g.players.items()
    )


@pytest.mark.parametrize(
    ("letter", "name", "load", "moves"),
    [
        ("X", "explorer", 0, 6),
        ("G", "ghost_0", 0, 5),
        ("H", "hunter", 0, 5),
        *[("E", "eater", load, [4, 4, 3, 3, 2, 2, 1, 1][load]) for load in range(8)],
    ],
)
def test_moves_a_turn(letter, name, load, moves):
    game = corridor(letter + "." * 8, f"white_{name}", loads={f"white_{name}": load})
    while game.to_act == f"white_{name}":
        game.step(E)
    assert game.players[f"white_{name}"] == (0, moves)


def test_the_number_of_moves_is_fixed_when_the_go_starts():
    game = do(corridor("Eoooo."), E, E, E)
    assert (game.loads["white_eater"], game.to_act, game.moves_left) == (3, "white_eater", 1)


def test_a_player_may_stop_early_and_unused_moves_lapse():
    game = do(corridor("E...."), E, STOP)
    assert game.to_act != "white_eater"
    assert until(game, "white_eater").moves_left == 4


@pytest.mark.parametrize(
    ("cells", "action"),
    [
        (".E..", N),
        (".E..", S),
        ("...E", S),
        (".EX.", E),
        (".Eh.", E),
        (".Eg.", E),
        (".E..", MINE + E),
    ],
)
def test_a_move_that_is_not_allowed_ends_the_go(cells, action):
    game = corridor(cells)
    before = game.players
    assert action not in legal(game)
    assert do(game, action).players == before
    assert game.to_act != "white_eater"


def test_a_home_holds_a_whole_team():
    assert (
        do(corridor("E..."), S).players["white_eater"]
        == (1, 0)
        == corridor("E...").players["white_hunter"]
    )


@pytest.mark.parametrize("victim", "exhgEXHG")
@pytest.mark.parametrize("killer", "EXHG")
def test_who_kills_whom(killer, victim):
    if killer == victim:
        victim = "e"
    game = corridor(f"{killer}{victim}..", f"white_{ROLES[killer.lower()]}")
    kills = killer + victim in ("Ge", "Gx", "Hg")
    assert (E in legal(game)) == kills
    assert do(game, E).score == (2 * kills, 0)


def test_a_player_goes_on_after_a_kill_and_the_victim_returns_home():
    game = do(
        corridor("Gex..", "white_ghost_0", loads={"black_explorer": 3}, kill_points=5), E, E, E
    )
    assert (game.score, game.to_act) == ((10, 0), "white_ghost_0")
    assert game.players["black_eater"] == game.players["black_explorer"] == (1, 4)
    assert game.loads["black_explorer"] == 3


def test_a_killed_ghost_is_removed_and_another_is_born_for_certain():
    game = do(corridor("Hg..", "white_hunter", ghost_rate=0), E)
    assert "black_ghost_0" not in game.players
    assert next_turn(game).players["black_ghost_0"] == (1, 3)


def test_a_player_killed_before_its_go_loses_it():
    game = do(corridor("Ge..", order=["white_ghost_0", "black_eater", "white_hunter"]), E, STOP)
    assert game.to_act == "white_hunter"


def test_others_walk_over_elements():
    game = do(corridor("Ho*!.", "white_hunter"), E, E, E, E, STOP)
    assert (len(game.apples), len(game.bonuses), len(game.mines), game.score) == (1, 1, 1, (0, 0))


def test_apples_count_when_delivered():
    game = do(corridor("o*E.", apple_points=3, loads={"white_eater": 1}), W, W)
    assert (game.loads["white_eater"], game.score, len(game.apples), len(game.bonuses)) == (
        2,
        (0, 0),
        0,
        1,
    )
    assert (do(game, S).loads["white_eater"], game.score) == (0, (6, 0))


def test_a_full_eater_leaves_apples():
    game = do(corridor("Eoo.", loads={"white_eater": 6}), E)
    do(until(game, "white_eater"), E)
    assert game.loads["white_eater"] == 7
    assert [0, 2] in game.apples.tolist()


def test_each_bonus_scores_and_pays_for_one_mine():
    game = corridor("X*...", "white_explorer", bonus_points=4)
    assert legal(game) == {E, S, STOP}
    assert do(game, E).score == (4, 0)
    assert legal(game) == {E, W, STOP, MINE + E, MINE + W}
    assert do(game, MINE + E).mines.tolist() == [[0, 1]]
    assert legal(game) == {E, W, STOP}


@pytest.mark.parametrize(("cells", "step"), [("Xo..", E), ("X!..", E), ("X...", S)])
def test_no_mine_on_a_home_or_an_element(cells, step):
    assert (
        max(legal(do(corridor(cells, "white_explorer", loads={"white_explorer": 1}), step))) == STOP
    )


@pytest.mark.parametrize("letter", "EXHGexhg")
def test_a_mine_kills_whoever_ends_a_go_on_it(letter):
    name = f"{'white' if letter.isupper() else 'black'}_{ROLES[letter.lower()]}"
    game = do(corridor(f".{letter}!.", name), E)
    assert game.players[name] == (0, 2)
    do(game, STOP)
    assert (game.score, len(game.mines)) == ((0, 2) if letter.isupper() else (2, 0), 0)
    assert game.players.get(name) == (None if letter in "Gg" else (1, 0 if letter.isupper() else 3))


def test_a_mine_also_kills_on_the_last_move():
    assert do(corridor("E...!."), E, E, E, E).score == (0, 2)


def test_apples_scatter_within_two_cells_and_the_rest_are_lost():
    picture = """
        #############
        #W . . . . .#
        # ##### # # #
        #. G e#H o .#
        # ##### # # #
        #B . * . . .#
        #############"""
    free = {(0, 1), (0, 2), (0, 3), (1, 0), (1, 1), (2, 1), (2, 3)}
    game = do(drawn(picture, "white_ghost_0", loads={"black_eater": 7}), E)
    assert set(map(tuple, game.apples.tolist())) == free | {(1, 4)}
    games = [
        do(drawn(picture, "white_ghost_0", loads={"black_eater": 1}, seed=seed), E)
        for seed in range(500)
    ]
    assert_uniform([tuple(game.events[-1]["position"]) for game in games], len(free))
    game = do(corridor("..Ge!H", "white_ghost_0", loads={"black_eater": 7}), E)
    assert game.events[-1] == {"kind": "lost", "apples": 2}


def test_births_are_uniform_on_free_cells():
    games = [next_turn(corridor("E!.*.", seed=seed)) for seed in range(600)]
    assert_uniform([tuple(game.apples[0]) for game in games], 2 + 3)


def test_nothing_is_born_without_room():
    game = next_turn(corridor("E!"))
    assert (len(game.apples), len(game.bonuses)) == (0, 0)


def test_births_follow_their_rates():
    games = [next_turn(corridor("o*......", seed=seed)) for seed in range(2000)]
    for rate, born in [
        (0.5, lambda g: len(g.apples) - 1),
        (0.1, lambda g: len(g.bonuses) - 1),
        (0.04, lambda g: "black_ghost_1" in g.players),
    ]:
        assert stats.binomtest(sum(map(born, games)), len(games), rate).pvalue > 1e-3


def test_a_missing_kind_is_born_for_certain():
    game = next_turn(next_turn(corridor("....", apple_rate=0, bonus_rate=0)))
    assert (len(game.apples), len(game.bonuses)) == (1, 1)


def test_ghosts_stop_at_their_limit():
    game = corridor("....", ghost_rate=1, max_ghosts=2, ghosts=(1, 4))
    counts = next_turn(next_turn(game)).view("white_eater").counts
    assert (counts["white_ghost"], counts["black_ghost"]) == (2, 4)


def test_everybody_acts_once_a_turn_in_a_fresh_order():
    game, goes = pacs.Game(seed=0, max_turns=400, ghost_rate=0), []
    while game.to_act:
        goes.append(game.to_act)
        game.step(STOP)
    assert game.turn == 400
    assert all(
        sorted(goes[start : start + 8]) == sorted(game.players) for start in range(0, 3200, 8)
    )
    assert_uniform(goes[::8], 8)
    with pytest.raises(ValueError, match="over"):
        game.step(STOP)


def test_more_points_win_and_equal_points_draw():
    assert pacs.play(white="random", black="greedy", seed=0).winner == "black"
    assert pacs.play(apple_points=0, bonus_points=0, kill_points=0, max_turns=5).winner is None


def test_everybody_hears_a_message_until_the_senders_next_go_ends():
    game = corridor("E...")
    game.step(E, "<b>")
    with pytest.raises(ValueError, match="already sent"):
        game.step(E, "two")
    until(do(game, STOP), "white_eater")
    assert all(game.view(name).messages == {"white_eater": "<b>"} for name in game.players)
    assert do(game, E).messages
    assert not do(game, STOP).messages


def test_a_message_goes_with_a_removed_ghost_only():
    game = corridor("HgeG", order=["black_ghost_0", "black_eater", "white_hunter", "white_ghost_0"])
    game.step(STOP, "boo")
    game.step(STOP, "yum")
    assert do(game, E, STOP, W).messages == {"black_eater": "yum"}


@pytest.mark.parametrize("message", ["", "ab", "abcd", "é!", "a\nb", 123])
def test_a_message_is_three_printable_characters(message):
    game = corridor("E...")
    with pytest.raises((ValueError, TypeError), match="message"):
        game.step(E, message)
    assert game.moves_left == 4


SIGHT = """
    #################
    #W . . . . . . .#
    # # # # # # # # #
    #. o#? e . ! *#o#
    # ### # # # # # #
    #. . . o g . . .#
    # # ### # # # # #
    #B . * . * . . .#
    #################"""


@pytest.mark.parametrize("letter", "GH")
def test_rays_stop_at_walls_but_not_at_players(letter):
    view = drawn(SIGHT.replace("?", letter)).view(f"white_{ROLES[letter.lower()]}")
    assert view.players == {"black_eater": (1, 3)}
    assert (view.apples.tolist(), view.bonuses.tolist(), view.mines.tolist()) == ([], [[1, 6]], [])


@pytest.mark.parametrize("letter", "EX")
def test_the_radius_is_manhattan_and_passes_walls(letter):
    name = f"white_{ROLES[letter.lower()]}"
    view = drawn(SIGHT.replace("?", letter)).view(name)
    assert {other for other in view.players if other.startswith("black")} == {
        "black_eater",
        "black_ghost_0",
    }
    assert (view.apples.tolist(), view.bonuses.tolist()) == ([[1, 1], [2, 3]], [[1, 6], [3, 2]])
    assert drawn(SIGHT.replace("?", letter), radius=1).view(name).apples.tolist() == [[1, 1]]


def test_a_player_looks_again_after_each_move():
    game = drawn(SIGHT.replace("?", "H"), "white_hunter")
    assert "black_ghost_0" not in game.view("white_hunter").players
    assert "black_ghost_0" in do(game, S).view("white_hunter").players


@pytest.mark.parametrize(("letter", "seen"), [("X", [[0, 1]]), ("E", [])])
def test_only_an_explorer_sees_a_mine_and_only_under_its_feet(letter, seen):
    name = f"white_{ROLES[letter.lower()]}"
    game = corridor(f"{letter}!!.", name)
    assert game.view(name).mines.tolist() == []
    assert do(game, E).view(name).mines.tolist() == seen


def test_counts_and_the_score_are_public():
    game = do(drawn(SIGHT.replace("?", "G"), "white_ghost_0"), E)
    view = game.view("black_hunter")
    players = {f"{team}_{role}": 1 for team in ("white", "black") for role in pacs.ROLES}
    assert view.counts == {"apple": 3, "bonus": 3, "mine": 1, **players}
    assert (view.score, view.turn, view.maze) == ((2, 0), 0, game.maze)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": {"white_eater": (1, 3)}}, "home of the other team"),
        ({"players": {"white_eater": (0, 0), "black_eater": (0, 0)}}, "already holds"),
        ({"players": {"white_eater": (5, 0)}}, "outside the maze"),
        ({"players": {"white_ghost_3": (0, 0)}}, "no player is called"),
        ({"apples": [(0, 0)], "mines": [(0, 0)]}, "another element"),
        ({"loads": {"white_eater": 8}}, "from 0 to 7"),
        ({"loads": {"white_eater": 1}}, "at home"),
        ({"order": ["white_ghost_1"]}, "not on the board"),
        ({"apple_rate": float("nan")}, "apple_rate must be from 0 to 1"),
        ({"ghosts": 0}, "ghosts must be from 1 to 64"),
        ({"max_turns": -1}, "max_turns"),
    ],
)
def test_bad_setups(settings, message):
    with pytest.raises(ValueError, match=message):
        corridor("....", **settings)


def finish(game):
    team = pacs.bot("tactician")
    while game.to_act:
        game.step(*team.move(game.view(game.to_act)))
    return game.score, game.players


def test_copies_go_on_as_the_original():
    game = do(pacs.Game(seed=0, max_turns=30), *[E, S, W, STOP] * 40)
    twins, other = (
        [game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game))],
        game.copy(seed=1),
    )
    assert [finish(twin) for twin in twins] == [finish(game)] * 3
    assert finish(other) != finish(game)


def test_damaged_pickles_are_refused_or_playable():
    restore, (state,) = corridor("Eo*!g", max_turns=3).__reduce__()
    refused = 0
    for index in range(len(state)):
        try:
            game = restore(state[:index] + bytes([state[index] ^ 5]) + state[index + 1 :])
        except ValueError:
            refused += 1
        else:
            finish(game)
    assert refused > len(state) // 3
