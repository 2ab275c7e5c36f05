"""The gathers, the scatters and cumsum against NumPy."""

import numpy as np
import pytest

import graph_opt

TARGETS = ["reference", "cpu"]


def spell(array):
    element = array.dtype.kind + str(8 * array.itemsize)
    return f"tensor<{''.join(f'{size}x' for size in array.shape)}{element}>"


def run(op, axis, operands, like, target):
    names = ", ".join(f"%{i}" for i in range(len(operands)))
    arguments = ", ".join(f"%{i}: {spell(x)}" for i, x in enumerate(operands))
    types = ", ".join(map(spell, operands))
    module = graph_opt.Module.parse(f"""
      graph.func @main({arguments}) -> {spell(like)} {{
        %r = graph.{op} {names} axis {axis} : ({types}) -> {spell(like)}
        graph.return %r : {spell(like)}
      }}""")
    return graph_opt.compile(module, target=target)(*operands)[0]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("axis", [0, 1, -1])
@pytest.mark.parametrize("indices", [[[0, 2, 2], [-1, 0, 0]], 1, []])
def test_gather_and_its_gradient(target, axis, indices):
    x = np.random.default_rng(0).standard_normal((3, 4, 40), dtype=np.float32)
    indices = np.array(indices, dtype=np.int64)
    slices = np.take(x, indices, axis)
    np.testing.assert_array_equal(
        run("gather", axis, [x, indices], slices, target), slices
    )

    total = x.copy()
    np.add.at(total, (slice(None),) * (axis % 3) + (indices,), slices)
    np.testing.assert_array_equal(
        run("scatter_add", axis, [x, indices, slices], x, target), total
    )


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("axis, count", [(0, 7), (1, 2), (-1, 50), (1, 0)])
def test_elements_along_an_axis(target, axis, count):
    numbers = np.random.default_rng(0)
    x = numbers.standard_normal((3, 4, 40), dtype=np.float32)
    shape = list(x.shape)
    size, shape[axis] = shape[axis], count
    indices = numbers.integers(-size, size, shape, dtype=np.int32)
    picked = np.take_along_axis(x, indices, axis)
    np.testing.assert_array_equal(
        run("gather_elements", axis, [x, indices], picked, target), picked
    )

    updates = numbers.standard_normal(shape, dtype=np.float32)
    written, total = x.copy(), x.copy()
    for at in np.ndindex(*shape):
        place = list(at)
        place[axis] = indices[at]
        written[*place] = updates[at]
        total[*place] += updates[at]
    for clauses, expected in (axis, written), (f"{axis} add", total):
        actual = run("scatter_elements", clauses, [x, indices, updates], x, target)
        np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("op", ["scatter_add", "scatter_elements"])
def test_an_update_can_go_nowhere(target, op):
    x, indices = np.array([1, 2, 3]), np.array([2**62, 0, 2**63 - 1])
    expected = [3 if op == "scatter_add" else 2, 2, 3]
    assert run(op, 0, [x, indices, x], x, target).tolist() == expected


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "shape, axis, dtype",
    [
        ((3, 5000), 1, np.float32),
        ((9, 5000), 0, np.float32),
        ((2, 3000, 3), -2, np.float16),
        ((300,), 0, np.int8),
        ((2, 0), 1, np.float32),
    ],
)
def test_cumsum_rounds_at_the_end(target, shape, axis, dtype):
    x = np.random.default_rng(0).uniform(0, 9, shape).astype(dtype)
    exact = x.cumsum(axis, dtype=np.int64 if dtype == np.int8 else np.float64)
    if dtype == np.float16:  # As every conversion to it does, this passes f32.
        exact = exact.astype(np.float32)
    actual = run("cumsum", axis, [x], x, target)
    np.testing.assert_array_equal(actual, exact.astype(dtype))


@pytest.mark.parametrize("target", TARGETS)
def test_cumsum_carries_an_infinity_only_forward(target):
    x = np.array([1, np.inf, 1, -np.inf, 1], np.float32)
    actual = run("cumsum", 0, [x], x, target)
    np.testing.assert_array_equal(actual, [1, np.inf, np.inf, np.nan, np.nan])
