"""`Replay.decisions` gives back what an agent was shown, and what it answered."""

import pickle

import numpy as np
import pytest
from leprechaun import Replay, arena, cell, pacs

LOG = []


class Logged:
    """Plays as `bot`, but for its `nth` answer of one kind, which is `instead` or an error."""

    has_begun = False

    def __init__(self, bot, kind=None, nth=0, instead=None):
        self.bot, self.kind, self.left, self.instead = bot, kind, nth, instead

    def answer(self, kind, view, *rest):
        if not self.has_begun:
            self.has_begun = True
            LOG.append((None, None))
        self.left -= kind == self.kind
        if kind == self.kind and self.left == 0:
            if self.instead is None:
                raise RuntimeError("no answer")
            action = self.instead
        else:
            action = getattr(self.bot, kind)(view, *rest)
        is_silent = isinstance(action, tuple) and action[1] is None
        LOG.append((view, action[0] if is_silent else action))
        return LOG[-1][1]

    def move(self, view):
        return self.answer("move", view)

    def trade(self, view, rates):
        return self.answer("trade", view, rates)


def comparable(decisions):
    return [(pickle.dumps(view), np.array(action, object).tolist()) for view, action in decisions]


def played(game, entrants, row, **options):
    """The replay of one row. `LOG` is left with that game alone."""
    LOG.clear()
    standings = arena.tournament(game, entrants, seeds=[3], progress=False, **options)
    ends = [*(at for at, (view, _) in enumerate(LOG) if view is None), len(LOG)]
    LOG[:] = LOG[ends[row] + 1 : ends[row + 1]]
    return Replay(standings.replay(row).to_json())


@pytest.mark.parametrize("row", [0, 2])
@pytest.mark.parametrize(
    ("fault", "forfeits"),
    [
        ((), False),
        (("move", 16), True),
        (("trade", 2), True),
        (("trade", 2, ([0] * 6, [1] * 6)), True),
    ],
)
def test_in_cell(fault, forfeits, row):
    entrants = {"mine": Logged(cell.bot("planner"), *fault), "a": "greedy", "b": "planner"}
    replay = played("cell", entrants, row)
    seat = replay.players.index("mine")
    assert (seat in replay.forfeits) == forfeits
    assert {view.phase for view, _ in LOG} == {"move", "trade"}
    assert comparable(replay.decisions(seat)) == comparable(LOG)


@pytest.mark.parametrize(("row", "team"), [(0, "white"), (1, "black")])
@pytest.mark.parametrize("fault", [(), ("move", 150), ("move", 30, (8, 'a"b'))])
def test_in_pacs(fault, row, team):
    entrants = {"mine": Logged(pacs.bot("tactician"), *fault), "other": "tactician"}
    replay = played("pacs", entrants, row, settings={"max_turns": 25})
    assert bool(replay.forfeits) == (len(fault) == 2)
    assert {type(action) for _, action in LOG} == {int, tuple}
    assert (
        comparable(replay.decisions(team)) == comparable(replay.decisions(row)) == comparable(LOG)
    )


@pytest.mark.parametrize("seat", [2, -1, "white", 1.0, True, None])
def test_a_seat_that_is_not_there_is_refused_at_once(seat):
    replay = cell.play("pond", ["greedy"] * 2, seed=0).replay
    with pytest.raises(ValueError, match=f"seat must be one of 0, 1, not {seat!r}"):
        replay.decisions(seat)
