#!/usr/bin/env python3
"""Times an in-place group and steps of ResNet-50 and GPT-2 against their peers."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import benchmark_cases as cases
import torch
from check import FOLDER, TOLERANCES, measure_distance
from profiles import Profile
from replay import replay_training
from runtime_abi import Program, describe, load_runtime
from torch import Tensor
from torch.nn.grad import conv2d_input
from training import list_moments

Step = Callable[[], Any]
OURS, EAGER, COMPILED = "graph-opt", "PyTorch eager", "torch.compile"
# A run is captured the third time, and torch.compile's graphs by the fourth.
WARM_UP_RUNS = 4


class Benchmark:
    def __init__(self, contents: dict[str, Any], programs: ExitStack) -> None:
        self.is_rehearsal = contents["target"] == "cpu" or contents["stand_in"]
        self.device = "cpu" if self.is_rehearsal else "cuda"
        self.sizes = cases.TINY if self.is_rehearsal else cases.FULL
        self.repeats, self.programs = contents["repeats"], programs
        self.runtime = load_runtime(FOLDER / "lib", contents["target"])

    def load(self, name: str, inputs: Sequence[Tensor]) -> Step:
        program = Program.load(self.runtime, FOLDER / "programs" / f"{name}.so")
        self.programs.callback(program.close)
        outputs = program.make_outputs(self.device)
        described = describe(inputs), describe(outputs)

        def step() -> Sequence[Tensor]:
            program.run(*described)
            return outputs

        return step

    def time(self, step: Step) -> float:
        """Milliseconds for each of several calls that are queued back to back."""
        calls = 1 if self.is_rehearsal else 5
        start = time.perf_counter()
        for _ in range(calls):
            step()
        if self.device == "cuda":
            torch.cuda.synchronize()
        return (time.perf_counter() - start) * 1e3 / calls

    def race(self, sides: Mapping[str, Step], targets: dict[str, float]) -> None:
        """The sides take turns. A target is a side's least time over ours."""
        times: dict[str, list[float]] = {name: [] for name in sides}
        for turn in range(WARM_UP_RUNS + self.repeats):
            for name in sorted(sides, reverse=turn % 2 == 1):
                times[name].append(self.time(sides[name]))
        ours = statistics.median(times[OURS][WARM_UP_RUNS:])
        for name, values in times.items():
            warm = values[WARM_UP_RUNS:]
            median = statistics.median(warm)
            spread = f"({min(warm):.3f} to {max(warm):.3f})"
            line = f"  {name:36}{median:9.3f} ms {spread:24}{median / ours:5.2f}x"
            if name in targets and not self.is_rehearsal:
                verdict = "met" if median / ours >= targets[name] else "MISSED"
                line += f"  target {targets[name]}: {verdict}"
            print(line, flush=True)

    def agrees(self, name: str, distance: float, limit: float) -> bool:
        if not distance <= limit:
            print(f"  FAIL {name} is off by {distance:.1e}; the limit is {limit:.1e}")
        return distance <= limit

    def run_group(self) -> bool:
        shapes = self.sizes.group_shapes
        print(f"Gradient group, f32 without TF32, dx {shapes[0]}")
        inputs = [torch.randn(shape, device=self.device) for shape in shapes]

        def eager(tensors: Sequence[Tensor]) -> Sequence[Tensor]:
            narrow, wide = (
                conv2d_input(shapes[0], tensors[i + 1], tensors[i]) for i in (0, 2)
            )
            return [narrow.add_(wide)]

        apart = f"{OURS}, two gradients and an add"
        sides: dict[str, Callable[[], Sequence[Tensor]]] = {
            OURS: self.load(cases.GROUP_IN_PLACE, inputs),
            apart: self.load(cases.GROUP_APART, inputs),
            "PyTorch": partial(eager, inputs),
        }
        exact, limit = eager([x.double() for x in inputs]), TOLERANCES[torch.float32]
        self.race(sides, {apart: 1.15})
        verdicts = [
            self.agrees(name, measure_distance(step(), exact), limit)
            for name, step in sides.items()
        ]
        return all(verdicts)

    def took_fast_paths(self, sides: Mapping[str, Step]) -> bool:
        """Also prints where the time of the main sides goes."""
        profiles = {name: Profile(step) for name, step in sides.items()}
        for name in (OURS, EAGER, COMPILED):
            profiles[name].show(name)
        problems = [
            f"{name} ran no compiled kernel"
            for name, profile in profiles.items()
            if name.startswith(COMPILED) and not profile.is_from_inductor
        ]
        if not profiles[OURS].is_replayed:
            problems.append(f"{OURS} was not replayed as a CUDA graph")
        for problem in problems:
            print(f"  FAIL {problem}")
        return not problems

    def run_step(self, name: str) -> bool:
        work = cases.STEPS[name](self.sizes)
        update = "clipping and AdamW" if work.clip else "SGD"
        print(f"{work.title}, whole steps with {update} in bf16")
        sides: dict[str, Callable[[], Tensor]] = {}
        # The loss and the moments of each side's first step.
        firsts: dict[str, list[Tensor]] = {}

        def add(side: str, dtype: torch.dtype, off: str | None, **flags: str) -> None:
            own = work.copy_to(self.device, dtype)
            optimizer = own.make_optimizer()
            if off is None:
                sides[side] = own.step_in_torch(optimizer, **flags)
            else:
                os.environ["GRAPH_CUDA_OFF"] = off
                library = FOLDER / "programs" / f"{name}-bf16.so"
                sides[side] = replay_training(self.runtime, library, own, optimizer)
            firsts[side] = [sides[side]().clone(), *list_moments(optimizer)]

        add(EAGER, torch.float32, None)
        exact = firsts[EAGER]
        add(EAGER, torch.bfloat16, None)
        add(OURS, torch.bfloat16, "")
        for off in ("search", "replay")[name != "resnet" :]:
            add(f"{OURS} without {off}", torch.bfloat16, off)
        compilers: dict[str, dict[str, str]] = {
            COMPILED: {"backend": "inductor"},
            f"{COMPILED}, reduce-overhead": {"mode": "reduce-overhead"},
        }
        if self.is_rehearsal:
            compilers = {COMPILED: {"backend": "eager"}}
        for side, options in compilers.items():
            add(side, torch.bfloat16, None, **options)
        self.race(sides, {EAGER: 1.3} | dict.fromkeys(compilers, work.target))
        verdicts = [self.is_rehearsal or self.took_fast_paths(sides)]

        # Rounding to bf16 flips ReLUs, so eager mode's own distance sets the limit.
        for part, where in [("loss", slice(1)), ("gradients", slice(1, None))]:
            distances = {
                name: measure_distance(first[where], exact[where])
                for name, first in firsts.items()
            }
            ours, own = distances[OURS], distances[EAGER]
            print(f"  {part} against f32: {OURS} {ours:.1e}, PyTorch eager {own:.1e}")
            limit = max(3 * own, TOLERANCES[torch.bfloat16])
            verdicts += [
                self.agrees(f"{name}: {part}", distance, limit)
                for name, distance in distances.items()
            ]
        return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = ["group", *cases.STEPS]
    parser.add_argument("part", nargs="?", choices=parts, help="by default, all")
    chosen = parser.parse_args().part
    contents = json.loads((FOLDER / "contents.json").read_text())
    if not contents["benchmark"]:
        sys.exit("benchmark.py: error: this bundle was written without the benchmark")
    if contents["target"] == "cpu" or contents["stand_in"]:
        print("A rehearsal at a tiny size: this says nothing about a GPU.")
    elif not torch.cuda.is_available():
        sys.exit("benchmark.py: error: PyTorch finds no CUDA device")
    else:
        gpu, cudnn = torch.cuda.get_device_name(), torch.backends.cudnn.version()
        print(f"{gpu}, PyTorch {torch.__version__}, cuDNN {cudnn}")
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    with ExitStack() as programs:
        benchmark = Benchmark(contents, programs)
        verdicts = [
            benchmark.run_group() if part == "group" else benchmark.run_step(part)
            for part in ([chosen] if chosen else parts)
        ]
        return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
