"""--import-stablehlo and its Python wrappers, against JAX itself."""

import re
import sys

import jax
import jax.numpy as jnp
import jax_steps
import numpy as np
import pytest
from checkout import BUILD, GRAPH_RUN, ROOT, attempt, succeed
from jax import lax
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from jax_steps import OPTIMIZER, awkward, check, with_gradient, with_update

import graph_opt
from graph_opt.import_command import main as graph_import


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_a_resnet_with_adamw(random):
    weights = jax_steps.make_resnet(random, 4, (2, 1), 5)
    images, labels = random.normal(size=(3, 17, 20, 3)), random.integers(5, size=3)
    images[1:, :, 14:] = 0
    step = with_update(jax_steps.resnet_loss)
    text = str(check(step, weights, OPTIMIZER.init(weights), images, labels))
    counts = {"conv2d": 12, "conv2d_backprop_filter": 12, "conv2d_backprop_input": 11}
    counts |= {"batch_norm": 12, "batch_norm_grad": 12}
    for name, count in (counts | {"max_pool_grad": 1}).items():
        assert text.count(f"graph.{name} ") == count


def test_a_transformer_with_dropout_scan_checkpoints_and_adamw(random):
    weights = jax_steps.make_transformer(random, 3, 8, 13)
    tokens = random.integers(1, 13, size=(3, 7))
    tokens[1:, 4:] = 0
    step = with_update(jax_steps.transformer_loss)
    arguments = weights, OPTIMIZER.init(weights), tokens, jax.random.PRNGKey(1)
    text = str(check(step, *arguments))
    for name in "recompute", "attention_grad", "layer_norm_grad":
        assert f"graph.{name}" in text
    assert "graph.micro_batches" not in text


def test_resnet50_accumulates_in_place_also_in_a_stock_host(random):
    weights = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(x.shape, "float32"),
        jax_steps.make_resnet(random, 4, (3, 4, 6, 3), 10),
    )
    batch = np.zeros((2, 64, 64, 3), "float32"), np.zeros(2, "int32")
    lowered = jax.jit(jax.grad(jax_steps.resnet_loss)).lower(weights, *batch)
    text = lowered.compiler_ir().operation.get_asm(print_generic_op_form=True)
    plugin = BUILD / "lib" / "GraphPlugin.so"
    passes = "import-stablehlo,graph-inline,cudnn-inplace-aggregate"
    printed = succeed(
        "/usr/lib/llvm-22/bin/mlir-opt",
        "--allow-unregistered-dialect",
        *(f"--load-{kind}-plugin={plugin}" for kind in ("dialect", "pass")),
        f"--pass-pipeline=builtin.module({passes},convert-graph-to-cudnn)",
        input=text,
    )
    assert printed.count("cudnnConvolutionForward") == 53
    assert printed.count("cudnnConvolutionBackwardData<beta = 1") == 16


def test_shardings_run_on_four_ranks(random):
    mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("dp", "tp"))

    def lay_out(*axes):
        return NamedSharding(mesh, PartitionSpec(*axes))

    def loss(weights, x, labels):
        hidden = lax.with_sharding_constraint(x @ weights[0], lay_out("dp", "tp"))
        scores = jax.nn.log_softmax(jnp.tanh(hidden) @ weights[1])
        return -jnp.take_along_axis(scores, labels[:, None], 1).mean()

    layouts = [(None, "tp"), ("tp", None), ("dp",), ("dp",)]
    tensors = [random.normal(size=s) for s in [(6, 8), (8, 5), (4, 6)]]
    tensors.append(random.integers(5, size=4))
    *weights, x, labels = map(jax.device_put, tensors, [lay_out(*x) for x in layouts])
    module = check(jax.value_and_grad(loss), weights, x, labels, ranks=4)
    module.run_passes("step-parallel")
    assert "graph.all_reduce" in str(module)


# x, w, strides, pads, the dilations of x and of w, the layouts, groups
CONVOLUTIONS = [
    ((2, 4, 9, 8), (6, 2, 3, 2), (2, 3), [(1, 0), (2, 3)], (1, 1), (2, 1), None, 2),
    ((2, 3, 8, 8), (4, 3, 1, 1), (2, 2), [(0, 0), (0, 0)], (1, 1), (1, 1), None, 1),
    ((2, 3, 5, 6), (4, 3, 3, 3), (1, 1), [(2, 1), (1, 3)], (2, 3), (1, 1), None, 1),
    ((1, 2, 9, 7), (2, 2, 2, 3), (2, 1), [(-1, 2), (3, -2)], (2, 1), (1, 2), None, 1),
    ((1, 2, 3), (2, 2, 2), (1,), [(-4, 6)], (1,), (1,), None, 1),
    ((2, 11, 6), (3, 1, 6), (2,), [(1, 1)], (1,), (1,), ("NWC", "WIO", "NWC"), 6),
    ((2, 2, 4, 5, 4), (3, 2, 2, 3, 1), (1, 2, 1), "SAME", None, None, None, 1),
    (
        (3, 6, 5, 2),
        (3, 2, 2, 4),
        (1, 2),
        "VALID",
        None,
        None,
        ("CHWN", "IHWO", "CHWN"),
        1,
    ),
]


@pytest.mark.parametrize("case", CONVOLUTIONS, ids=range(len(CONVOLUTIONS)))
def test_convolutions_and_their_gradients(case, random):
    function = with_gradient(lambda x, w: lax.conv_general_dilated(x, w, *case[2:]))
    check(function, awkward(random, *case[0]), awkward(random, *case[1]))


def pool(initial, combine, sizes, strides, pads):
    return lambda x: lax.reduce_window(x, initial, combine, sizes, strides, pads)


DIFFERENTIABLE = {
    "max pool": pool(-np.inf, lax.max, (1, 1, 3, 2), (1, 1, 2, 1), "SAME"),
    "min pool": pool(np.inf, lax.min, (2, 1, 2, 2), (1, 2, 2, 1), "SAME"),
    "sum pool": pool(0.0, lax.add, (1, 2, 3, 1), (1, 1, 2, 1), "SAME"),
    "wide pool": pool(0.0, lax.add, (2, 3, 4, 4), (1, 2, 2, 1), "SAME"),
    "running sum": lambda x: jnp.cumsum(x.ravel()),
    "extremes": lambda x: x.max((0, 2)) - x.min((0, 2)),
    "product": lambda x: x.prod(2),
    "einsum": lambda x: jnp.einsum("abcd,ebcf->fbae", x, x[:, :, :, ::-2]),
    "subscripts": lambda x: x[np.array([[1], [0]]), 1:, np.array([3, -1, 3])],
    "take along": lambda x: jnp.take_along_axis(x, x.argmax(2, keepdims=True), 2),
    "pad": lambda x: lax.pad(x, x[0, 0, 0, 1], [(1, -1, 0), (0, 2, 1)] * 2),
    "sort": lambda x: jnp.sort(x, 2) + jnp.argsort(x, descending=True),
    "top k": lambda x: sum(lax.top_k(x, 4)),
    "branches": lambda x: lax.switch(x.argmin() % 3, [jnp.sin, jnp.cos, abs], x),
    "scan": lambda x: lax.scan(lambda c, y: (c / 2 + y, c), x[0], x, reverse=True)[1],
}


@pytest.mark.parametrize("name", DIFFERENTIABLE)
def test_ops_and_their_gradients(name, random):
    check(with_gradient(DIFFERENTIABLE[name]), awkward(random, 2, 3, 5, 6))


def test_indices_out_of_range(random):
    def function(x, at, rows):
        updated = x.at[at]
        return (
            x[at],
            jnp.take(x, at, 0),
            [updated.add(rows), updated.max(rows), updated.mul(rows)],
            x.at[at[:3]].set(rows[:3]),
            [lax.dynamic_slice(x, (n, n), (2, 2)) for n in at[:4]],
            [lax.dynamic_update_slice(x, rows[:2, :2], (n, 1)) for n in at[:4]],
        )

    at = np.array([1, 40, -2, -40, 1])
    check(function, awkward(random, 4, 3), at, awkward(random, 5, 3))


def test_a_window_that_reaches_outside_has_no_gradient():
    def function(x, starts):
        numbers = lax.GatherDimensionNumbers((1,), (), (0,))
        return lax.gather(x, starts, numbers, (3,), mode="fill", fill_value=0).sum()

    check(jax.grad(function), np.arange(6.0), np.array([[0], [4], [-1]]))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_a_loop_with_bounds_from_the_data(dtype):
    def function(first, last):
        return lax.fori_loop(first, last, lambda i, x: x + i, np.int64(0))

    check(function, *np.array([100, np.iinfo(dtype).max], dtype))


@pytest.mark.parametrize("start", [1, 2, 27, 77031])
def test_a_loop_that_ends_by_its_data(start):
    def function(n, x):
        def advance(state):
            n, trips, x = state
            inner = lax.while_loop(lambda y: y.sum() > 1, lambda y: y / 3, x * n)
            return jnp.where(n % 2, 3 * n + 1, n // 2), trips + 1, inner[::-1]

        return lax.while_loop(lambda state: state[0] > 1, advance, (n, 0, x))

    check(function, np.int64(start), np.arange(5.0))


def accumulate(weights, batches):
    def loss(weights, x):
        return jnp.square(jnp.tanh(x @ weights[0]) @ weights[1]).mean()

    def add(sums, x):
        return jax.tree.map(jnp.add, sums, jax.value_and_grad(loss)(weights, x)), None

    return lax.scan(add, jax.tree.map(jnp.zeros_like, (0.0, weights)), batches)


def test_a_scan_that_accumulates_gradients_has_its_ends_opened(random):
    mesh = Mesh(np.array(jax.devices()), ("dp",))

    def spread(x, *axes):
        return jax.device_put(x, NamedSharding(mesh, PartitionSpec(*axes)))

    weights = spread([random.normal(size=(384, 384)) / 20 for _ in range(2)], "dp")
    batches = random.normal(size=(4, 1024, 384))
    check(accumulate, *jax.device_get((weights, batches[:, :3])))
    module = check(
        accumulate, weights, spread(batches, None, "dp"), ranks=4, targets=["cpu"]
    )
    module.run_passes("graph-optimize")
    first, middle, last = re.split(r"scf\.for|scf\.yield", str(module))
    assert [part.count("graph.matmul") for part in (first, middle, last)] == [5] * 3
    assert middle.count(" acc ") == 2 and "graph.all_" not in middle
    # A weight and a gradient travel while the ends compute.
    assert first.index("graph.matmul") < first.rindex("graph.wait")
    assert last.index("all_reduce start") < last.rindex("graph.matmul")


def test_a_loop_through_time_is_no_loop_of_micro_batches(random):
    def loss(w, xs):
        return lax.scan(lambda h, x: (jnp.tanh(h @ w + x), None), xs[0], xs)[0].sum()

    module = check(jax.grad(loss), awkward(random, 3, 3), awkward(random, 4, 2, 3))
    assert "graph.micro_batches" not in str(module)


def test_bf16_goes_in_and_comes_out(random):
    step = jax.jit(lambda w, x: (w - x, x.T), donate_argnums=0)
    w, x = (jnp.asarray(awkward(random, 2, 3), jnp.bfloat16) for _ in range(2))
    run = graph_opt.compile(graph_opt.from_jax(step, w, x))
    own = np.array(w)
    results = *run(w, x), own, *run.in_place(own, x)
    for ours, theirs in zip(results, step(w, x) * 2, strict=True):
        np.testing.assert_array_equal(ours, theirs, strict=True)


def test_a_convolution_of_integers(random):
    def function(x, w):
        wide = lax.conv(x, w, (1,), "SAME", preferred_element_type=np.int32)
        return wide, lax.conv(x, w, (2,), "VALID")

    for dtype in "int8", "uint8":
        check(function, *random.integers(256, size=(2, 3, 2, 4)).astype(dtype))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_the_bits_of_floats(dtype):
    def function(x, goal):
        formats = (5, 10), (8, 7), (4, 3), (3, 0), (8, 23)
        rounded = [lax.reduce_precision(x, *bits) for bits in formats]
        return rounded, lax.nextafter(x, goal), lax.sort((x, goal), num_keys=2)

    numbers = [0, 1, -1.0625, 1.1875, 248, -0.013, 1e-4, 65504, np.inf, np.nan]
    check(function, *np.meshgrid(*[np.array(numbers, dtype)] * 2), limit=0)


def test_a_function_without_ops_keeps_its_signs_and_donations():
    swap = jax.jit(lambda a, b: (b, a), donate_argnums=(0, 1))
    a, b = np.array([[2**32 - 1], [4]], "uint32")
    run = graph_opt.compile(graph_opt.from_jax(swap, a, b))
    assert run.in_place(a, b) == ()
    assert (a, b) == (4, 2**32 - 1)
    with pytest.raises(graph_opt.Error, match="must be a writable tensor"):
        run.in_place(np.uint32(1), b)


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint32", "uint64"])
def test_integers_at_their_ends(dtype):
    def function(a, b):
        pairs = [lax.div, lax.rem, lax.max, lax.min, lax.lt, lax.ge, lax.mul]
        pairs += [lax.shift_left, lax.shift_right_arithmetic, lax.shift_right_logical]
        singles = [lax.clz, lax.population_count, lax.bitwise_not, lax.sign, jnp.max]
        casts = [a.astype(kind) for kind in ("float64", "int64", "uint16", "bool")]
        floats = jnp.array([np.nan, -3.5, 2.5, 1e30, 1.7e19, 200.9]) + 0 * a[0, 0]
        return (
            [f(a, b) for f in pairs],
            [f(a) for f in singles],
            casts,
            floats.astype(dtype),
        )

    ends = np.iinfo(dtype)
    numbers = [ends.min, ends.max, ends.max // 2 + 1, 0, 1, 3, 8, 64, ends.max - 1]
    numbers = np.array(numbers + [-1] * (ends.min < 0), dtype)
    check(function, *np.meshgrid(numbers, numbers))


def test_functions_of_floats():
    functions = [jnp.sinh, jnp.cosh, jnp.tan, jnp.cbrt, jnp.ceil, jnp.round, jnp.sign]
    functions += [
        lax.round,
        lax.erf_inv,
        lax.erf,
        jnp.arctanh,
        jnp.arctan,
        jnp.isfinite,
    ]
    functions += [lax.asin, lax.acos, lax.asinh, lax.acosh, lax.lgamma, lax.digamma]
    x = [0, -1e-9, 0.3, -0.5, 0.999999, 1, -1, 2.5, -7, 40, np.nan, np.inf]
    x = np.array(x)
    check(lambda x: [list(f(x)) for f in functions], x)


def test_random_numbers_are_jaxs():
    def function(key):
        first, second, third = jax.random.split(key, 3)
        integers = jax.random.randint(third, (5,), -3, 1000)
        return first, jax.random.normal(second, (3, 7)), integers

    check(function, jax.random.PRNGKey(7))


def test_a_donated_argument_is_updated_in_place_and_an_unused_one_stays():
    step = jax.jit(lambda w, unused, x: (x.sum(), w - x), donate_argnums=0)
    w, x = np.ones(3), jnp.arange(3.0)
    run = graph_opt.compile(graph_opt.from_jax(step, w, 1.0, x))
    assert run.in_place(w, np.float64(1), x) == (3,)
    assert list(w) == [1, 0, -1]


def test_every_form_of_file(tmp_path):
    jitted, x = jax.jit(lambda x: jax.nn.gelu(x, False).sum()), np.arange(3.0)
    exported = jax.export.export(jitted)(x).mlir_module_serialized
    own = jitted.lower(x).as_text()
    generic = (
        jitted.lower(x).compiler_ir().operation.get_asm(print_generic_op_form=True)
    )
    saved = b"\xef\xbb\xbf" + own.replace("\n", "\r\n").encode()
    for source in exported, own, saved, generic:
        (result,) = graph_opt.compile(graph_opt.from_stablehlo(source))(x)
        assert result == pytest.approx(float(jitted(x)))

    (tmp_path / "own.mlir").write_bytes(saved)
    output = tmp_path / "step.mlir"
    assert graph_import([str(tmp_path / "own.mlir"), "-o", str(output)]) == 0
    assert succeed(GRAPH_RUN, output) == succeed(GRAPH_RUN, "-", input=generic)
    assert "--mlir-print-op-generic" in attempt(GRAPH_RUN, "-", input=own).stderr


def test_all_ops_that_cannot_be_imported_are_listed():
    def function(x):
        return (
            jax.random.uniform(jax.random.key(0, impl="rbg")),
            jnp.fft.fft(x),
            jnp.linalg.cholesky(jnp.diag(x)),
        )

    with pytest.raises(graph_opt.Error) as raised:
        graph_opt.from_jax(function, np.ones(4))
    named = set(re.findall(r"'stablehlo\.(\w+)' op", str(raised.value)))
    assert named >= {"rng_bit_generator", "fft", "custom_call"}


def test_the_script_tells_passing_refused_and_wrong_programs_apart(tmp_path):
    for name, op, expected in [
        ("right", "stablehlo.sqrt %x", "2.0000005"),
        ("wrong", "stablehlo.sqrt %x", "2.000002"),
        ("refused", "stablehlo.custom_call @other(%x)", "4.0"),
    ]:
        (tmp_path / f"{name}.mlir").write_text(f"""
        func.func @main() -> tensor<f32> {{
          %x = stablehlo.constant dense<4.0> : tensor<f32>
          %e = stablehlo.constant dense<{expected}> : tensor<f32>
          %y = {op} : (tensor<f32>) -> tensor<f32>
          stablehlo.custom_call @check.expect_close(%y, %e)
              : (tensor<f32>, tensor<f32>) -> ()
          return %y : tensor<f32>
        }}""")
    done = attempt(sys.executable, ROOT / "scripts/run_stablehlo_tests.py", tmp_path)
    assert done.returncode == 1 and "wrong wrong.mlir" in done.stdout
    assert done.stdout.endswith("1 passed, 1 refused, 1 wrong\n")
