"""From a MindIR file to a module and its weights."""

import importlib.util
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph_opt._native import Error, Module
from graph_opt.ir.printer import print_module
from graph_opt.mindspore import fallback
from graph_opt.mindspore.emitter import Emitter
from graph_opt.mindspore.external import ExternalFiles
from graph_opt.mindspore.loops import bound_recursion
from graph_opt.mindspore.micro_batches import accumulate
from graph_opt.mindspore.model import Model, Stored, short_name
from graph_opt.mindspore.omissions import list_opaque_ops, list_unheeded_attributes
from graph_opt.mindspore.prims import find_leftovers, prim_names
from graph_opt.mindspore.reader import read_model
from graph_opt.mindspore.translator import translate

# Gives every prim in MindSpore's spelling its typed op, and expands no other op.
_SPELL = "expand-composites{ops=identity inline=true}"


@dataclass
class Imported:
    module: Module
    weights: list[Stored]
    # The files that hold the weights, if the graph's does not.
    weight_files: set[Path]
    warnings: list[str]


def _build(
    model: Model,
    micro_batches: int,
    devices: int | None,
    leftovers: Collection[int] | None,
) -> Module:
    program = translate(model, devices, leftovers)
    b = Emitter()
    if micro_batches > 1:
        program = accumulate(b, program, len(model.weights), micro_batches)
    functions = [part for f in program.functions for part in bound_recursion(b, f)]
    module = Module.parse(print_module([*functions, program.main], program.aliases))
    module.run_passes(_SPELL)
    module.updated_weights = program.updated
    return module


def _exposed(stored: Stored) -> Any:
    if stored.element != "bf16" or not importlib.util.find_spec("torch"):
        return stored.array
    import torch

    return torch.from_numpy(stored.array).view(torch.bfloat16)


def import_file(
    path: str | os.PathLike[str], micro_batches: int = 1, devices: int | None = None
) -> Imported:
    counts = {
        "micro_batches": micro_batches,
        "devices": 1 if devices is None else devices,
    }
    for name, number in counts.items():
        if not isinstance(number, int) or number < 1:
            raise Error(f"{name} must be a positive integer, not {number!r}")
    file = Path(path)
    files = ExternalFiles(file.parent)
    try:
        model = read_model(file, files)
        module = _build(model, micro_batches, devices, None)
        if leftovers := find_leftovers(text := str(module)):
            module = _build(model, micro_batches, devices, leftovers)
            graphs = model.graphs.values()
            names = {node.primitive for graph in graphs for node in graph.nodes}
            module._mindspore_prims = frozenset(names & prim_names(text))
            fallback.register(module._mindspore_prims)
    except OSError as error:
        raise Error(f"cannot read {file}: {error.strerror}") from None
    except MemoryError:
        raise Error(f"cannot import {file}: out of memory") from None
    except Error as error:
        raise Error(f"cannot import {file}: {error}") from None
    weights = list(model.weights.values())
    module.weights = list(map(_exposed, weights))
    module.weight_names = list(map(short_name, model.weights))
    warnings = list_opaque_ops(module) if "graph.prim" in text else []
    warnings += list_unheeded_attributes(model)
    return Imported(module, weights, files.paths, [f"{file}: {x}" for x in warnings])
