from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from typing import Any, Self, TypeAlias, TypedDict, final, type_check_only

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = [
    "DEBUG_BUILD",
    "INSTRUCTIONS",
    "Batch",
    "JaxBatch",
    "Live",
    "Recording",
    "__version__",
    "describe_encoding",
    "draw_actions",
    "extent",
    "jax_call",
    "observe",
    "play",
    "policy_header",
    "policy_logits",
    "unknown",
    "xla_handler",
]

__version__: str
DEBUG_BUILD: bool
INSTRUCTIONS: str

_Ints: TypeAlias = NDArray[np.int64]
_Flags: TypeAlias = NDArray[np.bool_]
_Arrays: TypeAlias = dict[str, Any]
_Shown: TypeAlias = tuple[_Arrays, _Arrays | None]
_Path: TypeAlias = str | PathLike[str]

@type_check_only
class _Label(TypedDict):
    name: str
    low: float
    high: float

@type_check_only
class _Field(TypedDict):
    name: str
    dtype: str
    shape: list[int]
    labels: list[_Label]
    has_planes: bool
    bounds: list[float]

@type_check_only
class _Layout(TypedDict):
    agents: int
    extent: dict[str, int]
    observation: list[_Field]
    action_sizes: list[int]
    info: list[_Field]
    state: _Field
    arrays: list[_Field]
    result_names: list[str]
    statuses: list[str]

@type_check_only
class _Header(TypedDict):
    game: str
    encoding: dict[str, object]
    architecture: str
    activation: str

@final
class Batch:
    def __new__(cls, recipe: object, options: object) -> Self: ...
    @property
    def layout(self) -> _Layout: ...
    @property
    def threads(self) -> int: ...
    def configure(self, recipe: object) -> None: ...
    def reset(
        self,
        seed: int | Sequence[int | None] | None = None,
        mask: ArrayLike | None = None,
        games: Sequence[object] | None = None,
        out: object = None,
    ) -> _Shown: ...
    def step(
        self, actions: ArrayLike, out: Sequence[object] | None = None
    ) -> tuple[
        _Shown, NDArray[np.float64], _Flags, _Flags, _Flags, _Ints | None, _Shown | None
    ]: ...
    def step_one(self, action: ArrayLike) -> tuple[_Arrays, float, bool, bool, dict[str, Any]]: ...
    def describe(self, result: Sequence[int]) -> dict[str, Any]: ...
    def advice(self, strategy: _Path) -> _Ints: ...
    def loss_in_advice(self, strategy: _Path) -> str | None: ...
    def masks(self) -> NDArray[np.int8]: ...
    def active(self) -> _Flags: ...
    def fix_state(self) -> None: ...
    def state(self) -> _Arrays: ...
    def arrays(self) -> _Arrays: ...
    def game(self, index: int, previous: bool) -> Any: ...
    def drawn(
        self, index: int, previous: bool
    ) -> tuple[Any, tuple[int, int] | None, list[int], list[int], bool]: ...
    def __setstate__(self, state: tuple[bytes, list[Any]]) -> None: ...

@final
class JaxBatch:
    def __new__(cls, recipe: object, options: object) -> Self: ...
    @property
    def number(self) -> int: ...

@final
class Live:
    def __new__(cls, recipe: object, seed: int) -> Self: ...
    def play(self) -> None: ...
    def so_far(self) -> tuple[Any, list[int], dict[int, str]]: ...

@final
class Recording:
    @staticmethod
    def of(game: object, players: Sequence[str], forfeits: dict[int, str]) -> Recording: ...
    @staticmethod
    def load(path: _Path) -> Recording: ...
    @staticmethod
    def parse(text: str | bytes) -> Recording: ...
    def to_json(self) -> str: ...
    @property
    def game(self) -> str: ...
    @property
    def players(self) -> list[str]: ...
    @property
    def turns(self) -> int: ...
    @property
    def forfeits(self) -> dict[int, str]: ...
    def advice(self, recipe: object) -> Iterator[list[dict[str, Any]]]: ...
    def positions(self, turn: int) -> Iterator[Any]: ...

def policy_logits(path: _Path, inputs: NDArray[np.float32]) -> NDArray[np.float32]: ...
def unknown(what: str, name: object, known: Iterable[str]) -> str: ...
def draw_actions(
    logits: NDArray[np.float32], masks: NDArray[np.int8], sizes: Sequence[int], seeds: _Ints | None
) -> tuple[_Ints, NDArray[np.float32]]: ...
def policy_header(file: bytes) -> _Header: ...
def jax_call(inputs: Sequence[NDArray[np.uint8]], outputs: Sequence[NDArray[np.uint8]]) -> None: ...
def xla_handler() -> object: ...
def extent(recipe: object) -> list[int]: ...
def describe_encoding(
    game: str, modes: Mapping[str, object], extent: Sequence[int]
) -> tuple[list[_Field], list[int]]: ...
def observe(
    game: str, modes: Mapping[str, Any], extent: Sequence[int], views: Sequence[object]
) -> _Arrays: ...
def play(
    recipe: object,
    seeds: Sequence[int],
    at_once: int,
    record: bool,
    stop: Callable[[], bool] | None,
) -> list[tuple[Any, list[int], dict[int, str]]]: ...
