"""Becomes graph_opt._native in a bundle: it loads programs, and compiles nothing."""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import runtime_abi
from torch.utils.dlpack import from_dlpack


class Error(RuntimeError):
    pass


def call_catching(errors: list[BaseException], function: Any, argument: int) -> None:
    try:
        function(argument)
    except BaseException as error:
        errors.append(error)


def export_bfloat16(_bits: object) -> object:
    raise Error("a bundle's programs take PyTorch tensors only")


Marks = tuple[list[int | None], list[int | None]]


class Module:
    """Knows only its results' marks, before and after the one pipeline that runs."""

    def __init__(self, before: Marks, after: Marks) -> None:
        self._marks, self._after = before, after

    def __copy__(self) -> "Module":
        return Module(self._marks, self._after)

    def run_passes(self, _pipeline: str) -> None:
        self._marks = self._after

    def _result_marks(self) -> Marks:
        return self._marks


class Traffic:
    """Only named by annotations: a replayed program has one rank."""


class Communicator:
    """Likewise."""


class Program:
    def __init__(self, runtime: ctypes.CDLL, library: Path) -> None:
        self._program = runtime_abi.Program.load(runtime, library)
        self.output_types = [
            (list(output.shape), runtime_abi.TYPE_NAMES[output.dtype])
            for output in self._program.make_outputs("meta")
        ]
        outputs = range(len(self.output_types))
        found = (
            runtime.graphProgramUpdatedInput(self._program.handle, n) for n in outputs
        )
        self.updates = [None if number < 0 else number for number in found]
        self.can_share_memory = [number is not None for number in self.updates]
        # The bundle's programs return no marked gradient, and draw by no own seed.
        self.parameter_count, self.draws_numbers = None, False

    def wait(self) -> None:
        runtime = self._program.runtime
        if runtime.graphProgramWait(self._program.handle):
            raise Error(runtime.graphLastError().decode())

    def set_foreign_handler(self, address: int) -> None:
        setter = self._program.runtime.graphProgramSetForeignHandler
        setter(ctypes.c_void_p(self._program.handle), ctypes.c_void_p(address))

    def run(
        self,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        stream: int,
        allocate: object,
    ) -> None:
        """The bundle's programs have static shapes, so nothing is allocated."""
        given = list(map(from_dlpack, inputs))
        results = [
            given[updated or 0] if output is None else from_dlpack(output)
            for output, updated in zip(outputs, self.updates, strict=True)
        ]
        described = list(map(runtime_abi.describe, (given, results)))
        try:
            self._program.run(described[0], described[1], stream)
        except RuntimeError as error:
            raise Error(str(error)) from None
