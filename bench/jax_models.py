"""ResNet-50 and the decoder in JAX, on PyTorch's weights by their names."""

from typing import Any

import jax
import jax.numpy as jnp

Array = Any
Tensors = dict[str, Array]
EPSILON = 1e-5


def cross_entropy(logits: Array, labels: Array) -> Array:
    logs = jax.nn.log_softmax(logits.astype(jnp.float32))
    return -jnp.take_along_axis(logs, labels[..., None], -1).mean()


class Model:
    """Products take `dtype`, and norms and the loss f32, as under autocast."""

    def __init__(self, weights: Tensors, buffers: Tensors, dtype: Any) -> None:
        self.weights, self.buffers, self.dtype = weights, dict(buffers), dtype

    def linear(self, name: str, x: Array) -> Array:
        y = x.astype(self.dtype) @ self.weights[f"{name}.weight"].astype(self.dtype).T
        bias = self.weights.get(f"{name}.bias")
        return y if bias is None else y + bias.astype(self.dtype)

    def normalize(
        self, name: str, x: Array, axes: tuple[int, ...]
    ) -> tuple[Array, Array, Array]:
        wide = x.astype(jnp.float32)
        mean = wide.mean(axes, keepdims=True)
        # In one pass, as Flax does it.
        variance = jnp.square(wide).mean(axes, keepdims=True) - jnp.square(mean)
        gain = jax.lax.rsqrt(variance + EPSILON) * self.weights[f"{name}.weight"]
        y = (wide - mean) * gain + self.weights[f"{name}.bias"]
        return y.astype(x.dtype), mean, variance


class ResNet(Model):
    """Images are NHWC, and filters HWIO."""

    def convolve(self, name: str, norm: str, x: Array, stride: int = 1) -> Array:
        w = self.weights[f"{name}.weight"].astype(self.dtype)
        y = jax.lax.conv_general_dilated(
            x,
            w,
            (stride, stride),
            [(len(w) // 2,) * 2] * 2,
            dimension_numbers=("NHWC", "HWIO", "NHWC"),
        )
        y, mean, variance = self.normalize(norm, y, (0, 1, 2))
        for key, new in ("running_mean", mean), ("running_var", variance):
            old = self.buffers[f"{norm}.{key}"]
            self.buffers[f"{norm}.{key}"] = 0.9 * old + 0.1 * new.ravel()
        return y

    def run_block(self, name: str, x: Array, stride: int) -> Array:
        y = jax.nn.relu(self.convolve(f"{name}.conv1", f"{name}.bn1", x))
        y = jax.nn.relu(self.convolve(f"{name}.conv2", f"{name}.bn2", y, stride))
        y = self.convolve(f"{name}.conv3", f"{name}.bn3", y)
        if f"{name}.downsample.0.weight" in self.weights:
            x = self.convolve(f"{name}.downsample.0", f"{name}.downsample.1", x, stride)
        return jax.nn.relu(x + y)

    def __call__(self, images: Array) -> Array:
        x = jax.nn.relu(self.convolve("conv1", "bn1", images.astype(self.dtype), 2))
        pads = (0, 0), (1, 1), (1, 1), (0, 0)
        x = jax.lax.reduce_window(
            x, -jnp.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), pads
        )
        for stage, blocks in enumerate((3, 4, 6, 3), 1):
            for block in range(blocks):
                stride = 2 if stage > 1 and block == 0 else 1
                x = self.run_block(f"layer{stage}.{block}", x, stride)
        return self.linear("fc", x.mean((1, 2)))


class Decoder(Model):
    LAYERS = HEADS = 12

    def run_block(self, name: str, x: Array) -> Array:
        normal = self.normalize(f"{name}.attention_norm", x, (-1,))[0]
        q, k, v = (
            self.linear(f"{name}.attention.{part}", normal).reshape(
                *x.shape[:2], self.HEADS, -1
            )
            for part in ("query", "key", "value")
        )
        seen = jax.nn.dot_product_attention(q, k, v, is_causal=True)
        x = x + self.linear(f"{name}.attention.out", seen.reshape(x.shape))
        normal = self.normalize(f"{name}.mlp_norm", x, (-1,))[0]
        hidden = jax.nn.gelu(self.linear(f"{name}.up", normal))
        return x + self.linear(f"{name}.down", hidden)

    def __call__(self, tokens: Array) -> Array:
        places = self.weights["positions.weight"][: tokens.shape[1]]
        x = self.weights["tokens.weight"][tokens] + places
        for layer in range(self.LAYERS):
            x = self.run_block(f"blocks.{layer}", x)
        return self.linear("tokens", self.normalize("norm", x, (-1,))[0])
