"""Who hears of a session's progress: the screen, TensorBoard and the user's callback."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress as Bar

from leprechaun._runs.record import Run
from leprechaun.learn._options import Callback, Options, Progress


@contextmanager
def reports(run: Run, options: Options, callback: Callback | None) -> Iterator[Callback]:
    with ExitStack() as held:
        bar = Bar(console=Console(stderr=True), transient=True, disable=not options.progress)
        task, board = held.enter_context(bar).add_task("starting", total=1), None
        folder = run.folder / "tensorboard" if options.tensorboard is True else options.tensorboard
        if folder:
            from torch.utils.tensorboard.writer import SummaryWriter

            board = held.enter_context(SummaryWriter(str(folder)))

        def report(progress: Progress) -> object:
            text = ", ".join(f"{name} {value:.2f}" for name, value in progress.figures.items())
            text = text or ("learning" if progress.updates else f"imitating {options.imitate}")
            bar.update(task, completed=progress.spent, description=escape(text))
            if board and progress.updates:
                train = {**progress.losses, "learning_rate": progress.learning_rate}
                for group, values in [("rollout", progress.figures), ("train", train)]:
                    for name, value in values.items():
                        board.add_scalar(f"{group}/{name}", value, progress.steps)
            return callback and callback(progress)

        yield report
