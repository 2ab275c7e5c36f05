"""Times a training step against its roofline and its peers, with the sides in turns.

parts with the optimizer's update:
  f32      against the roofline and the fastest peers
  bf16     the same under autocast; by default only if the processor has bf16
  dynamic  compiled for any length or image size, against compiled for this one
parts of forward and backward alone:
  backend  through torch.compile, against the direct call
  speed    time and peak memory against stock PyTorch and MindSpore
  compile  from the model to the first result, less a steady step
  passes   with each pass and runtime feature turned off alone, in 4 micro-batches
"""

import argparse
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import torch
from step_measure import time_compiling, time_steps
from step_report import Comparison, draw_chart, format_table
from step_sides import BENCH, MINDSPORE_PYTHON, SIDES
from step_work import Work

import graph_opt
from graph_opt.output_files import write_outputs

PARTS = {
    "f32": ["roofline", "ours", "tuned", "inductor", "jax"],
    "bf16": ["roofline", "ours", "tuned", "inductor", "jax"],
    "dynamic": ["ours", "dynamic"],
    "backend": ["ours", "backend"],
    "speed": ["ours", "eager", "channels-last", "mindspore"],
    "compile": ["ours", "inductor", "mindspore"],
    "passes": ["ours", *(name for name in SIDES if name.startswith("no-"))],
}
MODELS = dict.fromkeys(PARTS, ("resnet50", "gpt2")) | {
    "f32": ("resnet50", "gpt2", "mobilenet_v2", "efficientnet_b0"),
    "backend": ("resnet50", "gpt2", "mobilenet_v2"),
    "speed": ("resnet50", "gpt2", "mobilenet_v2", "googlenet"),
    "compile": ("resnet50",),
    "passes": ("resnet50",),
}
CHART = BENCH.parent / "docs" / "images" / "speed.svg"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--parts", nargs="+", choices=PARTS, help="default: all")
    add("--models", nargs="+", help="gpt2 or torchvision classifiers")
    sides = [name for name in SIDES if name != "exact"]
    add("--sides", nargs="+", choices=sides, metavar="SIDE", help=" ".join(sides))
    add("--batch-size", type=positive, help="default: 16 images, or 4 texts")
    add("--image-size", type=positive, default=224, help="default: 224")
    add("--length", type=positive, default=256, help="of a text; default: 256")
    add("--micro-batches", type=positive, help="default: 1, or 4 for passes")
    add("--repeats", type=positive, default=7, help="timed steps; default: 7")
    add("--save", type=Path, metavar="FOLDER", help="keep the figures there")
    add("--load", type=Path, metavar="FOLDER", help="report them; measure nothing")
    add("--chart", type=Path, nargs="?", const=CHART, help="default: the README's")
    return parser.parse_args()


def describe_machine() -> str:
    name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{name}, {torch.get_num_threads()} threads, PyTorch {torch.__version__}"


def choose_work(part: str, model: str, options: argparse.Namespace) -> Work:
    is_text = model == "gpt2"
    work = Work(
        model,
        options.batch_size or (4 if is_text else 16),
        options.length if is_text else options.image_size,
        options.micro_batches or (4 if part == "passes" else 1),
        autocast=part == "bf16",
        updates=part in ("f32", "bf16", "dynamic"),
    )
    if work.batch_size % work.micro_batches:
        sys.exit(
            f"error: a batch of {work.batch_size} does not split into "
            f"{work.micro_batches} micro-batches"
        )
    return work


def choose_sides(part: str, work: Work, wanted: list[str] | None) -> list[str]:
    absent = set()
    if work.model == "gpt2":
        absent.add("channels-last")
    if (
        work.model != "resnet50"
        or work.micro_batches > 1
        or not MINDSPORE_PYTHON.exists()
    ):
        absent.add("mindspore")
    if work.model not in ("resnet50", "gpt2") or work.micro_batches > 1:
        absent.add("jax")
    return [n for n in PARTS[part] if n in (wanted or SIDES) and n not in absent]


def measure(options: argparse.Namespace) -> Iterator[Comparison]:
    has_bf16 = torch.cpu._is_avx512_bf16_supported()
    for part in options.parts or [name for name in PARTS if has_bf16 or name != "bf16"]:
        for model in options.models or MODELS[part]:
            work, title = choose_work(part, model, options), f"{part}, {model}"
            if not (names := choose_sides(part, work, options.sides)):
                continue
            if part == "compile":
                sides = time_compiling(title, names, work)
            else:
                sides = time_steps(title, names, work, options.repeats)
            yield Comparison(part, work, describe_machine(), sides)


def load(folder: Path) -> Iterator[Comparison]:
    """In the order in which they were measured."""
    for path in sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime):
        try:
            yield Comparison.from_json(path.read_text())
        except (KeyError, TypeError, ValueError) as error:
            sys.exit(f"error: {path} was not written by --save: {error!r}")


def main() -> None:
    options = parse_arguments()
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
    comparisons = []
    for comparison in load(options.load) if options.load else measure(options):
        print(format_table(comparison), flush=True)
        comparisons.append(comparison)
        if options.save:
            name = f"{comparison.part}-{comparison.work.model}.json"
            write_outputs({str(options.save / name): comparison.to_json().encode()})
    if not comparisons:
        sys.exit("error: these flags select no figures")
    if options.chart:
        if not (speeds := [c for c in comparisons if c.part in ("f32", "bf16")]):
            sys.exit("error: the chart needs the part 'f32' or 'bf16'")
        write_outputs({str(options.chart): draw_chart(speeds).encode()})


if __name__ == "__main__":
    try:
        main()
    except (OSError, graph_opt.Error) as error:
        sys.exit(f"error: {error}")
