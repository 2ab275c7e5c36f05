"""--recover-composites on what JAX writes, against JAX itself."""

import re
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax_steps import awkward, check, normalize, with_gradient

import graph_opt

COMPOSITES = r"graph\.((?:batch_norm|layer_norm|softmax|attention)(?:_grad)?) "


@pytest.fixture
def random():
    return np.random.default_rng(0)


def list_composites(module):
    return sorted(re.findall(COMPOSITES, str(module)))


def by_squares(x, gain, bias, axes):
    mean = x.mean(axes, keepdims=True)
    variance = jnp.maximum(0, jnp.square(x).mean(axes, keepdims=True) - mean**2)
    return (x - mean) * (lax.rsqrt(variance + 1e-3) * gain) + bias


def by_division(x, gain, bias, axes):
    centred = x - x.mean(axes, keepdims=True)
    spread = jnp.sqrt((centred**2).mean(axes, keepdims=True) + 1e-5)
    return bias + gain * centred / spread


def as_affine(x, gain, bias, axes):
    factor = gain / jnp.sqrt(x.var(axes, keepdims=True) + 1e-5)
    return x * factor + (bias - x.mean(axes, keepdims=True) * factor)


def without_parameters(x, gain, bias, axes):
    return jax.nn.standardize(x, axes)


def make_norm_inputs(random):
    x = awkward(random, 3, 4, 8)
    # A padded row and a dead channel have no variance.
    x[1, 2] = x[:, :, 5] = 0
    return x, awkward(random, 8), awkward(random, 8)


@pytest.mark.parametrize(
    "spelling", [normalize, by_squares, by_division, as_affine, without_parameters]
)
@pytest.mark.parametrize(("name", "axes"), [("layer_norm", 2), ("batch_norm", (0, 1))])
def test_norms_beside_a_shortcut(spelling, name, axes, random):
    def function(x, gain, bias):
        return jnp.sin(spelling(x, gain, bias, axes)) + jnp.tanh(x)

    module = check(with_gradient(function), *make_norm_inputs(random))
    assert list_composites(module) == [name, f"{name}_grad"]
    assert "sqrt" not in str(module)


def test_running_statistics_come_from_the_batch_norm(random):
    def function(x, gain, bias):
        norm = partial(normalize, axes=(0, 2))
        y = with_gradient(norm)(x, gain[:4, None], bias[:4, None])
        return y, x.mean((0, 2)), x.var((0, 2))

    module = check(function, *make_norm_inputs(random))
    assert list_composites(module) == ["batch_norm", "batch_norm_grad"]
    assert str(module).count("reduce_sum") <= 2


def centre(x):
    return x - x.mean(2, keepdims=True)


def find_inverse_spread(x, **options):
    return lax.rsqrt(x.var(2, keepdims=True, **options) + 1e-5)


def zero_if_level(x):
    variance = x.var(2, keepdims=True)
    return centre(x) * jnp.where(variance > 0, lax.rsqrt(variance + 1e-5), 0)


LOOKALIKES = {
    "unbiased": lambda x: centre(x) * find_inverse_spread(x, ddof=1),
    "not centred": lambda x: x * find_inverse_spread(x),
    "frozen spread": lambda x: centre(x) * lax.stop_gradient(find_inverse_spread(x)),
    "eps outside": lambda x: centre(x) / (jnp.sqrt(x.var(2, keepdims=True) + 1) + 1),
    "another branch for ties": zero_if_level,
    "frozen sum": lambda x: (
        jnp.exp(x) / lax.stop_gradient(jnp.exp(x).sum(2))[..., None]
    ),
    "sum of another axis": lambda x: jnp.exp(x[0, :, :4]) / jnp.exp(x[0, :, :4]).sum(1),
}


@pytest.mark.parametrize("name", LOOKALIKES)
def test_what_only_looks_alike_stays(name, random):
    module = check(with_gradient(LOOKALIKES[name]), make_norm_inputs(random)[0])
    assert list_composites(module) == []


def test_a_second_derivative(random):
    def slope(x, gain, bias):
        def loss(x):
            return jnp.sin(jax.nn.softmax(normalize(x, gain, bias, 2))).sum()

        return jax.grad(loss)(x)

    check(with_gradient(slope), awkward(random, 3, 4, 8), *awkward(random, 2, 8))


@pytest.mark.parametrize("axis", [0, 2])
def test_softmax(axis, random):
    x = 20 * awkward(random, 3, 1, 5)
    x[1, 0, 2] = -np.inf
    module = check(with_gradient(partial(jax.nn.softmax, axis=axis)), x)
    assert list_composites(module) == ["softmax", "softmax_grad"]


def test_softmax_in_bf16(random):
    x = jnp.asarray(awkward(random, 3, 5), "bfloat16")
    module = check(lambda x: jax.nn.softmax(x).astype("float32"), x, limit=2**-7)
    assert list_composites(module) == ["softmax"]


def attend(q, k, v, is_seen, hidden=-1e30):
    scores = jnp.einsum("bqhf,bkhf->bhqk", q, k) / 3
    weights = jax.nn.softmax(jnp.where(is_seen, scores, hidden))
    return jnp.einsum("bhqk,bkhf->bqhf", weights, v)


def attend_by_columns(q, k, v, is_seen):
    weights = jax.nn.softmax(k[0, :, 0] @ (q[0, :, 0] / 2).T, axis=0)
    return weights.T @ v[0, :, 0]


def attend_in_groups(q, k, v, is_seen):
    heads = jnp.concatenate([q, -q], 2)
    scores = jnp.einsum("bqhgf,bkhf->bhgqk", heads.reshape(2, 5, 3, 2, 4), k)
    weights = jax.nn.softmax(jnp.where(is_seen[:, None], scores, -1e30))
    return jnp.einsum("bhgqk,bkhf->bqhgf", weights, v).reshape(2, 5, 24)


ATTENTIONS = {
    "shared keys": attend_in_groups,
    "finite": attend,
    "infinite": partial(attend, hidden=-np.inf),
    "by columns": attend_by_columns,
}


def make_attention_inputs(random):
    """The padding on the left leaves the first queries without a key."""
    is_real = np.arange(5) >= np.array([0, 2])[:, None, None, None]
    return *(awkward(random, 2, 5, 3, 4) / 4 for _ in range(3)), is_real


def with_causality(attention, q, k, v, is_real):
    is_seen = is_real & jnp.tri(5, dtype=bool)
    return with_gradient(partial(attention, is_seen=is_seen))(q, k, v)


@pytest.mark.parametrize("name", ATTENTIONS)
def test_attention(name, random):
    function = partial(with_causality, ATTENTIONS[name])
    module = check(function, *make_attention_inputs(random))
    assert list_composites(module) == ["attention", "attention_grad"]
    module.run_passes("simplify-attention")
    assert str(module).count(" causal ") == (0 if name == "by columns" else 2)


def test_a_mask_that_does_not_quite_hide_stays(random):
    function = partial(with_causality, partial(attend, hidden=-20))
    module = check(function, *make_attention_inputs(random))
    assert list_composites(module) == ["softmax", "softmax_grad"]


def apply_stock_block(dtype, x, gain, bias, w):
    wide = [each.astype("float32") for each in (x.astype(dtype), gain, bias)]
    parts = by_squares(*wide, -1).astype(dtype) @ w.astype(dtype)
    q, k, v = jnp.split(parts.reshape(3, 4, 8, 3), [4, 6], 2)
    return jax.nn.dot_product_attention(q, k, v, is_causal=True).astype("float32")


def test_a_block_of_stock_functions_is_as_exact_in_bf16_as_in_jax(random):
    tensors = *make_norm_inputs(random), random.normal(size=(8, 24))
    tensors = [np.float32(x.clip(-1, 1) / 2) for x in tensors]
    wide, narrow = (
        with_gradient(partial(apply_stock_block, dtype))
        for dtype in ("float32", "bfloat16")
    )
    check(wide, *tensors, limit=1e-5)
    module = graph_opt.from_jax(narrow, *tensors)
    answers = (jax.tree.leaves(jax.jit(step)(*tensors)) for step in (narrow, wide))
    results = graph_opt.compile(module)(*tensors)
    for ours, theirs, exact in zip(results, *answers, strict=True):
        assert np.linalg.norm(ours - exact) < 2 * np.linalg.norm(theirs - exact)
    assert list_composites(module) == [
        f"{name}{end}" for name in ("attention", "layer_norm") for end in ("", "_grad")
    ]


def test_attention_takes_less_memory_than_the_scores_of_one_head():
    x = np.ones((1, 2048, 4, 8), "float32")
    step = with_gradient(partial(jax.nn.dot_product_attention, is_causal=True))
    run = graph_opt.compile(graph_opt.from_jax(step, x, x, x))
    run(x, x, x)
    assert 0 < run.peak_bytes < 4 * 2048**2


@pytest.mark.parametrize("values", ["bhkf", "bqkf"])
def test_values_that_differ_by_query(values, random):
    def function(q, k, v):
        weights = jax.nn.softmax(jnp.einsum("bhqf,bkf->bhqk", q, k))
        return jnp.einsum(f"bhqk,{values}->bhqf", weights, v)

    shapes = (2, 3, 3, 4), (2, 5, 4), (2, 3, 5, 4)
    check(function, *(awkward(random, *shape) for shape in shapes))


def test_what_the_source_widens_stays_wide(random):
    def in_f64(x):
        x = x.astype("float64")
        y = attend(x, x[::-1], normalize(x, 1, 0, 3), True)
        return y.astype("float32")

    def in_f32(*tensors):
        wide = [x.astype("bfloat16").astype("float32") for x in tensors]
        return attend(*wide, True).astype("bfloat16").astype("float32")

    q, k, v = np.float32(random.normal(size=(3, 2, 5, 3, 4)))
    check(in_f64, q + 1e4, limit=1e-6)
    module = check(with_gradient(in_f32), q, k, v + 50, limit=2**-7)
    assert "attention_grad" in list_composites(module)


def test_many_layers_that_share_a_mask_and_a_norm(random):
    def function(x, gain, bias):
        for _ in range(40):
            y = normalize(x, gain, bias, 3)
            x = x + attend(y, jnp.sin(y), jnp.cos(y), jnp.tri(5, dtype=bool))
        return x

    tensors = awkward(random, 2, 5, 3, 4), *awkward(random, 2, 4)
    found = list_composites(graph_opt.from_jax(with_gradient(function), *tensors))
    assert found.count("attention_grad") == found.count("layer_norm_grad") == 40
