"""Runs the sides of a comparison in turns, and checks that they agree."""

import contextlib
import math
import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from step_sides import EAGER_SIDES, Worker
from step_work import Work


@dataclass
class Figures:
    """Of one side."""

    label: str
    seconds: list[float] = field(default_factory=list)
    # How far resident memory rose over all the steps.
    peak_bytes: int | None = None
    # Of the gradients from the first side's.
    difference: float | None = None
    note: str = ""


class Progress:
    def __init__(self, title: str, total: int) -> None:
        self._title, self._total, self._done = title, total, 0

    def show(self, doing: str) -> None:
        bar = "#" * (20 * self._done // self._total)
        self._done += 1
        line = f"[{bar:20}] {self._done}/{self._total} {self._title}: {doing}"
        # The cursor goes back, so that the next line of any kind replaces this one.
        end = "\x1b[K\r" if sys.stderr.isatty() else "\n"
        print(line, end=end, file=sys.stderr, flush=True)


def distances(actual: Path, expected: Path) -> tuple[float, float]:
    """The relative differences of the loss, and in L2 over all the gradients."""
    a, e = (np.load(path, mmap_mode="r") for path in (actual, expected))
    error = norm = 0.0
    for first in range(1, len(e), piece := 2**20):
        x, y = (side[first : first + piece].astype(np.float64) for side in (a, e))
        error += float(np.square(x - y).sum())
        norm += float(np.square(y).sum())
    return abs(float(a[0] / e[0]) - 1), math.sqrt(error / norm)


def step_once(name: str, work: Work, folder: Path) -> Path:
    with Worker(name, work, folder) as worker:
        worker.receive()
        worker.step()
    return worker.results


def check_agreement(
    workers: Sequence[Worker], work: Work, folder: Path
) -> dict[str, float]:
    """Ends the run if results differ. Returns each side's distance from the first."""
    compared = [worker for worker in workers if worker.results.exists()]
    if len(compared) < 2:
        return {}
    first, *others = compared
    found = {w.name: distances(w.results, first.results) for w in others}
    loss_limit, limit = (2e-2, 5e-2) if work.autocast else (1e-4, 5e-3)
    wrong = [name for name, (loss, _) in found.items() if not loss <= loss_limit]
    if not all(gradients <= limit for _, gradients in found.values()):
        # Ties in ReLU and max pooling make the gradients of some networks chaotic.
        # A side may then be three times as far from f64 as PyTorch's own are.
        exact = step_once("exact", work, folder)
        errors = {w.name: distances(w.results, exact)[1] for w in compared}
        own = [errors[name] for name in EAGER_SIDES if name in errors]
        own = own or [distances(step_once("eager", work, folder), exact)[1]]
        print(
            "gradients against f64:",
            ", ".join(f"{name} {error:.1e}" for name, error in errors.items()),
            file=sys.stderr,
        )
        limit = max(limit, 3 * max(own))
        wrong += [name for name, error in errors.items() if not error <= limit]
    if wrong:
        sys.exit(f"error: the results of {', '.join(wrong)} differ from the others'")
    return {name: gradients for name, (_, gradients) in found.items()}


def time_steps(
    title: str, names: Sequence[str], work: Work, repeats: int
) -> dict[str, Figures]:
    progress = Progress(title, 2 + len(names) * (1 + repeats))
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        progress.show("loading and compiling")
        workers, notes = [], {}
        # One by one, as the roofline's profile needs the machine to itself.
        for name in names:
            workers.append(stack.enter_context(Worker(name, work, folder)))
            notes[name] = workers[-1].receive().get("note", "")
        for worker in workers:
            progress.show(f"first step of {worker.name}")
            worker.step()
        progress.show("comparing results")
        differences = check_agreement(workers, work, folder)
        figures = {
            w.name: Figures(
                w.side.label, difference=differences.get(w.name), note=notes[w.name]
            )
            for w in workers
        }
        for repeat in range(repeats):
            for worker in workers[:: -1 if repeat % 2 else 1]:
                progress.show(f"step {repeat + 1} of {worker.name}")
                reply = worker.step()
                figures[worker.name].seconds.append(reply["seconds"])
                if "arithmetic" in reply:
                    peak = figures.setdefault("peak", Figures("Arithmetic at peak"))
                    peak.seconds.append(reply["arithmetic"])
                # These would count a compiler's memory, or miss earlier steps'.
                if worker.name not in ("backend", "inductor", "dynamic"):
                    figures[worker.name].peak_bytes = reply.get("bytes")
    return figures


def time_compiling(title: str, names: Sequence[str], work: Work) -> dict[str, Figures]:
    """From the model to the first result, less a steady step, in new processes."""
    runs = {
        "cold": ("ours", "graph-opt, cold"),
        "warm": ("ours", "graph-opt, warm cache"),
        "inductor": ("inductor", "torch.compile, cold"),
        "mindspore": ("mindspore", "MindSpore, graph mode"),
    }
    runs = {key: run for key, run in runs.items() if run[0] in names}
    progress, figures = Progress(title, len(runs)), {}
    with tempfile.TemporaryDirectory() as folder:
        caches = {
            "GRAPH_CACHE": f"{folder}/graph-opt",
            "TORCHINDUCTOR_CACHE_DIR": f"{folder}/inductor",
            # Inductor keeps its precompiled headers there.
            "TMPDIR": folder,
        }
        # A named cache that does not exist yet is as cold, and serves later runs.
        if (kept := os.environ.get("TORCHINDUCTOR_CACHE_DIR")) and not Path(
            kept
        ).exists():
            caches["TORCHINDUCTOR_CACHE_DIR"] = kept
        for key, (name, label) in runs.items():
            progress.show(label)
            with Worker(name, work, Path(folder), caches) as worker:
                worker.receive()
                first, _, steady = (worker.step() for _ in range(3))
            seconds = first["setup"] + first["seconds"] - steady["seconds"]
            figures[key] = Figures(label, [seconds])
    return figures
