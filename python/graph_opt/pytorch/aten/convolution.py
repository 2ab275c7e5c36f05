"""Convolutions over one and two dimensions, plain and transposed."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph_opt.ir.builder import Clause
from graph_opt.ir.values import FLOATS, Shape, Tensor
from graph_opt.pytorch.aten.registry import Emitter, aten, maps
from graph_opt.pytorch.tensors import UnsupportedError


def _planar(shape: Shape) -> Shape:
    """A signal is an image one row high."""
    if len(shape) > 4:
        raise UnsupportedError("the dialect has no three-dimensional convolution")
    return shape if len(shape) == 4 else (*shape[:2], 1, shape[2])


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

    def _pair(self, numbers: Sequence[int], neutral: int) -> list[int]:
        return [numbers[0] if self.rank == 4 else neutral, numbers[-1]]

    def _op(self, name: str, lhs: Tensor, rhs: Tensor, shape: Shape) -> Tensor:
        b = self.b
        operands = [b.reshape(x, _planar(x.shape)) for x in (lhs, rhs)]
        if self.bias:  # Half precision is rounded once, after the bias.
            operands = list(map(b.widen, operands))
        if name != "conv2d":
            operands.append(b.sizes(_planar(shape)))
        strides, dilations = self._pair(self.stride, 1), self._pair(self.dilation, 1)
        rows, columns = self._pair(self.padding, 0)
        clauses: dict[str, Clause] = {
            "strides": strides != [1, 1] and strides,
            "pads": any([rows, columns]) and [rows, rows, columns, columns],
            "dilations": dilations != [1, 1] and dilations,
            "groups": self.groups != 1 and self.groups,
        }
        y = b.op(name, operands, _planar(shape), **clauses)
        if self.bias:
            bias = b.reshape(self.bias, (*self.bias.shape, 1, 1))
            y = b.cast(b.add(y, bias), lhs.element)
        return b.reshape(y, shape)

    def _result_shape(self, x: Shape, w: Shape) -> Shape:
        sizes = [
            (size + 2 * padding - dilation * (kernel - 1) - 1) // stride + 1
            for size, kernel, stride, padding, dilation in zip(
                _planar(x)[2:],
                _planar(w)[2:],
                self._pair(self.stride, 1),
                self._pair(self.padding, 0),
                self._pair(self.dilation, 1),
                strict=True,
            )
        ]
        return (x[0], w[0], *sizes[4 - self.rank :])

    def _fit(self, y: Tensor, shape: Shape) -> Tensor:
        """Pads or crops the far edges.

        It does nothing unless a transposed convolution's output_padding reaches
        its stride, which makes room for more windows than there are inputs.
        """
        extra = [want - have for want, have in zip(shape, y.shape, strict=True)]
        return self.b.pad(y, [0] * y.rank, extra)

    def forward(self, x: Tensor, w: Tensor, shape: Shape) -> Tensor:
        y = self._op("conv2d", x, w, self._result_shape(x.shape, w.shape))
        return self._fit(y, shape)

    def input_gradient(self, dy: Tensor, w: Tensor, shape: Shape) -> Tensor:
        dy = self._fit(dy, self._result_shape(shape, w.shape))
        return self._op("conv2d_backprop_input", dy, w, shape)

    def filter_gradient(self, dy: Tensor, x: Tensor, shape: Shape) -> Tensor:
        dy = self._fit(dy, self._result_shape(x.shape, shape))
        return self._op("conv2d_backprop_filter", dy, x, shape)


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
