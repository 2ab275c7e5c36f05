"""Matrix products. Transposes of their operands and results become flags."""

from torch.fx import Node

from graph_opt.ir.values import Number, Tensor, widened
from graph_opt.pytorch.aten.registry import Emitter, aten, maps


def without_transpose(x: Tensor) -> tuple[Tensor, bool]:
    op = x.made_by("transpose")
    if op and op.permutation == (*range(x.rank - 2), x.rank - 1, x.rank - 2):
        return op.tensor(0), True
    return x, False


def _is_transposed_once(node: Node) -> bool:
    """Whether a transpose is all that uses a product, and nothing undoes it."""
    transposes = aten.t.default, aten.permute.default, aten.transpose.int
    users = list(node.users)
    if len(users) != 1 or users[0].target not in transposes:
        return False
    return all(user.target not in transposes for user in users[0].users)


@maps(aten.t)
def t(b: Emitter, x: Tensor) -> Tensor:
    return b.transpose(x, range(x.rank)[::-1])


def _multiply(b: Emitter, lhs: Tensor, rhs: Tensor, element: str) -> Tensor:
    shape = (*lhs.shape[:-1], rhs.shape[-1])
    (lhs, flip_lhs), (rhs, flip_rhs) = without_transpose(lhs), without_transpose(rhs)
    factors = [lhs, rhs]
    if lhs.element == rhs.element:  # Otherwise they are refused, as in eager mode.
        factors = [b.cast(factor, element) for factor in factors]
    return b.op("matmul", factors, shape, transpose_a=flip_lhs, transpose_b=flip_rhs)


@maps(aten.bmm)
def matmul(b: Emitter, lhs: Tensor, rhs: Tensor) -> Tensor:
    return _multiply(b, lhs, rhs, b.result.element)


@maps(aten.mm.default)
def mm(b: Emitter, lhs: Tensor, rhs: Tensor) -> Tensor:
    if _is_transposed_once(b.node):
        # The user's transpose cancels this one, and is left with a bare product.
        return t(b, matmul(b, t(b, rhs), t(b, lhs)))
    return matmul(b, lhs, rhs)


@maps(aten.mv, aten.dot)
def times_vector(b: Emitter, lhs: Tensor, vector: Tensor) -> Tensor:
    rows = lhs if lhs.rank == 2 else b.reshape(lhs, (1, lhs.size))
    return b.reshape(
        matmul(b, rows, b.reshape(vector, (vector.size, 1))), b.result.shape
    )


@maps(aten.addmm.default, aten.baddbmm.default)
def addmm(
    b: Emitter, bias: Tensor, lhs: Tensor, rhs: Tensor, beta: Number, alpha: Number
) -> Tensor:
    """Half precision is rounded once, after the scaling and the bias.

    The lowering hands a library the factors as they were before their casts.
    """
    if alpha == 0:  # The product is ignored, even if it is NaN.
        return b.broadcast_to(
            b.mul(b.widen(bias), beta) if beta else b.constant(0, bias.element),
            b.result.shape,
        )
    if alpha == 1 and beta == 0:
        return matmul(b, lhs, rhs)
    product = _multiply(b, lhs, rhs, widened(lhs.element))
    if alpha != 1:
        product = b.mul(product, alpha)
    if beta == 0:
        return product
    bias = b.widen(bias)
    return b.add(product, bias if beta == 1 else b.mul(bias, beta))


@maps(aten.addbmm.default)
def addbmm(
    b: Emitter, bias: Tensor, lhs: Tensor, rhs: Tensor, beta: Number, alpha: Number
) -> Tensor:
    """The batch joins the contracted dimension."""
    batch, rows, inner = lhs.shape
    lhs = b.reshape(b.transpose(lhs, [1, 0, 2]), (rows, batch * inner))
    rhs = b.reshape(rhs, (batch * inner, rhs.shape[2]))
    return addmm(b, bias, lhs, rhs, beta, alpha)
