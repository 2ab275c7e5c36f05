"""The types of the extension module that python/native defines."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any

from graph_opt.sharding_types import Layout, Strategy

__version__: str

class Error(RuntimeError): ...

def wrap_lines(text: str) -> str: ...
def call_catching(
    errors: list[BaseException], function: Callable[[int], None], argument: int
) -> None: ...

class Module:
    # graph_opt.from_torch sets this.
    fallbacks: list[Any]
    # graph_opt.from_mindir sets these.
    weights: list[Any]
    weight_names: list[str]
    updated_weights: list[int]
    _mindspore_prims: frozenset[str]
    @staticmethod
    def parse(text: str) -> Module: ...
    def run_passes(self, pipeline: str) -> None: ...
    def to_text(self, *, locations: bool = False) -> str: ...
    def _result_marks(self) -> tuple[list[int | None], list[int | None]]: ...
    def get_strategies(self) -> str: ...
    def set_strategies(self, json: bytes, origin: bytes = b"strategies") -> None: ...
    # graph_opt.sharding adds these three.
    def shard(
        self,
        annotations: Mapping[str, Layout | Strategy] | None = None,
        *,
        devices: int | None = None,
        mesh: Mapping[str, int] | None = None,
        shard_optimizer: bool | None = None,
        shard_threshold: int | None = None,
        shard_size: int | None = None,
        fusion: Mapping[str, int] | None = None,
    ) -> None: ...
    def save_strategies(self, path: str | PathLike[str]) -> None: ...
    def load_strategies(self, path: str | PathLike[str]) -> None: ...

class Traffic:
    rank: int
    op: str
    line: int
    column: int
    group: list[int]
    calls: int
    bytes_received: int

class Program:
    def __init__(
        self,
        module: Module,
        target: str,
        pipeline: str,
        ranks: int = 1,
        per_rank: bool = False,
        cache: bytes = b"",
        memory_limit: int | None = None,
    ) -> None: ...
    @property
    def warnings(self) -> list[str]: ...
    @property
    def draws_numbers(self) -> bool: ...
    @property
    def follows_torch(self) -> bool: ...
    @property
    def from_cache(self) -> bool: ...
    @property
    def traffic(self) -> list[Traffic]: ...
    @property
    def output_types(self) -> list[tuple[list[int], str]]: ...
    @property
    def gradient_of(self) -> list[int | None]: ...
    @property
    def updates(self) -> list[int | None]: ...
    @property
    def can_share_memory(self) -> list[bool]: ...
    @property
    def parameter_count(self) -> int | None: ...
    @property
    def peak_bytes(self) -> int: ...
    @property
    def seed_state(self) -> int: ...
    @property
    def remarks(self) -> list[dict[str, str]]: ...
    def set_foreign_handler(self, address: int) -> None: ...
    def allow_tf32(self, products: bool, convolutions: bool) -> None: ...
    def set_gpu_allocator(
        self, allocate: int, release: int, lends_per_run: bool
    ) -> None: ...
    def seed(self, seed: int) -> None: ...
    def wait(self) -> None: ...
    def run(
        self,
        inputs: Sequence[object],
        outputs: Sequence[object],
        stream: int,
        allocate: Callable[[int, list[int]], object] | None = None,
    ) -> None: ...
