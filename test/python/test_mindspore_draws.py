"""MindIR's random ops take one key, and what it recomputes stays recomputed."""

import numpy as np
import pytest
from mindspore_exports import SIDE, Export, run_in_mindspore

import graph_opt


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("draws")
    run_in_mindspore(SIDE / "export.py", made, "draws", folder=made)
    return made


@pytest.mark.parametrize("name", ["recomputed", "recomputed_lazily"])
def test_recomputed_dropout_keeps_its_masks(folder, name):
    module = Export(folder, name).load()
    x = np.random.default_rng(0).standard_normal((16, 8), np.float32)
    run, losses = graph_opt.compile(module), []
    for _ in range(2):
        loss, *gradients = run(*module.weights, x)
        losses.append(loss)
        # Scaling a weight scales the loss alike, as long as the masks stay.
        weights = dict(zip(module.weight_names, module.weights, strict=True))
        names = [f"net.{n}.{part}.weight" for n in "01" for part in ("widen", "narrow")]
        for weight, gradient in zip(map(weights.get, names), gradients, strict=True):
            assert (weight * gradient).sum() == pytest.approx(loss, abs=1e-4)
    assert losses[0] != losses[1]


def test_recomputation_survives(folder):
    """The last block waits for a gradient that is a constant."""
    module = Export(folder, "recomputed").load()
    module.run_passes("graph-optimize,graph-convert-closures,canonicalize,cse")
    text = str(module)
    assert text.count("graph.relu ") == text.count("graph.random_uniform") == 4


def test_each_use_of_a_generator_has_numbers_of_its_own(folder):
    module = Export(folder, "generators").load()
    assert str(module).count("graph.next_seed") == 1
    run, draws = graph_opt.compile(module), []
    for seed in 1, 2, 1:
        run.seed(seed)
        draws.append(np.stack(run(np.zeros(2000, np.float32), np.array(9))))
    np.testing.assert_array_equal(draws[0], draws[2])
    assert np.abs(np.corrcoef(np.concatenate(draws[:2])) - np.eye(8)).max() < 0.1
    assert draws[0].mean(1) == pytest.approx([0.5, 0.5, 0, 0], abs=0.2)
    # The sum of nine trips would have a deviation of 9 if they drew alike.
    assert draws[0].std(1) == pytest.approx([12**-0.5, 12**-0.5, 1, 3], rel=0.1)
