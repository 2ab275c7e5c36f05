"""Every collective against NumPy, on threads, under mpirun and on the NCCL stand-in."""

import functools
import re

import numpy as np
import pytest
import rank_jobs
import torch

RANKS = 4
WAYS = ["reference", "cpu", "mpi", "nccl"]
GROUPS = [[[0, 1, 2, 3]], [[2, 0, 3, 1]], [[0, 2], [3, 1]], [[0], [1], [2], [3]]]
TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "i1": torch.bool,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
}
COMBINERS = {"sum": np.add, "max": np.maximum, "min": np.minimum}
NEVER_STARTED = {"all_to_all_v", "local_slice", "rank"}


def spell(shape, element):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{element}>"


class Batch:
    """One module of many ops, with what each must give on each rank."""

    def __init__(self):
        self.random = np.random.default_rng(0)
        self.arguments, self.inputs, self.lines = [], [], []
        self.types, self.expected = [], []

    def give(self, blocks, element):
        """Rank r gets blocks[r]. Returns its name, its type, and NumPy's copy."""
        tensor = torch.from_numpy(blocks).to(TYPES[element])
        name, kind = f"%x{len(self.inputs)}", spell(blocks.shape[1:], element)
        dims = [[0]] + [[]] * (blocks.ndim - 2)
        layout = f"{{mesh = array<i64: {RANKS}>, dims = {dims}}}"
        self.arguments.append(f"{name}: {kind} {{graph.layout = {layout}}}")
        self.inputs.append(tensor.flatten(0, 1))
        # Half types are combined in f32.
        return (
            name,
            kind,
            (tensor.float() if element.endswith("f16") else tensor).numpy(),
        )

    def draw(self, shape, element):
        numbers = self.random.normal(size=(RANKS, *shape)) * 50
        return self.give(
            numbers > 0 if element == "i1" else numbers.clip(-127, 127), element
        )

    def expect(self, results, element):
        tensor = torch.from_numpy(np.stack(results)).to(TYPES[element])
        self.expected.append(tensor)
        self.types.append(spell(tensor.shape[1:], element))
        return f"%y{len(self.types) - 1}", self.types[-1]

    def add(self, op, groups, clauses, compute, shape=(4, 8, 4), element="f32", x=None):
        """`compute` takes the group's tensors and a position in it."""
        name, kind, blocks = (
            self.draw(shape, element) if x is None else self.give(x, element)
        )
        rows = {rank: row for row in groups for rank in row}
        results = [
            compute(list(blocks[rows[r]]), rows[r].index(r)) for r in range(RANKS)
        ]
        result, result_kind = self.expect(results, element)
        self.lines.append(
            f"{result} = graph.{op} {name} groups {groups} {clauses}"
            f" : ({kind}) -> {result_kind}"
        )

    def start_most(self):
        """Starts two of three ops, and waits for them late and in any order."""
        lines, waits = [], []
        for line in self.lines:
            result, op, rest = re.match(r"(.*) = graph\.(\w+) (.*)", line).groups()
            if op in NEVER_STARTED or self.random.random() < 1 / 3:
                lines.append(line)
            else:
                lines.append(f"{result}_ = graph.{op} start {rest}")
                waits.append(f"{result} = graph.wait {result}_ : {rest.split()[-1]}")
            if waits and self.random.random() < 0.4:
                lines.append(waits.pop(self.random.integers(len(waits))))
        self.lines = lines + waits

    def check(self, way, folder):
        names = ", ".join(f"%y{i}" for i in range(len(self.types)))
        types, body = ", ".join(self.types), "\n".join(self.lines)
        text = (
            f"graph.func @main({', '.join(self.arguments)}) -> ({types}) {{\n"
            f"{body}\ngraph.return {names} : {types}\n}}"
        )
        flags = ["--per-rank", "--repeat=1", "--traffic"]
        results, printed = rank_jobs.run(way, RANKS, folder, text, self.inputs, *flags)
        for index, (ours, theirs) in enumerate(
            zip(results, self.expected, strict=True)
        ):
            torch.testing.assert_close(
                ours, theirs, rtol=0, atol=0, equal_nan=True, msg=f"%y{index}\n{text}"
            )
        return printed


def reduce(reduction, xs):
    return functools.reduce(COMBINERS[reduction], xs)


def block(x, xs, position, axis):
    return np.split(x, len(xs), axis)[position]


def halo(xs, position, axis, low, high, periodic):
    widths = [(0, 0)] * xs[0].ndim
    widths[axis] = (low, high)
    padded = np.pad(
        np.concatenate(xs, axis), widths, "wrap" if periodic else "constant"
    )
    size = xs[0].shape[axis]
    return padded.take(range(position * size, (position + 1) * size + low + high), axis)


def add_along_axis(batch, groups, axis, **options):
    root = len(groups[0]) // 2
    add = functools.partial(batch.add, **options)
    along, rooted = f"axis {axis}", f"axis {axis} root {root}"
    add("all_gather", groups, along, lambda xs, _: np.concatenate(xs, axis))
    add("local_slice", groups, along, lambda xs, p: block(xs[p], xs, p, axis))
    add(
        "collective_scatter", groups, rooted, lambda xs, p: block(xs[root], xs, p, axis)
    )
    add(
        "collective_gather",
        groups,
        rooted,
        lambda xs, p: np.where(p == root, np.concatenate(xs, axis), False),
    )
    add("broadcast", groups, f"root {root}", lambda xs, _: xs[root])
    for joined in (0, 1):
        add(
            "all_to_all",
            groups,
            f"split_axis {axis} concat_axis {joined}",
            lambda xs, p, joined=joined: np.concatenate(
                [block(x, xs, p, axis) for x in xs], joined
            ),
        )


def add_reductions(batch, groups, reduction, axis, **options):
    clause = f"reduction {reduction}"
    batch.add(
        "all_reduce", groups, clause, lambda xs, _: reduce(reduction, xs), **options
    )
    batch.add(
        "reduce_scatter",
        groups,
        f"{clause} axis {axis}",
        lambda xs, p: block(reduce(reduction, xs), xs, p, axis),
        **options,
    )


def add_unequal_all_to_all(batch, groups, axis):
    size = len(groups[0])
    x, kind, blocks = batch.draw((9, 9, 2), "f32")
    name, counts_kind, counts = batch.give(
        batch.random.integers(0, 3, (RANKS, size)), "i64"
    )
    results, received = [], []
    for rank in range(RANKS):
        row = next(row for row in groups if rank in row)
        position = row.index(rank)
        parts = [np.split(blocks[r], counts[r].cumsum(), axis)[position] for r in row]
        widths = [(0, 0)] * 3
        widths[axis] = (0, 8 - counts[row, position].sum())
        results.append(np.pad(np.concatenate(parts, axis), widths))
        received.append(counts[row, position])
    (a, a_kind), (b, b_kind) = (
        batch.expect(results, "f32"),
        batch.expect(received, "i64"),
    )
    batch.lines.append(
        f"{a}, {b} = graph.all_to_all_v {x}, {name} groups {groups} axis {axis}"
        f" : ({kind}, {counts_kind}) -> ({a_kind}, {b_kind})"
    )


def add_permute(batch, pairs):
    x, kind, blocks = batch.draw((3, 2), "f32")
    results = np.zeros_like(blocks)
    for source, target in pairs:
        results[target] = blocks[source]
    result, _ = batch.expect(results, "f32")
    batch.lines.append(
        f"{result} = graph.collective_permute {x} groups {pairs} : ({kind}) -> {kind}"
    )


@pytest.mark.parametrize("started", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_every_collective(way, started, tmp_path):
    batch = Batch()
    for groups in GROUPS:
        for axis, reduction in zip((0, 1, -1), COMBINERS, strict=True):
            add_along_axis(batch, groups, axis)
            add_reductions(batch, groups, reduction, axis)
            for low, high, periodic in [(1, 2, False), (2, 1, True), (0, 4, True)]:
                batch.add(
                    "neighbor_exchange",
                    groups,
                    f"axis {axis} low {low} high {high} {'periodic' * periodic}",
                    functools.partial(
                        halo, axis=axis, low=low, high=high, periodic=periodic
                    ),
                )
        add_unequal_all_to_all(batch, groups, 0)
        add_unequal_all_to_all(batch, groups, 1)
        # Fewer elements than ranks, an uneven share, and more than a tile each.
        for shape in [(1,), (7,), (40_001,)]:
            batch.add("all_reduce", groups, "", lambda xs, _: reduce("sum", xs), shape)
    add_along_axis(batch, GROUPS[1], 1, shape=(0, 4))
    add_reductions(batch, GROUPS[1], "sum", 1, shape=(0, 4))
    add_permute(batch, [[0, 1], [1, 2], [2, 3], [3, 0]])
    add_permute(batch, [[3, 1], [1, 3], [2, 2]])
    add_permute(batch, [[2, 0]])
    rank, kind = batch.expect(np.arange(RANKS), "i64")
    batch.lines.append(f"{rank} = graph.rank : {kind}")
    if started:
        batch.start_most()
    batch.check(way, tmp_path)


@pytest.mark.parametrize("way", ["cpu", "mpi"])
def test_every_element_type_is_reduced_in_the_groups_order(way, tmp_path):
    batch = Batch()
    for element in TYPES:
        add_along_axis(batch, GROUPS[1], 1, element=element)
        for reduction in COMBINERS if element != "i1" else []:
            add_reductions(batch, GROUPS[1], reduction, 1, element=element)
            if "f" in element:
                x = np.where(np.eye(RANKS, 8), np.nan, 1.0)
                add_reductions(batch, GROUPS[1], reduction, 0, element=element, x=x)
    batch.check(way, tmp_path)


@pytest.mark.parametrize("way", ["reference", "mpi"])
@pytest.mark.parametrize("started", [False, True])
def test_traffic_counts_the_bytes_from_other_ranks(way, started, tmp_path):
    batch = Batch()
    add_along_axis(batch, GROUPS[0], 1)
    add_reductions(batch, GROUPS[0], "sum", 1)
    if started:
        batch.start_most()
    lines = re.findall(
        r"rank (\d): (\w+) at .*: 1 call, (\d+) bytes", batch.check(way, tmp_path)
    )
    counted = {(op, int(rank)): int(size) for rank, op, size in lines}
    size = 4 * 8 * 4 * 4
    shares = {
        "all_gather": [3, 3, 3, 3],
        "all_reduce": [1.5] * 4,
        "reduce_scatter": [0.75] * 4,
        "all_to_all": [0.75] * 4,
        "broadcast": [1, 1, 0, 1],
        "collective_scatter": [0.25, 0.25, 0, 0.25],
        "collective_gather": [0, 0, 3, 0],
    }
    assert counted == {
        (op, rank): share * size
        for op, row in shares.items()
        for rank, share in enumerate(row)
    }
