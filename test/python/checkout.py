"""Where the tests find the checkout and its build, and how they start commands."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
BIN = BUILD / "bin"
GRAPH_OPT = BIN / "graph-opt"
GRAPH_RUN = BIN / "graph-run"
STAND_IN = BUILD / "test" / "Cuda" / "libGraphCudaStandIn.so"
SANITIZED = "GRAPH_SANITIZER" in os.environ


def preloading(library):
    """The setting that loads `library` first, or just after a sanitizer's runtime."""
    return {"LD_PRELOAD": f"{os.environ.get('LD_PRELOAD', '')} {library}".strip()}


def attempt(*command, text=True, **options):
    return subprocess.run(command, capture_output=True, text=text, **options)


def succeed(*command, **options):
    """What the command printed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def torchrun(processes, *arguments):
    """On loopback alone."""
    command = [sys.executable, "-m", "torch.distributed.run"]
    command += [f"--nproc-per-node={processes}", "--local-addr=127.0.0.1"]
    command += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"}
    return succeed(*command, *arguments, env=environment, timeout=1500)
