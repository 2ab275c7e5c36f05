"""From a MindIR file to a module and its weights."""

import importlib.util
import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph_opt._native import Error, Module
from graph_opt.ir.printer import print_module
from graph_opt.micro_batches import MicroBatches
from graph_opt.mindspore.emitter import Emitter, Place
from graph_opt.mindspore.external import ExternalFiles
from graph_opt.mindspore.loops import bound_recursion
from graph_opt.mindspore.micro_batches import as_step
from graph_opt.mindspore.model import Model, Stored, short_name
from graph_opt.mindspore.omissions import list_opaque_ops, list_unheeded_attributes
from graph_opt.mindspore.prims import find_leftovers, prim_names
from graph_opt.mindspore.reader import read_model
from graph_opt.mindspore.translator import translate
from graph_opt.mindspore_runtime import fallback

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
    parts: MicroBatches,
    place: Place,
    leftovers: Collection[int] | None,
) -> Module:
    program = translate(model, place, leftovers)
    b = Emitter()
    main = as_step(program, len(model.weights)) if parts.count > 1 else program.main
    functions = [part for f in program.functions for part in bound_recursion(b, f)]
    module = Module.parse(print_module([*functions, main], program.aliases))
    module.run_passes(_SPELL)
    module.updated_weights = program.updated
    return module


def _exposed(stored: Stored) -> Any:
    if stored.element != "bf16" or not importlib.util.find_spec("torch"):
        return stored.array
    import torch

    return torch.from_numpy(stored.array).view(torch.bfloat16)


def import_file(
    path: str | os.PathLike[str],
    parts: MicroBatches,
    devices: int | None = None,
    rank: int | None = None,
) -> Imported:
    if devices is not None and (not isinstance(devices, int) or devices < 1):
        raise Error(f"devices must be a positive integer, not {devices!r}")
    if rank is not None and (not isinstance(rank, int) or rank < 0):
        raise Error(f"rank must be an integer from 0 on, not {rank!r}")
    file, place = Path(path), Place(devices or 0, rank)
    files = ExternalFiles(file.parent)
    try:
        model = read_model(file, files)
        module = _build(model, parts, place, None)
        if leftovers := find_leftovers(text := str(module)):
            module = _build(model, parts, place, leftovers)
            graphs = model.graphs.values()
            names = {node.primitive for graph in graphs for node in graph.nodes}
            module._mindspore_prims = frozenset(names & prim_names(text))
            fallback.register(module._mindspore_prims)
        parts.split(module, from_part=True)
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
