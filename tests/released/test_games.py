"""A release's seeded games stay the same, bit for bit."""

from pathlib import Path

import pytest
from released.games import digests

LINES = (Path(__file__).parent / "games.txt").read_text(encoding="utf-8").splitlines()
PLAYS = dict(digests())


@pytest.mark.parametrize(("digest", "name"), [line.split(" ", 1) for line in LINES])
def test_a_released_game_is_unchanged(digest, name):
    assert PLAYS[name]().hexdigest()[:16] == digest
