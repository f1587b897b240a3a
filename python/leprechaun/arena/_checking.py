"""Whether stored games are those of today's entrants.

No digest can find all that Python code depends on, such as a file or a library's own state. So it is asked
again about stored positions.
"""

import itertools
import json
import random
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from leprechaun._players.ensembles import each_choice
from leprechaun._players.members import in_python
from leprechaun._players.processes import is_lost
from leprechaun._replay import Replay
from leprechaun.arena._plan import Plan, Record
from leprechaun.arena._playing import again, ending, replay_of

CHECKED_TURNS = 1600
"""Of each entrant's games, and at least one game on each map with each set of settings."""


class Changed(ValueError):
    pass


def check_stored(plan: Plan, records: Sequence[Record], trust: bool, source: object) -> None:
    games = defaultdict(list)
    for record in records:
        for who in set(record.table.seats):
            if record.unsigned or not plan.entrants[who].traits.is_signed:
                games[who].append(record)
    verdicts = {plan.entrants[who].name: _is_same(plan, who, games[who]) for who in sorted(games)}
    if changed := [name for name, verdict in verdicts.items() if verdict is False]:
        raise Changed(
            f"{source}: {', '.join(changed)} has changed since its games were played. "
            "The file was left as it is"
        )
    if not trust and (unknown := [name for name, verdict in verdicts.items() if verdict is None]):
        raise ValueError(
            f"{source}: {', '.join(unknown)} cannot be shown to be unchanged, since it has luck that no seed "
            "fixes, or cannot be asked again. If it is unchanged, pass trust=True (--trust)"
        )


def _is_same(plan: Plan, who: int, records: list[Record]) -> bool | None:
    """Whether an entrant plays as it did in these stored games, or `None` if that cannot be told."""
    entrant = plan.entrants[who]
    if not entrant.traits.repeats:
        stored = plan.report(records, who).settings
        settings = entrant.traits.settings
        if not all(any(own.items() <= each.items() for own in settings) for each in stored):
            return False
        verdicts = {member.vouch(stored) for member in in_python(entrant.player)}
        is_known = verdicts == {True} and not any(record.unsigned for record in records)
        return False if False in verdicts else is_known or None
    if not (sample := list(_sample(plan, who, records))):
        # Its games ended by the machine's doing, or its rivals cannot play them again.
        return entrant.is_native or any(entrant.traits.identity) or None
    found = ((_asked_again(plan, who, record), record) for record in sample)
    differing = (old for new, old in found if new and _course(new, old) != _course(old, old))
    if not (count := len(list(itertools.islice(differing, 2)))):
        return True
    for record in sample:
        first, second = (_asked_again(plan, who, record) for _ in range(2))
        if first and second and _course(first, first) != _course(second, second):
            return None
    # One game alone may have had a rare stroke of luck.
    return None if count == 1 < len(sample) else False


def _sample(plan: Plan, who: int, records: list[Record]) -> Iterator[Record]:
    setups, turns = defaultdict(list), 0
    for record in random.Random(0).sample(records, len(records)):
        rivals_repeat = record.tape or all(
            each.traits.repeats for each in plan.seated(record.table)
        )
        if rivals_repeat and not _was_cut_short(record, who):
            setups[record.table[:2]].append(record)
    for games in itertools.zip_longest(*setups.values()):
        if turns < CHECKED_TURNS:
            yield from (games := tuple(filter(None, games)))
            turns += sum(max(10, *(outcome.turn for outcome in each.outcomes)) for each in games)


def _was_cut_short(record: Record, who: int) -> bool:
    """Whether a crash or a delay ended a game, which may be the machine's doing. With a tape, a rival's is
    played back."""
    seats = zip(record.table.seats, record.outcomes, strict=True)
    return any(is_lost(outcome.error) for each, outcome in seats if each == who or not record.tape)


def _asked_again(plan: Plan, who: int, record: Record) -> Record | None:
    """Plays a stored game again. The Python rivals follow the tape, so the entrant meets the stored
    positions."""
    players = [entrant.player for entrant in plan.seated(record.table)]
    for seat, each in enumerate(record.table.seats):
        if record.tape and each != who and not plan.entrants[each].is_native:
            players[seat] = each_choice(
                players[seat], partial(_Script, replay_of(plan, record), seat)
            )
    found = again(plan, record, players)
    return None if _was_cut_short(found, who) else found


def _course(record: Record, stored: Record) -> object:
    """The part of a game's record that can be compared with the stored one."""
    return ending(record), stored.tape and json.loads(zlib.decompress(record.tape))["tape"]


class _Script:
    def __init__(self, replay: Replay, seat: int, replaced: object) -> None:
        self._answers = (answer for _, answer in replay.decisions(seat))

    def move(self, view: object, rates: object = None) -> object:
        return next(self._answers)  # at its end, it forfeits as the stored player did

    trade = move
