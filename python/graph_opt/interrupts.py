"""Holds Ctrl-C back while something must not stop half way."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType


@contextlib.contextmanager
def deferred_interrupts() -> Iterator[None]:
    """Calls the handler of SIGINT, which usually raises, only after the block."""
    handler = signal.getsignal(signal.SIGINT)
    # Python runs its handlers in the main thread alone.
    if not callable(handler) or threading.current_thread() != threading.main_thread():
        yield
        return
    frames: list[FrameType | None] = []
    signal.signal(signal.SIGINT, lambda _, frame: frames.append(frame))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if frames:
            handler(signal.SIGINT, frames.pop())
