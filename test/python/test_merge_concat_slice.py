"""--merge-concat-slice on seeded programs, against NumPy before and after."""

import numpy as np
import pytest
from printed import one_op_a_line

import graph_opt


def spell(array):
    sizes = "".join(f"{size}x" for size in array.shape)
    return f"tensor<{sizes}i{8 * array.itemsize}>"


class Function:
    """Values are pairs of a name and NumPy's result."""

    def __init__(self, random):
        self.random, self.lines, self.arguments = random, [], []

    def emit(self, op, operands, result, suffix=""):
        names = ", ".join(name for name, _ in operands)
        types = ", ".join(spell(array) for _, array in operands)
        name = f"%v{len(self.lines)}"
        self.lines.append(
            f"{name} = {op}{names}{suffix} : ({types}) -> {spell(result)}"
        )
        return name, result

    def argument(self, array):
        self.arguments.append((f"%a{len(self.arguments)}", array))
        return self.arguments[-1]

    def concat(self, pieces, axis):
        whole = np.concatenate([array for _, array in pieces], axis)
        return self.emit("graph.concat ", pieces, whole, f" axis {axis}")

    def slice(self, x):
        length, lists = self.random.integers(1, 3), []
        limits = np.array(x[1].shape[:length]) + 2
        bounds = self.random.integers(-limits, limits, (2, length), endpoint=True)
        steps = self.random.choice([1, 1, 1, 2, 3, -1, -2, 2**63 - 1, -(2**63)], length)
        for dim, step in enumerate(steps):
            if self.random.random() < 0.5:
                bounds[:, dim] = (-99, 99) if step > 0 else (99, -99)
        for values in (*bounds, steps):
            name = f"%v{len(self.lines)}"
            lists.append((name, values))
            self.lines.append(
                f"{name} = graph.constant dense<{values.tolist()}> : {spell(values)}"
            )
        taken = x[1][tuple(map(slice, *bounds.tolist(), steps.tolist()))]
        return self.emit("graph.strided_slice ", [x, *lists], taken)

    def text(self, header, results):
        arguments = ", ".join(f"{name}: {spell(x)}" for name, x in self.arguments)
        names = ", ".join(name for name, _ in results)
        types = ", ".join(spell(x) for _, x in results)
        body = "\n".join([*self.lines, f"graph.return {names} : {types}"])
        return f"graph.func {header}({arguments}) -> ({types}) {{\n{body}\n}}\n"


def draw_program(seed):
    random = np.random.default_rng(seed)
    main, callees, results = Function(random), [], []

    def perhaps_in_callee(operands, build):
        if random.random() < 0.6:
            return build(main, operands)
        callee, name = Function(random), f"@f{len(callees)}"
        result = build(callee, [callee.argument(array) for _, array in operands])
        callees.append(callee.text(f"private {name}", [result]))
        return main.emit(f"graph.call {name}(", operands, result[1], ")")

    def draw_concat(shape, depth):
        axis = int(random.integers(-2, 2))
        cuts = np.sort(random.integers(0, shape[axis] + 1, random.integers(1, 4)))
        pieces = []
        for piece in np.split(random.integers(0, 10**6, shape, np.int32), cuts, axis):
            nests = depth > 0 and random.random() < 0.3
            pieces.append(
                draw_concat(piece.shape, depth - 1) if nests else main.argument(piece)
            )
        whole = perhaps_in_callee(pieces, lambda f, xs: f.concat(xs, axis))
        if random.random() < 0.15:
            results.append(whole)
        return whole

    for _ in range(25):
        whole = draw_concat(random.integers(2, 9, 2), 2)
        for _ in range(random.integers(1, 4)):
            results.append(perhaps_in_callee([whole], lambda f, xs: f.slice(xs[0])))
    text = "".join([*callees, main.text("@main", results)])
    return text, [x for _, x in main.arguments], [x for _, x in results]


@pytest.mark.parametrize("seed", range(6))
def test_results_stay_the_same(seed):
    text, inputs, expected = draw_program(seed)
    module = graph_opt.Module.parse(text)
    before = str(module)
    for passes in ("", "merge-concat-slice"):
        module.run_passes(passes)
        results = graph_opt.compile(module, "reference", optimize=False)(*inputs)
        for ours, theirs in zip(results, expected, strict=True):
            np.testing.assert_array_equal(ours, theirs, strict=True)
    assert str(module) != before


def test_a_long_chain_of_concats_disappears():
    count, main = 2000, Function(None)
    pieces = [main.argument(np.zeros(1, np.int32)) for _ in range(count)]
    whole, results = pieces[0], []
    for piece in pieces[1:]:
        whole = main.concat([whole, piece], 0)
    for index in range(count + 1):
        main.lines.append(f"%c{index} = graph.constant dense<{index}> : tensor<1xi64>")
    for index in range(count):
        lists = [(f"%c{i}", np.zeros(1, np.int64)) for i in (index, index + 1, 1)]
        results.append(main.emit("graph.strided_slice ", [whole, *lists], pieces[0][1]))
    module = graph_opt.Module.parse(main.text("@main", results))
    module.run_passes("merge-concat-slice")
    names = ", ".join(f"%arg{index}" for index in range(count))
    assert f"{{\n    graph.return {names} :" in one_op_a_line(module)
