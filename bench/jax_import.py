"""Times the steps of jax_peer.py under jax.jit and after from_jax, in turns."""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax_peer import load_state, take_step
from step_sides import SIDES
from step_work import Work

import graph_opt

WORKS = {"resnet50": Work("resnet50", 16, 224), "gpt2": Work("gpt2", 4, 256)}


def time_call(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def compare(work: Work, repeats: int) -> None:
    example = work.load()
    tensors = example.model.state_dict()
    tensors |= {"input": example.inputs[0], "target": example.target}
    state, inputs, labels = load_state({n: x.numpy() for n, x in tensors.items()})
    del example, tensors
    step = jax.jit(partial(take_step, jnp.float32), donate_argnums=0)
    rest = np.float32(1), inputs, labels
    run = graph_opt.compile(graph_opt.from_jax(step, state, *rest))
    leaves = [np.array(leaf) for leaf in jax.tree.leaves((state, rest))]

    def in_jax() -> float:
        nonlocal state
        loss, state = jax.block_until_ready(step(state, *rest))
        return float(loss)

    def imported() -> float:
        return float(run.in_place(*leaves)[0])

    # The second loss shows the first update.
    for _ in range(2):
        np.testing.assert_allclose(imported(), in_jax(), rtol=1e-4)
    rounds = [(time_call(imported), time_call(in_jax)) for _ in range(repeats)]
    ours, theirs = (1e3 * statistics.median(t) for t in zip(*rounds, strict=True))
    ratio = statistics.median(b / a for a, b in rounds)
    print(f"{work.model}: {ours:,.0f} ms against {theirs:,.0f} ms, {ratio:.2f}x")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--repeats", type=int, default=3)
    flags = parser.parse_args()
    tuned = os.environ | SIDES["jax"].environment
    if tuned != os.environ:
        # The allocator reads its settings when the process starts.
        os.execve(sys.executable, sys.orig_argv, tuned)
    for name in flags.models:
        compare(WORKS[name], flags.repeats)


if __name__ == "__main__":
    main()
