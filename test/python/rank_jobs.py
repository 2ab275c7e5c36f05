"""Runs graph-run on thread ranks, under mpirun and on the CUDA stand-in."""

import os

import pytest
from checkout import BUILD, GRAPH_RUN, STAND_IN, attempt, preloading
from safetensors.torch import load_file, save_file

# The first three let Open MPI run as root and on few cores; the last keeps its
# messages in shared memory. MPICH ignores them all.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}


def start(way, ranks, file, *flags):
    """`way` is "reference", "cpu", "mpi" or "nccl"."""
    if way != "reference" and not (BUILD / f"lib/libgraph_runtime_{way}.so").exists():
        pytest.skip(f"this build has no {way} runtime")
    command, settings = [GRAPH_RUN, file, *flags], {}
    if way == "mpi":
        command, settings = ["mpirun", "-n", str(ranks), *command], MPI_SETTINGS
    elif way == "nccl":
        command += [f"--ranks={ranks}", "--target=cuda"]
        settings = preloading(STAND_IN)
    else:
        command += [f"--ranks={ranks}", f"--target={way}"]
    # The limit only keeps a hang from stopping the suite.
    return attempt(*command, env=os.environ | settings, timeout=300)


def run(way, ranks, folder, text, inputs, *flags):
    """The results, as PyTorch tensors, and what was printed."""
    program, given, made = (folder / name for name in ("main.mlir", "in", "out"))
    program.write_text(text)
    save_file({str(i): x.contiguous().clone() for i, x in enumerate(inputs)}, given)
    job = start(way, ranks, program, f"--inputs={given}", f"--outputs={made}", *flags)
    assert job.returncode == 0, job.stderr
    results = load_file(made)
    return [results[str(i)] for i in range(len(results))], job.stdout
