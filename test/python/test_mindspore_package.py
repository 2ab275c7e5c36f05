"""Prims that run through MindSpore, and the manual's recipe."""

import re

import pytest
from checkout import ROOT
from mindir_files import File
from mindspore_exports import Export, distance, replay, run_in_mindspore

import graph_opt

pytestmark = pytest.mark.usefixtures("own_primitives")


def test_left_over_prims_run_through_mindspore(mindspore_folder, monkeypatch, tmp_path):
    graph = Export(mindspore_folder, "rare")
    module = graph_opt.from_mindir(graph.path)
    names = set(re.findall(r'graph.prim "(\w+)"', str(module)))
    assert names == {"ApplyAdagrad", "Atan", "CumProd", "TopK"}
    with pytest.raises(graph_opt.Error, match="TopK"):
        graph_opt.compile(module)

    monkeypatch.delenv("GRAPH_MINDSPORE_PYTHON")
    module = graph_opt.from_mindir(graph.path)
    for call, outputs, weights in replay(
        module, graph_opt.compile(module), graph.calls
    ):
        assert distance(outputs, call.outputs) < 1e-6
        assert distance([*weights.values()], [call.weights[n] for n in weights]) < 1e-6

    for name in "Nonesuch", "PyExecute":
        file = File()
        file.root.returns(file.root.op(name, shape=[]))
        run = graph_opt.compile(graph_opt.from_mindir(file.save(tmp_path)))
        with pytest.raises(graph_opt.Error, match=f'"{name}".*no such primitive'):
            run()


def test_a_python_without_mindspore_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("GRAPH_MINDSPORE_PYTHON", str(tmp_path / "python"))
    file = File()
    file.root.returns(file.root.op("Nonesuch", shape=[]))
    run = graph_opt.compile(graph_opt.from_mindir(file.save(tmp_path)))
    with pytest.raises(graph_opt.Error, match=r"MindSpore in .*python failed"):
        run()


def test_the_manuals_recipe(tmp_path):
    page = (ROOT / "docs/mindspore.md").read_text()
    export, train = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    # MindSpore reads a cell's source from its file.
    (tmp_path / "export.py").write_text(export)
    run_in_mindspore("export.py", folder=tmp_path)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        exec(train, scope := {})
    assert scope["losses"][-1] < scope["losses"][0] / 2
