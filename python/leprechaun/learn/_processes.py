"""The processes that train one run: this one and its helpers, or those that torchrun has started."""

import itertools
import os
import pickle
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Self

import torch
from torch import Tensor
from torch.distributed import FileStore, PrefixStore, Store, rendezvous  # type: ignore[attr-defined]

from leprechaun._players.processes import Worker, packed

# Its stubs lack its methods. A group of our own leaves the default one to the user.
Gloo = vars(torch.distributed)["ProcessGroupGloo"]
PATIENCE = timedelta(minutes=30)
_meetings = itertools.count()


class LostWorker(ValueError):
    pass


class Group:
    """The processes of one training. The first leads, and alone writes to the run's folder."""

    def __init__(
        self, store: Store | None = None, rank: int = 0, size: int = 1, is_local: bool = False
    ) -> None:
        self.rank, self.size = rank, size
        if store and is_local:
            # Only these options keep gloo from listening on the machine's public address.
            options = Gloo._Options()
            options._devices = [Gloo.create_device(hostname="127.0.0.1")]
            options._timeout = PATIENCE
            self._gloo = Gloo(store, rank, size, options)
        elif store:
            self._gloo = Gloo(store, rank, size, PATIENCE)

    @classmethod
    def of_torchrun(cls) -> Self:
        store, rank, size = next(rendezvous("env://"))
        meeting = f"leprechaun/{os.environ.get('TORCHELASTIC_RESTART_COUNT')}/{next(_meetings)}"
        return cls(PrefixStore(meeting, store), rank, size)

    def share(self, count: int) -> range:
        """This process's part of `range(count)`."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def gather(self, own: Tensor) -> Tensor:
        """A row from each process."""
        if self.size == 1:
            return own[None]
        rows = own.new_empty(self.size, *own.shape, device="cpu")
        with _connected():
            self._gloo.allgather([list(rows)], [own.cpu()]).wait()
        return rows.to(own.device)

    def mean(self, own: Tensor) -> Tensor:
        if self.size <= 2:  # gloo's sum takes two rounds, and its gathering one
            return self.gather(own).mean(dim=0) if self.size > 1 else own
        with _connected():
            self._gloo.allreduce([total := own.cpu()]).wait()
        return total.to(own.device) / self.size

    def announce(self, value: object = None) -> object:
        """Gives all processes the leader's value."""
        content = bytearray(b"" if self.rank else packed(value))
        length = int(self.gather(torch.tensor(len(content)))[0])
        message = torch.frombuffer(content or bytearray(length), dtype=torch.uint8)
        with _connected():
            self._gloo.broadcast([message]).wait()
        return pickle.loads(message.numpy().data) if self.rank else value


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise LostWorker(error) from error


@contextmanager
def with_helpers(count: int, work: Callable[[Group], object]) -> Iterator[Group]:
    """Each helper does a copy of `work`. If it cannot be copied, this process is a group by itself."""
    with ExitStack() as held:
        group = Group()
        try:
            if count:
                job, folder = packed(work), held.enter_context(tempfile.TemporaryDirectory())
                helpers = [Worker(_Helper, {"TMPDIR": folder}) for _ in range(count)]
                for rank, helper in enumerate(helpers, 1):
                    held.push(lambda kind, *_, helper=helper: helper.close(0 if kind else 5))
                    helper.send("take", job)
                    helper.send("work", f"{folder}/store", rank, 1 + count)
                for helper in helpers:
                    helper.receive()
                group = Group(FileStore(f"{folder}/store"), 0, 1 + count, is_local=True)
        except Exception as error:
            message = f"training stays in one process, since no other could take it: {error}"
            warnings.warn(message, stacklevel=5)
            held.__exit__(type(error), error, None)
        yield group


class _Helper:
    def take(self, job: bytes) -> None:
        self._work = pickle.loads(job)

    def work(self, store: str, rank: int, size: int) -> None:
        self._work(Group(FileStore(store), rank, size, is_local=True))
