"""Convolutions over one to three dimensions, plain and transposed."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph_opt.ir.builder import Clause
from graph_opt.ir.values import FLOATS, Shape, Tensor
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


def _with_rows(shape: Shape) -> Shape:
    """A signal is an image one row high."""
    return shape if len(shape) > 3 else (*shape[:2], 1, shape[2])


@dataclass
class _Convolution:
    """A forward convolution. A transposed one is its gradient."""

    b: Emitter
    rank: int
    stride: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]
    groups: int
    bias: Tensor | None = None

    def _per_side(self, numbers: Sequence[int], neutral: int) -> list[int]:
        """One number may stand for all sides."""
        given = [*numbers] * (self.rank - 2) if len(numbers) == 1 else [*numbers]
        return given if self.rank > 3 else [neutral, *given]

    def _op(self, suffix: str, lhs: Tensor, rhs: Tensor, shape: Shape) -> Tensor:
        b = self.b
        operands = [b.reshape(x, _with_rows(x.shape)) for x in (lhs, rhs)]
        if self.bias:  # Half precision is rounded once, after the bias.
            operands = list(map(b.widen, operands))
        if suffix:
            operands.append(b.sizes(_with_rows(shape)))
        strides, dilations = (
            self._per_side(self.stride, 1),
            self._per_side(self.dilation, 1),
        )
        pads = [pad for pad in self._per_side(self.padding, 0) for _ in range(2)]
        clauses: dict[str, Clause] = {
            "strides": set(strides) != {1} and strides,
            "pads": any(pads) and pads,
            "dilations": set(dilations) != {1} and dilations,
            "groups": self.groups != 1 and self.groups,
        }
        y = b.op(f"conv{len(strides)}d{suffix}", operands, _with_rows(shape), **clauses)
        if self.bias:
            bias = b.reshape(self.bias, (*self.bias.shape, *[1] * len(strides)))
            y = b.cast(b.add(y, bias), lhs.element)
        return b.reshape(y, shape)

    def _result_shape(self, x: Shape, w: Shape) -> Shape:
        sizes = [
            (size + 2 * padding - dilation * (kernel - 1) - 1) // stride + 1
            for size, kernel, stride, padding, dilation in zip(
                _with_rows(x)[2:],
                _with_rows(w)[2:],
                self._per_side(self.stride, 1),
                self._per_side(self.padding, 0),
                self._per_side(self.dilation, 1),
                strict=True,
            )
        ]
        return (x[0], w[0], *sizes[2 - self.rank :])

    def _fit(self, y: Tensor, shape: Shape) -> Tensor:
        """Pads or crops the far edges.

        It does nothing unless a transposed convolution's output_padding reaches
        its stride, which makes room for more windows than there are inputs.
        """
        extra = [want - have for want, have in zip(shape, y.shape, strict=True)]
        return self.b.pad(y, [0] * y.rank, extra)

    def forward(self, x: Tensor, w: Tensor, shape: Shape) -> Tensor:
        y = self._op("", x, w, self._result_shape(x.shape, w.shape))
        return self._fit(y, shape)

    def input_gradient(self, dy: Tensor, w: Tensor, shape: Shape) -> Tensor:
        dy = self._fit(dy, self._result_shape(shape, w.shape))
        return self._op("_backprop_input", dy, w, shape)

    def filter_gradient(self, dy: Tensor, x: Tensor, shape: Shape) -> Tensor:
        dy = self._fit(dy, self._result_shape(x.shape, shape))
        return self._op("_backprop_filter", dy, x, shape)


@maps(aten.convolution)
def convolution(
    b: Emitter,
    x: Tensor,
    w: Tensor,
    bias: Tensor | None,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    _output_padding: Sequence[int],
    groups: int,
) -> Tensor:
    if x.element not in FLOATS:
        raise UnsupportedError("only floats can be convolved")
    if x.element != w.element:
        raise UnsupportedError(
            f"the input is {x.element} but the weight is {w.element}"
        )
    conv = _Convolution(b, x.rank, stride, padding, dilation, groups, bias)
    return (conv.input_gradient if transposed else conv.forward)(x, w, b.result.shape)


@maps(aten.convolution_backward)
def convolution_backward(
    b: Emitter,
    dy: Tensor,
    x: Tensor,
    w: Tensor,
    _bias_shape: object,
    stride: Sequence[int],
    padding: Sequence[int],
    dilation: Sequence[int],
    transposed: bool,
    _output_padding: Sequence[int],
    groups: int,
    wanted: Sequence[bool],
) -> list[Tensor | None]:
    conv = _Convolution(b, x.rank, stride, padding, dilation, groups)
    if transposed:
        dx, dw = conv.forward(dy, w, x.shape), conv.filter_gradient(x, dy, w.shape)
    else:
        dx, dw = (
            conv.input_gradient(dy, w, x.shape),
            conv.filter_gradient(dy, x, w.shape),
        )
    dbias = b.reduce("sum", b.widen(dy), [0, *range(2, x.rank)])
    return [
        g if keep else None for g, keep in zip((dx, dw, dbias), wanted, strict=True)
    ]
