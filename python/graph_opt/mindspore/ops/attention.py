"""Attention of one new token over a cache of keys and values."""

import math

from graph_opt.ir.values import Tensor, TensorType, widened
from graph_opt.mindspore.emitter import Emitter, Size, known, require
from graph_opt.mindspore.items import Item
from graph_opt.mindspore.ops.indexing import positions
from graph_opt.mindspore.ops.registry import Tensors, as_ints, as_tensor, maps

_HEADS_FIRST, _HEADS_LAST = ("BNSD", 1), ("BSH", 0, "BSND", 3)


def _group_heads(
    b: Emitter, x: Tensor, heads: int, groups: int, layout: Item
) -> Tensor:
    """As [batch, group, head, position, feature]."""
    batch, *rest = b.shape_of(x)
    if layout in _HEADS_FIRST:
        return b.arrange("reshape", x, (batch, groups, heads // groups, *rest[1:]))
    features = math.prod(x.shape[2:]) // heads
    apart = b.arrange("reshape", x, (batch, rest[0], groups, heads // groups, features))
    return b.transpose(apart, (0, 2, 3, 1, 4))


def _find_visible(b: Emitter, mask: Item, lengths: Item, keys: Size) -> Tensor | None:
    visible = None
    if mask is not None:
        hidden = as_tensor(b, mask)
        sizes = b.shape_of(hidden)
        hidden = b.arrange("reshape", hidden, (sizes[0], 1, 1, 1, sizes[-1]))
        visible = b.pointwise("logical_not", b.cast(hidden, "i1"))
    if lengths is None:
        return visible
    ends = (
        b.sizes(as_ints(b, lengths))
        if isinstance(lengths, tuple)
        else b.cast(as_tensor(b, lengths), "i64")
    )
    ends = b.arrange("reshape", ends, (*b.shape_of(ends), 1, 1, 1, 1))
    is_filled = b.compare("lt", positions(b, keys, 0), ends)
    return b.pointwise("logical_and", visible, is_filled) if visible else is_filled


@maps("IncreFlashAttention")
def incremental_attention(
    b: Emitter,
    query: Tensor,
    key: Tensors,
    value: Tensors,
    attn_mask: Item = None,
    actual_seq_lengths: Item = None,
    pse_shift: Item = None,
    dequant_scale1: Item = None,
    quant_scale1: Item = None,
    dequant_scale2: Item = None,
    quant_scale2: Item = None,
    quant_offset2: Item = None,
    antiquant_scale: Item = None,
    antiquant_offset: Item = None,
    block_table: Item = None,
    kv_padding_size: Item = None,
    num_heads: int = 1,
    input_layout: Item = "BSH",
    scale_value: float = 1.0,
    num_key_value_heads: int = 0,
    block_size: int = 0,
    inner_precise: int = 1,
) -> Tensor:
    quantized = dequant_scale1, quant_scale1, dequant_scale2, quant_scale2
    unmapped = *quantized, quant_offset2, antiquant_scale, antiquant_offset
    require(all(x is None for x in (*unmapped, block_table, kv_padding_size)))
    require(input_layout in _HEADS_FIRST + _HEADS_LAST)
    groups = num_key_value_heads or num_heads
    q = _group_heads(b, query, num_heads, groups, input_layout)
    require(q.shape[3] == 1)
    k, v = (
        _group_heads(b, b.concat(each, 0), groups, groups, input_layout)
        for each in (key, value)
    )
    keys = b.shape_of(k)[3]
    mask = _find_visible(b, attn_mask, actual_seq_lengths, keys)
    if pse_shift is not None:
        shift = as_tensor(b, pse_shift)
        sizes = b.shape_of(shift)[0], groups, num_heads // groups, 1, keys
        shift = b.arrange("reshape", shift, sizes)
        mask = b.select(mask, shift, -math.inf) if mask else shift
    shape = known((*b.shape_of(q)[:-1], b.shape_of(v)[-1]))
    types = TensorType(shape, q.element), TensorType(shape[:-1], widened(q.element))
    operands = [q, k, v, *([mask] if mask else [])]
    y, _ = b.multi_result_op("attention", operands, types, scale=scale_value)
    # With one position, the order of heads and positions does not matter.
    return b.arrange("reshape", y, b.shape_of(query))
