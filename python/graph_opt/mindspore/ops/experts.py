"""Grouped products, in which each run of rows has its own matrix."""

from graph_opt.ir.values import Tensor
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.indexing import positions
from graph_opt.mindspore.ops.registry import Tensors, as_tensor, maps

# Values of `group_type`. The second serves the gradient of the matrices.
_BY_ROWS, _BY_DEPTH = 0, 2


def _groups(b: Emitter, ends: Tensor, rows: Tensor) -> Tensor:
    """The group of each row. Rows beyond the last end have none."""
    numbers = positions(b, b.shape_of(rows)[0], 1)
    is_past = b.compare("ge", numbers, b.cast(ends, "i64"))
    return b.reduce("sum", b.cast(is_past, "i64"), [1])


@maps("GroupedMatmul")
def grouped_matmul(
    b: Emitter,
    x: Tensors,
    weight: Tensors,
    bias: Item,
    scale: Item,
    offset: Item,
    antiquant_scale: Item,
    antiquant_offset: Item,
    group_list: Tensor,
    split_item: int,
    group_type: int,
    transpose_a: bool = False,
    transpose_b: bool = False,
) -> Tensors:
    """Takes one tensor of rows, and no quantization."""
    unused = scale, offset, antiquant_scale, antiquant_offset
    require(split_item == 3 and all(each is None for each in unused))
    (a,), (w,) = x, weight
    if group_type == _BY_DEPTH:
        require(bias is None and not transpose_b)
        a = a if transpose_a else b.transpose(a, [1, 0])
        shape = group_list.size, a.shape[1], w.shape[1]
        operands = [b.widen(a), b.widen(w), _groups(b, group_list, a)]
        sums = b.op("grouped_matmul_grad", operands, shape, count=group_list.size)
        return (b.cast(sums, a.element),)
    require(group_type == _BY_ROWS and w.rank == 3)
    a = b.transpose(a, [1, 0]) if transpose_a else a
    groups, columns = _groups(b, group_list, a), w.shape[1 if transpose_b else 2]
    rows = a.shape[0], columns
    y = b.op("grouped_matmul", [a, w, groups], rows, transpose_b=transpose_b)
    if bias is None:
        return (y,)
    (table,) = (b.cast(as_tensor(b, each), y.element) for each in bias)
    with_zeros = b.concat([table, b.constant(0, y.element, (1, columns))], 0)
    return (b.add(y, b.op("gather", [with_zeros, groups], rows, axis=0)),)
