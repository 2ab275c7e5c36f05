"""Times steps of SmolLM2-135M on two processes against DDP and FSDP2, in turns.

Each process has one thread and four micro-batches. A slow link needs root and iproute2.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from statistics import median
from typing import Any

import slow_link
from step_sides import BENCH, KEEP_FREED_MEMORY
from train_step import MIB, Step, show

# "closed" is "sharded" without --begin-end-overlap-inline.
PEERS = {
    "replicated": "ddp",
    "sharded": "fsdp",
    "limited": "fsdp-defaults",
    "closed": "sharded",
}
RETURN_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": "65536"}


@contextmanager
def ranks(
    work: str, side: str, spaces: Sequence[str], limit: int = 0, is_timed: bool = True
) -> Iterator[Step]:
    """Their step gives rank 0's reply."""
    variables = {"GLOO_SOCKET_IFNAME": slow_link.DEVICE if spaces else "lo"}
    variables |= {"OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
    if side not in PEERS:
        variables |= KEEP_FREED_MEMORY if is_timed else RETURN_FREED_MEMORY
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        store = f"file://{stack.enter_context(tempfile.TemporaryDirectory())}/store"
        processes: list[Any] = []
        for rank in 0, 1:
            command = ["ip", "netns", "exec", spaces[rank]] if spaces else []
            command += [sys.executable, f"{BENCH}/train_processes_worker.py"]
            command += [work, side, store, str(rank), str(limit)]
            started = subprocess.Popen(command, env=os.environ | variables, **pipes)
            processes.append(stack.enter_context(started))
        for process in processes:
            stack.callback(process.stdin.close)

        def step() -> Any:
            for process in processes:
                print(file=process.stdin, flush=True)
            replies = [process.stdout.readline() for process in processes]
            return json.loads(replies[0] or sys.exit(f"error: {side} has failed"))

        yield step


def measure_need(work: str, side: str) -> int:
    """The bytes that a step holds beside the weights and the optimizer's state."""
    with ranks(work, side, (), is_timed=False) as step:
        reply = [step(), step()][-1]
    show(work, f"need, {side}", f"{(reply['peak'] - reply['before']) / MIB:,.0f} MiB")
    return int(reply["peak"] - reply["before"])


def compare(ours: str, options: argparse.Namespace, link: Any) -> None:
    work, sides = options.work, [ours, PEERS[ours]]
    limit = measure_need(work, PEERS[ours]) if ours == "limited" else 0
    with ExitStack() as stack:
        spaces = link.spaces if link else ()
        steps = {
            side: stack.enter_context(ranks(work, side, spaces, limit))
            for side in sides
        }
        if link:
            link.set_rate(1e10)
        # The first step makes the optimizer's state.
        losses = [step()["loss"] for step in steps.values()]
        if not max(losses) < 1.05 * min(losses):  # The peers weigh their parts alike.
            sys.exit(f"error: the sides' losses are {losses}")
        for rate in [1e10, options.link_rate] if link else [None]:
            if rate:
                link.set_rate(rate)
            replies: dict[str, list[Any]] = {side: [] for side in sides}
            for repeat in range(options.repeats):
                for side in sides[:: -1 if repeat % 2 else 1]:
                    replies[side].append(steps[side]())
            where = f"{rate / 1e6:,.0f} MB/s" if rate else "loopback"
            times = [median(r["seconds"] for r in replies[side]) for side in sides]
            for side, seconds in zip(sides, times, strict=True):
                show(where, f"step, {side}", f"{1000 * seconds:,.0f} ms")
            show(where, "speed over the peer's", f"{times[1] / times[0]:.2f}")
        for side in sides:
            show(work, f"peak, {side}", f"{replies[side][-1]['peak'] / MIB:,.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--sides", nargs="+", choices=PEERS, default=list(PEERS))
    add("--work", default="smollm2:8x128", help="the rows and length of each rank")
    add("--link-rate", type=float, help="bytes a second; by default, loopback")
    add("--repeats", type=int, default=3)
    options = parser.parse_args()
    with ExitStack() as stack:
        try:
            link = options.link_rate and stack.enter_context(slow_link.open_link())
        except slow_link.Unavailable as error:
            sys.exit(f"error: {error}")
        for side in options.sides:
            compare(side, options, link)


if __name__ == "__main__":
    main()
