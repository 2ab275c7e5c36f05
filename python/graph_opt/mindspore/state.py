"""Turns weights that are read and written into values.

Each write advances a clock. A monad stands for the time at which it was made, so
a Load sees just the writes that MindSpore orders before it.
"""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

from graph_opt._native import Error
from graph_opt.ir.values import Tensor

STALE_VIEW = "a view of a tensor that may be written before it is read is not supported"


class Cell:
    """The values that one weight has had."""

    def __init__(self, initial: Tensor) -> None:
        self.history = [(0, initial)]
        # A view is a copy, which is right until it or its base is written.
        self.is_view = False
        self.base: Cell | None = None

    def entry(self, time: int | None) -> tuple[int, Tensor]:
        """The last write by that time, or of all."""
        if time is None:
            return self.history[-1]
        count = bisect_right(self.history, time, lo=1, key=lambda entry: entry[0])
        return self.history[count - 1]

    def read(self, time: int | None) -> Tensor:
        written, value = self.entry(time)
        if self.base and self.base.entry(time)[0] > written:
            raise Error(STALE_VIEW)
        return value

    @property
    def current(self) -> Tensor:
        return self.read(None)


@dataclass(frozen=True)
class State:
    time: int


@dataclass(frozen=True)
class Ref:
    """A weight. A Load gives it a time, after which writes no longer show in it."""

    cell: Cell
    time: int | None = None

    def read(self) -> Tensor:
        return self.cell.read(self.time)


class Store:
    def __init__(self) -> None:
        self._journal: list[Cell] = []

    @property
    def time(self) -> int:
        return len(self._journal)

    def write(self, cell: Cell, value: Tensor) -> None:
        if cell.is_view:
            raise Error("writing through a view is not supported")
        self._journal.append(cell)
        cell.history.append((self.time, value))

    def create(self, value: Tensor, is_view: bool = False) -> Ref:
        """A cell for a tensor that is no weight, but is written in place."""
        cell = Cell(value)
        cell.history.clear()
        self.write(cell, value)
        cell.is_view = is_view
        return Ref(cell)

    def create_view(self, value: Tensor, of: Ref | None) -> Ref:
        view = self.create(value, is_view=True)
        if of:
            view.cell.base = of.cell.base if of.cell.is_view else of.cell
        return view

    def undo(self, time: int) -> dict[Cell, Tensor]:
        """Goes back to a time. Returns the last values written to older cells."""
        written = {cell: cell.history[-1][1] for cell in self._journal[time:]}
        while self.time > time:
            self._journal.pop().history.pop()
        return {cell: value for cell, value in written.items() if cell.history}
