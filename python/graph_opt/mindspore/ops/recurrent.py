"""LSTM and its gradient, as nn.LSTM uses them: one layer in one direction."""

from collections.abc import Callable
from dataclasses import dataclass

from graph_opt.ir.spans import is_dynamic
from graph_opt.ir.values import Region, Tensor, Value
from graph_opt.mindspore.emitter import Emitter, require
from graph_opt.mindspore.ops.parts import take
from graph_opt.mindspore.ops.registry import Tensors, maps

# A longer sequence takes a loop, since compiling costs more than unrolling gains.
_MAX_UNROLLED = 64

# From the state and a slice of each sequence to the new state and a slice to keep.
_Step = Callable[[Tensors, Tensors], tuple[Tensors, Tensor]]


def _scan_unrolled(
    b: Emitter, step: _Step, state: Tensors, sequences: Tensors, backwards: bool
) -> tuple[Tensors, Tensor]:
    order, kept = -1 if backwards else 1, []
    for time in range(sequences[0].shape[0])[::order]:
        now = tuple(take(b, x, 0, time, time + 1) for x in sequences)
        state, output = step(state, now)
        kept.append(output)
    return state, b.concat(kept[::order], 0)


def _scan(
    b: Emitter, step: _Step, state: Tensors, sequences: Tensors, backwards: bool = False
) -> tuple[Tensors, Tensor]:
    """Steps along axis 0. What is kept has the first sequence's sizes."""
    like = sequences[0]
    steps = b.shape_of(like)[0]
    if isinstance(steps, int) and steps <= _MAX_UNROLLED:
        return _scan_unrolled(b, step, state, sequences, backwards)
    first = b.as_list(b.compute("sub", steps, 1) if backwards else 0)
    initial = [first, b.full(0, like.element, b.shape_of(like)), *state]
    time, kept, *carried = arguments = [Tensor(x.type) for x in initial]
    with b.block() as ops:
        now = (b.op("gather", [x, time], (1, *x.shape[1:]), axis=0) for x in sequences)
        new, output = step(tuple(carried), tuple(now))
        kept = b.op("scatter_add", [kept, time, output], kept.shape, axis=0)
        pairs = zip(new, carried, strict=True)
        after = [b.add(time, -1 if backwards else 1), kept]
        yielded = [*after, *(b.convert(x, Tensor(old.type)) for x, old in pairs)]
    _, kept, *final = results = [Tensor(x.type) for x in initial]
    body = Region([Value("index"), *arguments], ops, yielded)
    b.repeat(b.tensor(steps), initial, body, results)
    return tuple(final), kept


@dataclass
class _Weights:
    of_input: Tensor
    of_state: Tensor
    # The CPU's kernel takes one bias, and the GPU's two.
    biases: list[Tensor]
    # The elements at the end that nothing reads.
    unused: int


def _unpack(b: Emitter, packed: Tensor, x: Tensor, h: Tensor) -> _Weights:
    settings = b.attributes
    require(settings.get("num_layers", 1) == 1 and not settings.get("bidirectional"))
    require(not settings.get("proj_size") and x.rank == h.rank == 3 and x.shape[0] != 0)
    require(not is_dynamic(*packed.shape, x.shape[2], h.shape[2]))
    flat, rows, start = b.widen(b.reshape(packed, (packed.size,))), 4 * h.shape[2], 0

    def block(*shape: int) -> Tensor:
        nonlocal start
        count = rows * (shape[0] if shape else 1)
        part = b.slice(flat, 0, range(start, start := start + count))
        return b.reshape(part, (rows, *shape))

    matrices = block(x.shape[2]), block(h.shape[2])
    count, rest = divmod(packed.size - start, rows)
    require(rest == 0 and count in ((1, 2) if settings["has_bias"] else (0, 1)))
    biases = [block() for _ in range(count if settings["has_bias"] else 0)]
    return _Weights(*matrices, biases, packed.size - start)


def _times(b: Emitter, x: Tensor, matrix: Tensor, transposed: bool = True) -> Tensor:
    shape = (*x.shape[:-1], matrix.shape[0 if transposed else 1])
    return b.op("matmul", [x, matrix], shape, transpose_b=transposed)


def _drive(b: Emitter, x: Tensor, weights: _Weights) -> Tensor:
    """The part of the gates that does not depend on the state."""
    driven = _times(b, x, weights.of_input)
    for bias in weights.biases:
        driven = b.add(driven, bias)
    return driven


def _open(b: Emitter, gates: Tensor) -> Tensors:
    """The input, forget, cell and output gates."""
    width = gates.shape[2] // 4
    parts = (take(b, gates, 2, n * width, (n + 1) * width) for n in range(4))
    return tuple(
        b.pointwise("tanh", x) if n == 2 else b.op("sigmoid", [x], x.shape)
        for n, x in enumerate(parts)
    )


@maps("LSTM")
def lstm(b: Emitter, x: Tensor, h: Tensor, c: Tensor, packed: Tensor) -> Tensors:
    # The GPU's gradient gets x only through the workspace of MindSpore's kernel.
    require("LSTMGradData" not in b.primitives)
    weights = _unpack(b, packed, x, h)

    def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensor]:
        gates = b.add(now[1], _times(b, state[0], weights.of_state))
        admit, keep, fresh, show = _open(b, gates)
        c = b.add(b.mul(keep, state[1]), b.mul(admit, fresh))
        h = b.mul(show, b.pointwise("tanh", c))
        return (h, c), h

    driven = _drive(b, b.widen(x), weights)
    sequences = take(b, driven, 2, 0, h.shape[2]), driven
    last, y = _scan(b, step, (b.widen(h), b.widen(c)), sequences)
    workspace = b.constant(0, x.element, (1, 1))
    return *(b.cast(each, x.element) for each in (y, *last)), workspace, workspace


def _delayed(b: Emitter, sequence: Tensor, first: Tensor) -> Tensor:
    return take(b, b.concat([first, sequence], 0), 0, 0, -1)


def _sum_of_outer_products(b: Emitter, left: Tensor, right: Tensor) -> Tensor:
    count = b.product(b.shape_of(left)[:2])
    rows = [b.arrange("reshape", x, (count, x.shape[2])) for x in (left, right)]
    return b.op("matmul", rows, (left.shape[2], right.shape[2]), transpose_a=True)


@maps("LSTMGrad")
def lstm_grad(b: Emitter, *operands: Tensor) -> Tensors:
    """The outputs give all the gates at once, so no workspace is needed."""
    element, packed = operands[0].element, operands[3]
    x, h, c, _, y, _, _, dy, dh, dc, _ = map(b.widen, operands)
    weights, earlier = _unpack(b, packed, x, h), _delayed(b, y, h)
    gates = b.add(_drive(b, x, weights), _times(b, earlier, weights.of_state))
    admit, keep, fresh, show = _open(b, gates)

    def remember(state: Tensors, now: Tensors) -> tuple[Tensors, Tensor]:
        cell = b.add(b.mul(now[0], state[0]), now[1])
        return (cell,), cell

    _, cells = _scan(b, remember, (c,), (keep, b.mul(admit, fresh)))
    shown = b.pointwise("tanh", cells)

    def slope(name: str, output: Tensor, factor: Tensor) -> Tensor:
        return b.op(f"{name}_grad", [output, factor], output.shape)

    slopes = [
        slope("sigmoid", admit, fresh),
        slope("sigmoid", keep, _delayed(b, cells, c)),
        slope("tanh", fresh, admit),
        slope("sigmoid", show, shown),
    ]

    def step(state: Tensors, now: Tensors) -> tuple[Tensors, Tensor]:
        of_gates, of_cell, forget, doutput = now
        dh = b.add(state[0], doutput)
        dc = b.add(state[1], b.mul(dh, of_cell))
        dgates = b.mul(b.concat([dc, dc, dc, dh], 2), of_gates)
        return (_times(b, dgates, weights.of_state, False), b.mul(dc, forget)), dgates

    sequences = b.concat(slopes, 2), slope("tanh", shown, show), keep, dy
    dstate, dgates = _scan(b, step, (dh, dc), sequences, backwards=True)
    parts = [
        b.flatten(_sum_of_outer_products(b, dgates, each)) for each in (x, earlier)
    ]
    parts += [b.reduce("sum", dgates, [0, 1])] * len(weights.biases)
    dpacked = b.pad(b.concat(parts, 0), [0], [weights.unused])
    dx = _times(b, dgates, weights.of_input, False)
    results = dx, *dstate, b.reshape(dpacked, packed.shape)
    return tuple(b.cast(each, element) for each in results)
