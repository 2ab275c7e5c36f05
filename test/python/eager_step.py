"""The training step in eager PyTorch, which imported steps are compared with."""

import copy

import torch
import torch.nn.functional as F
from torch.nn.modules.batchnorm import _BatchNorm
from torch.utils._pytree import tree_map

import graph_opt


def eager_step(model, inputs, target, loss_fn=F.cross_entropy, micro_batches=1):
    """Gives what the compiled step should. The model is not changed.

    Micro-batches matter only to batch norm, so only then is the model run in parts.
    """
    model = copy.deepcopy(model)
    has_norm = any(isinstance(m, _BatchNorm) and m.training for m in model.modules())
    if has_norm and micro_batches > 1:
        parts = zip(*(x.tensor_split(micro_batches) for x in inputs), strict=True)
        outputs = [model(*part) for part in parts]
        output = tree_map(lambda *pieces: torch.cat(pieces), *outputs)
    else:
        output = model(*inputs)
    loss = loss_fn(output, target)
    if loss.requires_grad:
        loss.backward()
    gradients = [p.grad for p in model.parameters()]
    return (loss.detach(), *gradients, *(buffer.detach() for buffer in model.buffers()))


def run_step(module, model, inputs, target, device="reference", optimize=False):
    run = graph_opt.compile(module, target=device, optimize=optimize)
    return run(*model.parameters(), *model.buffers(), *inputs, target)


def assert_matches_eager(
    model, inputs, target, loss_fn=F.cross_entropy, micro_batches=1
):
    """Compares an f64 step element by element, on the reference target."""
    module = graph_opt.from_torch(model, inputs, target, loss_fn, micro_batches)
    actual = run_step(module, model, inputs, target)
    expected = eager_step(model, inputs, target, loss_fn, micro_batches)
    torch.testing.assert_close(actual, expected, rtol=1e-10, atol=1e-11)
    return module


def distance(actual, expected):
    """The relative L2 difference over all the tensors."""
    pairs = list(zip(actual, expected, strict=True))
    assert all((a is None) == (e is None) for a, e in pairs)
    pairs = [(a, e) for a, e in pairs if e is not None]
    assert all(a.shape == e.shape for a, e in pairs)
    error = sum((a.double() - e.double()).square().sum() for a, e in pairs)
    return (error / sum(e.double().square().sum() for e in expected)).sqrt().item()
