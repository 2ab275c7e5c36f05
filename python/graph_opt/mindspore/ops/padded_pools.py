"""2-D pooling in the other spellings: adaptive, and padded.

nn.MaxPool2d and nn.AvgPool2d with explicit padding pool in 3-D, at depth 1.
"""

import math
from functools import partial
from itertools import product

from graph_opt.ir.builder import Clause
from graph_opt.ir.spans import is_dynamic
from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.indexing import extremum, positions
from graph_opt.mindspore.ops.registry import Ints, Sizes, Tensors, element_of, maps
from graph_opt.mindspore.ops.resampling import adaptive_average, resample, resample_grad

_MAX_WINDOW = 256


def _image(b: Emitter, volume: Tensor) -> Tensor:
    require(volume.rank == 5 and volume.shape[2] == 1)
    return b.remove_axis(volume, 2)


def _window(b: Emitter, kernel: Ints, strides: Ints, pads: Ints) -> dict[str, Clause]:
    """`pads` has a pair for each of depth, height and width."""
    settings = b.attributes
    require(kernel[-3] == 1 and len(pads) == 6 and pads[:2] == (0, 0))
    require(not settings.get("ceil_mode") and not settings.get("divisor_override"))
    require(settings.get("dilation", (1, 1, 1)) == (1, 1, 1))
    return {"kernel": kernel[-2:], "strides": strides[-2:], "pads": pads[2:]}


def _both_sides(pads: Ints) -> Ints:
    return tuple(count for count in pads for _ in range(2))


def _first_maxima(
    b: Emitter, x: Tensor, y: Tensor, kernel: Ints, strides: Ints, pads: Ints
) -> Tensor:
    """Where in its plane each maximum lies. Nothing reads this, as a rule."""
    require(min(kernel) > 0 and math.prod(kernel) <= _MAX_WINDOW)
    require(not is_dynamic(*x.shape[2:]))
    padded = b.op(
        "pad",
        [x, *[b.sizes((0, 0, *pads))] * 2],
        (*x.shape[:2], x.shape[2] + 2 * pads[0], x.shape[3] + 2 * pads[1]),
        value=math.nan,
    )
    corners = b.add(
        b.mul(positions(b, y.shape[2], 1), strides[0] * x.shape[3]),
        b.mul(positions(b, y.shape[3], 0), strides[1]),
    )
    found = b.constant(0, "i64")
    for offsets in reversed(list(product(*map(range, kernel)))):
        part = padded
        for axis, first, step in zip((2, 3), offsets, strides, strict=True):
            part = b.slice(part, axis, range(first, first + y.shape[axis] * step, step))
        shift = (offsets[0] - pads[0]) * x.shape[3] + offsets[1] - pads[1]
        found = b.select(b.compare("eq", part, y), b.add(corners, shift), found)
    return found


@maps("MaxPool3DWithArgmax")
def max_pool(
    b: Emitter, x: Tensor, *, ksize: Ints, strides: Ints, pads: Ints
) -> Tensors:
    image, shape = _image(b, x), b.declared[0].shape
    window = _window(b, ksize, strides, _both_sides(pads))
    y = b.op("max_pool", [image], (*shape[:2], *shape[3:]), **window)
    places = _first_maxima(b, image, y, ksize[-2:], strides[-2:], pads[-2:])
    return b.insert_axis(y, 2), b.insert_axis(
        b.cast(places, element_of(b.declared[1])), 2
    )


@maps("MaxPool3DGradWithArgmax")
def max_pool_grad(
    b: Emitter,
    x: Tensor,
    dy: Tensor,
    _: Tensor,
    *,
    ksize: Ints,
    strides: Ints,
    pads: Ints,
) -> Tensor:
    image, slope = _image(b, x), _image(b, dy)
    window = _window(b, ksize, strides, _both_sides(pads))
    y = b.op("max_pool", [image], slope.shape, **window)
    return b.insert_axis(
        b.op("max_pool_grad", [image, y, slope], image.shape, **window), 2
    )


def _plane_window(
    b: Emitter, kernel: Ints, strides: Ints, pads: Ints
) -> dict[str, Clause]:
    require(not b.attributes.get("ceil_mode"))
    require(set(b.attributes.get("dilation", ())) <= {1})
    pads = _both_sides(pads[-2:])
    return {"kernel": kernel[-2:], "strides": strides[-2:], "pads": pads}


@maps("MaxPoolWithArgmaxV2")
def max_pool_2d(
    b: Emitter, x: Tensor, *, kernel_size: Ints, strides: Ints, pads: Ints
) -> Tensors:
    window = _plane_window(b, kernel_size, strides, pads)
    y = b.op("max_pool", [x], b.declared[0].shape, **window)
    places = _first_maxima(b, x, y, kernel_size[-2:], strides[-2:], pads[-2:])
    return y, b.cast(places, element_of(b.declared[1]))


@maps("MaxPoolGradWithArgmaxV2")
def max_pool_2d_grad(
    b: Emitter,
    x: Tensor,
    dy: Tensor,
    _: Tensor,
    *,
    kernel_size: Ints,
    strides: Ints,
    pads: Ints,
) -> Tensor:
    window = _plane_window(b, kernel_size, strides, pads)
    y = b.op("max_pool", [x], dy.shape, **window)
    return b.op("max_pool_grad", [x, y, dy], x.shape, **window)


def _average_window(
    b: Emitter, kernel: Ints, strides: Ints, pads: Ints
) -> dict[str, Clause]:
    require(str(b.attributes.get("pad_mode")).lower() == "pad")
    counts_pads = bool(b.attributes.get("count_include_pad", True))
    return _window(b, kernel, strides, pads) | {"include_pad": counts_pads}


@maps("AvgPool3D")
def avg_pool(
    b: Emitter, x: Tensor, *, kernel_size: Ints, strides: Ints, pad_list: Ints
) -> Tensor:
    window, shape = _average_window(b, kernel_size, strides, pad_list), b.declared.shape
    y = b.op("avg_pool", [_image(b, x)], (*shape[:2], *shape[3:]), **window)
    return b.insert_axis(y, 2)


@maps("AvgPool3DGrad")
def avg_pool_grad(
    b: Emitter,
    shape: Sizes,
    dy: Tensor,
    *,
    kernel_size: Ints,
    strides: Ints,
    pad_list: Ints,
) -> Tensor:
    require(shape[2] == 1)
    window, sizes = (
        _average_window(b, kernel_size, strides, pad_list),
        shape[:2] + shape[3:],
    )
    dx = b.op("avg_pool_grad", [_image(b, dy), b.sizes(sizes)], known(sizes), **window)
    return b.insert_axis(dx, 2)


def _even_window(image: Ints, pooled: Ints) -> dict[str, Clause] | None:
    require(len(image) == 4 and not is_dynamic(*image[2:], *pooled[2:]))
    kernel, rests = zip(*map(divmod, image[2:], pooled[2:]), strict=True)
    return None if any(rests) else {"kernel": kernel, "strides": kernel}


@maps("AdaptiveAvgPool2D", "AdaptiveAvgPool2DExt")
def adaptive_pool(b: Emitter, x: Tensor, output_size: Item = None) -> Tensor:
    shape = b.declared.shape
    if shape[2:] == (1, 1):
        return b.reduce("mean", x, [2, 3], keep_dims=True)
    if window := _even_window(x.shape, shape):
        return b.op("avg_pool", [x], shape, **window)
    return resample(b, x, shape[2:], partial(adaptive_average, b))


@maps("AdaptiveAvgPool2DGrad")
def adaptive_pool_grad(b: Emitter, dy: Tensor, shape: Sizes) -> Tensor:
    if dy.shape[2:] == (1, 1):
        return b.arrange("broadcast_to", b.div(dy, b.product(shape[2:])), shape)
    if window := _even_window(known(shape), dy.shape):
        return b.op("avg_pool_grad", [dy, b.sizes(shape)], known(shape), **window)
    return resample_grad(b, dy, shape[2:], partial(adaptive_average, b))


@maps("AdaptiveAvgPool2DGradExt")
def adaptive_pool_grad_like(b: Emitter, dy: Tensor, x: Tensor) -> Tensor:
    return adaptive_pool_grad(b, dy, b.shape_of(x))


def _planes(b: Emitter, x: Tensor) -> Tensor:
    *outer, height, width = b.shape_of(x)
    return b.arrange("reshape", x, (*outer, b.product([height, width])))


@maps("AdaptiveMaxPool2D")
def global_max_pool(b: Emitter, x: Tensor, output_size: Ints) -> Tensors:
    require(output_size == (1, 1))
    place, y = extremum(b, _planes(b, x), -1, is_max=True, keep=True)
    return b.insert_axis(y, y.rank), b.insert_axis(place, y.rank)


@maps("AdaptiveMaxPool2DGrad")
def adaptive_max_pool_grad(b: Emitter, dy: Tensor, x: Tensor, places: Tensor) -> Tensor:
    zeros = _planes(b, b.full(0, dy.element, b.shape_of(x)))
    operands = [zeros, _planes(b, places), _planes(b, dy)]
    dx = b.op("scatter_elements", operands, zeros.shape, axis=x.rank - 2, add=True)
    return b.arrange("reshape", dx, b.shape_of(x))
