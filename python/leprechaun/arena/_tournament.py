import contextlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from leprechaun._config.settings import defaults
from leprechaun._files import exclusively
from leprechaun._games import game_called
from leprechaun._play import check_move_seconds
from leprechaun._players.members import Report
from leprechaun.arena._checking import check_stored
from leprechaun.arena._entrants import Entrants, Entry, enrolled, entries_of, is_code
from leprechaun.arena._plan import Plan, Record, Rules, Settings
from leprechaun.arena._playing import replay_of
from leprechaun.arena._standings import Place, Standings
from leprechaun.arena._store import Store
from leprechaun.arena._workers import connected, play_here, play_on_ray

# A field with more lineups plays more games in full only if it is asked to: fewer with Python players.
FEW_LINEUPS, FEW_GAMES, FEW_GAMES_IN_PYTHON = 100, 1_000_000, 10_000


class _Default(int):
    """A default number, which can be told from the same number given by a user."""


USUAL_SEEDS = _Default(100)


@dataclass(frozen=True)
class Options:
    """How games are played and kept. `tournament` says what each means."""

    out: Place = None
    threads: int | None = None
    ray: str | None = None
    progress: bool = False
    move_seconds: float | None = None
    transcripts: Place = None
    trust: bool = False
    title: str = "games"
    is_kept: bool = True
    """Whether games are kept. If not, they have no tapes, and go in the largest batches."""

    def __post_init__(self) -> None:
        if self.threads is not None and not 1 <= self.threads <= 1024:
            raise ValueError(f"threads must be from 1 to 1024, not {self.threads}")
        if self.threads is not None and self.ray is not None:
            raise ValueError(
                "threads is for this machine: on Ray, the cluster's own cores are used"
            )
        if not isinstance(self.trust, bool):
            raise TypeError(f"trust must be True or False, not {self.trust!r}")
        check_move_seconds(self.move_seconds)


def tournament(
    game: str,
    entrants: Entrants,
    *,
    maps: object = None,
    settings: Settings = None,
    seeds: int | Sequence[int] = USUAL_SEEDS,
    players: int | None = None,
    games: int | None = None,
    out: Place = None,
    threads: int | None = None,
    ray: str | None = None,
    progress: bool = True,
    move_seconds: float | None = None,
    transcripts: Place = None,
    trust: bool = False,
) -> Standings:
    """Plays every seating of the entrants on every map, with every set of settings and every seed.

    Args:
        game: `"cell"` or `"pacs"`.
        entrants: Players of any kind, or folders of their files. A dict names them.
        maps: Maps or mazes, as the environments take them.
        settings: Keywords of `play`, or a list of such dicts.
        seeds: A list, or how many from 0. By default 100, or with `games`, one for each table.
        players: Seats at a CELL table. By default, one for each entrant, or four with a folder or `games`.
        games: Plays a balanced sample of the tables, of this many games.
        out: A `.csv` or `.parquet` file. Games that it already holds are kept, once their entrants
            have been found unchanged.
        threads: Games at a time. By default, one a core.
        ray: The address of a Ray cluster to play on instead.
        progress: Whether to show a progress bar.
        move_seconds: How long a Python entrant may take over one answer before it forfeits the game.
            By default, a folder's agents have one second, and others for ever.
        transcripts: A folder for the replay and the transcript of each game with a language model.
        trust: Keeps the stored games of entrants that cannot be checked.
    """
    options = Options(out, threads, ray, progress, move_seconds, transcripts, trust)
    description = game_called(game)
    if games is not None and not (hasattr(games, "__index__") and games > 0):
        raise ValueError(f"games must be a whole number above 0, not {games!r}")
    entries = entries_of(description, entrants)
    if players is None:
        is_league = games or any(entry.is_in_folder for entry in entries)
        usual = description.crowd(defaults(description.settings))[0]
        players = description.sides or (min(usual, len(entries)) if is_league else len(entries))
    rules = Rules(description, maps, settings, seeds, players)
    if games in (None, whole := rules.full_size(len(entries), "rotations")):
        if games is None:
            _check_field(rules, entries, whole)
        games = 0
    elif seeds is USUAL_SEEDS:
        rules.seeds = range(2**62)
    elif games > whole:
        raise ValueError(
            f"these seeds make only {whole:,} games, not {games:,}: give more, or none"
        )
    rules.check_size(games or whole)
    with enrolled(description, entries, move_seconds) as field:
        plan = Plan(rules, field, "sample" if games else "rotations", int(games or 0))
        if games and games < len(plan.entrants):
            raise ValueError(
                f"games must be at least {len(plan.entrants)}, so that every entrant plays"
            )
        return Standings(plan, play_out(plan, options), transcripts)


def _check_field(rules: Rules, entries: list[Entry], games: int) -> None:
    lineups = math.comb(len(entries), rules.seats)
    native = math.comb(sum(not is_code(rules.game, entry.given) for entry in entries), rules.seats)
    if lineups > FEW_LINEUPS and (
        games > FEW_GAMES or games * (lineups - native) > FEW_GAMES_IN_PYTHON * lineups
    ):
        raise ValueError(
            f"{len(entries)} entrants at tables of {rules.seats} make {games:,} games. Play a sample of "
            f"them, as with games=2000 (--games 2000), or all with games={games}"
        )


def play_out(plan: Plan, options: Options) -> list[Record]:
    """All games of a plan, in order. Those that `out` holds are kept, unless it raises `Changed`."""
    from rich.console import Console
    from rich.progress import Progress

    screen, store = Console(stderr=True), Store(plan, options.out)
    is_shown = options.progress and (screen.is_terminal or screen.is_jupyter)
    bar = Progress(console=screen, disable=not is_shown, transient=True)
    if options.transcripts is not None and not plan.counted:
        raise ValueError("transcripts are kept of language models, and none takes part")
    with contextlib.ExitStack() as held:
        if options.ray is not None:
            held.enter_context(connected(plan, options.ray))
        # Refusals come before the lock, whose file stays.
        if options.out is not None:
            held.enter_context(exclusively(options.out))
        if is_shown:  # an older rich ends even a hidden bar with an empty line
            held.enter_context(bar)
        store.read()
        check_stored(plan, list(store.records.values()), options.trust, options.out)
        if options.transcripts is not None:
            Path(options.transcripts).mkdir(parents=True, exist_ok=True)
        missing, done = plan.missing(store.records), len(store.records)
        task = bar.add_task(options.title, total=done + len(missing), completed=done)

        def collect(records: list[Record]) -> None:
            store.add(
                _without_lines(plan, each, options.transcripts) if each.reports else each
                for each in records
            )
            bar.update(task, completed=len(store.records))

        held.callback(store.save)
        if options.ray is None:
            play_here(plan, missing, collect, options.threads, options.is_kept)
        else:
            play_on_ray(plan, missing, collect)
    return [store.records[number] for number in sorted(store.records)]


def _without_lines(plan: Plan, record: Record, folder: Place) -> Record:
    """Moves a record's transcript to the folder of transcripts, under a name that is still free."""
    if folder is not None:
        stems = (
            f"{plan.identity}-{record.number}{f'-{count}' * (count > 1)}"
            for count in itertools.count(1)
        )
        paths = (Path(folder, f"{stem}.json") for stem in stems)
        path = next(
            path for path in paths if not (path.exists() or path.with_suffix(".jsonl").exists())
        )
        Report.total(record.reports).save_transcript(path.with_suffix(".jsonl"))
        if record.tape:
            replay_of(plan, record).save(path)
    return record._replace(reports=[report._replace(lines=()) for report in record.reports])
