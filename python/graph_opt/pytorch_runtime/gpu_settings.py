"""What a CUDA program takes over from PyTorch: its allocator and its TF32 flags."""

import ctypes
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch


def read_tf32() -> tuple[bool, bool]:
    """For products and for convolutions."""
    # The older flags set these too, but raise on reading once the two are mixed.
    backends: Any = torch.backends
    return (
        backends.cuda.matmul.fp32_precision == "tf32",
        backends.cudnn.conv.fp32_precision == "tf32",
    )


@functools.cache
def _find_caching_allocator() -> tuple[int, int]:
    # These C functions need neither the GIL nor a living interpreter, and use the
    # calling thread's current stream, which is the run's.
    library = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_cuda.so"))
    allocate, release = (
        ctypes.cast(
            library[f"aoti_torch_cuda_caching_allocator_raw_{name}"], ctypes.c_void_p
        ).value
        for name in ("alloc", "delete")
    )
    assert allocate and release
    return allocate, release


def find_allocator(tensors: Sequence[Any]) -> tuple[int, int]:
    """The two functions of a GraphGpuAllocator, or zeros.

    A call on host tensors does not run on the stream that PyTorch allocates for.
    """
    return _find_caching_allocator() if any(x.is_cuda for x in tensors) else (0, 0)


def is_captured(tensors: Sequence[Any]) -> bool:
    """Whether a call on these goes into a CUDA graph of the caller's."""
    device = next((x.device for x in tensors if x.is_cuda), None)
    if device is None:
        return False
    with torch.cuda.device(device):
        return bool(torch.cuda.is_current_stream_capturing())
