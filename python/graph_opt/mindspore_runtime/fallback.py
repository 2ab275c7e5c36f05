"""Runs the prims that have no typed op through MindSpore, where it is installed.

MindSpore runs in a process of its own: it needs NumPy 1, and brings another oneDNN
under the name of ours.
"""

import atexit
import functools
import importlib.util
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from graph_opt._native import Error
from graph_opt.primitives import registry

_HERE = Path(__file__).resolve()
_FROM_SETUP = _HERE.parents[3] / ".deps/mindspore/bin/python"


def _find_python() -> str:
    if (named := os.environ.get("GRAPH_MINDSPORE_PYTHON")) is not None:
        return named
    if importlib.util.find_spec("mindspore"):
        return sys.executable
    return str(_FROM_SETUP) if _FROM_SETUP.exists() else ""


class _Worker:
    """Starts at the first request, and again after a failure."""

    def __init__(self, python: str) -> None:
        self._python, self._turn = python, threading.Lock()
        self._process: Any = None
        atexit.register(self._stop)
        os.register_at_fork(after_in_child=self._leave_to_parent)

    def _leave_to_parent(self) -> None:
        """On shared pipes, one process would get the other's replies."""
        self._turn, self._process = threading.Lock(), None

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.communicate()

    def ask(self, request: Any) -> Any:
        with self._turn:
            try:
                self._process = self._process or subprocess.Popen(
                    [self._python, _HERE.with_name("fallback_worker.py")],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    # Ctrl-C is ours to handle. The worker ends with its input.
                    start_new_session=True,
                )
                pickle.dump(request, self._process.stdin, protocol=4)
                self._process.stdin.flush()
                return pickle.load(self._process.stdout)
            except BaseException as error:
                # A late reply would pass for that of the next request.
                self._stop()
                if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                    raise Error(
                        f"MindSpore in {self._python} failed: {error}"
                    ) from None
                raise


_worker = functools.cache(_Worker)


def _run(python: str, name: str, /, *arrays: Any, out: Any, **attributes: Any) -> None:
    operands = [(x.dtype.str, x.shape, x.tobytes()) for x in arrays]
    reply = _worker(python).ask((name, attributes, operands, len(out)))
    if isinstance(reply, str):
        raise Error(f'MindSpore cannot run "{name}": {reply}')
    for output, (dtype, data) in zip(out, reply, strict=True):
        result = np.frombuffer(data, dtype)
        if result.size != output.size:
            raise Error(f'"{name}" gave {result.size} elements, not {output.size}')
        output[...] = result.reshape(output.shape)


def register(names: Iterable[str]) -> None:
    """A primitive that already has one of the names stays."""
    python = _find_python()
    for name in names if python else ():
        try:
            registry.find(name)
        except Error:
            run = functools.partial(_run, python, name)
            registry.primitive(name, tensors="numpy", out=True)(run)
