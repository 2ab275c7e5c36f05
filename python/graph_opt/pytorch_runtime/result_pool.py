"""Gives a call's large results the memory of earlier ones that have died.

Fresh memory costs a page fault for every 4 KiB, which for the gradients and
activations of a step takes longer than all its elementwise kernels.
"""

import contextlib
import math
import mmap
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Sequence

import torch

# malloc recycles smaller blocks well enough.
_MIN_BYTES = 2**20

Allocate = Callable[[Sequence[int], torch.dtype], torch.Tensor]


def _map(size: int) -> mmap.mmap:
    block = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    with contextlib.suppress(OSError):  # Only a hint.
        block.madvise(mmap.MADV_HUGEPAGE)
    return block


def _give_back(owner: "weakref.ref[ResultPool]", block: mmap.mmap) -> None:
    if pool := owner():
        pool.returned.append(block)


class ResultPool:
    def __init__(self) -> None:
        # Any thread may append, when it drops the last tensor on a block.
        self.returned: deque[mmap.mmap] = deque()

    def begin_call(self) -> Allocate:
        """The blocks that the call does not take are released with its allocator."""
        spare: dict[int, list[mmap.mmap]] = defaultdict(list)
        with contextlib.suppress(IndexError):
            while True:
                block = self.returned.pop()
                spare[len(block)].append(block)

        def allocate(shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
            size = math.prod(shape) * dtype.itemsize
            if size < _MIN_BYTES:
                return torch.empty(shape, dtype=dtype, device="cpu")
            block = spare[size].pop() if spare[size] else _map(size)
            # The storage holds the lease, however many tensors share it.
            lease = memoryview(block)
            weakref.finalize(lease, _give_back, weakref.ref(self), block).atexit = False
            return torch.frombuffer(lease, dtype=dtype).view(tuple(shape)).detach()

        return allocate
