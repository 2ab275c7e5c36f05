"""Runs PyTorch's operator database through the back end, forward and backward.

Each result is compared with eager mode's by itself. Exits with 1 if a sample is
wrong or crashes here but not with PyTorch's own back end aot_eager.

An op counts as compiled if the outcome of each of its samples that eager mode can
run is "native".
"""

import argparse
import contextlib
import json
import logging
import multiprocessing
import random
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import torch
from operator_samples import OPS, Case, choose_samples, is_counted, judge

OUTCOMES = {
    "native": "right, and all compiled",
    "fallback": "right, with ops handed to PyTorch",
    "eager": "right, with a whole graph run by PyTorch",
    "broken": "right, but Dynamo left a part out of its graphs",
    "untraced": "right, but Dynamo gave the back end no graph",
    "invalid": "eager mode fails",
    "pytorch": "wrong or crashed, and so with aot_eager",
    "wrong": "wrong",
    "crashed": "an exception, a dead process or no end",
}
FAULTS = ("wrong", "crashed")


def _serve(connection: Connection, parents_end: Connection) -> None:
    parents_end.close()  # Or this process would outlive a parent that is killed.
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            function, arguments = connection.recv()
            connection.send(function(*arguments))


class Worker:
    """Calls functions in a child process, and replaces one that dies or hangs."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("fork")
        other_end, self._connection = ends = context.Pipe()
        self._process = context.Process(target=_serve, args=ends, daemon=True)
        self._process.start()
        other_end.close()

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        self._connection.send((function, arguments))
        has_answered = self._connection.poll(self._timeout)
        try:
            if has_answered:
                return self._connection.recv()
        except EOFError:
            self._process.join()
        self._process.kill()
        status = self._process.exitcode
        self._start()
        raise ChildProcessError(
            f"exit status {status}" if has_answered else f"no end in {self._timeout} s"
        )


def classify(worker: Worker, case: Case, ours: str) -> tuple[str, str]:
    def attempt(backend: str) -> Any:
        try:
            return worker.call(judge, case, backend)
        except ChildProcessError as error:
            return "crashed", str(error)

    outcome, detail = attempt(ours)
    if outcome in FAULTS:
        if attempt("")[0] in FAULTS:
            return "invalid", detail
        control, control_detail = attempt("aot_eager")
        # A crash of PyTorch's does not excuse a wrong number of ours.
        if control == outcome:
            return "pytorch", control_detail
    return outcome, detail


def _cases(worker: Worker, flags: argparse.Namespace) -> Iterator[Case]:
    names = flags.ops or list(OPS)
    if flags.counted:
        names = list(filter(is_counted, names))
    if flags.draw:
        names = random.Random(flags.seed).sample(names, min(flags.draw, len(names)))
    for dtype in flags.dtypes.split(","):
        for name in names:
            chosen = worker.call(choose_samples, name, dtype, flags.samples, flags.seed)
            for sample in chosen:
                yield Case(name, dtype, sample, flags.dynamic, flags.strided)


def _read_log(path: Path | None, backend: str) -> dict[Case, tuple[str, str]]:
    lines = path.read_text().splitlines() if path and path.exists() else []
    entries = map(json.loads, lines)
    return {
        Case(**e["case"]): (e["outcome"], e["detail"])
        for e in entries
        if e.get("backend", "graph_opt") == backend
    }


def _parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("ops", nargs="*", help="such as nn.functional.relu; by default all")
    add("--dtypes", default="float32", help="such as float32,int64,bool")
    add("--samples", type=int, default=3, help="at most this many for each op")
    add("--draw", type=int, help="take only this many of the ops")
    add("--seed", type=int, default=0, help="chooses the samples and the ops")
    add(
        "--counted", action="store_true", help="take only the ops that the share counts"
    )
    add("--translate", action="store_true", help="only find fallbacks: run no program")
    add("--dynamic", action="store_true", help="compile for symbolic sizes")
    add("--strided", action="store_true", help="pass tensors that have gaps")
    add("--log", type=Path, help="resume from this file; its faults are tried again")
    add("--timeout", type=float, default=300, help="seconds for one sample")
    flags = parser.parse_args()
    if unknown := [name for name in flags.ops if name not in OPS]:
        parser.error(f"the database has no op {unknown[0]}")
    for name in flags.dtypes.split(","):
        if not isinstance(getattr(torch, name, None), torch.dtype):
            parser.error(f"{name} is not a dtype")
    return flags


def _print_share(outcomes: dict[str, set[str]]) -> None:
    counted = [op for op in outcomes if is_counted(op) and outcomes[op] != {"invalid"}]
    left = [op for op in counted if outcomes[op] - {"invalid"} != {"native"}]
    if counted:
        compiled = len(counted) - len(left)
        print(
            f"{compiled} of {len(counted)} float32 ops that have a gradient "
            f"({compiled / len(counted):.1%}) compile without a fallback, leaving out "
            f"linalg, fft, sparse, special and random ones"
        )
    if left:
        print(f"These do not: {' '.join(left)}")


def main() -> int:
    flags = _parse_flags()
    backend = "translation" if flags.translate else "graph_opt"
    worker, known = Worker(flags.timeout), _read_log(flags.log, backend)
    in_float32: dict[str, set[str]] = defaultdict(set)
    counts: Counter[str] = Counter()
    ops = set()
    for case in _cases(worker, flags):
        outcome, detail = known.get(case, ("", ""))
        if not outcome or outcome in FAULTS:
            outcome, detail = classify(worker, case, backend)
            if flags.log:
                entry = {"case": asdict(case), "outcome": outcome, "detail": detail}
                entry["backend"] = backend
                with flags.log.open("a") as log:
                    print(json.dumps(entry), file=log)
        counts[outcome] += 1
        ops.add(case.op)
        if case.dtype == "float32":
            in_float32[case.op].add(outcome)
        if outcome in (*FAULTS, "pytorch"):
            summary = " ".join(detail.split())[:300]
            where = f"{case.op} {case.dtype} sample {case.sample}"
            print(f"{outcome}: {where}: {summary}", flush=True)

    print(f"{counts.total()} samples of {len(ops)} ops")
    if flags.translate:
        print("No program was run, so none of the following says that one is right")
    for outcome, meaning in OUTCOMES.items():
        print(f"{counts[outcome]:6} {outcome:9} {meaning}")
    _print_share(in_float32)
    return int(any(counts[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
