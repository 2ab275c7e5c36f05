"""Cases for the layers of a transformer."""

from collections.abc import Sequence
from functools import partial

import torch
import torch.nn.functional as F
from case import Case, Value, array
from torch import Tensor


def _widen(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _add_layer_norm(case: Case, rows: int, length: int) -> None:
    def forward(x: Tensor, gamma: Tensor, beta: Tensor) -> list[Tensor]:
        wide, gamma, beta = map(_widen, (x, gamma, beta))
        y, *saved = torch.native_layer_norm(wide, [length], gamma, beta, 1e-5)
        return [y.to(x.dtype), *saved]

    def backward(dy: Tensor, x: Tensor, gamma: Tensor, *saved: Tensor) -> list[Tensor]:
        wide = _widen(gamma)
        gradients = torch.ops.aten.native_layer_norm_backward(
            _widen(dy), _widen(x), [length], *saved, wide, wide, [True] * 3
        )
        return [gradient.to(x.dtype) for gradient in gradients]

    x, dy = case.draw(rows, length), case.draw(rows, length)
    gamma, axis = case.draw(length), "begin_norm_axis = 1 : i64"
    _, *saved = case.op("layer_norm", [x, gamma, case.draw(length)], forward, axis)
    given = [case.give(value.example) for value in saved]
    case.op("layer_norm_grad", [dy, x, gamma, *given], backward, axis)


def rows(case: Case) -> None:
    """Short rows, rows that fit in registers, long rows, and odd ones."""
    for count, length in [(300, 24), (260, 768), (9, 40008), (70, 1001)]:
        _add_layer_norm(case, count, length)
        x, labels = case.draw(count, length), torch.arange(count) * 7 % length
        labels[::3] = -100
        case.op("softmax", [x], partial(torch.softmax, dim=1), "axis = 1 : i64")
        case.op(
            "cross_entropy",
            [x, case.give(labels)],
            lambda x, labels: [F.cross_entropy(x, labels), x.log_softmax(1)],
        )


def embedding(case: Case) -> None:
    def gradient(dy: Tensor, at: Tensor) -> Tensor:
        return dy.new_zeros(500, 72).index_add(0, at.flatten(), dy.flatten(0, 1))

    tokens = torch.arange(1200).view(4, 300) * 37 % 500
    tokens[:, 200:] = 3  # Padding.
    at = case.give(tokens)
    case.op("embedding", [case.draw(500, 72), at], lambda table, at: table[at])
    case.op("embedding_grad", [case.draw(4, 300, 72), at], gradient, "rows = 500 : i64")


def linear(case: Case) -> None:
    """With the bias in cuBLAS, and with a vocabulary that needs padding."""
    case.expected = ["cublasLtMatmul in=\\S+ in=\\S+ in=", "cublasLtMatmul .*2056"]
    for outputs in (96, 2049):
        x, w = case.draw(512, 264), case.draw(outputs, 264)
        wide = [
            case.op("cast", [value], _widen, is_result=False)[0]
            for value in (x, w, case.draw(outputs))
        ]
        flag = "transpose_b"
        product = case.op("matmul", wide[:2], F.linear, flag, is_result=False)
        y = case.op("add", [*product, wide[2]], torch.add, is_result=False)
        case.op(
            "cast", y, lambda y: y if y.dtype == torch.float64 else y.to(case.dtype)
        )
        dy = case.draw(512, outputs)
        case.op("matmul", [dy, w], torch.matmul)
        case.op("matmul", [dy, x], lambda dy, x: dy.T @ x, "transpose_a")


def _attend(causal: bool, q: Tensor, k: Tensor, v: Tensor) -> list[Tensor]:
    scores = _widen(q) @ _widen(k).mT / q.shape[-1] ** 0.5
    if causal:
        hidden = torch.ones_like(scores, dtype=torch.bool).triu(1)
        scores = scores.masked_fill(hidden, -torch.inf)
    return [(scores.softmax(-1) @ _widen(v)).to(q.dtype), scores.logsumexp(-1)]


def _attend_backward(causal: bool, dy: Tensor, *others: Tensor) -> Sequence[Tensor]:
    leaves = [x.detach().requires_grad_() for x in others[:3]]
    return torch.autograd.grad(_attend(causal, *leaves)[0], leaves, dy)


def _add_attention(case: Case, operands: list[Value], causal: bool) -> list[Value]:
    """The operands are dy, q, k and v."""
    flag = "causal" if causal else ""
    saved = case.op("attention", operands[1:], partial(_attend, causal), flag)
    backward = partial(_attend_backward, causal)
    return saved[:1] + case.op("attention_grad", [*operands, *saved], backward, flag)


def attention(case: Case) -> None:
    def swap(value: Value) -> Value:
        order = array(permutation=[0, 2, 1, 3])
        return case.op("transpose", [value], lambda x: x.transpose(1, 2), order)[0]

    case.expected = ["cudnnAttentionForward", "cudnnAttentionBackward"]
    side_by_side = [swap(case.draw(2, 128, 3, 64)) for _ in range(4)]
    for result in _add_attention(case, side_by_side, causal=True):
        swap(result)
    # Queries apart from keys, lengths that fill no tile, and grouped heads.
    for q, k, causal in [
        ((2, 2, 65, 24), (2, 2, 77, 24), False),
        ((1, 2, 100, 128), (1, 2, 100, 128), True),
        ((2, 2, 3, 64, 32), (2, 2, 1, 64, 32), True),
    ]:
        _add_attention(case, [case.draw(*shape) for shape in (q, q, k, k)], causal)


def _attend_padded(q: Tensor, k: Tensor, v: Tensor, *extras: Tensor) -> list[Tensor]:
    """Causal. The extras are the seeds, if there is dropout, and the mask."""
    *seeds, mask = extras
    is_seen = mask & torch.ones(q.shape[-2], k.shape[-2], device=q.device).tril().bool()
    scores = (_widen(q) @ _widen(k).mT / q.shape[-1] ** 0.5).where(is_seen, -torch.inf)
    weights = torch.ops.aten._safe_softmax(scores, -1)
    if seeds:
        weights = weights * (_draw(seeds[0], *scores.shape[-2:]) >= 0.25) / 0.75
    return [
        (weights @ _widen(v)).to(q.dtype),
        scores.logsumexp(-1).nan_to_num(neginf=0),
    ]


def _draw(seeds: Tensor, rows: int, columns: int) -> Tensor:
    """As graph.random_at."""

    def fold(x: Tensor, shift: int, width: int = 64) -> Tensor:
        return x ^ (x >> shift) & ((1 << width - shift) - 1)

    def mix(z: Tensor) -> Tensor:
        z = fold(z, 30) * (0xBF58476D1CE4E5B9 - 2**64)
        return fold(fold(z, 27) * (0x94D049BB133111EB - 2**64), 31)

    row, column = (torch.arange(n, device=seeds.device) for n in (rows, columns))
    bits = mix(mix(seeds)[..., None] + (row + 1) * (0x9E3779B97F4A7C15 - 2**64))
    x = fold(bits[..., None] + column * 0x9E3779B9, 16, 32) * 0x7FEB352D
    x = fold(x ^ bits[..., None] >> 32, 15, 32) * 0x846CA68B
    return (x >> 8 & 2**24 - 1) / 2**24


def padded_attention(case: Case) -> None:
    """Padding on the left leaves queries without a key. Then dropout is added."""

    def backward(dy: Tensor, *others: Tensor) -> Sequence[Tensor]:
        leaves = [x.detach().requires_grad_() for x in others[:3]]
        return torch.autograd.grad(_attend_padded(*leaves, *others[5:])[0], leaves, dy)

    case.expected = [
        f"cudnnAttention{way} .*dropout=" for way in ("Forward", "Backward")
    ]
    q, k = (2, 1, 2, 72, 16), (2, 1, 1, 72, 16)
    operands = [case.draw(*shape) for shape in (q, q, k, k)]
    positions = torch.arange(72)
    mask = case.give(torch.stack([positions >= 9, positions < 50]).view(2, 1, 1, 1, 72))
    seeds = case.give(torch.arange(4).view(2, 1, 2))
    for name, extras, flags in [
        ("attention", [mask], "causal"),
        ("dropout_attention", [seeds, mask], "causal, rate = 0.25 : f64"),
    ]:
        saved = case.op(name, [*operands[1:], *extras], _attend_padded, flags)
        case.op(f"{name}_grad", [*operands, *saved, *extras], backward, flags)
