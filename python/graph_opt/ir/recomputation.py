"""The barrier that keeps a recomputation apart from the first computation."""

from collections.abc import Sequence

from graph_opt.ir.builder import Builder
from graph_opt.ir.printer import type_list, verbatim
from graph_opt.ir.values import Tensor, Value


def barrier(b: Builder, x: Tensor, gradients: Sequence[Value]) -> Tensor:
    """`x`, but no pass knows that, and only once the gradients are there."""
    result = Tensor(x.type)
    mark = verbatim("{graph.recompute}")
    syntax = f"{{first}} after({{rest}} : {type_list(gradients)}) {mark}"
    b.append("depend", [x, *gradients], [result], syntax + " : {result_type}")
    return result
