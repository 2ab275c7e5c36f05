"""The importers' options for micro-batches, which --split-micro-batches carries out."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph_opt._native import Error, Module

# The function that the pass takes for the parts that have one row less.
SHORTER = "main_shorter"


@dataclass(frozen=True)
class MicroBatches:
    count: int = 1
    loss: str | None = None
    # The processes that share a batch, each in `count` parts.
    ranks: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.count, int) or self.count < 1:
            raise Error(f"micro_batches must be a positive integer, not {self.count!r}")
        if self.loss not in (None, "mean"):
            raise Error(f'micro_loss must be None or "mean", not {self.loss!r}')

    @property
    def are_several(self) -> bool:
        return self.count > 1 or self.ranks > 1

    def split(
        self,
        module: Module,
        dims: Sequence[int | None] = (),
        *,
        from_part: bool = False,
        rows: int = 0,
    ) -> None:
        """`dims` has the batch's dimension in each of main's last arguments.

        With `from_part`, main is one micro-batch, and the batch has `rows` rows, or
        by default `count` times as many.
        """
        if not self.are_several:
            return
        options = [f"count={min(self.count, 2**62)}", f"loss={self.loss or 'whole'}"]
        options.append(f"ranks={self.ranks}")
        options += [f"from-part rows={rows}"] if from_part else []
        if dims:
            listed = ",".join(str(-1 if dim is None else dim) for dim in dims)
            options.append(f"dims={listed}")
        module.run_passes(f"split-micro-batches{{{' '.join(options)}}}")
