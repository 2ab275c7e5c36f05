"""Padding with a constant, with a reflection and with copies of the edge."""

from collections.abc import Iterator, Sequence
from functools import partial

from graph_opt.ir.sizes import is_dynamic
from graph_opt.ir.values import Number, Tensor
from graph_opt.pytorch.aten.indexing import with_size
from graph_opt.pytorch.aten.registry import Emitter, aten, maps


@maps(aten.constant_pad_nd)
def constant_pad(b: Emitter, x: Tensor, pads: Sequence[int], value: Number) -> Tensor:
    # PyTorch lists (before, after) pairs, starting from the last dimension.
    pads = [*pads, *[0] * (2 * x.rank - len(pads))]
    return b.pad(x, pads[-2::-2], pads[::-2], value)


def _pieces(
    x: Tensor, pads: Sequence[int], reflect: bool
) -> Iterator[tuple[int, list[range]]]:
    """For each padded axis, the runs of positions that make up the result."""
    for index, (low, high) in enumerate(zip(pads[::2], pads[1::2], strict=True)):
        axis = x.rank - 1 - index
        whole = range(x.shape[axis])
        if reflect:
            runs = [whole[1 : low + 1][::-1], whole, whole[::-1][1 : high + 1]]
        else:
            runs = [*[whole[:1]] * low, whole, *[whole[-1:]] * high]
        yield axis, [run for run in runs if run]


def _has_plain_runs(x: Tensor, pads: Sequence[int]) -> bool:
    return not is_dynamic(*pads, *x.shape[-len(pads) // 2 :]) and min(pads) >= 0


def _sources(
    b: Emitter, x: Tensor, pads: Sequence[int], reflect: bool
) -> Iterator[tuple[int, Tensor]]:
    """For each padded axis, the position that each of the result's comes from."""
    for index, (low, high) in enumerate(zip(pads[::2], pads[1::2], strict=True)):
        axis = x.rank - 1 - index
        last = x.shape[axis] - 1
        at = b.sub(b.iota((low + x.shape[axis] + high,), 0), low)
        if reflect:
            at = b.sub(last, b.pointwise("abs", b.sub(last, b.pointwise("abs", at))))
        yield axis, b.pointwise("minimum", b.pointwise("maximum", at, 0), last)


def _pad(b: Emitter, x: Tensor, pads: Sequence[int], reflect: bool) -> Tensor:
    y = x
    if not _has_plain_runs(x, pads):
        for axis, at in _sources(b, x, pads, reflect):
            y = b.op("gather", [y, at], with_size(y.shape, axis, at.size), axis=axis)
        return y
    for axis, runs in _pieces(x, pads, reflect):
        y = b.concat([b.slice(y, axis, run) for run in runs], axis)
    return y


def _pad_backward(
    b: Emitter, dy: Tensor, x: Tensor, pads: Sequence[int], reflect: bool
) -> Tensor:
    if not _has_plain_runs(x, pads):
        for axis, at in _sources(b, x, pads, reflect):
            dy, shape = b.widen(dy), with_size(dy.shape, axis, x.shape[axis])
            operands = [b.constant(0, dy.element, shape), at, dy]
            dy = b.op("scatter_add", operands, shape, axis=axis)
        return dy
    for axis, runs in _pieces(x, pads, reflect):
        addends, start = [], 0
        for run in runs:
            sources = range(start, start + len(run))
            part = b.slice(dy, axis, sources[:: run.step])
            addends.append(b.unslice(part, axis, run[:: run.step], x.shape[axis]))
            start = sources.stop
        dy = b.add_n(addends)
    return dy


for _kind in ("reflection", "replication"):
    for _name in (f"{_kind}_pad{rank}d" for rank in (1, 2, 3)):
        _reflect = _kind == "reflection"
        maps(getattr(aten, _name))(partial(_pad, reflect=_reflect))
        maps(getattr(aten, f"{_name}_backward"))(
            partial(_pad_backward, reflect=_reflect)
        )
