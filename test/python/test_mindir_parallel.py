"""MindIR's ops for several ranks, which MindSpore's CPU build cannot export."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mindir_files import File

import graph_opt

pytestmark = pytest.mark.usefixtures("own_primitives")
WORLD = {"group": "hccl_world_group"}


def load(file, folder, *results, **options):
    file.root.returns(file.root.op("MakeTuple", *results))
    return graph_opt.from_mindir(file.save(folder), **options)


def run(module, *inputs, **options):
    assert "graph.prim" not in str(module)
    return graph_opt.compile(module, **options)(*module.weights, *inputs)


def own_block(root, x, shape):
    """Every rank has all of x, so this is its own block."""
    return root.op("ReduceScatter", x, shape=shape, op="max", **WORLD)


@pytest.mark.parametrize("is_one_ranks", [False, True])
def test_sync_batch_norm(tmp_path, is_one_ranks):
    file, numbers = File(), np.random.default_rng(0)
    root, inputs = file.root, numbers.normal(3, 2, (2, 8, 3, 2, 2)).astype("f")
    x, dy = (root.input(name, [8, 3, 2, 2]) for name in ("x", "dy"))
    if is_one_ranks:
        x, dy = (own_block(root, each, [2, 3, 2, 2]) for each in (x, dy))
    given = np.array([[1, 2, -1], [0, 1, 2], [0, 0, 0], [1, 1, 1]], "f")
    state = [root.weight(name, w) for name, w in zip("sbmv", given, strict=True)]
    group = {"group": "sync_bn_group0", "device_num": 4}
    forward = root.op("SyncBatchNorm", x, *state, **group)
    y, mean, variance = (root.op("TupleGetItem", forward, n) for n in (0, 3, 4))
    backward = root.op("SyncBatchNormGrad", dy, x, state[0], mean, variance, **group)
    module = load(file, tmp_path, y, backward, devices=4)
    if is_one_ranks:
        y, dx, *vectors = run(module, *inputs, ranks=4, per_rank=True)
        vectors = [v[0] * n for v, n in zip(vectors, (4, 4, 1, 1), strict=True)]
        actual = y.reshape(inputs[0].shape), dx.reshape(inputs[0].shape), *vectors
    else:
        module.shard(devices=4, own_statistics=True)
        actual = run(module, *inputs, ranks=4)

    leaves = [torch.tensor(a, requires_grad=True) for a in (inputs[0], *given[:2])]
    moving = [torch.tensor(a) for a in given[2:]]
    y = F.batch_norm(leaves[0], *moving, *leaves[1:], training=True)
    expected = y, *torch.autograd.grad(y, leaves, torch.tensor(inputs[1])), *moving
    torch.testing.assert_close(
        tuple(map(torch.tensor, actual)), expected, rtol=1e-5, atol=1e-5
    )


@pytest.mark.parametrize(("indexing", "code"), [("xy", 1), ("ij", 0), ("ij", "ij")])
def test_a_dataset_and_a_meshgrid_take_their_strategies(tmp_path, indexing, code):
    file, lines = File(), [np.arange(n, dtype="f") * n for n in (2, 4, 3)]
    root = file.root
    inputs = [root.input(f"x{n}", x.shape) for n, x in enumerate(lines)]
    strategy = (1,), (2,), (1,)
    data = root.op("_VirtualDataset", *inputs, in_strategy=strategy)
    arguments, attributes = ((), {"indexing": code}) if code == "ij" else ((code,), {})
    grids = root.op("Meshgrid", data, *arguments, in_strategy=(strategy,), **attributes)
    module = load(file, tmp_path, grids)
    np.testing.assert_equal(
        run(module, *lines, ranks=2), np.meshgrid(*lines, indexing=indexing)
    )
    assert run(module, *lines, ranks=2, per_rank=True)[1][0].size == 12


@pytest.mark.parametrize(
    ("devices", "peers", "rank", "sources"),
    [
        (2, (1, 1), None, [1, 0]),
        (3, (2, 0), None, [2, 0, 1]),
        (4, (1, 3), 2, [1, 2, 3, 0]),
        (4, (1, 1), 0, [1, 0, 3, 2]),
        (4, (1, 3), None, None),
    ],
)
def test_batched_sends_and_receives(tmp_path, devices, peers, rank, sources):
    file, x = File(), np.arange(devices, dtype="f")
    root = file.root
    own = root.op("MakeTuple", own_block(root, root.input("x", [devices]), [1]))
    both = root.op(
        "BatchISendIRecv", own, op_types=("isend", "irecv"), remote_ranks=peers, **WORLD
    )
    if sources is None:
        # Ranks 0 and 2 would both export this, for rings that run opposite ways.
        with pytest.warns(RuntimeWarning, match="BatchISendIRecv"):
            load(file, tmp_path, both, devices=4)
        return
    module = load(file, tmp_path, both, devices=devices, rank=rank)
    assert run(module, x, ranks=devices, per_rank=True)[1].ravel().tolist() == sources


@pytest.mark.parametrize("layout", [0, 1])
def test_incremental_attention(tmp_path, layout):
    torch.manual_seed(0)
    q, shift, (k, v) = (
        torch.randn(2, 4, 1, 3),
        torch.randn(1, 4, 1, 5),
        torch.randn(2, 2, 2, 5, 3),
    )
    hidden, lengths = (
        torch.tensor([[0, 1, 0, 0, 0], [1, 0, 0, 0, 0]]).bool(),
        torch.tensor([5, 3]),
    )
    is_hidden = (hidden | (torch.arange(5) >= lengths[:, None]))[:, None, None]
    mask = shift.expand(2, -1, -1, -1).masked_fill(is_hidden, -torch.inf)
    expected = F.scaled_dot_product_attention(q, k, v, mask, scale=0.5, enable_gqa=True)
    if layout == 0:
        q, k, v, expected = (x.transpose(1, 2).flatten(2) for x in (q, k, v, expected))

    file, inputs = File(), [x.numpy() for x in (q, k, v, hidden, lengths, shift)]
    root = file.root
    names = [root.input(f"x{n}", x.shape, x.dtype) for n, x in enumerate(inputs)]
    names[1:3] = (root.op("MakeTuple", name) for name in names[1:3])
    heads = (1, 1, 2) if layout == 0 else (1, 2, 1, 1)
    y = root.op(
        "IncreFlashAttention",
        *names,
        *[None] * 9,
        4,
        layout,
        0.5,
        2,
        0,
        1,
        in_strategy=(heads, (heads,), (heads,)),
    )
    module = load(file, tmp_path, y)
    np.testing.assert_allclose(run(module, *inputs, ranks=2)[0], expected, 1e-5, 1e-6)
    module.run_passes("step-parallel{devices=2}")
    assert "graph.attention" in str(module) and "all_gather" not in str(module)
