"""Each routine of the CPU device on awkward data, element by element.

The sizes are large enough to reach the routine that each case is named after.
"""

from functools import partial

import pytest
import torch
import torch.nn.functional as F
from awkward import KINDS, NOT_FINITE, Truth, kinds_for, source
from awkward_cases import attend, attention_gradients
from hand_made import make_call
from op_batch import FLOATS, in_types
from torch.nn.grad import conv2d_input, conv2d_weight

F32, HALVES = torch.float32, [torch.float16, torch.bfloat16]
# Sums of several hundred terms, taken in f32.
SLACK = 64
SAME, ONES, NO_PADS = (1, 1, 1, 1), (1, 1), (0, 0, 0, 0)

# x, w (both channels first), strides, pads, groups
CONVOLUTIONS = {
    "3x3": ((1, 16, 24, 24), (32, 16, 3, 3), ONES, SAME, 1),
    "3x3 of a small image": ((5, 40, 7, 7), (70, 40, 3, 3), ONES, SAME, 1),
    "windows": ((2, 19, 15, 14), (31, 19, 3, 4), (2, 2), (1, 0, 2, 1), 1),
    "1x1": ((2, 40, 9, 11), (50, 40, 1, 1), ONES, NO_PADS, 1),
    "1x1 strided": ((2, 40, 15, 14), (70, 40, 1, 1), (2, 2), NO_PADS, 1),
    "depthwise": ((2, 24, 9, 12), (24, 1, 3, 3), (2, 1), SAME, 24),
    "stem": ((2, 3, 20, 20), (16, 3, 7, 7), (2, 2), (3, 3, 3, 3), 1),
    "groups": ((2, 16, 8, 8), (32, 4, 3, 3), ONES, SAME, 4),
}
SETTINGS = {"widest": None, "avx2": "GRAPH_NO_AVX512", "onednn": "GRAPH_ONEDNN_ONLY"}


class Call:
    """A routine in the variants that a case asks for, each prepared once."""

    def __init__(self, monkeypatch):
        self._monkeypatch, self._programs = monkeypatch, {}

    def __call__(self, routine, inputs, outputs, setting=None, **attributes):
        inputs = [x.contiguous() for x in inputs]
        outputs = [x.contiguous().clone() for x in outputs]
        key = repr((routine, setting, attributes, outputs[0].dtype))
        with self._monkeypatch.context() as patch:
            if setting:
                patch.setenv(setting, "1")
            if key not in self._programs:
                self._programs[key] = make_call(routine, inputs, outputs, **attributes)
            self._programs[key](inputs, outputs)
        return outputs

    def close(self):
        for program in self._programs.values():
            program.close()


@pytest.fixture
def call(monkeypatch):
    call = Call(monkeypatch)
    yield call
    call.close()


def check_product(call, routine, function, factors, earlier, kind, **attributes):
    """Overwrites and accumulates, in the factors' type and in f32."""
    dtype = earlier.dtype
    truths = Truth(
        lambda a, b, c: (product := function(a, b), product + c),
        [*factors, earlier],
        dtype,
        SLACK,
        is_linear=True,
    )
    variants = [(name, dtype) for name in SETTINGS]
    if dtype != F32:
        variants = [("onednn", dtype), ("onednn", F32)]
    for beta, start in enumerate([torch.full_like(earlier, torch.nan), earlier]):
        for name, result in variants:
            (actual,) = call(
                routine,
                factors,
                [start.to(result)],
                SETTINGS[name],
                beta=beta,
                **attributes,
            )
            fault = truths.find_fault(beta, actual)
            assert not fault, f"{routine}, {kind}, {name}, {result}, {beta=}: {fault}"


def draw_factors(kind, dtype, shapes, padded=None):
    """Each factor is awkward in turn.

    Whether a NaN is multiplied by the other's padding is open, in PyTorch too.
    """
    awkward, normal = source(kind, dtype), source("normal", dtype, seed=1)
    for turn in (0, 1):
        if kind not in NOT_FINITE or padded in (None, turn):
            yield [(awkward if i == turn else normal)(*shapes[i]) for i in (0, 1)]


@in_types([F32, *HALVES])
@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolution(name, dtype, call):
    x_shape, w_shape, strides, pads, groups = CONVOLUTIONS[name]
    options = {"strides": strides, "pads": pads, "groups": groups, "dilations": ONES}

    def convolve(x, w):
        return F.conv2d(F.pad(x, pads[2:] + pads[:2]), w, None, strides, 0, 1, groups)

    def slope(function, shape, dy):
        return torch.func.vjp(function, dy.new_zeros(shape))[1](dy)[0]

    y_shape = convolve(torch.zeros(x_shape), torch.zeros(w_shape)).shape
    passes = {
        "forward": (convolve, x_shape, w_shape, y_shape),
        "backward_data": (
            lambda dy, w: slope(lambda x: convolve(x, w), x_shape, dy),
            *(y_shape, w_shape, x_shape),
        ),
        "backward_weights": (
            lambda dy, x: slope(partial(convolve, x), w_shape, dy),
            *(y_shape, x_shape, w_shape),
        ),
    }
    for suffix, (function, *shapes) in passes.items():

        def in_nhwc(a, b, function=function):
            return function(a.movedim(3, 1), b.movedim(3, 1)).movedim(1, 3)

        earlier = source("sparse", dtype)(*shapes[2]).movedim(1, 3)
        padded = None if "1x1" in name else int(suffix == "backward_weights")
        for kind in kinds_for(dtype):
            for factors in draw_factors(kind, dtype, shapes, padded):
                check_product(
                    call,
                    f"dnnl_convolution_{suffix}",
                    in_nhwc,
                    [x.movedim(1, 3) for x in factors],
                    earlier,
                    kind,
                    format="NHWC",
                    **options,
                )


@in_types([F32, *HALVES])
@pytest.mark.parametrize("flipped", [0, 1])
@pytest.mark.parametrize("m, k, n", [(1, 1, 1), (5, 19, 3), (50, 420, 70), (0, 3, 2)])
def test_matmul(m, k, n, flipped, dtype, call):
    def multiply(a, b):
        return a.mT @ b.mT if flipped else a @ b

    shapes = ((2, k, m), (n, k)) if flipped else ((2, m, k), (k, n))
    earlier = source("sparse", dtype)(2, m, n)
    for kind in kinds_for(dtype):
        for factors in draw_factors(kind, dtype, shapes):
            flags = {"transpose_a": flipped, "transpose_b": flipped}
            check_product(
                call, "dnnl_matmul", multiply, factors, earlier, kind, **flags
            )


@pytest.mark.parametrize("width", [1, 7, 300])
def test_softmax(width, call):
    for kind in KINDS:
        x = source(kind, F32)(5, width)
        (actual,) = call("dnnl_softmax_forward", [x], [x], axis=1, log=0)
        truth = Truth(lambda x: x.softmax(1), [x], F32, SLACK)
        assert not truth.find_fault(0, actual), kind


# The batch dimensions of q and of k and v, queries, keys, the mask, causal
ATTENTIONS = {
    "plain": ((3,), (3,), 70, 33, None, 0),
    "causal": ((2,), (2,), 70, 70, None, 1),
    "shared keys": ((2, 3), (2, 1), 9, 140, ((2, 1, 1, 140), torch.bool), 0),
    "shared queries": ((), (3,), 66, 9, ((66, 9), None), 0),
    "one key": ((2,), (2,), 1, 1, ((), torch.bool), 1),
    "no key": ((2,), (2,), 3, 0, None, 0),
    "no query": ((2,), (2,), 0, 3, None, 0),
    "no head": ((0,), (1,), 3, 3, None, 0),
}


@in_types(FLOATS)
@pytest.mark.parametrize("name", ATTENTIONS)
def test_attention(name, dtype, call):
    q_batch, k_batch, queries, keys, masking, causal = ATTENTIONS[name]
    normal, wide = source("normal", dtype, seed=1), torch.promote_types(dtype, F32)
    masks = [normal(*masking[0])] if masking else []
    masks = [m > -0.5 if masking[1] == torch.bool else m for m in masks]

    def check(routine, function, operands, dtypes):
        truth = Truth(partial(function, causal=causal), operands, dtype, SLACK)
        outputs = [
            torch.full(value.shape, torch.nan, dtype=element)
            for value, element in zip(truth.values, dtypes, strict=True)
        ]
        results = call(routine, operands, outputs, causal=causal, scale="auto")
        for index, actual in enumerate(results):
            # A weight that is subnormal in f32 counts as 0.
            fault = truth.find_fault(index, actual, floor=1e-25)
            assert not fault, f"result {index} of {routine}, {kind}: {fault}"
        return results

    for kind in kinds_for(dtype):
        draw = source(kind, dtype)
        q, k = draw(*q_batch, queries, 8), normal(*k_batch, keys, 8)
        v = draw(*k_batch, keys, 19)
        if causal and not v.isfinite().all():
            continue  # Whether a hidden key's 0 meets its NaN depends on the blocks.
        saved = check("attention_forward", attend, [q, k, v, *masks], [dtype, wide])
        operands = [draw(*saved[0].shape), q, k, v, *saved, *masks]
        check("attention_backward", attention_gradients, operands, [dtype] * 3)


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("channels, groups", [(3, 1), (19, 1), (32, 32)])
def test_half_precision_pairs_take_no_neighbour(channels, groups, stride, call):
    """The channels and the result's width are odd, and NaNs lie beside the ends."""
    draw, width = source("normal", torch.bfloat16), 7 * stride + stride % 2
    x, w = draw(2, channels, 6, width), draw(channels, channels // groups, 2, 2)
    window = stride, 0, 1, groups
    y = draw(*F.conv2d(x.double(), w.double(), None, *window).shape)
    bad_x, bad_y = x.clone(), y.clone()
    bad_x[1, 0, 0, 0] = bad_x[0, 0, 3, -1] = torch.nan
    bad_y[1, 0, 0, 0] = bad_y[0, 1, 1, -1] = torch.nan
    for suffix, factors, function in [
        ("forward", (bad_x, w), lambda x, w: F.conv2d(x, w, None, *window)),
        (
            "backward_data",
            (bad_y, w),
            lambda y, w: conv2d_input(x.shape, w, y, *window),
        ),
        (
            "backward_weights",
            (y, bad_x),
            lambda y, x: conv2d_weight(x, w.shape, y, *window),
        ),
    ]:
        expected = function(*(factor.double() for factor in factors)).movedim(1, 3)
        for beta in (0, 1):
            (actual,) = call(
                f"dnnl_convolution_{suffix}",
                [factor.movedim(1, 3) for factor in factors],
                [draw(*expected.shape)],
                beta=beta,
                format="NHWC",
                groups=groups,
                pads=NO_PADS,
                strides=(stride, stride),
                dilations=ONES,
            )
            assert torch.equal(actual.isnan(), expected.isnan()), suffix
