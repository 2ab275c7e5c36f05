"""Writes a folder whose run.py compares compiled programs with PyTorch on a GPU."""

import argparse
import fnmatch
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import benchmark_cases
import collectives
import decoder
import meshes
import record
import replay_cases
import resnet
import training
from all_cases import CASES
from stand_in_link import link_stand_in

import graph_opt

SOURCES = Path(__file__).resolve().parent
BUILD = SOURCES.parents[2] / "build"
MAX_BYTES = 40_000_000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/gpu-bundle", description=__doc__)
    add = parser.add_argument
    add("folder", nargs="?", type=Path, default=BUILD / "gpu-bundle")
    add(
        "--target",
        choices=["cuda", "cpu"],
        default="cuda",
        help="cpu rehearses without a GPU",
    )
    add("--stand-in", action="store_true", help="rehearses on the tests' stand-in")
    add("--only", nargs="+", default=["*"], metavar="PATTERN", help="such as '*-f32'")
    add("--batch-size", type=int, default=32, help="of the ResNet-50 step")
    add("--image-size", type=int, default=224, help="of the ResNet-50 step")
    add("--repeats", type=int, default=20, help="the runs behind each time")
    return parser.parse_args()


def emit(text: str, library: Path, target: str, *extra: str) -> None:
    flags = [f"--target={target}", f"--emit-library={library}", *extra]
    subprocess.run(
        [BUILD / "bin" / "graph-run", "-", *flags], input=text.encode(), check=True
    )


def compile_benchmark(folder: Path, options: argparse.Namespace) -> None:
    is_rehearsal = options.stand_in or options.target == "cpu"
    sizes = benchmark_cases.TINY if is_rehearsal else benchmark_cases.FULL
    group = benchmark_cases.group_text(sizes)
    for name, passes in [
        (benchmark_cases.GROUP_APART, ""),
        (benchmark_cases.GROUP_IN_PLACE, "cudnn-inplace-aggregate"),
    ]:
        emit(group, folder / f"{name}.so", options.target, f"--passes={passes}")
    for name, make in benchmark_cases.STEPS.items():
        library = folder / f"{name}-bf16.so"
        record.record_training(make(sizes), library, options.target, emit)


def compile_program(name: str, folder: Path, options: argparse.Namespace) -> None:
    if name == benchmark_cases.NAME:
        return compile_benchmark(folder, options)
    if name == collectives.NAME:
        for ranks in range(1, collectives.MAX_RANKS + 1):
            emit(
                collectives.to_mlir(ranks),
                folder / f"{name}-{ranks}.so",
                options.target,
            )
        return
    if name == meshes.NAME:
        for kind, work in meshes.make_models().items():
            for mesh in meshes.MESHES:
                library = folder / f"{name}-{kind}-{mesh}.so"
                emit(record.write_mesh_step(work, mesh), library, options.target)
        return
    if name in replay_cases.CASES:
        return record.record(name, folder, options.target, emit)
    if name == training.NAME:
        library = folder / f"{name}.so"
        return record.record_training(
            training.make_small(), library, options.target, emit
        )
    if name in CASES:
        text = CASES[name]().to_mlir()
    else:
        model, images, labels = resnet.make_example(
            options.batch_size, options.image_size
        )
        step = graph_opt.from_torch(
            model, (images,), labels, micro_batches=resnet.STEPS[name]
        )
        step.run_passes("graph-optimize")
        text = str(step)
    emit(text, folder / f"{name}.so", options.target)


def fill(bundle: Path, programs: list[str], options: argparse.Namespace) -> None:
    for part in ("lib", "programs"):
        (bundle / part).mkdir(parents=True)
    for library in ("libgraph_runtime.so", f"libgraph_runtime_{options.target}.so"):
        shutil.copy(BUILD / "lib" / library, bundle / "lib")
    if options.target == "cuda" and {collectives.NAME, meshes.NAME} & set(programs):
        shutil.copy(BUILD / "lib" / "libgraph_runtime_nccl.so", bundle / "lib")
    if options.stand_in:
        link_stand_in(BUILD, bundle / "lib", bundle / "lib")
    for source in SOURCES.glob("*.py"):
        if source.name not in (Path(__file__).name, "record.py", "stand_in_link.py"):
            shutil.copy(source, bundle)
    shutil.copy(decoder.__file__, bundle)
    record.copy_package(bundle)
    for name in programs:
        compile_program(name, bundle / "programs", options)
    settings = ("target", "batch_size", "image_size", "repeats", "stand_in")
    contents = {key: getattr(options, key) for key in settings} | {
        "programs": [name for name in programs if name != benchmark_cases.NAME],
        "benchmark": benchmark_cases.NAME in programs,
    }
    (bundle / "contents.json").write_text(json.dumps(contents, indent=2))


def write_bundle(options: argparse.Namespace) -> None:
    folder = options.folder.resolve()
    is_bundle = all(
        (folder / name).exists() for name in ("contents.json", "all_cases.py")
    )
    if folder.exists() and not is_bundle and any(folder.iterdir()):
        raise ValueError(f"{folder} holds something other than a bundle")
    if min(options.batch_size, options.image_size, options.repeats) < 1:
        raise ValueError("sizes and --repeats must be positive")
    # The stand-in takes neither PyTorch's tensors for its own nor a whole ResNet-50.
    others = [*replay_cases.CASES, collectives.NAME, *resnet.STEPS]
    programs = [
        name
        for name in [
            *CASES,
            training.NAME,
            meshes.NAME,
            *([] if options.stand_in else others),
            benchmark_cases.NAME,
        ]
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in options.only)
    ]
    if not programs:
        raise ValueError("--only matches no program")

    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        bundle = Path(temporary) / "new"
        fill(bundle, programs, options)
        size = sum(path.stat().st_size for path in bundle.rglob("*"))
        if size >= MAX_BYTES:
            raise ValueError(f"the bundle has {size} bytes; the limit is {MAX_BYTES}")
        if folder.exists():
            folder.rename(Path(temporary) / "old")
        bundle.rename(folder)
    print(
        f"{len(programs)} programs, {size / 1e6:.1f} MB. Run: python3 {folder}/run.py"
    )


if __name__ == "__main__":
    try:
        write_bundle(parse_arguments())
    except (
        ValueError,
        OSError,
        graph_opt.Error,
        subprocess.CalledProcessError,
    ) as error:
        sys.exit(f"gpu-bundle: error: {error}")
