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


class Module:
    pass


class Traffic:
    """Only named by annotations: a replayed program has one rank."""


class Program:
    def __init__(self, runtime: ctypes.CDLL, library: Path) -> None:
        self._program = runtime_abi.Program.load(runtime, library)
        self.output_types = [
            (list(output.shape), runtime_abi.TYPE_NAMES[output.dtype])
            for output in self._program.make_outputs("meta")
        ]
        # A graph of torch.compile marks no gradients, and takes its key as an argument.
        self.parameter_count, self.draws_numbers = None, False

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
        tensors = [list(map(from_dlpack, each)) for each in (inputs, outputs)]
        described = list(map(runtime_abi.describe, tensors))
        try:
            self._program.run(described[0], described[1], stream)
        except RuntimeError as error:
            raise Error(str(error)) from None
