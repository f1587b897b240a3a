"""The tapes of a result file, beside it. A row names its tape by a digest, and lines are only ever added."""

import base64
import binascii
import contextlib
import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from leprechaun._files import check_writable, naming

HEADER = json.dumps({"format": "leprechaun-tapes", "version": 1}).encode()


def digest_of(tape: bytes) -> str:
    return f"g{hashlib.sha256(tape).hexdigest()[:15]}" if tape else ""


class Tapes:
    def __init__(self, results: Path) -> None:
        self._path = Path(f"{check_writable(results)}.tapes")
        self.known: dict[str, bytes] = {}
        check_writable(self._path)

    def read(self) -> None:
        """Reads the tapes. A line that a kill has cut short belongs to no row."""
        with contextlib.suppress(FileNotFoundError), self._path.open("rb") as file:
            if not HEADER.startswith(file.readline(len(HEADER) + 2).strip()):
                raise ValueError(f"{self._path} is not a file of tapes that this release can read")
            for line in file:
                with contextlib.suppress(binascii.Error):
                    tape = base64.b64decode(line)
                    self.known[digest_of(tape)] = tape

    def add(self, tapes: Iterable[bytes]) -> None:
        if new := {
            digest: tape for tape in tapes if tape and (digest := digest_of(tape)) not in self.known
        }:
            with naming(self._path), self._path.open("ab") as file:
                file.write(HEADER[file.tell() :])
                file.writelines(b"\n" + base64.b64encode(tape) for tape in new.values())
                file.flush()
                os.fsync(file.fileno())
            self.known |= new
