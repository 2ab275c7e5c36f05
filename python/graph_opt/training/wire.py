"""Moves the runtime's bytes between the processes of a group, through gloo."""

import atexit
import functools
import hashlib
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from queue import SimpleQueue
from typing import Any

import torch
from torch._C._distributed_c10d import PrefixStore, ProcessGroupGloo

from graph_opt._native import Communicator, Error

Transfers = Sequence[tuple[int, memoryview]]

# A rank may compile or evaluate for any time. A dead one closes its sockets.
_PATIENCE = timedelta(days=20)
# For the others to see a loss themselves, before this rank looks lost too.
_GRACE_SECONDS = 1.0
# The tags below these are the runtime's channels.
_PARCELS, _NEVER_SENT = 2, 3
_FAREWELL = b""


def _as_tensor(data: bytes) -> torch.Tensor:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8)


def _count(number: int) -> torch.Tensor:
    return torch.tensor([number], dtype=torch.int64, device="cpu")


def _empty(length: int) -> torch.Tensor:
    return torch.zeros(length, dtype=torch.uint8, device="cpu")


class Wire:
    """Has connections of its own, so that the user's collectives cannot cross ours.

    One thread sends the runtime's parcels, and one for each peer receives them.
    """

    def __init__(self, world: Any, members: Sequence[int]) -> None:
        self.rank, self.size = members.index(world.rank()), len(members)
        name = hashlib.sha256(str(members).encode()).hexdigest()
        store = PrefixStore(f"graph_opt/{name}", world.get_group_store())
        self._gloo: Any = ProcessGroupGloo(store, self.rank, self.size, _PATIENCE)
        self._peers = [peer for peer in range(self.size) if peer != self.rank]
        self._outbox: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        # Why the job is over, the first cause first.
        self._causes: list[str] = []
        self._is_broken = False
        self.communicator = Communicator(
            self.rank, self.size, self._post, self._exchange
        )
        self._threads = [self._start(self._listen, peer) for peer in self._peers]
        self._threads.append(self._start(self._send_parcels))
        atexit.register(self._leave, os.getpid())

    @staticmethod
    def _start(work: Callable[..., None], *args: int) -> threading.Thread:
        thread = threading.Thread(
            target=work, args=args, name="graph-wire", daemon=True
        )
        thread.start()
        return thread

    def break_off(self, cause: str) -> None:
        """Ends every wait, here and then on the other ranks."""
        self._causes.append(cause)
        self._is_broken = True
        self.communicator.break_off(self._causes[0])
        timer = threading.Timer(_GRACE_SECONDS, self._close_sockets)
        timer.start()

    def _close_sockets(self) -> None:
        """That is what gloo does when a wait runs out."""
        for peer in self._peers:
            with suppress(RuntimeError):
                never = self._gloo.recv([_empty(1)], peer, _NEVER_SENT)
                never.wait(timedelta(milliseconds=1))

    @contextmanager
    def _watching(self, peer: int) -> Iterator[None]:
        try:
            yield
        except RuntimeError:
            if not self._is_broken:
                self.break_off(f"rank {peer} has died, or its connection has")

    def _post(self, peer: int, parcel: bytes) -> None:
        self._outbox.put((peer, parcel))

    def _send(self, peer: int, data: bytes) -> None:
        with self._watching(peer):
            parts = [_count(len(data)), *([_as_tensor(data)] if data else [])]
            for work in [self._gloo.send([x], peer, _PARCELS) for x in parts]:
                work.wait()

    def _send_parcels(self) -> None:
        listening = set(self._peers)
        while listening:
            waiting: dict[int, list[bytes]] = defaultdict(list)
            while not (waiting and self._outbox.empty()):
                peer, parcel = self._outbox.get()
                waiting[peer].append(parcel)
            for peer in listening & waiting.keys():
                if joined := b"".join(waiting[peer]):
                    self._send(peer, joined)
                if _FAREWELL in waiting[peer]:
                    self._send(peer, _FAREWELL)
                    listening.remove(peer)

    def _listen(self, peer: int) -> None:
        length = _count(0)
        with self._watching(peer):
            while self._gloo.recv([length], peer, _PARCELS).wait() and length:
                parcels = _empty(int(length))
                self._gloo.recv([parcels], peer, _PARCELS).wait()
                self.communicator.deliver(parcels.numpy().tobytes())
            self._causes.append(f"rank {peer} has left the job")
        self._post(peer, _FAREWELL)

    def _leave(self, process: int) -> None:
        """A thread that still waits in gloo would crash the interpreter's exit."""
        if os.getpid() != process:
            return
        self.communicator.leave()
        for peer in self._peers:
            self._post(peer, _FAREWELL)
        for thread in self._threads:
            thread.join()

    def _exchange(self, channel: int, sends: Transfers, receives: Transfers) -> None:
        works = []
        for start, transfers in (self._gloo.recv, receives), (self._gloo.send, sends):
            for peer, memory in transfers:
                with self._watching(peer):
                    block = torch.frombuffer(memory, dtype=torch.uint8)
                    works.append((peer, start([block], peer, channel)))
        for peer, work in works:
            with self._watching(peer):
                work.wait()
        self._check()

    def _check(self) -> None:
        if self._is_broken:
            raise Error(self._causes[0])

    def gather(self, data: bytes) -> list[bytes]:
        """Each rank's data, which must not be empty."""
        lengths = [_count(len(data)) for _ in range(self.size)]
        self._gather_into(lengths)
        blocks = [_empty(int(length)) for length in lengths]
        blocks[self.rank] = _as_tensor(data)
        self._gather_into(blocks)
        return [block.numpy().tobytes() for block in blocks]

    def _move(self, sends: Transfers, receives: Transfers) -> None:
        """Between steps, when the runtime's own channel is idle."""
        self._check()
        self._exchange(0, sends, receives)

    def _gather_into(self, blocks: Sequence[torch.Tensor]) -> None:
        views = [block.numpy().data for block in blocks]
        self._move(
            [(peer, views[self.rank]) for peer in self._peers],
            [(peer, views[peer]) for peer in self._peers],
        )

    def broadcast(self, tensor: torch.Tensor, sources: Sequence[int]) -> None:
        """Overwrites it with that of this rank's entry in `sources`."""
        source = sources[self.rank]
        targets = [peer for peer in self._peers if sources[peer] == self.rank]
        if tensor.numel() == 0 or (source == self.rank and not targets):
            return
        dense = tensor.detach().cpu().contiguous()
        memory = dense.view(-1).view(torch.uint8).numpy().data
        if source == self.rank:
            self._move([(peer, memory) for peer in targets], [])
        else:
            self._move([], [(source, memory)])
            tensor.detach().copy_(dense)


@functools.cache
def connect(world: Any, members: tuple[int, ...]) -> Wire:
    """All members must call it. Their steps share the one wire."""
    return Wire(world, members)
