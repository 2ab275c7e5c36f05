"""Cases for the ops that become cuDNN and cuBLAS calls."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F
from case import Case, Value, array
from torch import Tensor

Pair = tuple[int, int]
Pads = tuple[int, int, int, int]


class Images:
    """Adds ops in one format, given their shapes and PyTorch code in NCHW."""

    def __init__(self, case: Case, format: str) -> None:
        self.case, self.format = case, format

    def lay_out(self, tensor: Tensor) -> Tensor:
        is_last = self.format == "NHWC" and tensor.dim() > 1
        return tensor.movedim(1, -1) if is_last else tensor

    def to_nchw(self, tensor: Tensor) -> Tensor:
        is_last = self.format == "NHWC" and tensor.dim() > 1
        return tensor.movedim(-1, 1) if is_last else tensor

    def draw(self, *shape: int) -> Value:
        return self.case.draw(*self.lay_out(torch.empty(shape)).shape)

    def op(
        self,
        name: str,
        operands: list[Value],
        compute: Callable[..., Any],
        attributes: str,
    ) -> None:
        def in_format(*tensors: Tensor) -> list[Tensor]:
            results = compute(*map(self.to_nchw, tensors))
            results = [results] if isinstance(results, Tensor) else results
            return [self.lay_out(result) for result in results]

        parts = filter(None, [attributes, f'format = "{self.format}"'])
        self.case.op(name, operands, in_format, ", ".join(parts))

    def accumulating_op(
        self,
        name: str,
        operands: list[Value],
        earlier: Value,
        compute: Callable[..., Tensor],
        attributes: str,
    ) -> None:
        """Adds the op with beta 0 and with beta 1."""
        self.op(name, operands, compute, attributes)
        self.op(
            name,
            [*operands, earlier],
            lambda *tensors: tensors[-1] + compute(*tensors[:-1]),
            attributes,
        )


def _pad(x: Tensor, pads: Pads, value: float = 0) -> Tensor:
    return F.pad(x, pads[2:] + pads[:2], value=value)


def _differentiate(
    function: Callable[[Tensor], Tensor], x: Tensor, dy: Tensor
) -> Tensor:
    x = x.detach().requires_grad_()
    return torch.autograd.grad(function(x), x, dy)[0]


def _add_convolution(
    images: Images,
    x_shape: tuple[int, ...],
    w_shape: tuple[int, ...],
    strides: Pair,
    pads: Pads,
    dilations: Pair = (1, 1),
) -> None:
    groups = x_shape[1] // w_shape[1]

    def convolve(x: Tensor, w: Tensor) -> Tensor:
        return F.conv2d(_pad(x, pads), w, None, strides, 0, dilations, groups)

    def get_dx(dy: Tensor, w: Tensor, sizes: Tensor) -> Tensor:
        return _differentiate(lambda x: convolve(x, w), w.new_zeros(x_shape), dy)

    def get_dw(dy: Tensor, x: Tensor, sizes: Tensor) -> Tensor:
        return _differentiate(lambda w: convolve(x, w), x.new_zeros(w_shape), dy)

    x, w = images.draw(*x_shape), images.draw(*w_shape)
    dy = images.draw(*convolve(torch.zeros(x_shape), torch.zeros(w_shape)).shape)
    x_sizes, w_sizes = (images.case.sizes(*value.example.shape) for value in (x, w))
    window = array(strides=strides, pads=pads, dilations=dilations)
    window += f", groups = {groups} : i64"
    images.op("conv2d", [x, w], convolve, window)
    images.accumulating_op("conv2d_backprop_input", [dy, w, x_sizes], x, get_dx, window)
    images.accumulating_op(
        "conv2d_backprop_filter", [dy, x, w_sizes], w, get_dw, window
    )


def convolutions(case: Case, format: str) -> None:
    images = Images(case, format)
    _add_convolution(images, (2, 16, 8, 8), (32, 16, 3, 3), (2, 2), (1, 1, 1, 1))
    _add_convolution(images, (2, 3, 9, 9), (8, 3, 7, 7), (2, 2), (3, 3, 3, 3))
    _add_convolution(images, (4, 16, 8, 8), (32, 4, 1, 1), (2, 2), (0, 0, 0, 0))
    _add_convolution(images, (2, 8, 7, 7), (8, 1, 3, 3), (1, 1), (1, 1, 1, 1))
    _add_convolution(images, (2, 5, 8, 9), (7, 5, 3, 2), (2, 1), (0, 3, 1, 0), (1, 2))


def _add_pooling(images: Images, kernel: Pair, strides: Pair, pads: Pads) -> None:
    def maximum(x: Tensor) -> Tensor:
        return F.max_pool2d(_pad(x, pads, -torch.inf), kernel, strides)

    def mean(x: Tensor) -> Tensor:
        return F.avg_pool2d(_pad(x, pads), kernel, strides)

    # Half the elements are zero, so there are ties for the first maximum to win.
    x = images.draw(2, 5, 9, 8)
    x.example.relu_()
    y = images.case.give(images.lay_out(maximum(images.to_nchw(x.example))))
    dy = images.case.draw(*y.example.shape)
    window = array(kernel=kernel, strides=strides, pads=pads)
    images.op("max_pool", [x], maximum, window)
    images.accumulating_op(
        "max_pool_grad",
        [x, y, dy],
        x,
        lambda x, y, dy: _differentiate(maximum, x, dy),
        window,
    )
    images.op("avg_pool", [x], mean, f"{window}, include_pad")
    images.op(
        "avg_pool_grad",
        [dy, images.case.sizes(*x.example.shape)],
        lambda dy, sizes: _differentiate(mean, dy.new_zeros(2, 5, 9, 8), dy),
        f"{window}, include_pad",
    )


def pooling(case: Case, format: str) -> None:
    _add_pooling(Images(case, format), (3, 3), (2, 2), (1, 1, 1, 1))
    _add_pooling(Images(case, format), (2, 3), (1, 2), (0, 1, 2, 0))


def _normalize(
    x: Tensor, scale: Tensor, bias: Tensor, *running: Tensor
) -> list[Tensor]:
    new_mean, new_variance = (tensor.clone() for tensor in running)
    y, mean, inv_std = torch.native_batch_norm(
        x.to(scale.dtype), scale, bias, new_mean, new_variance, True, 0.25, 1e-3
    )
    return [y.to(x.dtype), mean, inv_std, new_mean, new_variance]


def _normalize_backward(
    dy: Tensor, x: Tensor, scale: Tensor, *saved: Tensor
) -> list[Tensor]:
    dx, *others = torch.ops.aten.native_batch_norm_backward(
        dy.to(scale.dtype),
        x.to(scale.dtype),
        scale,
        None,
        None,
        *saved,
        True,
        1e-3,
        [True] * 3,
    )
    return [dx.to(x.dtype), *others]


def _add_batch_norm(images: Images, *shape: int) -> None:
    def fused(*operands: Tensor) -> list[Tensor]:
        y, *others = _normalize(*operands[:-1])
        return [(y + operands[-1]).relu(), *others]

    def fused_backward(dy: Tensor, *operands: Tensor) -> list[Tensor]:
        dz = dy * (operands[-1] > 0)
        return [*_normalize_backward(dz, *operands[:-1]), dz]

    case = images.case
    dtype = torch.promote_types(case.dtype, torch.float32)
    x, z, dy = (images.draw(*shape) for _ in range(3))
    channels = [case.draw(shape[1], dtype=dtype, positive=True) for _ in range(4)]
    saved = _normalize(
        images.to_nchw(x.example), *(value.example for value in channels)
    )
    backward = [dy, x, channels[0], case.give(saved[1]), case.give(saved[2])]
    attributes = "epsilon = 1.0e-3 : f64, momentum = 0.25 : f64"
    images.op("batch_norm", [x, *channels], _normalize, attributes)
    images.op(
        "batch_norm_with_add_and_activation", [x, *channels, z], fused, attributes
    )
    images.op("batch_norm_grad", backward, _normalize_backward, "")
    images.op(
        "batch_norm_grad_with_add_and_activation", [*backward, z], fused_backward, ""
    )


def batch_norm(case: Case, format: str) -> None:
    for shape in [(4, 6, 5, 7), (9, 5), (3, 4, 11), (32, 16, 14, 14)]:
        _add_batch_norm(Images(case, format), *shape)


def _add_matmul(
    case: Case, batches: tuple[list[int], list[int]], flags: list[str]
) -> None:
    flip_a, flip_b = "transpose_a" in flags, "transpose_b" in flags

    def multiply(a: Tensor, b: Tensor) -> Tensor:
        return (a.mT if flip_a else a) @ (b.mT if flip_b else b)

    a = case.draw(*batches[0], *((19, 5) if flip_a else (5, 19)))
    b = case.draw(*batches[1], *((24, 19) if flip_b else (19, 24)))
    earlier = case.draw(*multiply(a.example, b.example).shape)
    case.op("matmul", [a, b], multiply, ", ".join(flags))
    case.op(
        "matmul", [a, b, earlier], lambda a, b, c: c + multiply(a, b), ", ".join(flags)
    )


def matmul(case: Case) -> None:
    batches: list[tuple[list[int], list[int]]] = [
        ([], []),
        ([2, 3], [2, 3]),
        ([3], []),
        ([], [3]),
    ]
    for batch in batches:
        for flags in [
            [],
            ["transpose_a"],
            ["transpose_b"],
            ["transpose_a", "transpose_b"],
        ]:
            _add_matmul(case, batch, flags)


def softmax(case: Case) -> None:
    x = case.draw(3, 5, 70)
    for axis in range(3):
        for name in ("softmax", "log_softmax"):
            compute = partial(getattr(torch, name), dim=axis)
            case.op(name, [x], compute, f"axis = {axis} : i64")
