"""A seeded slice of scripts/sweep_operators.py, and that the sweep finds faults."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

SCRIPTS = Path(__file__).parents[2] / "scripts"

# Only the gradient of relu is wrong, exp kills the process, and tracing changes cos.
PLANTED_FAULTS = """
import os, sys, torch, sweep_operators
from graph_opt.pytorch.aten.registry import aten, maps

maps(aten.threshold_backward)(lambda b, dy, y, threshold: dy)
maps(aten.exp.default)(lambda b, x: os._exit(3))
sweep_operators.OPS["cos"].op = lambda x: x.cos() + torch.compiler.is_compiling()
sys.exit(sweep_operators.main())
"""


def sweep(program, flags, log):
    run = subprocess.run(
        [sys.executable, *program, *flags.split(), "--log", log],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        cwd=SCRIPTS,
        capture_output=True,
        text=True,
    )
    assert log.exists(), run.stderr
    return run, [json.loads(line) for line in log.read_text().splitlines()]


def test_a_slice_of_the_database(tmp_path):
    flags = "--draw 30 --samples 1 --dtypes float32,int64"
    run, entries = sweep(["sweep_operators.py"], flags, tmp_path / "log")
    assert run.returncode == 0, run.stdout
    counts = Counter(entry["outcome"] for entry in entries)
    assert counts["native"] >= 15 and counts["fallback"] >= 5


def test_faults_are_found_and_told_from_pytorchs(tmp_path):
    # The log has a verdict on tan already, which is not repeated.
    case = {"op": "tan", "dtype": "float32", "sample": 0}
    case |= {"dynamic": False, "strided": False}
    log = tmp_path / "log"
    log.write_text(json.dumps({"case": case, "outcome": "eager", "detail": ""}) + "\n")
    flags = "exp nn.functional.relu cos sin tan --samples 4"
    run, entries = sweep(["-c", PLANTED_FAULTS], flags, log)
    outcomes = {(entry["case"]["op"], entry["outcome"]) for entry in entries}
    assert run.returncode == 1
    # Some samples are empty or positive, and hide the fault.
    assert outcomes - {("nn.functional.relu", "native"), ("cos", "native")} == {
        ("exp", "crashed"),
        ("nn.functional.relu", "wrong"),
        ("cos", "pytorch"),
        ("sin", "native"),
        ("tan", "eager"),
    }
    assert "gradient 0" in run.stdout and "exit status 3" in run.stdout
