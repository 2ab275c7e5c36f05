"""Synthetic training graphs, each of about `ops` ops, that stress one dimension."""

from collections.abc import Iterator

TYPES = """
!x = tensor<2x4x3x3xf32>
!w = tensor<4x4x1x1xf32>
!c = tensor<4xf32>
!sizes = tensor<4xi64>
!back = !graph.closure<(!x) -> !w>
!pair = tuple<!x, !back>
"""
X_SIZES = "%xs = graph.constant dense<[2, 4, 3, 3]> : !sizes"
W_SIZES = "%ws = graph.constant dense<[4, 4, 1, 1]> : !sizes"


def data_gradient(dy: str, w: str) -> str:
    return f"graph.conv2d_backprop_input {dy}, {w}, %xs : (!x, !w, !sizes) -> !x"


def residual_chain(ops: int) -> Iterator[str]:
    """A deep stack of residual blocks, forward and backward."""
    blocks = ops // 8
    yield "graph.func @main(%y0: !x, %w: !w, %c: !c) -> !x {"
    yield X_SIZES
    for i in range(blocks):
        yield f"%a{i} = graph.conv2d %y{i}, %w : (!x, !w) -> !x"
        yield f"%n{i}:5 = graph.batch_norm %a{i}, %c, %c, %c, %c"
        yield "  : (!x, !c, !c, !c, !c) -> (!x, !c, !c, !c, !c)"
        yield f"%s{i} = graph.add %n{i}#0, %y{i} : !x"
        yield f"%y{i + 1} = graph.relu %s{i} : !x"
    yield f"%d{blocks} = graph.neg %y{blocks} : !x"
    for i in reversed(range(blocks)):
        yield f"%z{i} = graph.relu_grad %d{i + 1}, %y{i + 1} : !x"
        yield f"%g{i}:3 = graph.batch_norm_grad %z{i}, %a{i}, %c, %n{i}#1, %n{i}#2"
        yield "  : (!x, !x, !c, !c, !c) -> (!x, !c, !c)"
        yield f"%p{i} = " + data_gradient(f"%g{i}#0", "%w")
        yield f"%d{i} = graph.add %z{i}, %p{i} : !x"
    yield "graph.return %d0 : !x }"


def whole_step(ops: int) -> Iterator[str]:
    """A deep network with one filter, from the batch to its loss and gradient."""
    layers = ops // 6
    yield "graph.func @main(%w: !w, %y0: !x {graph.batch}) -> (tensor<f32>, !w) {"
    yield from (X_SIZES, W_SIZES)
    for i in range(layers):
        yield f"%a{i} = graph.conv2d %y{i}, %w : (!x, !w) -> !x"
        yield f"%y{i + 1} = graph.relu %a{i} : !x"
    yield f"%loss = graph.reduce_mean %y{layers} axes [0, 1, 2, 3]"
    yield "  : (!x) -> tensor<f32>"
    yield f"%d{layers} = graph.neg %y{layers} : !x"
    yield f"%s{layers} = graph.neg %w : !w"
    for i in reversed(range(layers)):
        yield f"%z{i} = graph.relu_grad %d{i + 1}, %y{i + 1} : !x"
        yield f"%d{i} = " + data_gradient(f"%z{i}", "%w")
        yield f"%g{i} = graph.conv2d_backprop_filter %z{i}, %y{i}, %ws"
        yield "  : (!x, !x, !sizes) -> !w"
        yield f"%s{i} = graph.add %s{i + 1}, %g{i} : !w"
    yield "graph.return %loss, %s0 : tensor<f32>, !w }"


def many_parameters(ops: int) -> Iterator[str]:
    """A step whose optimizer, once it is expanded, has about so many ops."""
    count = ops // 40
    arguments = ", ".join(f"%w{i}: !w" for i in range(count))
    marked = ", ".join(f"!w {{graph.gradient_of = {i}}}" for i in range(count))
    yield f"graph.func @main({arguments}, %g0: !w) -> ({marked}) {{"
    for i in range(count):
        yield f"%g{i + 1} = graph.matmul %g{i}, %w{i} : (!w, !w) -> !w"
    gradients = ", ".join(f"%g{i + 1}" for i in range(count))
    yield f"graph.return {gradients} : {', '.join(['!w'] * count)} }}"


def wide_sum(ops: int) -> Iterator[str]:
    """One add_n of gradients that are all alive, and whose cover comes last."""
    count = ops // 2
    yield "graph.func @main(%d0: !x, %w: !w) -> !x {"
    yield X_SIZES
    for i in range(count):
        yield f"%p{i} = " + data_gradient(f"%d{i}", "%w")
        yield f"%d{i + 1} = graph.tanh %d{i} : !x"
    addends = ", ".join(f"%p{i}" for i in range(count))
    yield f"%sum = graph.add_n {addends}, %d{count} : !x"
    yield "graph.return %sum : !x }"


def late_readers(ops: int) -> Iterator[str]:
    """A chain of sums, each of whose covers is read again at the very end."""
    count = ops // 6
    yield "graph.func @main(%s0: !x, %w: !w) -> !x {"
    yield X_SIZES
    for i in range(count):
        yield f"%v{i} = graph.tanh %s{i} : !x"
        yield f"%h{i} = graph.sin %v{i} : !x"
        yield f"%p{i} = " + data_gradient(f"%h{i}", "%w")
        yield f"%s{i + 1} = graph.add %v{i}, %p{i} : !x"
    yield f"%t0 = graph.neg %s{count} : !x"
    for i in range(count):
        # Every other reader needs all the sums, so it cannot run first.
        other = f"%t{i}" if i % 2 else "%s0"
        yield f"%r{i} = graph.mul %v{i}, {other} : !x"
        yield f"%t{i + 1} = graph.maximum %t{i}, %r{i} : !x"
    yield f"graph.return %t{count} : !x }}"


def many_functions(ops: int) -> Iterator[str]:
    """Small lazy cells, each of which calls the one before."""
    count = ops // 7
    for i in range(count):
        yield f"graph.func private @f{i}(%x: !x, %w: !w) -> !x"
        yield "attributes {no_inline} {"
        yield X_SIZES
        inner = f"graph.call @f{i - 1}(%x, %w) : (!x, !w) -> !x"
        yield "%h = " + (inner if i else "graph.tanh %x : !x")
        yield "%p = " + data_gradient("%x", "%w")
        yield "%q = " + data_gradient("%h", "%w")
        yield "%sum = graph.add %p, %q : !x"
        yield "graph.return %sum : !x }"
    yield "graph.func @main(%x: !x, %w: !w) -> !x {"
    yield f"%y = graph.call @f{count - 1}(%x, %w) : (!x, !w) -> !x"
    yield "graph.return %y : !x }"


def micro_batches(ops: int) -> Iterator[str]:
    """One lazy cell that is called many times, and a running sum of gradients."""
    count = ops // 6
    yield "graph.func private @grad(%x: !x, %dy: !x) -> !w {"
    yield W_SIZES
    yield "%dw = graph.conv2d_backprop_filter %dy, %x, %ws : (!x, !x, !sizes) -> !w"
    yield "graph.return %dw : !w }"
    yield "graph.func private @cell(%x: !x, %w: !w) -> !pair attributes {no_inline} {"
    yield "%y = graph.conv2d %x, %w : (!x, !w) -> !x"
    yield "%back = graph.partial @grad(%x) : (!x) -> !back"
    yield "%pair = graph.make_tuple %y, %back : !pair"
    yield "graph.return %pair : !pair }"
    yield "graph.func @main(%x: !x, %w: !w, %s0: !w) -> !w {"
    for i in range(count):
        yield f"%x{i} = graph.depend %x after(%s{i} : !w) : !x"
        yield f"%f{i} = graph.call @cell(%x{i}, %w) : (!x, !w) -> !pair"
        yield f"%y{i} = graph.tuple_get_item %f{i}[0] : !pair"
        yield f"%b{i} = graph.tuple_get_item %f{i}[1] : !pair"
        yield f"%g{i} = graph.apply %b{i}(%y{i}) : (!x) -> !w"
        yield f"%s{i + 1} = graph.add %s{i}, %g{i} : !w"
    yield f"graph.return %s{count} : !w }}"


def dynamic_chain(ops: int) -> Iterator[str]:
    """Dynamic kernels whose operands pass through tuples, calls and shapes."""
    count = ops // 10
    yield "!v = tensor<?xf32>\n!n = tensor<1xi64>"
    yield "graph.func private @same(%x: !v) -> !v { graph.return %x : !v }"
    yield "graph.func @main(%y0: !v, %k: !v) -> !v {"
    yield "%first = graph.shape %y0 : (!v) -> !n"
    for i in range(count):
        yield f"%a{i} = graph.mul %y{i}, %k : !v"
        yield f"%t{i} = graph.make_tuple %a{i}, %k : tuple<!v, !v>"
        yield f"%b{i} = graph.tuple_get_item %t{i}[0] : tuple<!v, !v>"
        yield f"%c{i} = graph.call @same(%b{i}) : (!v) -> !v"
        yield f"%u{i} = graph.unique %c{i} : (!v) -> !v"
        yield f"%s{i} = graph.shape %u{i} : (!v) -> !n"
        yield f"%m{i} = graph.minimum %s{i}, %first : !n"
        yield f"%n{i} = graph.depend %m{i} after(%a{i} : !v) : !n"
        yield f"%r{i} = graph.reshape %c{i}, %n{i} : (!v, !n) -> !v"
        yield f"%y{i + 1} = graph.tanh %r{i} : !v"
    yield f"graph.return %y{count} : !v }}"


def primitives(ops: int) -> Iterator[str]:
    """A chain of composites, typed and in MindSpore's spelling, and of user prims."""
    count = ops // 4
    yield "graph.func @main(%y0: !x) -> !x {"
    for i in range(count):
        yield f'%a{i} = graph.prim "SiLU"(%y{i}) : (!x) -> !x'
        yield f"%b{i} = graph.softmax %a{i} axis -1 : (!x) -> !x"
        yield f'%c{i} = graph.prim "Square"(%b{i}) : (!x) -> !x'
        yield f'%y{i + 1} = graph.prim "Scale"(%c{i}) attrs {{factor = {i}.0}}'
        yield "  : (!x) -> !x"
    yield f"graph.return %y{count} : !x }}"


def tied_heads(ops: int) -> Iterator[str]:
    """Many output layers with their losses, all tied to one embedding."""
    count = ops // 8
    yield "!m = tensor<4x4xf32>\n!i = tensor<4xi64>\n!s = tensor<f32>"
    yield "graph.func @main(%x0: !m, %w: !m, %i: !i, %l0: !s) -> (!s, !m) {"
    yield "%one = graph.constant dense<1.0> : !s"
    yield "%zeros = graph.constant dense<0.0> : !m"
    yield "%g0 = graph.neg %w : !m"
    for i in range(count):
        yield f"%z{i} = graph.matmul %x{i}, %w transpose_b : (!m, !m) -> !m"
        yield f"%c{i}:2 = graph.cross_entropy %z{i}, %i : (!m, !i) -> (!s, !m)"
        yield f"%l{i + 1} = graph.add %l{i}, %c{i}#0 : !s"
        yield f"%d{i} = graph.cross_entropy_grad %one, %c{i}#1, %i : (!s, !m, !i) -> !m"
        yield f"%x{i + 1} = graph.matmul %d{i}, %w : (!m, !m) -> !m"
        yield f"%h{i} = graph.matmul %d{i}, %x{i} transpose_a : (!m, !m) -> !m"
        yield f"%e{i} = graph.scatter_add %zeros, %i, %x{i + 1} axis 0"
        yield "  : (!m, !i, !m) -> !m"
        yield f"%g{i + 1} = graph.add_n %g{i}, %h{i}, %e{i} : (!m, !m, !m) -> !m"
    yield f"graph.return %l{count}, %g{count} : !s, !m }}"


def sorted_rows(ops: int) -> Iterator[str]:
    """A chain of sorts, of which every other one is undone."""
    count = ops // 5
    yield "!i = tensor<4xi64>\ngraph.func @main(%y0: !c) -> !c {"
    for i in range(count):
        yield f"%o{i} = graph.argsort %y{i} axis 0 : (!c) -> !i"
        yield f"%s{i} = graph.gather %y{i}, %o{i} axis 0 : (!c, !i) -> !c"
        yield f"%t{i} = graph.tanh %s{i} : !c"
        yield f"%n{i} = graph.neg %t{i} : !c"
        if i % 2:
            yield f"%y{i + 1} = graph.mul %t{i}, %n{i} : !c"
        else:
            yield f"%y{i + 1} = graph.scatter_elements %y{i}, %o{i}, %n{i} axis 0"
            yield "  : (!c, !i, !c) -> !c"
    yield f"graph.return %y{count} : !c\n}}"


def masked_attentions(ops: int) -> Iterator[str]:
    """Each layer's mask adds to the one before."""
    count = ops // 2
    yield "!q = tensor<4x8xf32>\n!at = tensor<4x4xi64>\n!m = tensor<4x4xi1>"
    yield "graph.func @main(%y0: !q, %m0: !m) -> !q {"
    yield "%rows = graph.iota axis 0 : !at\n%columns = graph.iota axis 1 : !at"
    yield "%past = graph.compare le %columns, %rows : (!at, !at) -> !m"
    for i in range(count):
        yield f"%m{i + 1} = graph.logical_and %past, %m{i} : !m"
        yield f"%y{i + 1}, %l{i} = graph.attention %y{i}, %y{i}, %y{i}, %m{i + 1}"
        yield "  : (!q, !q, !q, !m) -> (!q, tensor<4xf32>)"
    yield f"graph.return %y{count} : !q }}"


def stacked_recurrences(ops: int) -> Iterator[str]:
    """Recurrent layers whose loops have about so many ops."""
    count = ops // 30
    yield "!s = tensor<8x2x4xf32>\n!h = tensor<2x4xf32>\n!m = tensor<4x4xf32>"
    yield "graph.func @main(%y0: !s, %w: !m, %h: !h) -> !s {"
    for i in range(count):
        yield f"%y{i + 1}, %r{i}:3 = graph.recurrence %y{i}, %w, %h cell tanh"
        yield "  : (!s, !m, !h) -> (!s, !s, !s, !h)"
    yield f"graph.return %y{count} : !s }}"


def sliced_concats(ops: int) -> Iterator[str]:
    """One concat of many pieces that is cut up again, after a chain of small ones."""
    count = ops // 8
    yield f"!n = tensor<1xi64>\n!two = tensor<8xf32>\n!all = tensor<{4 * count}xf32>"
    yield "graph.func @main(%y0: !c) -> !c {"
    for name, number in ("one", 1), ("two", 2), ("six", 6), ("e0", 0):
        yield f"%{name} = graph.constant dense<{number}> : !n"
    for i in range(count):
        yield f"%a{i} = graph.tanh %y{i} : !c"
        yield f"%c{i} = graph.concat %y{i}, %a{i} axis 0 : (!c, !c) -> !two"
        yield f"%m{i} = graph.strided_slice %c{i}, %two, %six, %one"
        yield "  : (!two, !n, !n, !n) -> !c"
        yield f"%y{i + 1} = graph.neg %m{i} : !c"
    pieces = ", ".join(f"%a{i}" for i in range(count))
    yield f"%all = graph.concat {pieces} axis 0"
    yield f"  : ({', '.join(['!c'] * count)}) -> !all"
    yield f"%t0 = graph.neg %y{count} : !c"
    for i in range(count):
        yield f"%e{i + 1} = graph.constant dense<{4 * i + 4}> : !n"
        yield f"%s{i} = graph.strided_slice %all, %e{i}, %e{i + 1}, %one"
        yield "  : (!all, !n, !n, !n) -> !c"
        yield f"%r{i} = graph.relu %s{i} : !c"
        yield f"%t{i + 1} = graph.mul %t{i}, %r{i} : !c"
    yield f"graph.return %t{count} : !c }}"


def strategies(ops: int) -> Iterator[str]:
    """Products on four devices whose strategies disagree, so that values move."""
    count = ops // 4
    yield "!m = tensor<8x8xf32>"
    yield "module attributes {graph.devices = 4} {"
    yield "graph.func @main(%y0: !m, %u: !m, %v: !m) -> !m {"
    for i in range(count):
        yield f"%a{i} = graph.matmul %y{i}, %u {{graph.strategy = [[2, 1], [1, 2]]}}"
        yield "  : (!m, !m) -> !m"
        yield f"%b{i} = graph.relu %a{i} : !m"
        yield f"%c{i} = graph.matmul %b{i}, %v {{graph.strategy = [[1, 4], [4, 1]]}}"
        yield "  : (!m, !m) -> !m"
        yield f"%y{i + 1} = graph.add %c{i}, %y{i} : !m"
    yield f"graph.return %y{count} : !m }} }}"


def sharded_layers(ops: int) -> Iterator[str]:
    """One rank's layers, each of which gathers a weight and reduces two products."""
    count = ops // 8
    groups = "groups [[0, 1]]"
    yield "!m = tensor<8x8xbf16>\n!shard = tensor<4x8xf32>\n!whole = tensor<8x8xf32>"
    yield "graph.func @main(%y0: !m, %s0: !m, %shard: !shard) -> (!m, !m) {"
    for i in range(count):
        yield f"%w{i} = graph.all_gather %shard {groups} : (!shard) -> !whole"
        yield f"%h{i} = graph.cast %w{i} : (!whole) -> !m"
        yield f"%a{i} = graph.matmul %y{i}, %h{i} : (!m, !m) -> !m"
        yield f"%b{i} = graph.all_reduce %a{i} {groups} : (!m) -> !m"
        yield f"%y{i + 1} = graph.tanh %b{i} : !m"
        yield f"%p{i} = graph.matmul %y{i}, %y{i + 1} transpose_a : (!m, !m) -> !m"
        yield f"%q{i} = graph.all_reduce %p{i} {groups} : (!m) -> !m"
        yield f"%s{i + 1} = graph.add %s{i}, %q{i} : !m"
    yield f"graph.return %y{count}, %s{count} : !m, !m }}"


def plain_calls(ops: int) -> Iterator[str]:
    """The chain of `many_functions`, with none of them lazy."""
    return (line.replace("attributes {no_inline}", "") for line in many_functions(ops))


def linalg_chain(ops: int) -> Iterator[str]:
    """Residual blocks in linalg. Each op's body counts too."""
    count = ops // 7
    yield "func.func @main(%y0: !x, %w: !w) -> !x {"
    yield "%zero = arith.constant dense<0.0> : !x"
    for i in range(count):
        yield f"%a{i} = linalg.conv_2d_nchw_fchw ins(%y{i}, %w : !x, !w)"
        yield "  outs(%zero : !x) -> !x"
        yield f"%y{i + 1} = linalg.add ins(%a{i}, %y{i} : !x, !x)"
        yield "  outs(%zero : !x) -> !x"
    yield f"return %y{count} : !x }}"
