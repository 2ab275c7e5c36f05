"""Compiles modules, and calls them on NumPy arrays and PyTorch tensors."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graph_opt._native import (
    Communicator,
    Error,
    Module,
    Program,
    Traffic,
    export_bfloat16,
)
from graph_opt.interrupts import deferred_interrupts
from graph_opt.ir.values import TensorType
from graph_opt.pickling import Snapshot
from graph_opt.primitives.handler import Handler
from graph_opt.progress import showing
from graph_opt.report import Remark

Cache = bool | str | os.PathLike[str]

# Dropout's body holds a prim to bind. Other composites wait for partitioning.
BINDING = "expand-composites{bind=true inline=true ops=dropout}"
# What graph-optimize does first, since a rank's slices would hide its patterns.
BEFORE_PARTITIONING = "cancel-sorts,simplify-attention,chunk-cross-entropy"

_OPTIMIZATION = "graph-optimize"
_NUMPY_TYPES: dict[str, Any] = {
    "bf16": "bfloat16",
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "i1": np.bool_,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
}
# NumPy, PyTorch and mmap each have their own, and another for an absurd size.
_ALLOCATION_FAILURES = MemoryError, OSError, OverflowError, RuntimeError, ValueError


def _is_torch_tensor(value: object) -> bool:
    # Nobody holds a tensor without having imported torch.
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def _select_torch_tensors(values: Sequence[object]) -> list[object]:
    kind = getattr(sys.modules.get("torch"), "Tensor", ())
    return [value for value in values if isinstance(value, kind)]


def _is_bfloat16(value: object) -> bool:
    """Of the type that JAX adds to NumPy."""
    return getattr(getattr(value, "dtype", None), "name", None) == "bfloat16"


def _export(index: int, value: Any) -> tuple[object, object]:
    """The value's elements in row-major order, and a DLPack capsule of them."""
    try:
        if _is_torch_tensor(value):
            from graph_opt.pytorch_runtime.tensors import to_capsule, to_dense

            tensor = to_dense(value)
            return tensor, to_capsule(tensor)
        if not isinstance(value, np.ndarray | np.generic):
            if not hasattr(value, "__dlpack__"):
                raise TypeError(f"{type(value).__name__} is not a tensor")
            value = np.asarray(value) if _is_bfloat16(value) else np.from_dlpack(value)
        array = np.require(value, value.dtype.newbyteorder("="), ["C", "ALIGNED"])
        if _is_bfloat16(array):
            return array, export_bfloat16(array.view(np.uint16))
        return array, array.__dlpack__(max_version=(1, 0))
    except (BufferError, MemoryError, RuntimeError, TypeError) as error:
        raise Error(f"cannot pass input {index}: {error}") from None


def _export_all(values: Sequence[object]) -> list[tuple[object, object]]:
    """As `_export`, but quick for the many plain tensors of a training step."""
    if not sys.modules.get("torch"):
        return [_export(index, value) for index, value in enumerate(values)]
    from graph_opt.pytorch_runtime.tensors import is_plain, to_capsule

    return [
        (value, to_capsule(value)) if is_plain(value) else _export(index, value)
        for index, value in enumerate(values)
    ]


def _view_integers(value: Any, is_signed: bool) -> Any:
    """The same bits, with or without a sign. Floats stay as they are."""
    if not _is_torch_tensor(value):
        value = np.asarray(value)
    found = re.fullmatch(r"(?:torch\.)?u?(int\d+)", str(value.dtype))
    if not found:
        return value
    library = sys.modules["torch"] if _is_torch_tensor(value) else np
    return value.view(getattr(library, found[1] if is_signed else f"u{found[1]}"))


def _view_listed(values: Sequence[Any], listed: Sequence[int], is_signed: bool) -> Any:
    if not listed:
        return values
    return [
        _view_integers(value, is_signed) if n in listed and value is not None else value
        for n, value in enumerate(values)
    ]


def _check_writable(index: int, value: Any) -> None:
    if isinstance(value, np.ndarray):
        is_writable = value.flags.writeable
    else:
        # An expanded tensor holds several of its elements in one place.
        is_writable = _is_torch_tensor(value) and (
            value.layout is not sys.modules["torch"].strided
            or value.is_contiguous()
            or all(s or n < 2 for s, n in zip(value.stride(), value.shape, strict=True))
        )
    if not is_writable:
        raise Error(f"input {index} is updated, so it must be a writable tensor")


def _copy_back(index: int, new: Any, target: Any) -> None:
    if tuple(new.shape) != tuple(target.shape):
        raise Error(f"input {index} cannot take a new value of another shape")
    if isinstance(target, np.ndarray):
        np.copyto(target, new.cpu() if _is_torch_tensor(new) else new)
    else:
        target.detach().copy_(new)


@dataclass(frozen=True)
class _Recipe:
    """The arguments of `compile`. Machine code would not suit every process."""

    module: Snapshot
    options: dict[str, Any]
    # The arguments and the results whose integers were unsigned in their source.
    unsigned: tuple[Sequence[int], Sequence[int]]

    def follow(self) -> "CompiledModule":
        return compile(self.module.restore(), **self.options)


def _result_positions(program: Program) -> list[int | None]:
    """The result for each place of a call's tuple, where each parameter has one."""
    if program.parameter_count is None:
        return list(range(len(program.output_types)))
    marks = program.gradient_of
    gradients = {of: n for n, of in enumerate(marks) if of is not None}
    others: list[int | None] = [n for n, of in enumerate(marks) if of is None]
    # They follow the loss, unless the first gradient stands elsewhere.
    first = min(gradients.values(), default=1)
    places = map(gradients.get, range(program.parameter_count))
    return [*others[:first], *places, *others[first:]]


class CompiledModule:
    """A module's `main`, ready to call. Calls from several threads take turns."""

    def __init__(self, program: Program, recipe: _Recipe | None = None) -> None:
        self._program, self._recipe = program, recipe
        self._handler = Handler(program)
        self._output_types = program.output_types
        self._positions = _result_positions(program)
        marks = list(enumerate(program.updates))
        # Pairs of an argument and the result that is its new value.
        self._updates = [(of, result) for result, of in marks if of is not None]
        self._plain_results = [result for result, of in marks if of is None]
        self._separate_results = [
            result for result, can in enumerate(program.can_share_memory) if not can
        ]
        self._unsigned = recipe.unsigned if recipe else ((), ())
        self._has_own_seed = False
        self._is_on_gpu = recipe is not None and recipe.options["target"] == "cuda"
        # Whether working memory goes back to PyTorch's allocator after each call.
        self._borrows_memory = False

    def __call__(self, *inputs: object) -> tuple[Any, ...]:
        """Returns new PyTorch tensors if any input is one, else NumPy arrays.

        None stands for the gradient of a frozen or unused parameter.
        """
        inputs = _view_listed(inputs, self._unsigned[0], is_signed=True)
        outputs = self._run(inputs, _export_all(inputs), in_place=False)
        outputs = _view_listed(outputs, self._unsigned[1], is_signed=False)
        return tuple(None if n is None else outputs[n] for n in self._positions)

    def in_place(self, *inputs: object) -> tuple[Any, ...]:
        """Writes each result marked `graph.updates` over its argument.

        Returns the other results. A call that fails changes no argument.
        """
        updated = [number for number, _ in self._updates if number < len(inputs)]
        for number in updated:
            _check_writable(number, inputs[number])
        inputs = _view_listed(inputs, self._unsigned[0], is_signed=True)
        exported = _export_all(inputs)
        with deferred_interrupts():
            outputs = self._run(inputs, exported, in_place=True)
            for number, result in self._updates:
                dense = exported[number][0]
                new = dense if outputs[result] is None else outputs[result]
                if new is not inputs[number]:
                    _copy_back(number, new, inputs[number])
            if sys.modules.get("torch"):
                from graph_opt.pytorch_runtime.tensors import note_writes

                note_writes([inputs[number] for number in updated])
        outputs = _view_listed(outputs, self._unsigned[1], is_signed=False)
        return tuple(outputs[n] for n in self._plain_results)

    def _run(
        self,
        inputs: Sequence[object],
        exported: Sequence[tuple[object, object]],
        in_place: bool,
    ) -> list[Any]:
        """None stands for each result that lies in its exported argument."""
        capsules = [capsule for _, capsule in exported]
        tensors = _select_torch_tensors(inputs)
        allocate, stream = self._choose_allocator(tensors)

        def make_output(index: int, shape: list[int]) -> Any:
            element = self._output_types[index][1]
            try:
                return allocate(shape, element)
            except _ALLOCATION_FAILURES as error:
                kind = TensorType(tuple(shape), element)
                message = f"out of memory: cannot allocate output {index}, a {kind}"
                raise Error(message) from error

        def provide(index: int, shape: list[int]) -> object:
            outputs[index] = make_output(index, shape)
            return _export(index, outputs[index])[1]

        outputs: list[Any] = [None] * len(self._output_types)
        results: list[object] = [None] * len(outputs)
        for index in self._separate_results if in_place else range(len(outputs)):
            # An empty tensor holds the place of one whose shape the run decides.
            shape = [max(size, 0) for size in self._output_types[index][0]]
            results[index] = provide(index, shape)
        with self._handler.turn():
            self._take_key(tensors)
            if self._is_on_gpu:
                self._take_gpu_settings(tensors)
            self._handler.run(capsules, results, stream, (exported, outputs), provide)
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy is compiled again, and continues the random numbers by itself."""
        if self._recipe is None:
            raise Error("only what graph_opt.compile has made can be copied")
        with self._handler.turn():
            state = self._program.seed_state, self._has_own_seed
        return _Recipe.follow, (self._recipe,), state

    def __setstate__(self, state: tuple[int, bool]) -> None:
        seed, self._has_own_seed = state
        self._program.seed(seed)

    def _take_key(self, tensors: Sequence[object]) -> None:
        """Seeds this call from PyTorch's generator, if the program is to follow it."""
        program = self._program
        if (
            self._has_own_seed
            or not program.draws_numbers
            or not sys.modules.get("torch")
        ):
            return
        if program.follows_torch or tensors:
            from graph_opt.pytorch_runtime.generator import draw_key
            from graph_opt.pytorch_runtime.gpu_settings import is_captured

            # Each launch of the caller's graph continues from the last key.
            if not is_captured(tensors):
                program.seed(int(draw_key("cpu")))

    def _take_gpu_settings(self, tensors: Sequence[object]) -> None:
        """A call with PyTorch's tensors has its TF32 flags and its allocator."""
        tf32, allocator = (False, False), (0, 0)
        if tensors:
            from graph_opt.pytorch_runtime.gpu_settings import find_allocator, read_tf32

            tf32, allocator = read_tf32(), find_allocator(tensors)
        self._program.allow_tf32(*tf32)
        self._program.set_gpu_allocator(*allocator, self._borrows_memory)

    def _choose_allocator(
        self, tensors: Sequence[object]
    ) -> tuple[Callable[[Sequence[int], str], Any], int]:
        """What makes a result from its shape and element type, and the CUDA stream."""
        if tensors:
            from graph_opt.pytorch_runtime.tensors import choose_allocator

            return choose_allocator(tensors, self)
        has_bfloat16 = any(element == "bf16" for _, element in self._output_types)
        if has_bfloat16 and "bfloat16" not in np.sctypeDict:
            raise Error(
                "NumPy cannot hold a bf16 result; import JAX, or pass PyTorch tensors"
            )
        return lambda shape, element: np.empty(shape, _NUMPY_TYPES[element]), 0

    @property
    def traffic(self) -> list[Traffic]:
        """What each collective did on each of several ranks in the last call."""
        with self._handler.turn():
            return self._program.traffic

    def seed(self, seed: int) -> None:
        """From now on the random numbers follow `seed`, and not PyTorch's generator."""
        with self._handler.turn():
            self._program.seed(seed % 2**64)
            self._has_own_seed = True

    @property
    def remarks(self) -> list[Remark]:
        """What the passes did and declined to do."""
        return list(map(Remark.from_fields, self._program.remarks))

    @property
    def from_cache(self) -> bool:
        """Whether the machine code came from the on-disk cache."""
        return self._program.from_cache

    def wait(self) -> None:
        """Waits for calls on CUDA tensors, and raises if one met bad data."""
        with self._handler.turn():
            self._program.wait()

    def release_memory(self) -> None:
        """Waits, and frees the working memory until the next call."""
        with self._handler.turn():
            self._program.release_memory()

    @property
    def peak_bytes(self) -> int:
        """The most memory held at once so far, apart from inputs and results."""
        with self._handler.turn():
            return self._program.peak_bytes


def _cache_place(cache: Cache) -> bytes:
    if isinstance(cache, bool):
        return b"" if cache else b"off"
    if isinstance(cache, str | os.PathLike):
        place = os.fsencode(cache)
        if place and b"\0" not in place:
            return place
    raise Error(f"cache must be True, False or a folder, not {cache!r}")


def compile(
    module: Module,
    target: str = "cpu",
    optimize: bool = True,
    ranks: int = 1,
    *,
    per_rank: bool = False,
    cache: Cache = True,
    memory_limit: int | None = None,
) -> CompiledModule:
    """Compiles a copy of `module` for "cpu", "cuda" or "reference".

    Its prims are bound to the registered primitives. With `optimize`, the
    graph-optimize pipeline runs next.

    On several `ranks`, which are threads, a module is partitioned unless it is
    already, and takes and returns whole tensors.
    With `per_rank`, each result stacks the ranks' own tensors instead.

    Machine code is kept on disk. `cache` is the folder for it, True for the one
    that GRAPH_CACHE names or else ~/.cache/graph-opt, or False for none.

    `memory_limit` is the bytes that `peak_bytes` may reach, on each rank and up to
    the planned sizes. The cheapest values are computed again as far as needed.
    """
    if not isinstance(module, Module):
        raise Error(f"compile takes a graph_opt.Module, not {type(module).__name__}")
    if not isinstance(ranks, int) or not 0 < ranks < 2**63:
        raise Error(f"ranks must be a positive integer, not {ranks!r}")
    if memory_limit is not None and (
        not isinstance(memory_limit, int)
        or isinstance(memory_limit, bool)
        or not 0 <= memory_limit < 2**63
    ):
        raise Error(f"memory_limit must be a number of bytes, not {memory_limit!r}")
    options = {"target": target, "optimize": optimize, "ranks": ranks}
    options |= {"per_rank": per_rank, "cache": cache, "memory_limit": memory_limit}
    return compile_rank(module, None, options)


def compile_rank(
    module: Module, communicator: Communicator | None, options: dict[str, Any]
) -> CompiledModule:
    """`options` are all of `compile`'s. A communicator's step needs finishing."""
    target, ranks = options["target"], options["ranks"]
    split = f",step-parallel{{if-needed devices={ranks}}}" if ranks > 1 else ""
    if split and options["optimize"]:
        split = f",{BEFORE_PARTITIONING}{split}"
    elif split:
        split += ",split-stages{if-needed},schedule-pipeline{if-needed}"
    pipeline = BINDING + split + (f",{_OPTIMIZATION}" if options["optimize"] else "")
    place = _cache_place(options["cache"])
    per_rank, limit = options["per_rank"], options["memory_limit"]
    with showing(f"compiling for {target}"):
        program = Program(
            module, target, pipeline, ranks, per_rank, place, limit, communicator
        )
    for warning in program.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    unsigned = (
        module._list_mark("stablehlo.unsigned_arguments"),
        module._list_mark("stablehlo.unsigned_results"),
    )
    return CompiledModule(program, _Recipe(Snapshot.of(module), options, unsigned))
