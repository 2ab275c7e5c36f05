"""Training steps as people write them in JAX, and how their imports are judged."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import lax

import graph_opt

IMAGES = "NHWC", "HWIO", "NHWC"

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_num_cpu_devices", 4)
jax.config.update("jax_platforms", "cpu")


def awkward(random, *shape):
    """With ties, zeros and an outlier."""
    x = np.round(2 * random.normal(size=shape)) / 2
    x.flat[0] = 30
    return x


def with_gradient(function):
    def both(*arguments):
        y, pull = jax.vjp(function, *arguments)
        return y, pull(jnp.cos(jnp.arange(y.size, dtype=y.dtype)).reshape(y.shape))

    return both


def check(function, *arguments, limit=1e-9, ranks=1, targets=("reference", "cpu")):
    """Each result by itself. One that cancels to 0 has the scale of the largest."""
    module = graph_opt.from_jax(function, *arguments)
    leaves = [np.array(x) for x in jax.tree.leaves(arguments)]
    expected = list(map(np.asarray, jax.tree.leaves(jax.jit(function)(*arguments))))
    for target in targets:
        run = graph_opt.compile(module, target, target != "reference", ranks)
        for ours, theirs in zip(run(*leaves), expected, strict=True):
            assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
            if theirs.dtype.kind != "f":
                np.testing.assert_array_equal(ours, theirs)
                continue
            finite = np.abs(theirs[np.isfinite(theirs)])
            scale = max(finite.max(initial=0), 1e-4)
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=limit * scale)
    return module


def convolve(x, w, stride=1):
    pads = [(len(w) // 2,) * 2] * 2
    y = lax.conv_general_dilated(x, w, (stride,) * 2, pads, dimension_numbers=IMAGES)
    return y


def normalize(x, gain, bias, axes):
    centred = x - x.mean(axes, keepdims=True)
    return centred * lax.rsqrt(x.var(axes, keepdims=True) + 1e-5) * gain + bias


def make_resnet(random, width, depths, classes):
    def layer(size, inputs, outputs):
        w = random.normal(size=(size, size, inputs, outputs)) / (size * inputs**0.5)
        return w, random.uniform(0.2, 1, outputs), random.normal(size=outputs) / 4

    blocks, channels = [], width
    for stage, count in enumerate(depths):
        own = width << stage
        for _ in range(count):
            block = [
                layer(1, channels, own),
                layer(3, own, own),
                layer(1, own, 4 * own),
            ]
            blocks.append(block + [layer(1, channels, 4 * own)] * (channels != 4 * own))
            channels = 4 * own
    return layer(7, 3, width), blocks, random.normal(size=(channels, classes)) / 8


def resnet_loss(weights, images, labels):
    def apply(layer, x, stride=1):
        return normalize(convolve(x, layer[0], stride), *layer[1:], (0, 1, 2))

    stem, blocks, head = weights
    x = jax.nn.relu(apply(stem, images, 2))
    pads = (0, 0), (1, 1), (1, 1), (0, 0)
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), pads)
    for number, (first, second, third, *shortcut) in enumerate(blocks):
        stride = 2 if shortcut and number else 1
        y = jax.nn.relu(apply(second, jax.nn.relu(apply(first, x)), stride))
        x = apply(shortcut[0], x, stride) if shortcut else x
        x = jax.nn.relu(x + apply(third, y))
    scores = x.mean((1, 2)) @ head
    return optax.softmax_cross_entropy_with_integer_labels(scores, labels).mean()


def make_transformer(random, layers, width, vocabulary):
    def draw(*shape):
        return random.normal(size=shape) / shape[-2] ** 0.5

    stacked = {
        "qkv": draw(layers, width, 3 * width),
        "out": draw(layers, width, width),
        "up": draw(layers, width, 2 * width),
        "down": draw(layers, 2 * width, width),
        "gain": random.uniform(0.5, 1, (layers, width)),
    }
    return {"tokens": draw(vocabulary, width), "layers": stacked}


def transformer_loss(weights, tokens, key):
    """The token 0 is padding. The layers are a scan of checkpoints, with dropout."""
    rows, length = tokens.shape
    is_seen = jnp.tri(length, dtype=bool) & (tokens > 0)[:, None, None]

    @jax.checkpoint
    def layer(x, own):
        w, key = own
        parts = normalize(x, w["gain"], 0, -1) @ w["qkv"]
        q, k, v = jnp.moveaxis(parts.reshape(rows, length, 3, 2, -1), 2, 0)
        scores = jnp.where(is_seen, jnp.einsum("bqhf,bkhf->bhqk", q, k), -1e30)
        seen = jnp.einsum("bhqk,bkhf->bqhf", jax.nn.softmax(scores), v)
        x = x + seen.reshape(x.shape) @ w["out"]
        y = jax.nn.gelu(x @ w["up"], approximate=False) @ w["down"]
        return x + jnp.where(jax.random.bernoulli(key, 0.8, y.shape), y / 0.8, 0), None

    keys = jax.random.split(key, len(weights["layers"]["gain"]))
    x, _ = lax.scan(layer, weights["tokens"][tokens], (weights["layers"], keys))
    scores, following = x[:, :-1] @ weights["tokens"].T, tokens[:, 1:]
    losses = optax.softmax_cross_entropy_with_integer_labels(scores, following)
    return (losses * (following > 0)).sum() / (following > 0).sum()


# The large eps keeps noise in a gradient of 0 from becoming a full step.
OPTIMIZER = optax.chain(optax.clip_by_global_norm(0.5), optax.adamw(1e-2, eps=1e-4))


def with_update(loss_function):
    def step(weights, state, *batch):
        loss, slopes = jax.value_and_grad(loss_function)(weights, *batch)
        changes, state = OPTIMIZER.update(slopes, state, weights)
        return optax.apply_updates(weights, changes), state, loss, changes

    return step
