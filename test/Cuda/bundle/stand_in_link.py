"""Binds our runtime to the stand-in, which would fool PyTorch too if preloaded."""

import shutil
import subprocess
from pathlib import Path

from runtime_abi import STAND_IN


def link_stand_in(build: Path, folder: Path, runtime: Path) -> Path:
    """A library for RTLD_DEEPBIND, which loads the stand-in and then the runtime."""
    name = "libGraphCudaStandIn.so"
    shutil.copy(build / "test" / "Cuda" / name, folder)
    found_in = "$ORIGIN" if runtime == folder else f"$ORIGIN:{runtime}"
    flags = ["-shared", f"-Wl,--no-as-needed,-rpath,{found_in}", f"-o{STAND_IN}"]
    libraries = ["-L.", f"-l:{name}", f"-L{runtime}", "-lgraph_runtime_cuda"]
    if (runtime / "libgraph_runtime_nccl.so").exists():
        libraries.append("-lgraph_runtime_nccl")
    subprocess.run(["cc", *flags, *libraries], cwd=folder, check=True)
    return folder / STAND_IN
