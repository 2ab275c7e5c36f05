#!/usr/bin/env python3
"""Checks this folder's compiled programs against PyTorch, and times both."""

import copy
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import collectives
import meshes
import replay_cases
import resnet
import torch
import training
from all_cases import CASES
from replay import Replay, replay_training
from runtime_abi import Program, describe, list_calls, load_runtime
from torch import Tensor

FOLDER = Path(__file__).resolve().parent
# Relative L2 distances from PyTorch in f64. Other types must be equal.
TOLERANCES = {
    torch.float64: 1e-9,
    torch.float32: 1e-5,
    torch.float16: 2e-3,
    torch.bfloat16: 1.6e-2,
}
STEP_TOLERANCE = 5e-3


def measure_distance(actual: Sequence[Tensor], expected: Sequence[Tensor]) -> float:
    """The relative L2 distance over all elements; NaN if any is."""
    error = size = 0.0
    for ours, theirs in zip(actual, expected, strict=True):
        if ours.shape != theirs.shape:
            return math.inf
        ours, theirs = ours.cpu().double(), theirs.cpu().double()
        error += (ours - theirs).square().sum().item()
        size += theirs.square().sum().item()
    return math.sqrt(error / max(size, sys.float_info.min))


class Checker:
    def __init__(self, target: str, device: str, repeats: int) -> None:
        self.target, self.device, self.repeats = target, device, repeats
        self.runtime = load_runtime(FOLDER / "lib", target)

    def time(self, function: Callable[[], object]) -> str:
        seconds = []
        for _ in range(1 + self.repeats):
            start = time.perf_counter()
            function()
            if self.device == "cuda":
                torch.cuda.synchronize()
            seconds.append(time.perf_counter() - start)
        return f"{statistics.median(seconds[1:]) * 1e3:.2f} ms"

    def run(
        self, name: str, inputs: Sequence[Tensor], shapes: Sequence[Sequence[int]] = ()
    ) -> tuple[list[Tensor], str, list[str]]:
        """A program's results, its cost, and what is wrong with them by themselves."""
        program = Program.load(self.runtime, FOLDER / "programs" / f"{name}.so")
        try:
            staged, results = (
                program.make_outputs(where, shapes) for where in ("cpu", self.device)
            )
            program.run(describe(inputs), describe(staged))
            resident = [tensor.to(self.device) for tensor in inputs]
            stream = None
            if self.device == "cuda":
                torch.cuda.synchronize()
                side_stream = torch.cuda.Stream()
                stream = side_stream.cuda_stream
            cost = self.time(
                partial(program.run, describe(resident), describe(results), stream)
            )
            peak = self.runtime.graphProgramPeakBytes(program.handle)
        finally:
            program.close()
        repeatable = measure_distance(results, staged) == 0
        problems = [] if repeatable else ["results are NaN, or differ from run to run"]
        return results, f"{cost} in {peak / 2**20:.1f} MiB", problems

    def check_case(self, name: str) -> tuple[str, list[str]]:
        case = CASES[name]()
        inputs = [value.example for value in case.inputs]
        exact = case.evaluate(
            [x.double() if x.is_floating_point() else x for x in inputs]
        )
        results, cost, problems = self.run(name, inputs, [y.shape for y in exact])
        for label, ours, theirs in zip(case.labels, results, exact, strict=True):
            distance = measure_distance([ours], [theirs])
            if not distance <= TOLERANCES.get(ours.dtype, 0):
                problems.append(f"{label} is off by {distance:.1e}")
        baseline = self.time(
            partial(case.evaluate, [x.to(self.device) for x in inputs])
        )
        calls = list_calls(FOLDER / "programs" / f"{name}.so")
        problems += [
            f"no library call matches {pattern}"
            for pattern in case.expected
            if self.target == "cuda" and not re.search(pattern, "\n".join(calls))
        ]
        path = ", ".join(sorted({call.split()[0] for call in calls})) or "no library"
        return f"{len(results)} results by {path}, {cost}; PyTorch {baseline}", problems

    def check_replay(self, name: str) -> tuple[str, list[str]]:
        def eager_step(inputs: Sequence[Tensor]) -> list[Tensor]:
            loss = replay_cases.CASES[name][0](*inputs)
            return [loss, *torch.autograd.grad(loss, inputs)]

        replay = Replay(self.runtime, FOLDER / "programs", name)
        # PyTorch's work and ours must meet on the current stream, whichever it is.
        with (
            torch.cuda.stream(torch.cuda.Stream())
            if self.device == "cuda"
            else nullcontext()
        ):
            inputs = replay_cases.make_inputs(name, self.device, torch.float32)
            results = [result.cpu() for result in replay.step(inputs)]
            ours, theirs = (
                self.time(partial(f, inputs)) for f in (replay.step, eager_step)
            )
        exact = eager_step(replay_cases.make_inputs(name, "cpu", torch.float64))
        distances = [
            measure_distance([a], [e]) for a, e in zip(results, exact, strict=True)
        ]
        problems = [
            f"result {index} is off by {distance:.1e}"
            for index, distance in enumerate(distances)
            if not distance <= TOLERANCES[torch.float32]
        ]
        return f"forward and backward, {ours}; PyTorch {theirs}", problems

    def check_training(self) -> tuple[str, list[str]]:
        """The last steps are replayed, each with another rate."""
        start = training.make_small()
        ours, theirs = start.copy_to(self.device), start.copy_to("cpu")
        optimizers = ours.make_optimizer(), theirs.make_optimizer(fused=False)
        library = FOLDER / "programs" / f"{training.NAME}.so"
        steps = (
            replay_training(self.runtime, library, ours, optimizers[0]),
            theirs.step_in_torch(optimizers[1]),
        )
        for step, optimizer in zip(steps, optimizers, strict=True):
            for rate in range(1, 7):
                optimizer.param_groups[0]["lr"] = rate / 1000
                step()
        problems = []
        for name, before in start.model.named_parameters():
            after = (w.model.get_parameter(name).cpu() for w in (ours, theirs))
            distance = measure_distance(*([x - before] for x in after))
            if not distance <= TOLERANCES[torch.float64]:
                problems.append(f"the change of {name} is off by {distance:.1e}")
        times = "{}; PyTorch on the CPU {}".format(*map(self.time, steps))
        return f"six updates with clipping and AdamW, {times}", problems

    def check_step(
        self, name: str, batch: int, image_size: int
    ) -> tuple[str, list[str]]:
        model, images, labels = resnet.make_example(batch, image_size)
        state = [tensor.detach() for tensor in (*model.parameters(), *model.buffers())]
        results, cost, problems = self.run(name, [*state, images, labels])

        def make_step(
            dtype: torch.dtype, layout: torch.memory_format
        ) -> Callable[[], list[Tensor]]:
            moved = copy.deepcopy(model).to(self.device, dtype)
            for parameter in moved.parameters():
                if parameter.dim() == 4:
                    parameter.data = parameter.data.to(memory_format=layout)
            x = images.to(self.device, dtype, memory_format=layout)
            return partial(
                resnet.run_step, moved, x, labels.to(self.device), resnet.STEPS[name]
            )

        exact = make_step(torch.float64, torch.contiguous_format)()
        end = 1 + len(list(model.parameters()))
        report = []
        for part, where in [
            ("loss", slice(1)),
            ("gradients", slice(1, end)),
            ("buffers", slice(end, None)),
        ]:
            distance = measure_distance(results[where], exact[where])
            report.append(f"{part} {distance:.1e}")
            if not distance <= STEP_TOLERANCE:
                problems.append(f"{part}: off by {distance:.1e}")
        nchw = self.time(make_step(torch.float32, torch.contiguous_format))
        nhwc = self.time(make_step(torch.float32, torch.channels_last))
        times = f"{cost}; PyTorch {nchw}, channels-last {nhwc}"
        return (
            f"batch {batch}, size {image_size}: {', '.join(report)}; {times}",
            problems,
        )


def main() -> int:
    contents = json.loads((FOLDER / "contents.json").read_text())
    is_rehearsal = contents["target"] == "cpu" or contents["stand_in"]
    if is_rehearsal:
        print("A rehearsal: this says nothing about a GPU.")
    elif not torch.cuda.is_available():
        print("check.py: error: PyTorch finds no CUDA device", file=sys.stderr)
        return 1
    else:
        gpu, cudnn = torch.cuda.get_device_name(), torch.backends.cudnn.version()
        print(f"{gpu}, PyTorch {torch.__version__}, cuDNN {cudnn}")
        # Like for like: the runtime is strict about f32, and deterministic.
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.deterministic = True

    checker = Checker(
        contents["target"], "cpu" if is_rehearsal else "cuda", contents["repeats"]
    )
    failures = 0
    for name in contents["programs"]:
        try:
            if name in CASES:
                summary, problems = checker.check_case(name)
            elif name in (collectives.NAME, meshes.NAME):
                check = meshes.check if name == meshes.NAME else collectives.check
                summary, problems = check(
                    checker.runtime, FOLDER / "programs", checker.device
                )
            elif name == training.NAME:
                summary, problems = checker.check_training()
            elif name in replay_cases.CASES:
                summary, problems = checker.check_replay(name)
            else:
                summary, problems = checker.check_step(
                    name, contents["batch_size"], contents["image_size"]
                )
        except RuntimeError as error:
            summary, problems = "did not run", [str(error)]
        failures += bool(problems)
        print(f"{'FAIL' if problems else 'ok  '} {name}: {summary}", flush=True)
        for problem in problems:
            print(f"       {problem}")
    print(f"{len(contents['programs']) - failures} passed, {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
