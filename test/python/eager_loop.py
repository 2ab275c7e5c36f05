"""The loop body that TrainStep stands for, and how to compare the two."""

import copy
from contextlib import nullcontext

import torch
from torch.nn.modules.batchnorm import _BatchNorm
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_map, tree_map_only

from graph_opt.training.shards import whole


class EagerStep:
    """Micro-batches matter only to batch norm, which is then run on the parts."""

    def __init__(
        self,
        model,
        optimizer,
        loss_fn=None,
        *,
        micro_batches=1,
        clip_grad_norm=None,
        autocast=None,
    ):
        self.model, self.optimizer, self.loss_fn = model, optimizer, loss_fn
        self.clip, self.autocast = clip_grad_norm, autocast
        has_norm = any(isinstance(m, _BatchNorm) for m in model.modules())
        self.parts = micro_batches if has_norm else 1
        self.device = next(model.parameters()).device.type
        self.scaler = torch.amp.GradScaler(
            self.device, enabled=autocast == torch.float16
        )

    def loss(self, *args, **kwargs):
        if self.loss_fn:
            return self.loss_fn(self.model, *args, **kwargs)
        output = self.model(*args, **kwargs)
        return getattr(output, "loss", output)

    def loss_in_parts(self, **batch):
        splits = [x.tensor_split(self.parts) for x in batch.values()]
        parts = [part for part in zip(*splits, strict=True) if len(part[0])]
        losses = [
            len(p[0]) * self.loss(**dict(zip(batch, p, strict=True))) for p in parts
        ]
        return sum(losses) / sum(len(part[0]) for part in parts)

    def __call__(self, *args, **kwargs):
        with torch.autocast(self.device, self.autocast, self.autocast is not None):
            compute = self.loss_in_parts if self.parts > 1 else self.loss
            loss = compute(*args, **kwargs)
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimizer)
        if self.clip is not None:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.clip)
        self.scaler.step(self.optimizer)
        self.scaler.update()
        self.model.zero_grad()
        return loss.detach()


class InDouble(TorchFunctionMode):
    """Keeps a model from narrowing its norms and its loss to f32."""

    def __torch_function__(self, func, types, args=(), kwargs=None):
        args, kwargs = tree_map(
            lambda x: torch.float64 if x is torch.float32 else x, (args, kwargs or {})
        )
        func = torch.Tensor.double if func is torch.Tensor.float else func
        return func(*args, **kwargs)


def converted(batch, dtype):
    return tree_map_only(
        torch.Tensor, lambda x: x.to(dtype) if x.is_floating_point() else x, batch
    )


def moved(tensors, device):
    return tree_map_only(torch.Tensor, lambda x: x.to(device), tensors)


def adamw(model):
    """The large eps keeps noise in a gradient of 0 from becoming a full step."""
    return torch.optim.AdamW(model.parameters(), lr=3e-3, eps=1e-4, weight_decay=0.1)


def train(kind, original, batches, dtype, device="cpu", **options):
    """The step, and by name each loss, change of a weight, buffer and state."""
    model, batches = copy.deepcopy(original).to(device, dtype), moved(batches, device)
    before = {name: x.detach().clone() for name, x in model.named_parameters()}
    optimizer = adamw(model)
    step = kind(model, optimizer, clip_grad_norm=0.5, **options)
    results = {"losses": torch.stack([step(**converted(b, dtype)) for b in batches])}
    for name, parameter in model.named_parameters():
        assert parameter.grad is None
        results[f"change/{name}"] = whole(parameter.detach()) - before[name]
        for key, state in optimizer.state.get(parameter, {}).items():
            results[f"{key}/{name}"] = whole(state)
    results |= {f"buffer/{name}": x for name, x in model.named_buffers()}
    return step, moved(results, "cpu")


def train_exactly(original, batches, is_narrow=True, **options):
    """In f64 throughout, or without `is_narrow` wherever the model lets it be."""
    model = copy.deepcopy(original)
    if hasattr(getattr(model, "config", None), "num_local_experts"):
        model.set_experts_implementation("eager")  # Grouped products lack f64.
    if getattr(model, "is_gradient_checkpointing", False):
        model.gradient_checkpointing_disable()  # It would recompute outside the mode.
    with InDouble() if is_narrow else nullcontext():
        return train(EagerStep, model, batches, torch.float64, **options)[1]


def distances(actual, exact):
    """Each result's relative error. One that cancels to 0 has its kind's scale."""
    assert actual.keys() == exact.keys()
    sizes = {name: x.double().square().mean().sqrt() for name, x in exact.items()}
    found = {}
    for name, x in exact.items():
        kind = name.partition("/")[0]
        largest = max(size for other, size in sizes.items() if other.startswith(kind))
        scale = sizes[name] if sizes[name] > 1e-6 * largest else largest
        error = (actual[name].double() - x.double()).square().mean().sqrt()
        found[name] = float(error / scale) if error else 0.0
    return found
