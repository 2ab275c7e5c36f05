"""Makes the decompositions that run during tracing follow PyTorch's CPU kernels.

A back end never sees these ops. Along an axis that keeps its size, the kernels of
`interpolate` copy, whatever the scale factor is, and some of the nearest ones repeat
each element where the size doubles. The decompositions lack both rules. That of
`hardshrink` passes the gradient at a NaN, where the kernel gives 0. Attention would
hold all its scores if it has dropout, or a length that is a symbol and may be 0. A
matrix of indices would not be known to have a bag for each row, if their length is a
symbol. A recurrent layer would be unrolled.
"""

import inspect
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from torch._C import DispatchKey
from torch._decomp import decompositions

from graph_opt.pytorch import recurrent_layers
from graph_opt.pytorch.attention_choice import ATTENTION, attend, draws_eagerly

Scales = Sequence[float | None]

_NEAREST, _LINEAR = decompositions._upsample_nearest, decompositions._upsample_linear
_HARDSHRINK = torch.ops.aten.hardshrink.default
_EMBEDDING_BAG = F.embedding_bag
_lock = threading.Lock()
_users = 0


def _rounds_to(factor: int, scale: float | None, old: int, new: int) -> bool:
    """Looks at the sizes last, since that constrains symbolic ones."""
    return bool(scale and factor < scale < factor + 1 and new == factor * old)


def _without_factors(
    x: torch.Tensor, sizes: Sequence[int], scales: Scales, factors: Sequence[int]
) -> Scales:
    """An axis without a scale factor takes the ratio of its sizes."""
    if not x.is_cpu:
        return scales
    return [
        None if any(_rounds_to(factor, *axis) for factor in factors) else axis[0]
        for axis in zip(scales, x.shape[2:], sizes, strict=True)
    ]


def _takes_vectorized_kernel(x: torch.Tensor, sizes: Sequence[int]) -> bool:
    formats = {4: torch.channels_last, 5: torch.channels_last_3d}
    if x.dim() not in formats:
        return False
    if x.is_contiguous(memory_format=formats[x.dim()]) and x.shape[1] > 3:
        return True
    return x.dim() == 4 and bool(sum(sizes) <= 128)


def _nearest(
    x: torch.Tensor, sizes: Sequence[int], scales: Scales, exact: bool = False
) -> Any:
    rounded = scales if exact else _without_factors(x, sizes, scales, [1, 2])
    if list(rounded) != list(scales) and _takes_vectorized_kernel(x, sizes):
        scales = rounded
    return _NEAREST(x, sizes, scales, exact)


def _linear(
    x: torch.Tensor, sizes: Sequence[int], align_corners: bool, scales: Scales
) -> Any:
    if not align_corners:
        scales = _without_factors(x, sizes, scales, [1])
    return _LINEAR(x, sizes, align_corners, scales)


def _embedding_bag(*args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(_EMBEDDING_BAG).bind(*args, **kwargs).arguments
    x, weights = given["input"], given.get("per_sample_weights")
    if (
        x.dim() == 2
        and not x.is_nested
        and isinstance(x.shape[1], torch.SymInt)
        and given.get("offsets") is None
        and (weights is None or weights.shape == x.shape)
    ):
        given["input"], given["include_last_offset"] = x.reshape(-1), False
        rows = torch.arange(x.shape[0], device=x.device)
        given["offsets"] = rows.to(x.dtype) * x.shape[1]
        given["per_sample_weights"] = None if weights is None else weights.reshape(-1)
    return _EMBEDDING_BAG(**given)


# Python kernels by op and dispatch key. With None, PyTorch's C++ one runs.
_KERNELS: dict[tuple[Any, DispatchKey], Any] = {
    (_HARDSHRINK, DispatchKey.Autograd): None,
    (ATTENTION, DispatchKey.CompositeImplicitAutograd): attend,
    **recurrent_layers.KERNELS,
}
_USUAL_KERNELS = {(op, key): op.py_kernels.get(key) for op, key in _KERNELS}


def _count_user(change: int) -> None:
    global _users
    with _lock:
        _users += change
        decompositions._upsample_nearest = _nearest if _users else _NEAREST
        decompositions._upsample_linear = _linear if _users else _LINEAR
        F.embedding_bag = _embedding_bag if _users else _EMBEDDING_BAG
        for (op, key), kernel in (_KERNELS if _users else _USUAL_KERNELS).items():
            if kernel:
                op.py_kernels[key] = kernel
            else:
                op.py_kernels.pop(key, None)
            op._dispatch_cache.clear()


@contextmanager
def eager_rules(eager_random: bool = False) -> Iterator[None]:
    _count_user(1)
    before = draws_eagerly.set(eager_random)
    try:
        yield
    finally:
        draws_eagerly.reset(before)
        _count_user(-1)
