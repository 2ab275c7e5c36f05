"""Partitions and runs modules, and reads what one rank computes and sends."""

import collections
import json
import math
import re
import tempfile
from pathlib import Path

import rank_jobs
import torch
from printed import one_op_a_line

import graph_opt

_BYTES = {"i1": 1, "i32": 4, "i64": 8, "f32": 4, "f64": 8}
# What a rank receives for each byte of the operand, in a group of n.
_RECEIVED = {
    "all_reduce": lambda n: 2 * (n - 1) / n,
    "all_gather": lambda n: n - 1,
    "reduce_scatter": lambda n: (n - 1) / n,
    "all_to_all": lambda n: (n - 1) / n,
    "collective_permute": lambda n: 1,
}

Collective = collections.namedtuple("Collective", "function op group shape received")


def partition(module, options=""):
    copy = graph_opt.Module.parse(module.to_text(locations=True))
    copy.run_passes(f"step-parallel{{{options}}}" if options else "step-parallel")
    return copy


def run(module, inputs, ranks, *later_passes, way="reference"):
    """The whole results of graph-run, which partitions the module if need be."""
    passes = f"step-parallel{{if-needed devices={ranks}}}" if ranks > 1 else ""
    passes = [f"--passes={','.join([passes, *later_passes])}"] if passes else []
    inputs = [torch.as_tensor(x).detach() for x in inputs]
    with tempfile.TemporaryDirectory() as folder:
        job = way, ranks, Path(folder), str(module), inputs
        return tuple(rank_jobs.run(*job, *passes)[0])


def tensors(text):
    """The shape and element type of each static tensor type in the text."""
    return [
        ([int(size) for size in sizes.split("x")[:-1]], element)
        for sizes, element in re.findall(r"tensor<((?:\d+x)*)(\w+)>", text)
    ]


def _ops(module):
    function = ""
    for line in one_op_a_line(module).splitlines():
        if found := re.search(r"graph\.func (?:private )?@(\w+)", line):
            function = found[1]
        elif found := re.search(r"= graph\.(\w+)", line):
            yield function, found[1], line


def collectives(module):
    """Each one in the text, with rank 0's group."""
    found = []
    for function, op, line in _ops(module):
        if op in _RECEIVED:
            rows = json.loads(re.search(r"groups (\[\[.*?\]\])", line)[1])
            group = next(row for row in rows if 0 in row)
            shape, element = tensors(line)[0]
            size = math.prod(shape) * _BYTES[element] * _RECEIVED[op](len(group))
            found.append(Collective(function, op, group, shape, size))
    return found


def flops(module):
    """Of the matmuls and convolutions in the text, which are NCHW."""
    total = 0
    for _, op, line in _ops(module):
        shapes = [shape for shape, _ in tensors(line)]
        if op == "matmul":
            depth = shapes[0][-2 if "transpose_a" in line else -1]
            total += 2 * math.prod(shapes[-1]) * depth
        elif op.startswith("conv2d"):
            image = shapes[-1 if op == "conv2d" else 0]
            weight = shapes[-1 if op == "conv2d_backprop_filter" else 1]
            total += 2 * math.prod(image) * math.prod(weight[1:])
    return total


def signature(module):
    """The shapes of main's arguments and of its results."""
    line = next(
        line for line in one_op_a_line(module).splitlines() if "func @main(" in line
    )
    return [[shape for shape, _ in tensors(side)] for side in line.split(") -> ")]
