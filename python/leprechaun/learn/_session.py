from typing import NamedTuple


class Session(NamedTuple):
    """One start or resumption of a run. It ends with its minutes or with its steps."""

    minutes: float | None
    steps: int | None
    init: str | None
    imitate: str | None
    imitate_share: float
    eval_games: int
    device: str
    threads: int | None
    tensorboard: str | None
