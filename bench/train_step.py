"""Times whole training steps, with the update, against PyTorch's, in turns.

It downloads distilgpt2 and SmolLM2-135M.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Any

from step_sides import BENCH, KEEP_FREED_MEMORY

WORKS = [
    *(f"{m}:{size}" for m in ("distilgpt2", "smollm2") for size in ("2x128", "4x512")),
    "resnet50:16x224",
]
MIB = 2**20
Step = Callable[[], Any]


@contextmanager
def worker(
    work: str, side: str, variables: dict[str, str], limit: int = 0
) -> Iterator[Step]:
    command = [sys.executable, f"{BENCH}/train_step_worker.py", work, side, str(limit)]
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | variables, **pipes) as process:

        def step() -> Any:
            assert process.stdin and process.stdout
            print(file=process.stdin, flush=True)
            reply = process.stdout.readline()
            return json.loads(reply) if reply else sys.exit(f"error: {side} has failed")

        yield step


def show(work: str, figure: str, value: str) -> None:
    print(f"| {work} | {figure} | {value} |", flush=True)


def compare(work: str, options: argparse.Namespace, folder: str) -> None:
    caches = {"GRAPH_CACHE": f"{folder}/ours", "TMPDIR": folder}
    caches["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    caches["TORCHINDUCTOR_CACHE_DIR"] = options.inductor_cache or f"{folder}/inductor"
    steps: dict[str, Step] = {}
    firsts: dict[str, Any] = {}
    with ExitStack() as stack:

        def start(side: str, variables: dict[str, str], limit: int = 0) -> None:
            started = worker(work, side, caches | variables, limit)
            steps[side] = stack.enter_context(started)
            firsts[side] = steps[side]()
            show(work, f"first call, {side}", f"{firsts[side]['seconds']:.1f} s")

        start("ours", {})
        planned, gradients = firsts["ours"]["planned"], firsts["ours"]["gradients"]
        if work in options.memory:
            # Without clipping, a gradient does not outlive its update.
            kept = 0 if work.startswith("resnet") else gradients
            start("limited", {}, int(kept + 0.6 * (planned - kept)))
        for peer in options.peers:
            start(peer, KEEP_FREED_MEMORY)
            # The first step has made the optimizer's state, and the second differs.
            steps[peer]()
        losses = [first["loss"] for first in firsts.values()]
        if not max(losses) < 1.05 * min(losses):  # Dropout differs.
            sys.exit(f"error: the sides' losses are {losses}")
        replies: dict[str, list[Any]] = {side: [] for side in steps}
        for repeat in range(options.repeats):
            for side in list(steps)[:: -1 if repeat % 2 else 1]:
                replies[side].append(steps[side]())

    times = {side: median(r["seconds"] for r in replies[side]) for side in steps}
    for side, seconds in times.items():
        show(work, f"step, {side}", f"{1000 * seconds:,.0f} ms")
    best = min(times[peer] for peer in options.peers)
    show(work, "speed over the faster peer's", f"{best / times['ours']:.2f}")
    if work in options.memory:
        show(work, "time, limited over not", f"{times['limited'] / times['ours']:.2f}")
        for side in "ours", "limited":
            show(
                work, f"peak_bytes, {side}", f"{firsts[side]['planned'] / MIB:,.0f} MiB"
            )
        compare_memory(work, replies["ours"][-1]["resident"], caches)
    if work in options.warm:
        with worker(work, "ours", caches) as step:
            show(work, "first call, warm cache", f"{step()['seconds']:.1f} s")


def compare_memory(work: str, ours: int, caches: dict[str, str]) -> None:
    with worker(work, "eager", caches) as step:
        step()
        eager = step()["resident"]
    sizes = f"{ours / MIB:,.0f} / {eager / MIB:,.0f} MiB"
    show(work, "resident memory over eager's", f"{sizes} = {ours / eager:.2f}")
    for side in ["least"] if work.startswith("resnet") else ["least", "checkpointed"]:
        with worker(work, side, caches) as step:
            show(work, f"peak_bytes, {side}", f"{step()['planned'] / MIB:,.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("works", nargs="*", default=WORKS, help=f"default: {' '.join(WORKS)}")
    peers = ["eager", "inductor"]
    add("--peers", nargs="+", choices=peers, default=peers)
    add("--memory", nargs="*", default=WORKS[1:4:2], help="works to try a limit on")
    add("--warm", nargs="*", default=WORKS[0:4:2], help="works to start again")
    add("--repeats", type=int, default=3)
    add("--inductor-cache", help="a folder to keep; a first call is then not cold")
    options = parser.parse_args()
    for work in options.works:
        with tempfile.TemporaryDirectory() as folder:
            compare(work, options, folder)


if __name__ == "__main__":
    main()
