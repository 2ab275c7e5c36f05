"""A step's roofline, by graph-run --profile and the machine's limits at the moment."""

import ctypes
import json
import subprocess
import tempfile
from pathlib import Path

import graph_opt

BUILD = Path(__file__).resolve().parents[1] / "build"
# As in GraphElementType.
ELEMENTS = {"bf16": 1, "f32": 2}


class Roofline:
    def __init__(self, text: str, element: str) -> None:
        """`element` is the type of the factors in the module's products."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "profile.json"
            flags = ["--passes=graph-optimize", "--repeat=5", f"--profile={path}"]
            done = subprocess.run(
                [BUILD / "bin" / "graph-run", "-", *flags],
                input=text,
                capture_output=True,
                text=True,
            )
            if done.returncode:
                raise graph_opt.Error(done.stderr)
            self._profile, self._element = json.loads(path.read_text()), element
        self.summary = "\n\n".join(done.stdout.split("\n\n")[:2])
        self._runtime = ctypes.CDLL(str(BUILD / "lib" / "libgraph_runtime_cpu.so"))
        self._runtime.graphCpuPeak.restype = ctypes.c_double
        self._runtime.graphCpuBandwidth.restype = ctypes.c_double

    def measure(self) -> dict[str, float]:
        """The seconds of the roofline, and of the arithmetic alone."""
        bandwidth = self._runtime.graphCpuBandwidth()
        peak = self._runtime.graphCpuPeak(ELEMENTS[self._element])
        profile = self._profile
        times = [
            (
                row["arithmetic"] * profile["peaks"][self._element] / peak,
                row["traffic"] * profile["bandwidth"] / bandwidth,
            )
            for row in profile["rows"]
        ]
        return {
            "seconds": sum(map(max, times)),
            "arithmetic": sum(arithmetic for arithmetic, _ in times),
        }
