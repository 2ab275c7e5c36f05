#!/usr/bin/env python3
"""Times an in-place group and a bf16 ResNet-50 step against their peers."""

import copy
import ctypes
import json
import os
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import benchmark_cases as cases
import resnet
import torch
from check import FOLDER, TOLERANCES, measure_distance
from runtime_abi import Program, describe, load_runtime
from torch import Tensor
from torch.nn.grad import conv2d_input

Step = Callable[[], Sequence[Tensor]]
OURS = "graph-opt"
# A run is captured the third time, and torch.compile's graphs by the fourth.
WARM_UP_RUNS = 4


class Benchmark:
    def __init__(self, contents: dict[str, Any], programs: ExitStack) -> None:
        self.is_rehearsal = contents["target"] == "cpu" or contents["stand_in"]
        self.device = "cpu" if self.is_rehearsal else "cuda"
        self.sizes = cases.TINY if self.is_rehearsal else cases.FULL
        self.repeats, self.programs = contents["repeats"], programs
        self.runtime = load_runtime(FOLDER / "lib")
        ctypes.CDLL(str(FOLDER / "lib" / f"libgraph_runtime_{contents['target']}.so"))

    def load(
        self, name: str, inputs: Sequence[Tensor], off: str = "", on: str = ""
    ) -> Step:
        os.environ.update(GRAPH_CUDA_OFF=off, GRAPH_CUDA_ON=on)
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

    def race(self, sides: dict[str, Step], targets: dict[str, float]) -> None:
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

    def run_step(self) -> bool:
        model, images, labels = cases.make_step(self.sizes)
        print(f"ResNet step, bf16, channels-last, images {tuple(images.shape)}")
        model.to(self.device)
        images, labels = images.to(self.device), labels.to(self.device)
        inputs = [*model.parameters(), *model.buffers(), images, labels]

        def in_torch(dtype: torch.dtype, **compiling: Any) -> Step:
            peer: Any = copy.deepcopy(model)
            peer.to(dtype=dtype, memory_format=torch.channels_last)
            if compiling:
                peer.compile(**compiling)
            return partial(resnet.run_step, peer, images.to(dtype), labels, 1)

        count = 1 + len(list(model.parameters()))
        exact = in_torch(torch.float32)()[:count]
        sides = {OURS: self.load(cases.STEP, inputs)}
        for off in ("search", "replay"):
            sides[f"{OURS} without {off}"] = self.load(cases.STEP, inputs, off)
        sides[f"{OURS} with fused-norm"] = self.load(
            cases.STEP, inputs, on="fused-norm"
        )
        sides["PyTorch eager"] = in_torch(torch.bfloat16)
        compilers: dict[str, dict[str, str]] = {
            "torch.compile": {"backend": "inductor"},
            "torch.compile, reduce-overhead": {"mode": "reduce-overhead"},
        }
        if self.is_rehearsal:
            compilers = {"torch.compile": {"backend": "eager"}}
        for name, options in compilers.items():
            sides[name] = in_torch(torch.bfloat16, **options)
        self.race(sides, {"PyTorch eager": 1.2} | dict.fromkeys(compilers, 1.0))

        # Rounding to bf16 flips ReLUs, so eager mode's own distance sets the limit.
        verdicts = []
        for part, where in [("loss", slice(1)), ("gradients", slice(1, count))]:
            distances = {
                name: measure_distance(step()[where], exact[where])
                for name, step in sides.items()
            }
            ours, own = distances[OURS], distances["PyTorch eager"]
            print(f"  {part} against f32: {OURS} {ours:.1e}, PyTorch eager {own:.1e}")
            limit = max(3 * own, TOLERANCES[torch.bfloat16])
            verdicts += [
                self.agrees(f"{name}: {part}", distance, limit)
                for name, distance in distances.items()
            ]
        return all(verdicts)


def main() -> int:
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
        return 0 if all([benchmark.run_group(), benchmark.run_step()]) else 1


if __name__ == "__main__":
    sys.exit(main())
