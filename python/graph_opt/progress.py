"""Shows on a terminal what a long compilation is doing."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_STDERR = 2
_CLEAR_LINE = "\r\x1b[K"
# Seconds before the line appears, and between its updates.
INTERVAL = 1.0


def _tick(activity: str, done: threading.Event) -> None:
    start, is_shown = time.monotonic(), False
    while not done.wait(INTERVAL):
        line = f"graph-opt: {activity}, {time.monotonic() - start:.0f} s"
        is_shown = bool(os.write(_STDERR, f"{_CLEAR_LINE}{line}".encode()))
    if is_shown:
        os.write(_STDERR, _CLEAR_LINE.encode())


@contextmanager
def showing(activity: str) -> Iterator[None]:
    if not os.isatty(_STDERR):
        yield
        return
    done = threading.Event()
    ticker = threading.Thread(target=_tick, args=(activity, done), daemon=True)
    ticker.start()
    try:
        yield
    finally:
        done.set()
        ticker.join()
