"""Layers' steps against MindSpore's own values, element by element."""

import numpy as np
import pytest
from mindspore_exports import SIDE, Export, replay, run_in_mindspore

import graph_opt

pytestmark = pytest.mark.usefixtures("own_primitives")


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    folder = tmp_path_factory.mktemp("layers")
    run_in_mindspore(SIDE / "export.py", folder, "layers", folder=folder)
    return lambda name: Export(folder, name)


def check(module, calls, **options):
    run = graph_opt.compile(module, **options)
    for call, outputs, _ in replay(module, run, calls):
        for index, pair in enumerate(zip(outputs, call.outputs, strict=True)):
            np.testing.assert_allclose(
                *pair, rtol=1e-4, atol=2e-5, strict=True, err_msg=f"result {index}"
            )


STEPS = """activations images pieces losses dynamic_decoder nested_loops_step
    lstm_step padded_lstm_step long_lstm_step dynamic_lstm_step"""


@pytest.mark.parametrize("name", STEPS.split())
def test_step(export, name):
    step = export(name)
    check(step.load(), step.calls)


def test_ops_that_the_cpu_build_only_exports(export):
    check(export("with_mint").load(), export("without_mint").calls)


def test_an_opaque_lstm_gets_its_workspace(export, monkeypatch):
    monkeypatch.delenv("GRAPH_MINDSPORE_PYTHON")
    step = export("opaque_lstm_step")
    with pytest.warns(RuntimeWarning, match=r"LSTM \(1\) at .*\n  LSTMGrad \(1\) at"):
        module = graph_opt.from_mindir(step.path)
    check(module, step.calls)


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("layouts", 'graph.in_layouts = [["dp", "tp"], ["tp", "None"]]'),
        ("out_strategy", "graph.strategy = [[2, 2], [2, 1]]"),
    ],
)
def test_a_split_result_is_reduced_by_scattering(export, name, marks):
    step = export(name)
    module = step.load()
    assert marks in str(module) and "graph.out_layouts" in str(module)
    check(module, step.calls, ranks=4)
    module.run_passes("step-parallel{devices=4}")
    assert "(tensor<4x4xf32>) -> tensor<2x4xf32>" in next(
        line for line in str(module).splitlines() if "graph.reduce_scatter" in line
    )
