"""Takes whole steps under jax.jit, as step_worker.py does."""

import argparse
import json
import sys
import time
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax_models import Array, Decoder, ResNet, Tensors, cross_entropy

# The weights, the buffers, and the optimizer's first and second moments.
State = tuple[Tensors, Tensors, Tensors, Tensors]
WEIGHTS = ".weight", ".bias"
TO_HWIO, FROM_HWIO = (2, 3, 1, 0), (3, 2, 0, 1)


def take_step(
    dtype: Any, state: State, count: Array, inputs: Array, labels: Array
) -> tuple[Array, State]:
    """With the optimizers of Work.make_optimizer."""
    weights, buffers, first, second = state
    is_text = inputs.ndim == 2

    def find_loss(weights: Tensors) -> tuple[Array, Tensors]:
        model = (Decoder if is_text else ResNet)(weights, buffers, dtype)
        return cross_entropy(model(inputs), labels), model.buffers

    (loss, buffers), slopes = jax.value_and_grad(find_loss, has_aux=True)(weights)
    if not is_text:
        first = {n: 0.9 * first[n] + slopes[n] for n in weights}
        weights = {n: w - 1e-3 * first[n] for n, w in weights.items()}
        return loss, (weights, buffers, first, second)
    norm = jnp.sqrt(sum(jnp.square(x).sum() for x in slopes.values()))
    slopes = {n: x * jnp.minimum(1, 1 / (norm + 1e-6)) for n, x in slopes.items()}
    first = {n: 0.9 * first[n] + 0.1 * x for n, x in slopes.items()}
    second = {n: 0.999 * second[n] + 0.001 * x * x for n, x in slopes.items()}
    rate, root = 1e-5 / (1 - 0.9**count), jnp.sqrt(1 - 0.999**count)
    weights = {
        n: w * (1 - 1e-7) - rate * first[n] / (jnp.sqrt(second[n]) / root + 1e-8)
        for n, w in weights.items()
    }
    return loss, (weights, buffers, first, second)


def load_state(arrays: Tensors) -> tuple[State, Array, Array]:
    """And the batch, from PyTorch's state_dict with an input and a target."""
    inputs, labels = arrays.pop("input"), jnp.array(arrays.pop("target"))
    inputs = jnp.array(inputs.transpose(0, 2, 3, 1) if inputs.ndim == 4 else inputs)
    tensors = {
        name: jnp.array(x.transpose(TO_HWIO) if x.ndim == 4 else x)
        for name, x in arrays.items()
    }
    names = [name for name in tensors if name.endswith(WEIGHTS)]
    weights = {name: tensors.pop(name) for name in names}
    first, second = (jax.tree.map(jnp.zeros_like, weights) for _ in range(2))
    state = weights, tensors, first, second if inputs.ndim == 2 else {}
    return state, inputs, labels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arguments", help="an .npz of state_dict, input and target")
    parser.add_argument("--results", help="for the first step's loss and moments")
    parser.add_argument("--bf16", action="store_true")
    options = parser.parse_args()
    with np.load(options.arguments) as file:
        arrays = dict(file)
    names = [name for name in arrays if name.endswith(WEIGHTS)]
    state, inputs, labels = load_state(arrays)
    del arrays
    dtype = jnp.bfloat16 if options.bf16 else jnp.float32
    step = jax.jit(partial(take_step, dtype), donate_argnums=0)
    print("{}", flush=True)

    for count, _ in enumerate(sys.stdin, 1):
        start = time.perf_counter()
        loss, state = jax.block_until_ready(step(state, float(count), inputs, labels))
        seconds = time.perf_counter() - start
        if count == 1:
            results = [loss, *(state[2][name] for name in names)]
            flat = [
                np.array(x.transpose(FROM_HWIO) if x.ndim == 4 else x).ravel()
                for x in results
            ]
            np.save(options.results, np.concatenate(flat))
            del results, flat
        print(json.dumps({"seconds": seconds, "setup": 0}), flush=True)


if __name__ == "__main__":
    main()
