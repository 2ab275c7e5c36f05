"""graph-import: writes a step of PyTorch, MindIR or StableHLO in the graph dialect."""

import argparse
import contextlib
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from graph_opt._native import Error, Module, __version__
from graph_opt.micro_batches import MicroBatches
from graph_opt.output_files import write_outputs
from graph_opt.report import describe_fallbacks
from graph_opt.stablehlo import import_source

_PYTORCH_ONLY = "inputs", "batch_size", "image_size", "num_classes", "dtype", "dynamic"
_SPLITTING = "micro_batches", "micro_loss"
_MINDIR_ONLY = "weights", "devices", "rank"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise Error(f"{message} (see graph-import --help)")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"expected a positive integer, not {text!r}")
    return int(text)


def _dimensions(text: str) -> list[int]:
    if not all(part.isdecimal() for part in text.split(",")):
        raise argparse.ArgumentTypeError(f"expected a list such as 0,2,3, not {text!r}")
    return list(map(int, text.split(",")))


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(
        prog="graph-import",
        description="Writes a PyTorch model's training step, a graph that "
        "MindSpore exported, or StableHLO, in the graph dialect.",
    )
    add = parser.add_argument
    add(
        "source",
        metavar="SOURCE",
        help="torchvision:NAME, FILE.pt2, module:function, FILE.mindir, or "
        "StableHLO as FILE.mlir or FILE.mlirbc",
    )
    add(
        "-o", "--output", default="-", metavar="F.mlir", help="default: standard output"
    )
    add(
        "--inputs",
        metavar="F.safetensors",
        help="also write the arguments, for graph-run",
    )
    add(
        "--weights",
        metavar="F.safetensors",
        help="for MindIR: also write the stored weights, for graph-run",
    )
    add(
        "--devices",
        type=_positive,
        metavar="N",
        help="for MindIR: the ranks that its collectives are among",
    )
    add("--rank", type=int, metavar="N", help="for MindIR: the rank that exported it")
    add(
        "--batch-size",
        type=_positive,
        metavar="N",
        help="of the whole step; default: the example's, or 16",
    )
    add("--micro-batches", type=_positive, metavar="N", help="default: 1")
    add(
        "--micro-loss",
        choices=["mean"],
        help="the mean of the parts' losses, in place of the whole batch's loss",
    )
    add(
        "--image-size",
        type=_positive,
        metavar="N",
        help="for torchvision; default: 224",
    )
    add(
        "--num-classes",
        type=_positive,
        metavar="N",
        help="for torchvision; default: 1000",
    )
    add("--dtype", choices=["f16", "bf16", "f32", "f64"], help="default: the model's")
    add(
        "--dynamic",
        type=_dimensions,
        metavar="D,...",
        help="dimensions of the inputs that may have any size, such as 0,2,3",
    )
    add("--version", action="version", version=__version__)
    options = parser.parse_args(argv)
    is_mindir = options.source.lower().endswith(".mindir")
    if options.source.lower().endswith((".mlir", ".mlirbc")):
        kind, foreign = "StableHLO", [*_PYTORCH_ONLY, *_MINDIR_ONLY, *_SPLITTING]
        options.importer = _import_stablehlo
    elif is_mindir:
        kind, foreign = "a MindIR file", [*_PYTORCH_ONLY]
        options.importer = _import_mindir
    else:
        kind, foreign = "a PyTorch model", [*_MINDIR_ONLY]
        options.importer = _import_pytorch
    for name in foreign:
        if getattr(options, name) is not None:
            raise Error(f"--{name.replace('_', '-')} is not for {kind}")
    options.parts = MicroBatches(options.micro_batches or 1, options.micro_loss)
    written = _outputs(options)
    if len({os.path.realpath(options.source), *written}) <= len(written):
        other = "--weights" if is_mindir else "--inputs"
        raise Error(f"SOURCE, --output and {other} must name different files")
    return options


def _outputs(options: argparse.Namespace) -> list[str]:
    names = options.output, options.inputs, options.weights
    return [os.path.realpath(name) for name in names if name]


def _import_stablehlo(options: argparse.Namespace) -> dict[str, bytes]:
    module = import_source(Path(options.source).read_bytes())
    return {options.output: module.to_text(locations=True).encode()}


def _import_mindir(options: argparse.Namespace) -> dict[str, bytes]:
    from graph_opt.mindspore.importer import import_file
    from graph_opt.mindspore.weights import serialize

    imported = import_file(options.source, options.parts, options.devices, options.rank)
    for path in imported.weight_files:
        if str(path) in _outputs(options):
            raise Error(f"{path} holds the model's weights, and would be overwritten")
    for warning in imported.warnings:
        print(f"graph-import: warning: {warning}", file=sys.stderr)
    files = {options.weights: serialize(imported.weights)} if options.weights else {}
    return {**files, options.output: imported.module.to_text(locations=True).encode()}


def _import_pytorch(options: argparse.Namespace) -> dict[str, bytes]:
    """The contents of each file. PyTorch loads only once the flags are valid."""
    from graph_opt.pytorch.batch import Batch
    from graph_opt.pytorch.dynamic_shapes import in_every_input
    from graph_opt.pytorch.objective import against_target
    from graph_opt.pytorch.sources import load_example, serialize_arguments
    from graph_opt.pytorch.step import StepImporter

    example = load_example(
        options.source,
        options.batch_size,
        options.image_size,
        options.num_classes,
        options.dtype,
    )
    batch = Batch(example.inputs, example.target)
    dynamic_shapes = options.dynamic and in_every_input(batch, options.dynamic)
    objective = against_target(example.loss_fn)
    importer = StepImporter(
        example.model, batch, objective, dynamic_shapes, options.parts
    )
    text = importer.text()
    for line in describe_fallbacks(importer.findings.fallbacks):
        print(f"graph-import: warning: only Python runs this; {line}", file=sys.stderr)
    Module.parse(text)
    files = (
        {options.inputs: serialize_arguments(example.model, batch)}
        if options.inputs
        else {}
    )
    return {**files, options.output: text.encode()}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options = _parse_arguments(argv)
        # What a model prints must not end up in the IR.
        with contextlib.redirect_stdout(sys.stderr):
            files = options.importer(options)
        write_outputs(files)
    except Exception as error:  # The user's model code may raise anything.
        kind = "" if isinstance(error, Error) else f"{type(error).__name__}: "
        print(f"graph-import: error: {kind}{error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("graph-import: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    return 0


if __name__ == "__main__":
    sys.exit(main())
