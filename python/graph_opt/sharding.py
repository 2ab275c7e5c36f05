"""Annotates a module for --step-parallel, and saves and loads its strategies."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from graph_opt._native import Error, Module
from graph_opt.output_files import write_outputs
from graph_opt.sharding_types import Layout as Layout
from graph_opt.sharding_types import Strategy as Strategy

_CHUNK_AXIS = "interleaved_parallel"
_PAIRED_SCHEDULES = "interleaved", "zero-bubble-v"


def is_strategy(annotation: Sequence[Any]) -> bool:
    return any(
        isinstance(entry, list | tuple) and any(isinstance(x, int) for x in entry)
        for entry in annotation
    )


def _count_ranks(
    devices: int | None, stages: int | Sequence[str] | None, schedule: str | None
) -> int | None:
    """Of the pipeline, if there is one."""
    if stages is None:
        return None if schedule is None else devices
    count = stages if isinstance(stages, int) else len(stages) + 1
    needed = max(count // (2 if schedule in _PAIRED_SCHEDULES else 1), 1)
    return min(needed, devices or needed)


def shard(
    module: Module,
    annotations: Mapping[str, Layout | Strategy] | None = None,
    *,
    devices: int | None = None,
    mesh: Mapping[str, int] | None = None,
    shard_optimizer: bool | None = None,
    shard_threshold: int | None = None,
    shard_size: int | None = None,
    fusion: Mapping[str, int] | None = None,
    own_statistics: bool | None = None,
    sequence_parallel: bool | None = None,
    stages: int | Sequence[str] | None = None,
    schedule: str | None = None,
) -> None:
    """Marks the module for partitioning. If that fails, nothing changes.

    A key names a parameter, a buffer, an input or a layer, or is a glob. A
    layout is for that tensor, or the layer's weight; a strategy is for the
    layer's op. `devices` defaults to the size of the mesh.

    With `shard_optimizer`, `shard_size` replicas (0: all) share each weight of
    at least `shard_threshold` bytes, and its gradient. `fusion` gives weights
    the labels by which their collectives are fused.

    With `own_statistics`, batch norms other than `SyncBatchNorm` measure each rank's
    rows alone. `sequence_parallel` splits the tokens between tensor-parallel layers.

    `stages` is a count, or the layers at which stages 1, 2, ... begin. The pipeline's
    ranks are the mesh's "pp", or else as many as the stages and `schedule` need.
    """
    tensors: list[dict[str, object]] = []
    ops = []
    for name, annotation in (annotations or {}).items():
        if not isinstance(annotation, list | tuple):
            raise Error(f"the annotation of {name!r} must be a tuple or a list")
        if is_strategy(annotation):
            ops.append({"name": name, "strategy": annotation})
        else:
            layout = ["None" if axes is None else axes for axes in annotation]
            tensors.append({"name": name, "layout": layout})
    strategies: dict[str, object] = {"version": 1, "tensors": tensors, "ops": ops}
    try:
        axes = dict(mesh or {})
        if devices is None and mesh is not None:
            devices = math.prod(n for axis, n in axes.items() if axis != _CHUNK_AXIS)
        ranks = axes.pop("pp", None) or _count_ranks(devices, stages, schedule)
        if ranks and devices is not None:
            if devices % ranks:
                raise Error(f"{devices} devices do not divide among {ranks} stages")
            devices = devices // ranks if devices != ranks else None
        if axes or (mesh is not None and not ranks):
            strategies["mesh"] = list(axes.items())
        settings = {
            "devices": devices,
            "pipeline": ranks,
            "cut": stages,
            "schedule": schedule,
            "shard_optimizer": shard_optimizer,
            "shard_threshold": shard_threshold,
            "shard_size": shard_size,
            "own_statistics": own_statistics,
            "sequence_parallel": sequence_parallel,
        }
        strategies |= {key: x for key, x in settings.items() if x is not None}
        tensors += ({"name": k, "fusion": x} for k, x in dict(fusion or {}).items())
        text = json.dumps(strategies)
    except (TypeError, ValueError) as error:
        raise Error(f"cannot read the annotations: {error}") from None
    module.set_strategies(text.encode())


def save_strategies(module: Module, path: str | os.PathLike[str]) -> None:
    """Writes the annotations as --step-parallel's `save=` does."""
    write_outputs({os.fspath(path): module.get_strategies().encode()})


def load_strategies(module: Module, path: str | os.PathLike[str]) -> None:
    """Adds the annotations of a file. If that fails, nothing changes."""
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}") from None
    module.set_strategies(text, os.fsencode(path))


for _method in (shard, save_strategies, load_strategies):
    setattr(Module, _method.__name__, _method)
