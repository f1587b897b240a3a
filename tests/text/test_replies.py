"""Replies as models write them."""

import numpy as np
import pytest
from leprechaun import cell, pacs, text
from leprechaun.text._replies import Empty, Illegal, Unreadable

EAST, NORTH_WEST = 1, 2


def moving(**options):
    return cell.Game("meadow", players=[(7, 7)], leprechauns=[(7, 8)], seed=0, **options)


def trading():
    game = moving()
    game.move([EAST])
    game.set_rates(0, [1.0, 1.5, 1.5, 1.5, 1.5, 1.5])
    return game


def going(name="white_explorer", **options):
    players = {name: (0, 2), "black_hunter": (0, 4)}
    return pacs.Game("orchard", players=players, order=[name], seed=0, **options).view(name)


@pytest.mark.parametrize(
    "reply",
    [
        "ACTION: north_west",
        "The nearest one is up and to the left.\n\nACTION: north_west\n",
        "action:north-west",
        "Action: North West.",
        "ACTION: NORTHWEST",
        "**ACTION:** north_west",
        "**Action**: `north_west`",
        "**ACTION: north\\_west**",
        "`ACTION: north\u2011west`",
        "```\nACTION: north_west\n```",
        "### Action: *north-west*",
        "- ACTION: north_west",
        "> 3. ACTION: north_west",
        "\r\n  ACTION:\u00a0north_west  \r\nGood luck!",
        "ACTION: east\nNo, a rival is nearer.\nACTION: north_west",
        "<think>\nACTION: east\n</think>\nACTION: north_west",
        "ACTION: north_west\n<THINK>\nACTION: east\n</THINK>",
        "ACTION: north_west\nNorth west brings me closer to the leprechaun.",
        "<answer>ACTION: north_west</answer><|im_end|>",
        "ACTION: east\n</think>ACTION: north_west",
    ],
)
def test_marks_are_forgiven_and_the_last_line_counts(reply):
    assert text.parse(moving().view(0), reply) == NORTH_WEST


@pytest.mark.parametrize(
    ("reply", "fault", "words"),
    [
        (" \n", Empty, "empty"),
        ("<think>ACTION: east</think>", Empty, "empty"),
        ("<think>\nACTION: east", Empty, "empty"),
        ("east", Unreadable, "no line starts with ACTION:"),
        ("My final ACTION: east", Unreadable, "no line"),
        ("ACTION:\neast", Unreadable, "one direction"),
        ("ACTION: east or west", Unreadable, '"east or west" is not one action'),
        ("ACTION: east, ACTION: west", Unreadable, "not one action"),
        ("ACTION: not east", Unreadable, "not one action"),
        ("ACTION: east\nACTION: hmm", Unreadable, "not one action"),
        ("ACTION: north", Unreadable, "one direction"),
        ("ACTION: 1", Unreadable, "one direction"),
        ("ACTION: \x1b" + "x" * 9999, Unreadable, r'^"\\u001bx{59}\.\.\." is not'),
        ("ACTION: keep 1 1 1 1 1 1", Illegal, "no offer"),
    ],
)
def test_a_bad_move_gets_its_reason(reply, fault, words):
    with pytest.raises(fault, match=words):
        text.parse(moving().view(0), reply)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<thinking>", "</thinking>"),
        ("<seed:think>", "</seed:think>"),
        ("<reasoning>", "</reasoning>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|begin_of_thought|>", "<|end_of_thought|>"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel>thought", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("Here is my thought process:", "Here is my response:"),
    ],
)
def test_no_draft_is_played_however_thoughts_are_marked(opening, closing):
    view, draft = moving().view(0), "\nACTION: east\n"
    for start in (opening, ""):
        assert text.parse(view, f"{start}{draft}{closing}ACTION: north_west") == NORTH_WEST
    for reply in (f"{opening}{draft}", f"{draft}{opening}", f"{opening}{draft}{closing}I pass."):
        with pytest.raises((Empty, Unreadable)):
            text.parse(view, reply)


@pytest.mark.parametrize(
    "afterword",
    [
        "Wait, a rival is there.",
        "That won't do.",
        "I prefer south-west.",
        "My final ACTION: something else",
        "<unknown_mark>ACTION: north_west",
        "不对",
        "and so on " * 50,
    ],
)
def test_an_action_that_may_have_been_withdrawn_is_not_played(afterword):
    with pytest.raises(Unreadable, match="goes on after its action"):
        text.parse(moving().view(0), f"ACTION: east\n{afterword}")


@pytest.mark.parametrize(
    "piece", [", ", "say “a ", "<think>", "</think>", "1", "*", " \t", "<|channel|>final"]
)
def test_a_reply_of_megabytes_is_read(piece):
    """At a cost that grew with the square of its length, this would never end."""
    for reply in (f"ACTION: go 1 2{piece * 200_000}then", f"{piece * 200_000}then"):
        with pytest.raises((Empty, Unreadable)):
            text.parse(going(), reply)


def test_an_illegal_step_says_what_is_missing():
    game = cell.Game("meadow", players=[(0, 0)], seed=0)
    with pytest.raises(Illegal, match="west leads off the board"):
        text.parse(game.view(0), "ACTION: west")
    color = game.map.colors[7, 8]
    with pytest.raises(Illegal, match=f"east costs a {cell.COLORS[color]} marble"):
        text.parse(moving(sacks=[5 * (np.arange(6) != color)]).view(0), "ACTION: east")


@pytest.mark.parametrize(
    "numbers",
    ["1 2 3 4 5 6", "1,2,3,4,5,6", "[1, 2, 3, 4, 5, 6]", "(1 2 3  4 5 6).", "`1 2 3 4 5 6`"],
)
def test_trades(numbers):
    view = trading().view(0)
    kept = cell.best_trade(view.sack, view.rates, keep=[1, 2, 3, 4, 5, 6])
    assert np.array_equal(text.parse(view, f"ACTION: Keep {numbers}"), kept)
    give, request = text.parse(view, f"ACTION: sack {numbers}")
    assert (view.sack - give + request).tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(
    ("action", "fault"),
    [
        ("keep 1 2 3 4 5", Unreadable),
        ("keep 1 2 3 4 5 6 7", Unreadable),
        ("keep -1 2 3 4 5 6", Unreadable),
        ("keep-1 2 3 4 5 6", Unreadable),
        ("keep 1.5 2 3 4 5 6", Unreadable),
        ("keep 1,200 3 4 5 6", Unreadable),
        ("keep 1,200, 3, 4, 5, 6", Unreadable),
        ("keep 1 2 3 4 5 " + "9" * 30, Unreadable),
        ("keep red 1 green 2 blue 3 yellow 4 purple 5 orange 6", Unreadable),
        ("sack 999 0 0 0 0 0", Illegal),
        ("sack 0 0 0 0 0 " + "9" * 15, Illegal),
        ("east", Illegal),
    ],
)
def test_bad_trades(action, fault):
    with pytest.raises(fault):
        text.parse(trading().view(0), f"ACTION: {action}")


def test_a_sack_is_judged_to_the_last_marble():
    view = trading().view(0)
    most = int(view.rates @ view.sack)
    assert text.parse(view, f"ACTION: sack {most} 0 0 0 0 0")[1][0] == most - view.sack[0]
    with pytest.raises(Illegal, match="more than your sack"):
        text.parse(view, f"ACTION: sack {most + 1} 0 0 0 0 0")


@pytest.mark.parametrize(
    ("action", "answer"),
    [
        ("go 0 3", (1, None)),
        ("**Go (0, 3)**", (1, None)),
        ("GO 0,0.", (3, None)),
        ("go 0 2", (4, None)),
        ("Stop", (4, None)),
        ("go 0 3 mine", (6, None)),
        ('go 0 3, mine, say "A_*"', (6, "A_*")),
        ('go 0 3 say "a-B" mine', (6, "a-B")),
        ('`stop say "\\"\\\\."`', (4, '"\\.')),
        ("stop say \u201chi\u201d.", (4, "hi ")),
        ("stop say 'go'", (4, "go ")),
    ],
)
def test_goes(action, answer):
    assert text.parse(going(loads={"white_explorer": 1}), f"ACTION: {action}") == answer


@pytest.mark.parametrize(
    ("action", "fault", "words"),
    [
        ("go 0", Unreadable, "2 whole numbers"),
        ("go 0 3 then go 0 2", Unreadable, "not one action"),
        ("go east", Unreadable, "not one action"),
        ("go 0 3 stop", Unreadable, "not one action"),
        ('say "abc"', Unreadable, "not one action"),
        ("stop say abc", Unreadable, "not one action"),
        ('stop say "a" say "b"', Unreadable, "not one action"),
        ('stop say "abcd"', Illegal, "1 to 3"),
        ('stop say "é"', Illegal, "ASCII"),
        ("go 99 0", Illegal, "outside the maze"),
        ("go 10 0", Illegal, "cannot enter"),
        ("go 9 7", Illegal, "you can go only 6"),
        ("go 0 4", Illegal, "a player stands"),
        ("go 0 3 mine", Illegal, "with a bonus"),
        ("stop mine", Illegal, "the cell that you leave"),
    ],
)
def test_bad_goes(action, fault, words):
    with pytest.raises(fault, match=words):
        text.parse(going(), f"ACTION: {action}")


def test_only_a_view_is_taken():
    with pytest.raises(TypeError, match="a player's view"):
        text.describe(moving())
    with pytest.raises(Illegal, match="not your go"):
        text.parse(going().imagine(0).view("black_eater"), "ACTION: stop")
