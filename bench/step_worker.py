"""Takes one side's steps for bench/step.py, in a process of its own.

It prints {} when it is ready. Each line of input then asks for a step, and gets a
line of JSON in reply.
"""

import argparse
import copy
import ctypes
import gc
import json
import os
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import torch
from step_roofline import Roofline
from step_work import Results, Work, list_moments
from torch.export import Dim

import graph_opt
from graph_opt.pytorch.sources import Example

Step = Callable[[], Results]

LIBC = ctypes.CDLL(None)
PR_SET_THP_DISABLE = 41


def direct_step(work: Work, example: Example, options: argparse.Namespace) -> Step:
    model, inputs, target = example.model, example.inputs, example.target
    shapes = {0: Dim("batch")} | dict.fromkeys(range(2, inputs[0].dim()), Dim.AUTO)
    module = graph_opt.from_torch(
        model,
        inputs,
        target,
        example.loss_fn,
        work.micro_batches,
        (shapes,) if options.dynamic else None,
    )
    if options.skip:
        module.run_passes(f"graph-optimize{{skip={options.skip}}}")
    run = graph_opt.compile(module, optimize=not options.skip)
    parameters = list(model.parameters())
    arguments = [*parameters, *model.buffers(), *inputs, target]
    return lambda: list(run(*arguments)[: 1 + len(parameters)])


def make_train_step(work: Work, example: Example) -> graph_opt.TrainStep:
    model: Any = example.model
    loss_fn = example.loss_fn or torch.nn.functional.cross_entropy
    return graph_opt.TrainStep(
        model.to(memory_format=torch.channels_last),
        work.make_optimizer(model),
        lambda model, x, target: loss_fn(model(x), target),
        micro_batches=work.micro_batches,
        clip_grad_norm=work.clip,
        autocast=torch.bfloat16 if work.autocast else None,
    )


def whole_step(work: Work, example: Example, options: argparse.Namespace) -> Step:
    step, x = make_train_step(work, example), example.inputs[0]
    if options.dynamic:
        # After two shapes, the sizes that differ are dynamic. Neither call trains.
        start = copy.deepcopy(example.model.state_dict())
        for cut in 8, 16:
            if x.dim() == 4:
                step(x[..., cut:, cut:], example.target)
            else:
                step(x[:, cut:], example.target[:, cut:])
        example.model.load_state_dict(start)
        step.optimizer.state.clear()
    return lambda: [step(x, example.target), *list_moments(step.optimizer)]


def pytorch_step(work: Work, example: Example, options: argparse.Namespace) -> Step:
    model: Any = example.model
    x = example.inputs[0]
    if options.channels_last and x.dim() == 4:
        model.to(memory_format=torch.channels_last)
        x = x.contiguous(memory_format=torch.channels_last)
    if options.exact:
        model.double()
        x = x.double() if x.is_floating_point() else x
    loss_fn = example.loss_fn or torch.nn.functional.cross_entropy
    if options.backend:
        model = torch.compile(model, backend=options.backend)
        loss_fn = torch.compile(loss_fn, backend=options.backend)
    example = Example(model, (x,), example.target, loss_fn)
    if not work.updates:
        return lambda: work.take_step(example)
    optimizer = work.make_optimizer(model)

    def step() -> Results:
        loss = work.take_step(example)[0]
        if work.clip:
            torch.nn.utils.clip_grad_norm_(model.parameters(), work.clip)
        optimizer.step()
        return [loss, *list_moments(optimizer)]

    return step


def write_step(work: Work) -> str:
    example = work.load()
    step = make_train_step(work, example)
    step(*example.inputs, example.target)
    assert step.module
    return step.module.to_text(locations=True)


def serve_roofline(work: Work, replies: TextIO) -> None:
    text = write_step(work)
    start_watching_memory()  # It hands the model's memory back.
    roofline = Roofline(text, "bf16" if work.autocast else "f32")
    print(json.dumps({"note": roofline.summary}), file=replies)
    for _ in sys.stdin:
        print(json.dumps(roofline.measure()), file=replies)


def read_memory(field: str) -> int:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) * 1024


def start_watching_memory() -> int:
    """Resets the peak, and returns what is in use. Freed memory would hide growth."""
    gc.collect()
    LIBC.malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    return read_memory("VmRSS")


def save_results(results: Results, path: str) -> None:
    """As one flat vector, without holding a copy of them all."""
    size = sum(tensor.numel() for tensor in results)
    with open(path, "wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (size,)}
        np.lib.format.write_array_header_1_0(file, header)
        for tensor in results:
            file.write(tensor.float().contiguous().numpy().data)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("work", help="the fields of a Work, as JSON")
    add("kind", choices=["direct", "pytorch", "roofline"])
    add(
        "--results",
        help="where to save the first step's loss, and gradients or moments",
    )
    add("--arguments", help="where to save the model's state and the batch")
    add("--channels-last", action="store_true")
    add("--exact", action="store_true", help="compute in f64")
    add("--backend", help="of torch.compile")
    add("--dynamic", action="store_true", help="compile for any batch and image size")
    add("--skip", help="a pass to leave out")
    add("--small-pages", action="store_true")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    # Whatever a library prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    if options.small_pages:
        LIBC.prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    work = Work(**json.loads(options.work))
    if options.kind == "roofline":
        return serve_roofline(work, replies)
    example = work.load()
    if options.arguments:
        batch = {"input": example.inputs[0], "target": example.target}
        np.savez(options.arguments, **example.model.state_dict(), **batch)

    ours = whole_step if work.updates else direct_step
    start = time.perf_counter()
    step = (ours if options.kind == "direct" else pytorch_step)(work, example, options)
    setup = time.perf_counter() - start
    baseline = start_watching_memory()
    print("{}", file=replies)

    for count, _ in enumerate(sys.stdin):
        start = time.perf_counter()
        results = step()
        seconds = time.perf_counter() - start
        if count == 0 and options.results:
            save_results(results, options.results)
        del results
        growth = read_memory("VmHWM") - baseline
        reply = {"seconds": seconds, "setup": setup, "bytes": growth}
        print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    try:
        main()
    except graph_opt.Error as error:
        sys.exit(f"error: {error}")
