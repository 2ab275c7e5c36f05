"""Runs the primitives that a compiled program calls."""

import contextlib
import ctypes
import functools
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from graph_opt._native import Error, Program, call_catching
from graph_opt.ir.values import TensorType
from graph_opt.primitives import registry
from graph_opt.primitives.abi import CUDA, ForeignCall, ForeignHandler, ManagedTensor
from graph_opt.primitives.registry import Primitive
from graph_opt.primitives.views import NumpyViews, Views

_NOTE = "in primitive"


def is_from_primitive(error: BaseException) -> bool:
    return any(note.startswith(_NOTE) for note in getattr(error, "__notes__", ()))


def _store_results(
    subject: str, views: Views, outputs: Sequence[Any], returned: Any
) -> None:
    results = returned if isinstance(returned, tuple | list) else [returned]
    if returned is None:
        results = []
    if len(results) != len(outputs):
        raise Error(
            f"{subject} returned {len(results)} results, "
            f"but the op declares {len(outputs)}"
        )
    for index, (output, result) in enumerate(zip(outputs, results, strict=True)):
        actual, declared = views.type_of(result), views.type_of(output)
        if actual != declared:
            kind = type(result)
            raise Error(
                f"{subject} returned {actual or f'{kind.__module__}.{kind.__name__}'} "
                f"as result {index}, but the op declares {declared}"
            )
        views.store(output, result)


def _store_shapes(
    subject: str, outputs: Sequence[Any], types: Sequence[TensorType]
) -> None:
    ranks = [len(output) for output in outputs]
    if [len(each.shape) for each in types] != ranks:
        raise Error(
            f"{subject} inferred {', '.join(map(str, types))}, "
            f"but the op declares results of ranks {ranks}"
        )
    for output, each in zip(outputs, types, strict=True):
        for axis, size in enumerate(each.shape):
            output[axis] = size


def _invoke(primitive: Primitive, call: ForeignCall, views: Views) -> None:
    subject, count = f'primitive "{primitive.name}"', call.num_inputs
    tensors: list[Any] = []
    types: list[TensorType] = []
    for index in range(count + call.num_outputs):
        managed = ManagedTensor.from_address(call.tensors[index])
        types.append(managed.type)
        tensors.append(views.take(managed))
        call.tensors[index] = None
    attributes = call.attributes.decode()
    inputs, outputs = tensors[:count], tensors[count:]
    signature = tuple(types[:count]), tuple(types[count:])
    if call.only_infer:
        return _store_shapes(
            subject, outputs, primitive.infer_types(attributes, signature[0])
        )
    if problem := primitive.find_type_problem(attributes, *signature):
        raise Error(f"{subject}: {problem}")

    instance = primitive.instance(attributes)
    if primitive.takes_out:
        instance(*inputs, out=tuple(outputs))
    else:
        _store_results(subject, views, outputs, instance(*inputs))
    for index, view in enumerate(inputs):
        if views.was_written(view):
            raise Error(f"{subject} wrote to operand {index}, which it may only read")


def _choose_views(primitive: Primitive, call: ForeignCall) -> Views:
    if primitive.tensors == "numpy":
        return NumpyViews()
    from graph_opt.primitives.torch_views import TorchViews

    first = call.num_inputs + call.num_outputs and call.tensors[0]
    return TorchViews(
        bool(first) and ManagedTensor.from_address(first).device_type == CUDA
    )


class _Run:
    """What the callback knows of the run in progress."""

    def __init__(self) -> None:
        self.owners: Sequence[object] | None = None
        self.errors: list[BaseException] = []

    def handle(self, address: int) -> None:
        call = ForeignCall.from_address(address)
        name = ctypes.string_at(call.name, call.name_bytes).decode(errors="replace")
        try:
            self._call(registry.find(name), call)
            call.succeeded = 1
        except BaseException as error:
            if not isinstance(error, Error):
                error.add_note(f'{_NOTE} "{name}"')
            raise

    def _call(self, primitive: Primitive, call: ForeignCall) -> None:
        views = _choose_views(primitive, call)
        with views.computing(call.stream or 0):
            try:
                _invoke(primitive, call, views)
            finally:
                # A traceback keeps views too.
                are_stable = views.secure(self.owners or ())
        if not are_stable:
            warnings.warn(
                f'primitive "{primitive.name}" kept an array whose values the '
                "program will overwrite; keep a copy instead",
                RuntimeWarning,
                stacklevel=1,
            )


class Handler:
    """Serves one program. Every run of that program goes through it."""

    def __init__(self, program: Program) -> None:
        self._program, self._run, self._turn = program, _Run(), threading.RLock()
        self._running_in: int | None = None
        # ctypes would print an exception and drop it. No `try` in Python catches a
        # Ctrl-C that is pending, since that is raised on entering the function.
        handle = functools.partial(call_catching, self._run.errors, self._run.handle)
        self._callback = ForeignHandler(handle)
        # ctypes.cast would put the callback in a cycle.
        program.set_foreign_handler(ctypes.c_size_t.from_buffer(self._callback).value)

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        if self._running_in not in (None, os.getpid()):
            raise Error(
                "this process was forked during a run of the program, which "
                "cannot end here; compile it again"
            )
        with self._turn:
            if self._run.owners is not None:
                raise Error("a primitive cannot use the program that is running it")
            yield

    def run(
        self,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        stream: int,
        owners: object,
        allocate: Callable[[int, list[int]], object],
    ) -> None:
        """Program.run, but a primitive's exception is raised as it is.

        `owners` holds the memory of the inputs and outputs.
        """
        run = self._run
        with self.turn():
            run.owners, self._running_in = (self._program, owners), os.getpid()
            try:
                self._program.run(inputs, outputs, stream, allocate)
            except Error:
                if not run.errors:
                    raise
            finally:
                # No local may name the exception: its traceback will hold this frame.
                errors = run.errors[:1]
                run.owners, run.errors[:], self._running_in = None, [], None
        if errors:
            raise errors.pop()
