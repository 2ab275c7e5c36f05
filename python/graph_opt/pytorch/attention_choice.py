"""Chooses the operator that a traced `scaled_dot_product_attention` becomes."""

from contextvars import ContextVar
from typing import Any

import torch
from torch import Tensor
from torch._C import DispatchKey
from torch._subclasses.fake_tensor import FakeTensor
from torch._subclasses.functional_tensor import FunctionalTensor
from torch.backends import cuda
from torch.fx.experimental import _config

from graph_opt.pytorch.aten.attention_operators import Attention
from graph_opt.pytorch.aten.own_operators import is_transformed

ATTENTION = torch.ops.aten.scaled_dot_product_attention.default

# Whether dropout must give eager mode's numbers.
draws_eagerly = ContextVar("draws_eagerly", default=False)


def _may_fuse(*tensors: Tensor | None) -> bool:
    """Not if the user asks for the formula, or PyTorch needs rules for our operator."""
    plain = Tensor, torch.nn.Parameter, FakeTensor, FunctionalTensor
    return (
        all(x is None or (type(x) in plain and not x.is_nested) for x in tensors)
        and not is_transformed()
        and (
            cuda.flash_sdp_enabled()
            or cuda.mem_efficient_sdp_enabled()
            or cuda.cudnn_sdp_enabled()
        )
    )


def _is_regular(
    q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None, causal: bool, grouped: bool
) -> bool:
    """PyTorch broadcasts what is not, or says what is wrong with it."""
    if not (q.dim() == k.dim() == v.dim() >= 3 and q.dtype == k.dtype == v.dtype):
        return False
    if mask is not None and (
        causal
        or mask.dim() > q.dim()
        or mask.dtype not in (torch.bool, torch.float32, q.dtype)
    ):
        return False
    heads, groups = q.shape[-3], k.shape[-3]
    return bool(
        q.is_floating_point()
        and q.shape[:-3] == k.shape[:-3]
        and k.shape[:-1] == v.shape[:-1]
        and q.shape[-1] == k.shape[-1]
        and (heads == groups or (grouped and groups > 0 and heads % groups == 0))
    )


def attend(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    *,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    """PyTorch's fused kernel for the CPU has a mapping, but no dropout."""
    tensors = query, key, value, attn_mask
    is_wanted = not draws_eagerly.get() if dropout_p else not query.is_cpu
    # The choice is that for a length above 0. Our kernel takes that of 0 too.
    with _config.patch(backed_size_oblivious=False):  # type: ignore[attr-defined]
        if not (
            is_wanted
            and 0 <= dropout_p < 1
            and _may_fuse(*tensors)
            and _is_regular(*tensors, is_causal, enable_gqa)
        ):
            return ATTENTION._op_dk(
                DispatchKey.CompositeImplicitAutograd,
                *(*tensors, dropout_p, is_causal),
                scale=scale,
                enable_gqa=enable_gqa,
            )
        y = Attention.apply(*tensors, dropout_p, is_causal, scale)
        if query.is_cpu or query.stride(-3) >= query.stride(-2):
            return y
        # A GPU's kernels keep the query's layout, which a later view may rely on.
        return y.transpose(-3, -2).contiguous().transpose(-3, -2)
