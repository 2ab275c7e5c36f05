"""The sides that bench/step.py compares, and the processes that run them."""

import json
import os
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from step_work import Work

BENCH = Path(__file__).resolve().parent
MINDSPORE_PYTHON = BENCH.parent / ".deps" / "mindspore" / "bin" / "python"

IS_INTEL = "GenuineIntel" in Path("/proc/cpuinfo").read_text()
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**40), "MALLOC_MMAP_MAX_": "0"}


@dataclass(frozen=True)
class Side:
    label: str
    # Those of step_worker.py.
    arguments: str
    environment: dict[str, str] = field(default_factory=dict)
    # Whether PyTorch's f32 products go to oneDNN.
    replaces_blas: bool = False


SIDES = {
    "ours": Side("graph-opt", "direct"),
    "backend": Side("graph-opt through torch.compile", "pytorch --backend graph_opt"),
    "eager": Side("PyTorch eager", "pytorch"),
    "channels-last": Side("Eager, channels-last", "pytorch --channels-last"),
    "tuned": Side(
        "PyTorch eager, tuned",
        "pytorch --channels-last",
        KEEP_FREED_MEMORY,
        replaces_blas=not IS_INTEL,
    ),
    "inductor": Side(
        "torch.compile, tuned",
        "pytorch --channels-last --backend inductor",
        KEEP_FREED_MEMORY,
        replaces_blas=not IS_INTEL,
    ),
    "jax": Side("JAX", "", KEEP_FREED_MEMORY | {"MALLOC_ARENA_MAX": "1"}),
    "mindspore": Side("MindSpore, graph mode", ""),
    "roofline": Side("Roofline", "roofline"),
    "exact": Side("PyTorch in f64", "pytorch --exact", KEEP_FREED_MEMORY),
    "dynamic": Side("Compiled for any shape", "direct --dynamic"),
    "no-simd": Side("Without our SIMD routines", "direct", {"GRAPH_ONEDNN_ONLY": "1"}),
    "no-huge-pages": Side("Without huge pages", "direct --small-pages"),
    **{
        f"no-{name}": Side(f"Without `--{name}`", f"direct --skip {name}")
        for name in [
            "begin-end-overlap-inline",
            "accumulate-across-calls",
            "cudnn-inplace-aggregate",
            "graph-channels-last",
            "canonicalize",
            "cse",
        ]
    },
}
EAGER_SIDES = ("eager", "channels-last", "tuned")
PEERS = (*EAGER_SIDES, "inductor", "jax", "mindspore")


def build_blas(folder: Path) -> str:
    library, prefix = folder / "onednn_blas.so", Path(sys.prefix)
    flags = ["-shared", "-fPIC", f"-I{prefix}/include", f"-Wl,-rpath,{prefix}/lib"]
    sources = [BENCH / "onednn_blas.c", prefix / "lib" / "libdnnl.so.3"]
    if not library.exists():
        subprocess.run(["cc", *flags, *sources, "-o", library], check=True)
    return str(library)


class Worker:
    """One side's process. It leaves its results and its log in `folder`."""

    def __init__(
        self,
        name: str,
        work: Work,
        folder: Path,
        environment: dict[str, str] | None = None,
    ) -> None:
        self.name, self.side = name, SIDES[name]
        self.results = folder / f"{name}.npy"
        self._log = folder / f"{name}.log"
        command = [sys.executable, f"{BENCH}/step_worker.py", json.dumps(asdict(work))]
        if name in ("jax", "mindspore"):
            arguments = f"--arguments={folder}/arguments.npz"
            subprocess.run(
                [*command, "pytorch", arguments],
                input=b"",
                capture_output=True,
                check=True,
            )
        if name == "jax":
            command = [sys.executable, f"{BENCH}/jax_peer.py", arguments]
            command += ["--bf16"] if work.autocast else []
        if name == "mindspore":
            command = [str(MINDSPORE_PYTHON), f"{BENCH}/mindspore_peer.py", arguments]
            command += [f"--serve={work.model}", f"--batch-size={work.batch_size}"]
            command += [f"--image-size={work.size}"]
        environment = self.side.environment | (environment or {})
        if self.side.replaces_blas:
            environment["LD_PRELOAD"] = build_blas(folder)
        with self._log.open("w") as log:
            self._process = subprocess.Popen(
                [*command, *self.side.arguments.split(), f"--results={self.results}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=os.environ | environment,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()

    def receive(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        sys.exit(
            f"{self._log.read_text()}\nerror: the side '{self.name}' ended with "
            f"status {self._process.wait()}"
        )

    def step(self) -> Any:
        assert self._process.stdin
        print("step", file=self._process.stdin, flush=True)
        return self.receive()
