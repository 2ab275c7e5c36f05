"""What data parallelism does to a whole network, and what it tells its user."""

import json
import re

import pytest
import safetensors.torch
import torch
import torchvision
from checkout import GRAPH_RUN, succeed

import graph_opt


def mobilenet(batch, size):
    torch.manual_seed(0)
    model = torchvision.models.mobilenet_v2(num_classes=10, dropout=0.0)
    images, labels = torch.randn(batch, 3, size, size), torch.randint(10, (batch,))
    tensors = *model.parameters(), *model.buffers(), images, labels
    return graph_opt.from_torch(model, (images,), labels), [t.detach() for t in tensors]


def test_check_passes_a_network_whose_rounding_is_chaotic(tmp_path):
    step, inputs = mobilenet(4, 32)
    program, file = tmp_path / "step.mlir", tmp_path / "inputs.safetensors"
    program.write_text(str(step))
    safetensors.torch.save_file({str(i): t for i, t in enumerate(inputs)}, file)
    check = "--check=step-parallel{devices=2}"
    assert "rounding explains" in succeed(GRAPH_RUN, program, f"--inputs={file}", check)


def test_each_of_two_ranks_needs_about_half_the_memory():
    """One device needs 72 MiB, and a rank's gradients 9 beside half of that."""
    step, inputs = mobilenet(8, 128)
    run = graph_opt.compile(step, ranks=2)
    run(*inputs)
    assert run.peak_bytes < 46 * 2**20

    step.run_passes("step-parallel{devices=2}")
    for op in "batch_norm", "batch_norm_grad":
        assert len(re.findall(rf"graph\.{op} ", str(step))) == 52


@pytest.mark.parametrize("rows", [2, 64])
def test_statistics_of_ranks_with_a_large_mean(rows):
    """With two rows, a rank's own variance is that of one element."""
    torch.manual_seed(0)
    norm = torch.nn.BatchNorm1d(5, momentum=1.0)
    x, y = 300 + torch.randn(rows, 5), torch.randint(5, (rows,))
    run = graph_opt.compile(graph_opt.from_torch(norm, (x,), y), ranks=2)
    *_, mean, variance, _ = run(*norm.parameters(), *norm.buffers(), x, y)
    torch.testing.assert_close(mean, x.mean(0))
    torch.testing.assert_close(variance, x.double().var(0).float(), rtol=1e-4, atol=0)


def linear_step(rows=8):
    x, y = torch.zeros(rows, 4), torch.zeros(rows, dtype=torch.long)
    return graph_opt.from_torch(torch.nn.Linear(4, 3), (x,), y)


def test_compile_warns_of_devices_that_repeat_work(tmp_path):
    for is_cached in False, True:
        with pytest.warns(RuntimeWarning, match="batch of 1 .* 1 part for 5 devices"):
            run = graph_opt.compile(linear_step(1), ranks=5, cache=tmp_path)
        assert run.from_cache == is_cached


def test_error_names_the_strategy_file(tmp_path):
    file = tmp_path / "mesh.json"
    file.write_text(json.dumps({"version": 1, "mesh": {"dp": 2}}))
    with pytest.raises(graph_opt.Error, match=r"mesh\.json: error: .* pairs"):
        linear_step().load_strategies(file)
