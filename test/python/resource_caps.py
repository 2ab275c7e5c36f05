"""Lowers the limits of this process for the length of a block."""

import gc
import resource
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from checkout import SANITIZED

without_sanitizer = pytest.mark.skipif(SANITIZED, reason="a sanitizer owns the memory")


@contextmanager
def capped(kind, limit):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (limit, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(kind, before)


def capped_growth(size):
    """Lets the address space grow by no more than `size` bytes."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    return capped(resource.RLIMIT_AS, pages * resource.getpagesize() + size)


@contextmanager
def spare_memory(size):
    """Leaves `size` bytes to allocate, whatever earlier tests have freed."""
    gc.collect()
    plugs = []
    with capped_growth(4 << 20), suppress(MemoryError):
        while True:
            plugs.append(np.empty(8 << 20, "i1"))
    with capped_growth(size):
        yield
