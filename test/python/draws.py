"""The numbers of graph.random_at, in Python's integers."""

import numpy as np
import torch

RATE = 0.3


def _mix(z):
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def _draw(seed, row, column):
    bits = _mix((_mix(seed % 2**64) + (row + 1) * 0x9E3779B97F4A7C15) % 2**64)
    x = (bits + column * 0x9E3779B9) % 2**32
    x = (x ^ x >> 16) * 0x7FEB352D % 2**32 ^ bits >> 32
    return ((x ^ x >> 15) * 0x846CA68B % 2**32 >> 8) / 2**24


def random_at(*operands):
    integers = (x.numpy().astype(object) for x in operands)
    return torch.from_numpy(np.float32(np.frompyfunc(_draw, 3, 1)(*integers)))


def dropout_gains(seeds, q, k):
    """What dropout_attention multiplies each weight by, at a rate of RATE."""
    rows, columns = torch.arange(q.shape[-2])[:, None], torch.arange(k.shape[-2])
    is_kept = random_at(seeds[..., None, None], rows, columns) >= RATE
    return is_kept.to(q.dtype) / (1 - RATE)
