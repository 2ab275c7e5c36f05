"""Graphs that MindSpore exports, against what MindSpore computes for them."""

import re

import numpy as np
import pytest
from mindspore_exports import Export, distance, replay

import graph_opt


@pytest.fixture
def export(mindspore_folder):
    return lambda name: Export(mindspore_folder, name)


def check(module, calls, tolerance=1e-5, **options):
    """Compares the first output, the others, and the weights after each call."""
    run = graph_opt.compile(module, **options)
    for call, outputs, weights in replay(module, run, calls):
        assert distance(outputs[:1], call.outputs[:1]) < 1e-5
        assert distance(outputs, call.outputs) < tolerance
        if outputs[1:]:
            assert distance(outputs[1:], call.outputs[1:]) < tolerance
        if weights:
            expected = [call.weights[name] for name in weights]
            assert distance(list(weights.values()), expected) < 1e-5


@pytest.mark.parametrize(
    "name",
    ["lenet_step", "transformer_step", "dynamic_lenet_step", "dynamic_block_step"],
)
def test_training_step(export, name):
    step = export(name)
    check(step.load(), step.calls)


def test_resnet50_matches_and_gets_its_groups(export):
    step = export("resnet50_step")
    module = step.load()
    assert len(module.updated_weights) == 2 * 53
    module.run_passes("graph-optimize")
    text = str(module)
    assert len(set(re.findall(r"graph.inplace_group = (\d+)", text))) == 16
    assert "graph.add_n" not in text
    check(module, step.calls, tolerance=5e-3, optimize=False)


@pytest.mark.parametrize("name", ["momentum", "sgd", "adam", "adam_weight_decay"])
def test_optimizer_updates_are_results(export, name):
    step = export(name)
    module = step.load()
    updated = {module.weight_names[index] for index in module.updated_weights}
    assert {"0.weight", "0.bias", "2.weight", "2.bias"} <= updated
    assert "learning_rate" not in updated
    check(module, step.calls)


def test_lazy_cell_under_gradient_accumulation(export):
    module = export("accumulation").load()
    assert str(module).count("no_inline") == 1
    assert str(module).count("graph.apply") == 4
    assert str(module).count("graph.conv2d ") == 1
    module.run_passes("begin-end-overlap-inline")
    # The first and the last micro-batch are open, beside the cell itself.
    assert str(module).count("graph.conv2d ") == 3
    assert str(module).count("graph.conv2d_backprop_filter") == 3
    assert str(module).count("graph.keep_closed") == 4
    for optimize in False, True:
        check(module, export("plain_accumulation").calls, optimize=optimize)


def test_micro_batches_make_the_lazy_form(export):
    step = export("micro_batch")
    module = step.load(micro_batches=4)
    assert re.findall(r"graph.micro = (\d)", str(module)) == list("00112233")
    module.run_passes("begin-end-overlap-inline")
    assert str(module).count("graph.conv2d ") == 3

    inputs = map(np.concatenate, zip(*(c.inputs for c in step.calls), strict=True))
    outputs = zip(*(call.outputs for call in step.calls), strict=True)
    means = [np.mean(each, axis=0) for each in outputs]
    whole = type(step.calls[0])(list(inputs), means, step.calls[-1].weights)
    check(module, [whole])


def test_micro_batches_of_a_dynamic_batch(export):
    step = export("unique_step")
    module = step.load(micro_batches=3)
    check(module, step.calls)


def test_micro_batches_need_gradients(export):
    with pytest.raises(graph_opt.Error, match="a scalar loss and then gradients"):
        export("adam").load(micro_batches=2)


def test_unique_goes_through_link_custom_op(export):
    step = export("unique_step")
    module = step.load()
    module.run_passes("link-custom-op,graph-verify-schedule")
    text = str(module)
    assert 'graph.infer "graph.unique"' in text
    # The lookup's shape is known only once unique has run.
    distinct = re.search(r"(%\w+), %\w+ = graph.unique", text)[1]
    assert re.search(rf'graph.infer "graph.gather" id \d+ after\({distinct} ', text)
    for optimize in False, True:
        check(module, step.calls, optimize=optimize)


CONTROL = """branches loop nested_loops branch_step loop_step switch_layer assignments
    in_place"""


@pytest.mark.parametrize("name", CONTROL.split())
def test_control_flow_and_state(export, name):
    graph = export(name)
    check(graph.load(), graph.calls)
    check(graph.load(), graph.calls, target="reference", optimize=False)


def test_a_loop_runs_past_the_limit_of_recursion(export):
    module = export("loop").load()
    assert "scf.if" in str(module)
    weights = dict(zip(module.weight_names, module.weights, strict=True))
    x, trips = np.array([-1, 0, 1], "f"), 25_000
    last, _, v = graph_opt.compile(module)(*module.weights, x, np.int32(trips))
    limit = weights["w"] * (1 + np.exp(x))
    np.testing.assert_allclose(last, limit, rtol=1e-5)
    np.testing.assert_allclose(v, weights["v"] + trips * limit / 100, rtol=2e-3)


def test_the_gradient_of_a_long_loop(export):
    module = export("loop_step").load()
    w = x = np.ones(3, "f")
    weights = [w for _ in module.weights]
    loss, dw, *_ = graph_opt.compile(module)(*weights, x, np.int32(2000))
    # With w = 1, each trip is x = tanh(x), and its derivative can run along.
    slope = np.zeros(3)
    for _ in range(2000):
        slope, x = (x + slope) / np.cosh(x) ** 2, np.tanh(x, dtype="f8")
    np.testing.assert_allclose(loss, x.sum(), rtol=1e-3)
    np.testing.assert_allclose(dw, slope, rtol=1e-3)


@pytest.mark.parametrize("name", ["windows", "movements", "arithmetic", "lstm"])
def test_operators(export, name):
    graph = export(name)
    module = graph.load()
    run = graph_opt.compile(module, "reference", optimize=False)
    ((call, outputs, weights),) = replay(module, run, graph.calls)
    pairs = [*zip(outputs, call.outputs, strict=True)]
    pairs += ((weights[name], call.weights[name]) for name in weights)
    for index, (actual, expected) in enumerate(pairs):
        assert distance([actual], [expected]) < 1e-5, index


def test_a_strategy_partitions_the_graph(export):
    graph = export("sharded")
    module = graph.load()
    assert "graph.strategy = [[1, 2], [2, 1]]" in str(module)
    check(module, graph.calls, ranks=2)
    module.run_passes("step-parallel{devices=2}")
    assert "graph.all_reduce" in str(module)


def test_collectives(export):
    module = export("collectives").load()
    assert "graph.fusion = 2" in str(module)
    x = np.arange(8, dtype="f").reshape(4, 2)
    run = graph_opt.compile(module, ranks=4, per_rank=True)
    total, gathered, second, exchanged = run(x)
    np.testing.assert_equal(total, [4 * x.sum(0, keepdims=True)] * 4)
    np.testing.assert_equal(gathered, [4 * x] * 4)
    np.testing.assert_equal(second, [4 * x[1:2]] * 4)
    np.testing.assert_equal(exchanged[:, 0], np.tile(x, 4))


def test_dropout_shares_its_mask_with_its_gradient(export):
    graph = export("dropout")
    (x,) = graph.calls[0].inputs
    _, y, dx = graph_opt.compile(graph.load())(x)
    kept = y != 0
    assert 0.7 < kept.mean() < 0.8
    np.testing.assert_allclose(y, kept * x / 0.75, rtol=1e-6)
    np.testing.assert_allclose(dx, kept * np.cos(y) / 0.75, atol=1e-5)


def test_weights_in_other_files(export, mindspore_folder):
    assert (mindspore_folder / "split_variables/data_0").exists()
    module = graph_opt.from_mindir(mindspore_folder / "split_graph.mindir")
    check(module, export("assignments").calls)


@pytest.mark.parametrize("mode", ["AES-GCM", "AES-CBC", "SM4-CBC"])
def test_encrypted_file(mindspore_folder, mode):
    with pytest.raises(graph_opt.Error, match=rf"encrypted \({mode}\)"):
        graph_opt.from_mindir(mindspore_folder / f"{mode}.mindir")
