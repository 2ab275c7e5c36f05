"""The graph-import command."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from checkout import ROOT
from eager_step import eager_step
from safetensors.torch import load_file
from torch import nn

import graph_opt
from graph_opt.import_command import main

SMALL = ["torchvision:squeezenet1_1", "--image-size=32", "--batch-size=2"]


def classifier():
    torch.manual_seed(1)
    print("models may print")
    layers = nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(True), nn.Flatten()
    return nn.Sequential(*layers, nn.Linear(16, 5)).double(), (
        torch.randn(4, 3, 4, 4).double(),
    )


def regressor():
    return nn.Linear(3, 2), torch.randn(3, 3), torch.randn(3, 2), nn.MSELoss()


def unmappable():
    def loss(output, _target):
        return torch.special.airy_ai(output.detach()).sum() * output.sum()

    return nn.Linear(3, 2), torch.randn(3, 3), torch.randn(3, 2), loss


def broken():
    raise KeyError("weights")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def import_and_run(*flags):
    assert main([*flags, "-o", "step.mlir", "--inputs", "step.safetensors"]) == 0
    named = load_file("step.safetensors")
    arguments = [named[str(index)] for index in range(len(named))]
    module = graph_opt.Module.parse(Path("step.mlir").read_text())
    return arguments, graph_opt.compile(module, "reference")(*arguments)


@pytest.mark.parametrize("micro_batches", [1, 2])
@pytest.mark.parametrize("source", [f"{__name__}:classifier", "model.pt2"])
def test_step_and_inputs_match_the_model(source, micro_batches):
    model, inputs = classifier()
    if source == "model.pt2":
        shapes = [{0: torch.export.Dim.DYNAMIC}]
        torch.export.save(
            torch.export.export(model, inputs, dynamic_shapes=shapes), source
        )
    (*_, labels), results = import_and_run(source, f"--micro-batches={micro_batches}")
    expected = eager_step(model, inputs, labels, micro_batches=micro_batches)
    torch.testing.assert_close(results, expected)
    assert 'loc("1 (backward)")' in Path("step.mlir").read_text()


def test_own_loss_batch_size_and_dtype():
    (w, b, x, y), (loss, *_) = import_and_run(
        f"{__name__}:regressor", "--batch-size=7", "--dtype=f64"
    )
    assert (x.shape, x.dtype) == ((7, 3), torch.float64)
    torch.testing.assert_close(loss, (x @ w.T + b - y).square().mean())


def test_standard_output_holds_only_the_module(capfd):
    assert main([f"{__name__}:classifier"]) == 0
    assert "graph.conv2d" in str(graph_opt.Module.parse(capfd.readouterr().out))


def test_the_example_is_what_its_command_writes():
    flags = "--batch-size 16 --image-size 64 --num-classes 10 --micro-batches 4"
    assert main(["torchvision:resnet18", *flags.split(), "-o", "step.mlir"]) == 0
    assert (
        Path("step.mlir").read_bytes()
        == (ROOT / "examples/resnet18_step.mlir").read_bytes()
    )


@pytest.mark.parametrize(
    "flags, message",
    [
        (["torchvision:resnet5"], "the closest are resnet50"),
        (["model.onnx"], "is not torchvision:NAME, FILE.pt2 or module:function"),
        (["missing.pt2"], "No such file"),
        (["damaged.pt2"], "was not written by torch.export.save"),
        (["no_such_module:model"], "No module named 'no_such_module'"),
        ([f"{__name__}:absent"], "has no attribute 'absent'"),
        ([f"{__name__}:broken"], "KeyError: 'weights'"),
        (["builtins:list"], "must return (model, inputs"),
        ([f"{__name__}:regressor", "--image-size=8"], "only for torchvision"),
        ([*SMALL, "--micro-loss=sum"], "invalid choice"),
        ([*SMALL, "--image-size=4"], "cannot trace features.2"),
        ([*SMALL, "--batch-size=0"], "expected a positive integer"),
        ([*SMALL, "--inputs=./step.mlir"], "must name different files"),
        ([*SMALL, "--inputs=missing/x"], "cannot write missing/x: No such file"),
        ([*SMALL, "--inputs=x", "-o", "missing/y"], "cannot write missing/y"),
    ],
)
def test_bad_input_leaves_files_alone(flags, message, capfd):
    earlier = {"step.mlir": "earlier", "damaged.pt2": "not an archive"}
    for name, text in earlier.items():
        Path(name).write_text(text)
    assert main(["-o", "step.mlir", *flags]) == 1
    errors = capfd.readouterr().err
    assert message in errors
    assert "Traceback" not in errors
    assert {path.name: path.read_text() for path in Path().iterdir()} == earlier


def test_output_follows_a_link():
    Path("link.mlir").symlink_to("step.mlir")
    assert main([f"{__name__}:regressor", "-o", "link.mlir"]) == 0
    assert "graph.matmul" in Path("step.mlir").read_text()


def test_installed_command():
    command = [Path(sys.executable).with_name("graph-import"), "--dtype=f8", *SMALL]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 1
    assert finished.stderr.startswith("graph-import: error: argument --dtype")


def test_export_of_a_fixed_batch(capfd):
    torch.export.save(torch.export.export(*classifier()), "model.pt2")
    Path("model.pt2").rename("моя модель.pt2")
    flags = ["моя модель.pt2", "-o", "step.mlir", "--micro-batches=2"]
    assert main([*flags, "--batch-size=6"]) == 1
    assert "exported for other shapes" in capfd.readouterr().err
    # Its batch may be the whole one, or one micro-batch.
    for rows in 4, 8:
        assert main([*flags, f"--batch-size={rows}"]) == 0
        assert Path("step.mlir").read_text().count("graph.apply") == 2
        assert f"tensor<{rows}xi64> {{graph.batch}}" in Path("step.mlir").read_text()


def test_a_checkpoint_is_not_an_export(capfd):
    torch.save(classifier()[0].state_dict(), "model.pt2")
    assert main(["model.pt2"]) == 1
    assert "was not written by torch.export.save" in capfd.readouterr().err


def test_a_model_in_a_file_that_an_editor_has_left_unclean():
    lines = [
        "import torch",
        "def make():",
        "    model = torch.nn.Sequential()",
        "    model.add_module('слой 层', torch.nn.Linear(3, 2))",
        "    return model, torch.randn(4, 3)",
    ]
    Path("clean_model.py").write_bytes("\n".join([*lines, ""]).encode())
    Path("модель.py").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert main(["clean_model:make", "-o", "clean.mlir"]) == 0
    assert main(["модель:make", "-o", "мой шаг.mlir"]) == 0
    assert Path("мой шаг.mlir").read_bytes() == Path("clean.mlir").read_bytes()


def test_an_op_that_only_pytorch_runs_is_a_warning(capfd):
    assert main(["-o", "step.mlir", f"{__name__}:unmappable"]) == 0
    assert "fell back: aten.special_airy_ai.default in loss" in capfd.readouterr().err
    assert 'graph.prim "PyTorch"' in Path("step.mlir").read_text()
