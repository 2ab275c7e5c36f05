"""Records the graphs of torch.compile, and steps with their update, for replay.py."""

import copy
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import meshes
import replay_cases
import torch
from training import Training

import graph_opt
from graph_opt.ir.printer import string_literal
from graph_opt.micro_batches import MicroBatches
from graph_opt.pytorch.backend.entry import compile_graph
from graph_opt.training.sync_norm import synchronize_norms
from graph_opt.training.update import Update


def copy_package(bundle: Path) -> None:
    """graph_opt's Python as it is, over a stand-in for the compiler."""
    package = bundle / "graph_opt"
    ignored = shutil.ignore_patterns("*.so", "*.pyi", "__pycache__")
    shutil.copytree(Path(graph_opt.__file__).parent, package, ignore=ignored)
    (package / "__init__.py").write_text("")
    (bundle / "native_stand_in.py").rename(package / "_native.py")


def record(
    name: str, folder: Path, target: str, emit: Callable[[str, Path, str], None]
) -> None:
    """Traces on the CPU, and renames the device. `emit` writes a library."""
    inputs = replay_cases.make_inputs(name, "cpu", torch.float32)
    order: list[int] = []

    def backend(graph: torch.fx.GraphModule, examples: list[Any]) -> Any:
        order.extend(list(map(id, inputs)).index(id(each)) for each in examples)
        return compile_graph(graph, examples)

    graph_opt.clear_caches()
    function = replay_cases.CASES[name][0]
    torch.compile(function, backend=backend, fullgraph=True)(*inputs).backward()

    plan: dict[str, Any] = {"order": order}
    old, new = '"cpu"', f'"{target}"'
    for graph in graph_opt.explain().graphs:
        quoted = (string_literal(device)[1:-1] for device in (old, new))
        module = graph_opt.Module.parse(graph.text.replace(next(quoted), next(quoted)))
        module.run_passes("bind-python-prims,graph-optimize")
        emit(str(module), folder / f"{name}-{graph.role}.so", target)
        plan[graph.role] = graph.convention.replace(old, new)
    (folder / f"{name}.json").write_text(json.dumps(plan))


def record_training(
    work: Training, library: Path, target: str, emit: Callable[[str, Path, str], None]
) -> None:
    work = work.copy_to("cpu")
    step = graph_opt.from_torch(work.model, (work.inputs,), work.labels, work.loss)
    update = Update(work.make_optimizer(), list(work.model.parameters()), work.clip)
    whole = update.attach(step).module
    marks = [module._result_marks() for module in (step, whole)]
    library.with_suffix(".json").write_text(json.dumps(marks))
    whole.run_passes("graph-optimize")
    emit(str(whole), library, target)


def write_mesh_step(work: Training, mesh: meshes.Mesh) -> str:
    """With the passes that TrainStep runs for such a mesh."""
    model = torch.nn.SyncBatchNorm.convert_sync_batchnorm(copy.deepcopy(work.model))
    parts = MicroBatches(ranks=mesh.dp)
    synchronize_norms(model, parts)
    rows = ({0: torch.export.Dim("rows")},)
    step = graph_opt.from_torch(
        model, (work.inputs,), work.labels, work.loss, dynamic_shapes=rows
    )
    parts.split(step)
    named = dict(model.named_parameters())
    splits = {name: mesh.find_splits(name, x) for name, x in named.items()}
    if mesh.is_sharded:
        dims = ",".join(str(dim) for dim, _ in splits.values())
        step.run_passes(f"shard-weights{{dims={dims}}}")
    if mesh.tp > 1:
        layouts = {
            name: ["tp" if dim == split else None for dim in range(named[name].dim())]
            for name, (_, split) in splits.items()
            if split >= 0
        }
        step.shard(layouts, devices=mesh.dp, mesh={"tp": mesh.tp})
        step.run_passes(f"step-parallel{{within-ranks devices={mesh.tp}}}")
    step.run_passes("attach-optimizer{groups=sgd clip},graph-optimize")
    return str(step)
