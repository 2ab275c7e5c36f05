"""Dynamic sizes and runs of positions, as far as they need no sympy or PyTorch."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

# Like torch.SymInt, a dynamic size goes wherever the annotations say int.
if TYPE_CHECKING:
    _PassesForInt = int
else:
    _PassesForInt = object


class Dynamic(_PassesForInt):
    """A size that is known only when the program runs."""


def is_dynamic(*numbers: object) -> bool:
    return any(isinstance(number, Dynamic) for number in numbers)


@dataclass(frozen=True)
class Span:
    """An ascending range that has a symbolic start or count."""

    start: int
    count: int
    step: int
    # One past the last position, or `start` if there is none.
    stop: int


Positions = range | Span


def whole(size: int) -> Positions:
    return Span(0, size, 1, size) if is_dynamic(size) else range(size)


def length(positions: Positions) -> int:
    return len(positions) if isinstance(positions, range) else positions.count
