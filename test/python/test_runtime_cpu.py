"""Each oneDNN routine against PyTorch in f64, without the compiler."""

import os
import subprocess
import sys

import pytest
import torch
import torch.nn.functional as F
from checkout import succeed
from hand_made import LIBRARIES, make_call

# Half types are rounded once, after sums in f32.
TOLERANCES = {torch.float32: 1e-5, torch.float16: 1e-3, torch.bfloat16: 8e-3}

# x, w (both channels first), strides, pads, dilations, groups
CONVOLUTIONS = {
    "3x3": ((2, 16, 9, 9), (32, 16, 3, 3), (1, 1), (1, 1, 1, 1), (1, 1), 1),
    "1x1": ((2, 32, 7, 7), (48, 32, 1, 1), (1, 1), (0, 0, 0, 0), (1, 1), 1),
    "1x1-strided": ((2, 32, 8, 7), (16, 32, 1, 1), (2, 2), (0, 0, 0, 0), (1, 1), 1),
    "1x1-padded": ((2, 4, 5, 5), (6, 4, 1, 1), (1, 1), (2, 0, 0, 1), (1, 1), 1),
    "odd": ((2, 16, 7, 7), (16, 16, 3, 3), (2, 2), (1, 1, 1, 1), (1, 1), 1),
    "even": ((2, 16, 8, 8), (16, 16, 3, 3), (2, 2), (1, 1, 1, 1), (1, 1), 1),
    "stem": ((2, 3, 20, 20), (16, 3, 7, 7), (2, 2), (3, 3, 3, 3), (1, 1), 1),
    "asymmetric": ((2, 5, 8, 9), (7, 5, 3, 2), (2, 1), (0, 2, 1, 0), (1, 1), 1),
    "dilated": ((1, 16, 11, 11), (16, 16, 3, 3), (1, 2), (2, 2, 1, 1), (2, 3), 1),
    "groups": ((4, 16, 8, 8), (32, 4, 1, 1), (1, 1), (0, 0, 0, 0), (1, 1), 4),
    "groups-strided": ((4, 16, 8, 8), (32, 4, 1, 1), (2, 2), (0, 0, 0, 0), (1, 1), 4),
    "depthwise": ((2, 24, 9, 9), (24, 1, 3, 3), (1, 1), (1, 1, 1, 1), (1, 1), 24),
    "depthwise-2": ((2, 24, 8, 8), (24, 1, 3, 3), (2, 2), (1, 1, 1, 1), (1, 1), 24),
}


# Large enough for our own routines, in ragged sizes.
SAME, ONES, NO_PADS = (1, 1, 1, 1), (1, 1), (0, 0, 0, 0)
LARGE_CONVOLUTIONS = {
    "many-pixels": ((3, 24, 37, 41), (70, 24, 3, 3), ONES, SAME, ONES, 1),
    "uneven-pads": ((2, 83, 21, 18), (17, 83, 3, 3), ONES, (0, 3, 2, 0), ONES, 1),
    "few-pixels": ((9, 72, 7, 7), (150, 72, 3, 3), ONES, SAME, ONES, 1),
    "one-image": ((1, 40, 20, 20), (33, 40, 3, 3), ONES, SAME, ONES, 1),
    "1x1": ((3, 100, 19, 23), (50, 100, 1, 1), ONES, NO_PADS, ONES, 1),
    "1x1-blocks": ((3, 420, 17, 18), (390, 420, 1, 1), ONES, NO_PADS, ONES, 1),
    "1x1-strided": ((3, 40, 15, 14), (130, 40, 1, 1), (2, 3), NO_PADS, ONES, 1),
    "windows": ((2, 67, 21, 20), (30, 67, 3, 4), (2, 3), (1, 0, 2, 3), ONES, 1),
    "stem": ((3, 3, 45, 38), (40, 3, 7, 7), (2, 2), (3, 3, 3, 3), ONES, 1),
    "depthwise": ((2, 100, 30, 31), (100, 1, 3, 3), ONES, SAME, ONES, 100),
    "depthwise-odd": ((3, 56, 9, 12), (56, 1, 2, 5), (3, 2), (4, 0, 1, 2), (2, 1), 56),
}


@pytest.fixture(params=[1, 2, 5], ids="{}-threads".format)
def threads(request):
    usual = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield
    torch.set_num_threads(usual)


@pytest.fixture(params=["widest", "avx2"])
def instructions(request, monkeypatch):
    if request.param == "avx2":
        monkeypatch.setenv("GRAPH_NO_AVX512", "1")


def check(routine, inputs, exact, beta, **attributes):
    dtype = inputs[0].dtype
    earlier = torch.randn(exact.shape).to(dtype)
    expected = exact + earlier if beta else exact
    program = make_call(routine, inputs, [earlier], beta=beta, **attributes)
    for _ in range(2):  # The second run finds the routine prepared.
        result = earlier.clone() if beta else torch.full_like(earlier, torch.nan)
        program(inputs, [result])
        assert (result - expected).norm() <= TOLERANCES[dtype] * expected.norm()
    program.close()


def check_convolution(case, format, dtype, beta):
    x_shape, w_shape, strides, pads, dilations, groups = case
    torch.manual_seed(0)
    x = torch.randn(x_shape).to(dtype).double().requires_grad_()
    w = torch.randn(w_shape).to(dtype).double().requires_grad_()
    y = F.conv2d(F.pad(x, pads[2:] + pads[:2]), w, None, strides, 0, dilations, groups)
    dy = torch.randn(y.shape).to(dtype).double()
    dx, dw = torch.autograd.grad(y, (x, w), dy)

    def lay_out(tensor):
        order = (0, 2, 3, 1) if format == "NHWC" else (0, 1, 2, 3)
        return tensor.detach().permute(order).contiguous()

    for name, inputs, result in [
        ("forward", (x, w), y),
        ("backward_data", (dy, w), dx),
        ("backward_weights", (dy, x), dw),
    ]:
        check(
            f"dnnl_convolution_{name}",
            [lay_out(tensor).to(dtype) for tensor in inputs],
            lay_out(result),
            beta,
            dilations=dilations,
            format=format,
            groups=groups,
            pads=pads,
            strides=strides,
        )


@pytest.mark.parametrize("beta", [0, 1])
@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("format", ["NCHW", "NHWC"])
@pytest.mark.parametrize("name", CONVOLUTIONS)
def test_convolution(name, format, dtype, beta):
    check_convolution(CONVOLUTIONS[name], format, dtype, beta)


@pytest.mark.parametrize("beta", [0, 1])
@pytest.mark.parametrize("name", LARGE_CONVOLUTIONS)
def test_large_convolution(name, beta, threads, instructions):
    check_convolution(LARGE_CONVOLUTIONS[name], "NHWC", torch.float32, beta)


@pytest.mark.parametrize("beta", [0, 1])
@pytest.mark.parametrize("name", LARGE_CONVOLUTIONS)
def test_large_convolution_in_bf16(name, beta, threads):
    check_convolution(LARGE_CONVOLUTIONS[name], "NHWC", torch.bfloat16, beta)


@pytest.mark.parametrize("name", LARGE_CONVOLUTIONS)
def test_large_convolution_on_onednn_alone(name, monkeypatch):
    monkeypatch.setenv("GRAPH_ONEDNN_ONLY", "1")
    check_convolution(LARGE_CONVOLUTIONS[name], "NHWC", torch.float32, 1)


def check_matmul(a_shape, b_shape, transpose_a, transpose_b, dtype):
    a, b = torch.randn(a_shape).to(dtype), torch.randn(b_shape).to(dtype)
    stored_a = a.mT.contiguous() if transpose_a else a
    stored_b = b.mT.contiguous() if transpose_b else b
    for beta in (0, 1):
        check(
            "dnnl_matmul",
            [stored_a, stored_b],
            a.double() @ b.double(),
            beta,
            transpose_a=transpose_a,
            transpose_b=transpose_b,
        )


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("transpose_a", [0, 1])
@pytest.mark.parametrize("transpose_b", [0, 1])
@pytest.mark.parametrize(
    "batch_a, batch_b", [((), ()), ((2, 3), (2, 3)), ((3,), ()), ((), (3,)), ((1,), ())]
)
def test_matmul(batch_a, batch_b, transpose_a, transpose_b, dtype):
    torch.manual_seed(0)
    for m, k, n in [(5, 19, 33), (1, 7, 1), (4, 1, 3), (70, 130, 65)]:
        shapes = (*batch_a, m, k), (*batch_b, k, n)
        check_matmul(*shapes, transpose_a, transpose_b, dtype)


@pytest.mark.parametrize("transpose_a", [0, 1])
@pytest.mark.parametrize("transpose_b", [0, 1])
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_matmul_of_several_blocks(transpose_a, transpose_b, dtype, threads):
    torch.manual_seed(0)
    # The threads share out the rows, the columns and the depth in turn.
    for m, k, n in [(601, 51, 17), (29, 401, 1100), (128, 3001, 47), (300, 1601, 290)]:
        check_matmul((m, k), (k, n), transpose_a, transpose_b, dtype)


@pytest.mark.parametrize("transpose_a", [0, 1])
@pytest.mark.parametrize("transpose_b", [0, 1])
@pytest.mark.parametrize("result", [torch.float32, torch.bfloat16], ids=str)
def test_bf16_products_are_rounded_once(transpose_a, transpose_b, result, threads):
    """Sums of small integers are exact in f32. The NaN stays in its row."""
    torch.manual_seed(0)
    for m, k, n in [(70, 1601, 290), (33, 5001, 17), (301, 33, 50)]:
        a, b, earlier = (torch.randint(-9, 10, s) for s in [(m, k), (k, n), (m, n)])
        a, b, earlier = a.bfloat16(), b.bfloat16(), earlier.to(result)
        a[1, 0] = torch.nan
        exact = (a.double() @ b.double() + earlier).to(result)
        inputs = [a.T if transpose_a else a, b.T if transpose_b else b]
        inputs = [x.contiguous() for x in inputs]
        flags = {"transpose_a": transpose_a, "transpose_b": transpose_b, "beta": 1}
        program = make_call("dnnl_matmul", inputs, [earlier], **flags)
        program(inputs, [earlier])
        program.close()
        torch.testing.assert_close(earlier, exact, rtol=0, atol=0, equal_nan=True)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16], ids=str)
@pytest.mark.parametrize("transpose_a", [0, 1])
def test_a_bias_is_added_before_the_rounding(transpose_a, dtype, threads, instructions):
    torch.manual_seed(0)
    for rows, k, n in [((70,), 1601, 290), ((3, 33), 2001, 17), ((2,), 900, 5)]:
        shapes = (*rows, k), (k, n), (n,)
        a, b, bias = (torch.randint(-9, 10, s).to(dtype) for s in shapes)
        exact = (a.double() @ b.double() + bias).to(dtype)
        inputs = [a.mT.contiguous() if transpose_a else a, b, bias]
        result = torch.full_like(exact, torch.nan)
        flags = {"transpose_a": transpose_a, "transpose_b": 0, "beta": 0}
        program = make_call("dnnl_matmul", inputs, [result], **flags)
        program(inputs, [result])
        program.close()
        assert torch.equal(result, exact)


def run_routine(routine, inputs, like, **attributes):
    outputs = [torch.full(x.shape, torch.nan) for x in like]
    program = make_call(routine, inputs, outputs, **attributes)
    program(inputs, outputs)
    program.close()
    return outputs


@pytest.mark.parametrize("causal", [0, 1])
@pytest.mark.parametrize("queries, keys", [(150, 150), (70, 201), (131, 33)])
def test_attention(queries, keys, causal, threads):
    torch.manual_seed(0)
    sizes = [(queries, 24), (keys, 24), (keys, 19), (queries, 19)]
    *qkv, dy = (torch.randn(3, *size) for size in sizes)
    q, k, v = exact = [x.double().requires_grad_() for x in qkv]
    scores = q @ k.mT * 0.7
    if causal:
        scores = scores + torch.full((queries, keys), -torch.inf).triu(1)
    expected = [scores.softmax(-1) @ v, scores.logsumexp(-1)]
    expected += torch.autograd.grad(expected[0], exact, dy.double())

    options = {"causal": causal, "scale": 0.7}
    saved = run_routine("attention_forward", qkv, expected[:2], **options)
    gradients = run_routine("attention_backward", [dy, *qkv, *saved], qkv, **options)
    for result, wanted in zip(saved + gradients, expected, strict=True):
        assert (result - wanted).norm() <= 1e-5 * wanted.norm()


def test_attention_of_undefined_scores():
    q, ones = torch.ones(3, 4), torch.ones(20, 4)
    q[0, 0], q[1, 0] = -torch.inf, torch.nan
    y, logs = run_routine(
        "attention_forward", [q, ones, ones], [q, q[:, 0]], causal=0, scale=1
    )
    assert y[0].eq(0).all() and y[1].isnan().all() and y[2].eq(1).all()
    assert logs[0] == 0 and logs[1].isnan()
    with pytest.raises(RuntimeError, match="tensor 1 is tensor<20x3xf32>, not "):
        inputs = [q, torch.ones(20, 3), ones]
        run_routine("attention_forward", inputs, [y, logs], causal=0, scale=1)


@pytest.mark.parametrize(
    "a, dtype, message",
    [
        ((2, 4), torch.float32, "shapes do not give the result's, in 'dnnl_matmul "),
        ((2, 3), torch.float64, "oneDNN does not compute in f64"),
    ],
)
def test_bad_descriptor_is_named(a, dtype, message):
    *inputs, c = (torch.zeros(shape, dtype=dtype) for shape in [a, (3, 2), (2, 2)])
    program = make_call(
        "dnnl_matmul", inputs, [c], beta=0, transpose_a=0, transpose_b=0
    )
    with pytest.raises(RuntimeError, match=message):
        program(inputs, [c])


def test_thread_count_may_grow_between_runs():
    dy, x, dw = (
        torch.ones(8, 8, 8, 16),
        torch.ones(8, 10, 10, 16),
        torch.ones(16, 3, 3, 16),
    )
    program = make_call(
        "dnnl_convolution_backward_weights",
        [dy, x],
        [dw],
        beta=0,
        dilations=(1, 1),
        format="NHWC",
        groups=1,
        pads=(0, 0, 0, 0),
        strides=(1, 1),
    )
    usual = torch.get_num_threads()
    try:
        for threads in (1, 4, 2):
            torch.set_num_threads(threads)
            program([dy, x], [dw.zero_()])
            assert (dw == 8 * 8 * 8).all()
    finally:
        torch.set_num_threads(usual)


def test_pytorch_works_when_loaded_after_the_runtime():
    script = """
import ctypes, sys
ctypes.CDLL(sys.argv[1])
import test_runtime_cpu as tests, torch
tests.check_convolution(tests.CONVOLUTIONS["3x3"], "NHWC", torch.float32, 1)
ones = torch.ones(2, 16, 32, 32)
assert (torch.conv2d(ones, ones[:, :, :3, :3]) == 144).all()
maps = open("/proc/self/maps")
assert len({line.split()[-1] for line in maps if "libgomp" in line}) == 1
"""
    library = LIBRARIES / "libgraph_runtime_cpu.so"
    paths = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", script, library], env=paths, check=True)


def test_closing_the_runtime_leaves_its_threads_their_code():
    """mlir-runner closes its libraries while OpenMP's threads still spin."""
    script = """
import _ctypes, ctypes, sys
ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)  # Or it would pin the runtime.
_ctypes.dlclose(ctypes.CDLL(sys.argv[1])._handle)
assert "libgomp" in open("/proc/self/maps").read()
"""
    succeed(sys.executable, "-c", script, LIBRARIES / "libgraph_runtime_cpu.so")
