"""The forms of an annotation for `Module.shard`."""

from collections.abc import Sequence

# For each dimension: an axis, several axes (major first), or None.
Layout = Sequence[str | Sequence[str] | None]
# For each operand: the number of parts of each dimension.
Strategy = Sequence[Sequence[int]]
