"""graph_runtime.h through ctypes, on PyTorch tensors."""

import ctypes
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

# In the order of GraphElementType.
TYPE_NAMES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.bool: "i1",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
}
DTYPES = list(TYPE_NAMES)
STAND_IN = "runtime_on_stand_in.so"


class TensorType(ctypes.Structure):
    _fields_ = [
        ("element_type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
    ]


class Tensor(ctypes.Structure):
    _fields_ = [
        ("data", ctypes.c_void_p),
        ("type", TensorType),
        ("on_device", ctypes.c_int32),
    ]


def load_runtime(folder: Path, target: str) -> ctypes.CDLL:
    """PyTorch must have loaded the CUDA libraries that the target needs."""
    if (folder / STAND_IN).exists():
        # Preloaded, it would fool PyTorch too. This way only our runtime binds to it.
        ctypes.CDLL(str(folder / STAND_IN), os.RTLD_DEEPBIND)
    runtime = ctypes.CDLL(str(folder / "libgraph_runtime.so"))
    ctypes.CDLL(str(folder / f"libgraph_runtime_{target}.so"))
    pointer, size = ctypes.c_void_p, ctypes.c_int64

    def declare(name: str, result: Any, *arguments: Any) -> None:
        function = getattr(runtime, name)
        function.restype, function.argtypes = result, arguments

    declare("graphLastError", ctypes.c_char_p)
    declare("graphCommunicatorCreateThreads", ctypes.c_int, size, pointer)
    declare("graphCommunicatorDestroy", None, pointer)
    declare("graphCommunicatorFinish", ctypes.c_int, pointer, ctypes.c_char_p)
    declare("graphCommunicatorSelectGpu", ctypes.c_int, pointer)
    declare("graphProgramCreateRank", pointer, pointer, pointer)
    declare("graphProgramDestroy", None, pointer)
    declare("graphProgramNumOutputs", size, pointer)
    declare("graphProgramOutputType", TensorType, pointer, size)
    declare("graphProgramPeakBytes", size, pointer)
    declare("graphProgramUpdatedInput", size, pointer, size)
    declare("graphProgramWait", ctypes.c_int, pointer)
    declare("graphProgramSeed", None, pointer, ctypes.c_uint64)
    declare(
        "graphProgramRun", ctypes.c_int, pointer, pointer, size, pointer, size, pointer
    )
    return runtime


def describe(tensors: Sequence[torch.Tensor]) -> "ctypes.Array[Tensor]":
    array = (Tensor * len(tensors))()
    for index, tensor in enumerate(tensors):
        if not tensor.is_contiguous():
            raise ValueError(f"tensor {index} is not dense and row-major")
        shape = (ctypes.c_int64 * tensor.dim())(*tensor.shape)
        kind = TensorType(DTYPES.index(tensor.dtype), tensor.dim(), shape)
        array[index] = Tensor(tensor.data_ptr(), kind, tensor.is_cuda)
    return array


def list_calls(library: Path) -> list[str]:
    """A program holds the descriptors of its library calls as C strings."""
    found = re.findall(rb"cu(?:dnn|blas)\w+ in=[^\0]*", library.read_bytes())
    return [descriptor.decode() for descriptor in found]


class Program:
    """A GraphProgram, made from the address of an image."""

    def __init__(
        self, runtime: ctypes.CDLL, image: int, communicator: int | None = None
    ) -> None:
        self.runtime = runtime
        self.handle = runtime.graphProgramCreateRank(image, communicator)
        if not self.handle:
            raise RuntimeError(runtime.graphLastError().decode())

    @classmethod
    def load(
        cls, runtime: ctypes.CDLL, library: Path, communicator: int | None = None
    ) -> "Program":
        """Opens a library written by `graph-run --emit-library`."""
        get_image = ctypes.CDLL(str(library)).graphImage
        get_image.restype = ctypes.c_void_p
        return cls(runtime, get_image(), communicator)

    def close(self) -> None:
        self.runtime.graphProgramDestroy(self.handle)
        self.handle = None

    def make_outputs(
        self, device: str, shapes: Sequence[Sequence[int]] = ()
    ) -> list[torch.Tensor]:
        """With NaN in those of a float type. Dynamic ones need their `shapes`."""
        outputs = []
        for index in range(self.runtime.graphProgramNumOutputs(self.handle)):
            kind = self.runtime.graphProgramOutputType(self.handle, index)
            dtype = DTYPES[kind.element_type]
            fill = torch.nan if dtype.is_floating_point else 1
            shape = shapes[index] if shapes else kind.shape[: kind.rank]
            outputs.append(torch.full(shape, fill, dtype=dtype, device=device))
        return outputs

    def run(
        self,
        inputs: "ctypes.Array[Tensor]",
        outputs: "ctypes.Array[Tensor]",
        stream: int | None = None,
    ) -> None:
        if self.runtime.graphProgramRun(
            self.handle, inputs, len(inputs), outputs, len(outputs), stream
        ):
            raise RuntimeError(self.runtime.graphLastError().decode())
