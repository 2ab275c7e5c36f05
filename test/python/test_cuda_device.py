"""The CUDA runtime in PyTorch's process, against eager mode. It needs a GPU."""

import gc

import pytest
import torch
from torch.nn import functional

import graph_opt

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

M = "tensor<1024x1024xf32>"
MATRIX_BYTES = 4 << 20
PRODUCTS = f"""graph.func @main(%x: {M}, %w: {M}) -> {M} {{
  %h = graph.matmul %x, %w : ({M}, {M}) -> {M}
  %y = graph.matmul %h, %w : ({M}, {M}) -> {M}
  graph.return %y : {M} }}"""
X, W = "tensor<16x128x32x32xf32>", "tensor<128x128x3x3xf32>"
CONVOLUTION = f"""!x = {X}
!w = {W}
graph.func @main(%x: !x, %w: !w) -> !x {{
  %y = graph.conv2d %x, %w pads [1, 1, 1, 1] : (!x, !w) -> !x
  graph.return %y : !x }}"""
ACCUMULATION = f"""!x = {X}
!w = {W}
!s = tensor<4xi64>
graph.func @main(%x: !x, %w: !w) -> !x {{
  %sizes = graph.constant dense<[16, 128, 32, 32]> : !s
  %y = graph.conv2d %x, %w pads [1, 1, 1, 1] : (!x, !w) -> !x
  %dx = graph.conv2d_backprop_input %x, %w, %sizes acc %y
      pads [1, 1, 1, 1] : (!x, !w, !s, !x) -> !x
  graph.return %dx : !x }}"""
NOISE = """!t = tensor<4096xf32>
!i = tensor<i64>
graph.func @main(%x: !t) -> (!i, !t) {
  %seed = graph.next_seed : !i
  %sizes = graph.constant dense<4096> : tensor<1xi64>
  %offset = graph.constant dense<0> : !i
  %noise = graph.random_uniform %seed, %offset, %sizes : (!i, !i, tensor<1xi64>) -> !t
  %y = graph.mul %x, %noise : (!t, !t) -> !t
  graph.return %seed, %y : !i, !t }"""


def products(x, w):
    return x @ w @ w


def convolution(x, w):
    return functional.conv2d(x, w, padding=1)


def build(text):
    return graph_opt.compile(graph_opt.Module.parse(text), target="cuda")


def through(way, text, function):
    if way == "torch.compile":
        return torch.compile(function, backend="graph_opt", dynamic=False)
    run = build(text)
    return lambda *inputs: run(*inputs)[0]


both_ways = pytest.mark.parametrize("way", ["compile", "torch.compile"])


def matrices():
    return [torch.randn(1024, 1024, device="cuda") for _ in range(2)]


def image_and_filter():
    shapes = (16, 128, 32, 32), (128, 128, 3, 3)
    return [torch.randn(shape, device="cuda") for shape in shapes]


def distance(actual, function, inputs):
    """The relative L2 distance from eager mode in f64."""
    exact = function(*(x.detach().double() for x in inputs))
    return ((actual.detach() - exact).norm() / exact.norm()).item()


def capture(step):
    """As PyTorch's manual has it: warm up on a side stream, then capture."""
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(4):
            step()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = step()
    return graph, results


def allocated():
    gc.collect()
    return torch.cuda.memory_allocated()


@pytest.fixture(autouse=True)
def without_tf32():
    flags = torch.backends.cuda.matmul, torch.backends.cudnn
    before = [each.allow_tf32 for each in flags]
    for each in flags:
        each.allow_tf32 = False
    torch.manual_seed(0)
    yield
    for each, allowed in zip(flags, before, strict=True):
        each.allow_tf32 = allowed


def test_a_programs_memory_is_pytorchs_and_goes_back():
    inputs, run = matrices(), build(PRODUCTS)
    before = allocated()
    run(*inputs)
    assert run.peak_bytes >= MATRIX_BYTES
    assert allocated() - before >= run.peak_bytes
    del run
    assert allocated() == before


def test_torch_compile_holds_no_arena_between_calls():
    inputs, run = matrices(), through("torch.compile", PRODUCTS, products)
    before = allocated()
    run(*inputs)
    torch.cuda.reset_peak_memory_stats()
    result = run(*inputs)
    assert torch.cuda.max_memory_allocated() - before >= 2 * MATRIX_BYTES
    assert allocated() - before < 2 * MATRIX_BYTES
    assert distance(result, products, inputs) < 1e-5


def test_memory_is_not_reused_under_a_run_on_another_stream():
    inputs, run = matrices(), build(PRODUCTS)
    run(*inputs)
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        torch.cuda._sleep(100_000_000)
        (result,) = run(*inputs)
    del run
    gc.collect()
    # The arena is the first stream's to hand out now, so the run must be over.
    assert side.query()
    assert distance(result, products, inputs) < 1e-5


@both_ways
def test_a_call_goes_into_the_callers_graph(way):
    inputs, run = image_and_filter(), through(way, CONVOLUTION, convolution)
    graph, result = capture(lambda: run(*inputs))
    for _ in range(2):
        inputs[0].normal_()
        graph.replay()
        assert distance(result, convolution, inputs) < 1e-5
        assert torch.equal(run(*inputs), result)


def test_forward_and_backward_go_into_the_callers_graph():
    def loss(x, w):
        return (x @ w).tanh().square().sum()

    def gradient(function, x, w):
        w = w.detach().requires_grad_()
        return torch.autograd.grad(function(x, w), w)[0]

    inputs = [x / 8 for x in matrices()]
    compiled = torch.compile(loss, backend="graph_opt", dynamic=False)
    graph, result = capture(lambda: gradient(compiled, *inputs))
    inputs[0].normal_(std=1 / 8)
    graph.replay()
    assert distance(result, lambda x, w: gradient(loss, x, w), inputs) < 1e-5


def test_a_first_run_is_refused_and_leaves_the_capture_whole():
    inputs, run = matrices(), build(PRODUCTS)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        with pytest.raises(graph_opt.Error, match="cannot capture a program's first"):
            run(*inputs)
        doubled = inputs[0] * 2
    graph.replay()
    assert torch.equal(doubled, inputs[0] * 2)
    assert distance(run(*inputs)[0], products, inputs) < 1e-5


def split_mix(seed, step):
    state = (seed + step * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        state = (state ^ state >> shift) * factor % 2**64
    return state ^ state >> 31


def test_random_numbers_are_the_same_with_and_without_replay(monkeypatch):
    x, replayed = torch.ones(4096, device="cuda"), build(NOISE)
    monkeypatch.setenv("GRAPH_CUDA_OFF", "replay")
    plain = build(NOISE)

    def draw(run):
        # The results die at once, so their addresses recur.
        torch.manual_seed(1)
        followed = [run(x)[1].cpu() for _ in range(8)]
        run.seed(5)
        seeds = [run(x)[0].item() % 2**64 for _ in range(8)]
        assert seeds == [split_mix(5, step) for step in range(1, 9)]
        return torch.stack(followed)

    noise = draw(replayed)
    assert torch.equal(noise, draw(plain))
    assert len(noise.unique(dim=0)) == 8


def test_a_program_that_draws_does_not_wait():
    x, run = torch.ones(4096, device="cuda"), build(NOISE)
    for _ in range(8):
        run(x)
    torch.cuda._sleep(1_000_000_000)
    slept = torch.cuda.Event()
    slept.record()
    for _ in range(4):
        run(x)
    assert not slept.query()
    run.wait()


def test_a_program_that_draws_is_one_graph():
    x, run = torch.ones(4096, device="cuda"), build(NOISE)
    for _ in range(8):
        run(x)
    kinds = torch.profiler.ProfilerActivity
    with torch.profiler.profile(activities=[kinds.CPU, kinds.CUDA]) as profile:
        run(x)
        torch.cuda.synchronize()
    names = [event.name for event in profile.events()]
    assert sum(name.startswith("cudaGraphLaunch") for name in names) == 1, names


def test_each_launch_of_the_callers_graph_draws_anew():
    x, run = torch.ones(4096, device="cuda"), build(NOISE)
    graph, (seed, _) = capture(lambda: run(x))
    run.seed(5)
    run.wait()
    for step in range(1, 4):
        graph.replay()
        assert seed.item() % 2**64 == split_mix(5, step)


def test_captured_dropout_draws_anew_under_torch_compile():
    x = torch.ones(4096, device="cuda")
    run = torch.compile(lambda x: functional.dropout(x), backend="graph_opt")
    graph, result = capture(lambda: run(x))
    graph.replay()
    first = result.clone()
    graph.replay()
    assert first.unique().tolist() == [0, 2] and not torch.equal(first, result)


@both_ways
@pytest.mark.parametrize("kind", ["products", "convolutions"])
def test_tf32_follows_its_own_flag_on_each_call(way, kind):
    if torch.cuda.get_device_capability() < (8, 0):
        pytest.skip("the GPU has no TF32")
    own, other = torch.backends.cuda.matmul, torch.backends.cudnn
    text, function, inputs = PRODUCTS, products, matrices()
    if kind == "convolutions":
        own, other = other, own
        text, function, inputs = CONVOLUTION, convolution, image_and_filter()
    run = through(way, text, function)
    for allowed in False, True, False:
        own.allow_tf32, other.allow_tf32 = allowed, not allowed
        for _ in range(4):  # Enough for a graph to be recorded.
            run(*inputs)
        error = distance(run(*inputs), function, inputs)
        assert 1e-5 < error < 2e-3 if allowed else error < 1e-5


def test_two_programs_agree_on_an_accumulating_convolution():
    def eager(x, w):
        return convolution(x, w) + functional.conv_transpose2d(x, w, padding=1)

    inputs = image_and_filter()
    first, second = (build(ACCUMULATION)(*inputs)[0] for _ in range(2))
    assert torch.equal(first, second)
    assert distance(first, eager, inputs) < 1e-5
