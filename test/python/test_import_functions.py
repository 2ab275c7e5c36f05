"""The functions that the importer spells with other ops, at their edges too."""

import math
from functools import partial

import pytest
import torch
import torch.nn.functional as F
from test_import_ops import IMAGE, VOLUME, check

import graph_opt

EDGES = [0.0, 1e-30, 1e-7, 0.3, 0.5, 0.999, 1, 1.001, 2, 2.5, 11.7, 89, 710.1, 1e20]
ALL_EDGES = [*EDGES, math.inf, *(-x for x in EDGES), -math.inf, math.nan]
UNARY = [
    *(torch.tan, torch.asin, torch.acos, torch.atan, torch.exp2, torch.erfc),
    *(torch.sinh, torch.cosh, torch.asinh, torch.acosh, torch.atanh, torch.erfinv),
    *(torch.lgamma, torch.digamma, partial(torch.round, decimals=1)),
]
BINARY = [torch.atan2, torch.hypot, torch.fmax, torch.fmin]
BINARY += [torch.fmod, torch.remainder, torch.floor_divide]


def compare(functions, *operands, rtol):
    """Eager mode's vector code overflows early, so it gets one element at a time."""
    run = torch.compile(
        lambda *xs: [f(*xs) for f in functions], backend="graph_opt", dynamic=False
    )
    graph_opt.clear_caches()
    for function, actual in zip(functions, run(*operands), strict=True):
        elements = zip(*(x.double() for x in operands), strict=True)
        expected = torch.stack([function(*each) for each in elements]).to(actual)
        torch.testing.assert_close(
            actual,
            expected,
            rtol=rtol,
            atol=torch.finfo(actual.dtype).tiny,
            equal_nan=True,
            msg=partial("{}: {}".format, function),
        )
    assert not graph_opt.explain().fallbacks


@pytest.mark.parametrize("dtype, rtol", [(torch.float32, 1e-5), (torch.float64, 1e-10)])
def test_functions_of_one_number(dtype, rtol):
    compare(UNARY, torch.tensor(ALL_EDGES, dtype=dtype), rtol=rtol)


def test_functions_of_two_numbers():
    edges = torch.tensor(ALL_EDGES, dtype=torch.float64)
    compare(BINARY, *torch.cartesian_prod(edges, edges).T.contiguous(), rtol=1e-14)


def test_higher_derivatives_of_the_gamma_function():
    x = torch.tensor([0, 1e-3, 0.5, 1, 7.3, 1e4, -0.3, -4.6], dtype=torch.float64)
    compare([partial(torch.polygamma, n) for n in (2, 3, 6)], x, rtol=1e-10)


def test_scans_over_zeros():
    def scans(x):
        x = x * (x.abs() > 0.3)
        extremes = [part for f in (x.cummax, x.cummin) for part in f(1)]
        return [x.prod(1), x.cumprod(1), x.logcumsumexp(1), *extremes]

    assert "graph.prim" not in check(scans, (4, 7))


def test_pooling_that_gathers_its_windows():
    def pools(image, volume):
        # Rounding makes ties, and leaves the gradient.
        image = image + (image.round() - image).detach()
        return [
            *F.max_pool2d(image, 3, 2, 1, ceil_mode=True, return_indices=True),
            *F.adaptive_max_pool2d(image, (3, 5), return_indices=True),
            F.max_pool2d(image, 2, 1, 1, dilation=2),
            *F.max_pool3d(volume, (2, 3, 2), 2, return_indices=True),
            F.adaptive_max_pool3d(volume, (3, 2, 4)),
            F.avg_pool3d(volume, 3, 2, 1, ceil_mode=True),
            F.avg_pool3d(volume, 2, 1, 1, count_include_pad=False),
            F.adaptive_avg_pool3d(volume, (3, 2, 4)),
        ]

    assert "graph.prim" not in check(pools, IMAGE, VOLUME)
