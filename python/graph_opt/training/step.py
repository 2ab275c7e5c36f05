"""`TrainStep`: forward, backward, clipping and the update, as one program."""

import copy
import json
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import torch

from graph_opt._native import Error, Module
from graph_opt.compiled import Cache
from graph_opt.micro_batches import MicroBatches
from graph_opt.pytorch.batch import Batch
from graph_opt.report import Fallback, Remark
from graph_opt.training.job import join
from graph_opt.training.optimizer_state import load_optimizer, save_optimizer
from graph_opt.training.placement import Placement
from graph_opt.training.programs import Programs, Settings
from graph_opt.training.shape_history import ShapeHistory
from graph_opt.training.shards import like
from graph_opt.training.stages import Pipeline, Stages, check_call
from graph_opt.training.update import Update

if TYPE_CHECKING:
    from torch.distributed.device_mesh import DeviceMesh

_STATE_VERSION = 1


def _check_limits(autocast: object, memory_limit: object) -> None:
    if autocast not in (None, torch.bfloat16, torch.float16):
        raise Error(
            f"autocast must be torch.bfloat16 or torch.float16, not {autocast!r}"
        )
    is_number = isinstance(memory_limit, int | float) and 0 <= memory_limit < 2**63
    if memory_limit is not None and not is_number:
        raise Error(f"memory_limit must be a number of bytes, not {memory_limit!r}")


def _check_batch(batch: Batch) -> None:
    for name, tensor in batch.tensors.items():
        if tensor.grad_fn is not None or isinstance(tensor, torch.nn.Parameter):
            raise Error(
                f"{name} needs a gradient, which only the model's parameters get; "
                "detach it, or compute it in the model"
            )


class TrainStep:
    """Stands for the body of a training loop: `loss = step(**batch)`.

    `loss_fn(model, *args, **kwargs)` returns the scalar loss, or a tuple that starts
    with it. By default the model is called, and its output's `loss` is taken, or
    the output itself. The model and the optimizer's state are updated in place.

    `micro_batches`, `micro_loss` and `batch_dims` are as in `from_torch`, and `target`
    and `cache` as in `compile`. The default target is the parameters' device.

    With a `mesh`, each of its processes makes the same step and passes its own rows.
    The loss and the update are those of one process on all the rows. Each keeps only a
    part of the weights that `shard` gives a layout, as in `Module.shard`, and with
    `shard_optimizer` of all large ones. Their state is split likewise.

    The ranks of the mesh's "pp" form a pipeline, and all pass the same batch. `stages`
    is a count, or the modules at which stages 1, 2, ... begin. From the first call on,
    the parameters of other ranks' stages are on the meta device.
    """

    def __init__(
        self,
        model: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        loss_fn: Callable[..., Any] | None = None,
        *,
        micro_batches: int = 1,
        micro_loss: str | None = None,
        batch_dims: object = None,
        clip_grad_norm: float | None = None,
        autocast: torch.dtype | None = None,
        memory_limit: int | None = None,
        mesh: "DeviceMesh | None" = None,
        shard: Mapping[str, Any] | None = None,
        shard_optimizer: bool = False,
        stages: Stages = None,
        schedule: str | None = None,
        target: str | None = None,
        cache: Cache = True,
    ) -> None:
        if not isinstance(model, torch.nn.Module):
            raise Error(
                f"the model must be a torch.nn.Module, not {type(model).__name__}"
            )
        _check_limits(autocast, memory_limit)
        self.model, self.optimizer = model, optimizer
        self._batch_dims, self._clip_grad_norm = batch_dims, clip_grad_norm
        self._scales_loss = autocast == torch.float16
        self._parameters = list(model.parameters())
        self._update = self._make_update(self._parameters)
        if (shard or shard_optimizer) and mesh is None:
            raise Error(f"{'shard' if shard else 'shard_optimizer'} needs a mesh")
        self._job = job = join(mesh)
        self._placement = Placement(job, shard, bool(shard_optimizer))
        parts = MicroBatches(micro_batches, micro_loss, job.dp)
        limit = None if memory_limit is None else int(memory_limit)
        strategies = self._placement.strategies
        settings = Settings(
            loss_fn,
            parts,
            autocast,
            limit,
            target,
            cache,
            strategies,
            mesh is not None,
            Pipeline(job, stages, schedule),
        )
        self._programs = Programs(model, settings, job)
        self._turn = threading.RLock()
        options = {
            "micro_batches": micro_batches,
            "micro_loss": micro_loss,
            "autocast": autocast,
            "memory_limit": limit,
            "target": target,
            "shard": shard,
            "shard_optimizer": bool(shard_optimizer),
            "stages": stages,
            "schedule": schedule,
            "the optimizer": type(optimizer).__name__,
        }
        with job.agreeing():
            job.gather("making a step", None, {k: str(x) for k, x in options.items()})
            self._placement.place(model, optimizer)
        self._take_parameters()

    def _check_whole(self) -> None:
        if self._job.damage:
            raise Error(
                f"not all ranks have finished an update ({self._job.damage}); call "
                "load_state_dict on each"
            )

    def _make_update(self, parameters: Sequence[torch.Tensor]) -> Update:
        return Update(
            self.optimizer, parameters, self._clip_grad_norm, self._scales_loss
        )

    def _take_parameters(self) -> None:
        present = list(self.model.parameters())
        update = self._make_update(present)
        update.load_state_dict(self._update.state_dict())
        self._parameters, self._update = present, update
        self._programs.forget()

    def _follow_parameters(self) -> None:
        """The model may have got other parameters, as from a resized embedding."""
        if list(map(id, self.model.parameters())) != list(map(id, self._parameters)):
            self._placement.place(self.model, self.optimizer)
            self._take_parameters()

    def _cut_model(self, batch: Batch, trains: bool) -> None:
        foreign = self._programs.find_foreign(batch, self._update if trains else None)
        self._placement.drop_foreign(self.model, self.optimizer, foreign)
        self._take_parameters()

    def _gather_stages(self, value: Any) -> list[Any]:
        if not self._placement.is_cut:
            return [value]
        with self._job.agreeing():
            return self._job.gather("saving", value)

    def _run(self, trains: bool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        with self._turn:
            with self._job.agreeing():
                self._check_whole()
                batch = Batch(args, None, kwargs)
                if self._batch_dims is not None:
                    batch.set_dims(self.model, self._batch_dims)
                if trains:
                    _check_batch(batch)
                if self._job.pp > 1:
                    check_call(batch, self.optimizer if trains else None)
                self._follow_parameters()
                self._placement.check_values(self.model, self.optimizer)
                if self._job.pp > 1 and not self._placement.is_cut:
                    self._cut_model(batch, trains)
                update = self._update if trains else None
                run = self._programs.prepare(self._parameters, batch, update)
            return run()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        """Trains on one batch, and returns what `loss_fn` does, detached."""
        return self._run(True, args, kwargs)

    def evaluate(self, /, *args: Any, **kwargs: Any) -> Any:
        """The forward pass and the loss alone, in the model's present mode."""
        return self._run(False, args, kwargs)

    def synchronize(self) -> None:
        """Waits for the calls on a GPU, and raises if one has met bad data."""
        with self._turn:
            self._programs.wait()

    def state_dict(self) -> dict[str, Any]:
        """All that a run needs to go on, with the same results, in another process.

        It suits `torch.distributed.checkpoint`, and without shards or stages
        `torch.save`. All ranks of a pipeline must call it, and each gets its stages.
        """
        self.synchronize()
        self._check_whole()
        optimizer, contents = save_optimizer(
            self.model, self.optimizer, self._gather_stages
        )
        histories = self._programs.histories.items()
        weights = self.model.state_dict()
        for name in [k for k, x in weights.items() if getattr(x, "is_meta", False)]:
            del weights[name]
        return {
            "version": _STATE_VERSION,
            "model": weights,
            "optimizer": optimizer,
            "contents": contents,
            "update": self._update.state_dict(),
            "random": torch.get_rng_state(),
            # They choose the program, and so the order in which it rounds.
            "shapes": json.dumps({key: asdict(history) for key, history in histories}),
        }

    def full_state_dict(self) -> dict[str, Any]:
        """A copy of the model's `state_dict()`, unsharded. All ranks must call it."""
        self.synchronize()
        with self._job.agreeing():
            self._check_whole()
            state = self.model.state_dict(keep_vars=True)
        return self._placement.copy_whole(state)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if state.get("version") != _STATE_VERSION:
            raise Error("this is not the state_dict() of a TrainStep of this release")
        with self._turn:
            present, weights = self.model.state_dict(), copy.copy(state["model"])
            weights.update({k: like(x, present.get(k)) for k, x in weights.items()})
            weights.update(
                {k: x for k, x in present.items() if getattr(x, "is_meta", False)}
            )
            for name in (name for name in present if name not in weights):
                raise Error(
                    f"this state lacks {name}; that of a pipeline must be saved by "
                    "all ranks, with torch.distributed.checkpoint"
                )
            load_optimizer(
                self.model, self.optimizer, state["optimizer"], state["contents"]
            )
            self.model.load_state_dict(weights)
            self._update.load_state_dict(state["update"])
            torch.set_rng_state(state["random"].cpu())
            shapes = json.loads(state["shapes"]).items()
            self._programs.load({key: ShapeHistory.from_json(x) for key, x in shapes})
            self._job.damage = None

    @property
    def compilations(self) -> int:
        return self._programs.compilations

    @property
    def peak_bytes(self) -> int:
        """The most memory that a call has held, gradients included."""
        return self._programs.peak_bytes

    @property
    def grad_norm(self) -> torch.Tensor | None:
        """The last call's norm of the gradients, before `clip_grad_norm` cut it."""
        return self._update.grad_norm

    @property
    def module(self) -> Module | None:
        """The last call's program, before any optimization."""
        last = self._programs.last
        return last.module if last else None

    @property
    def fallbacks(self) -> list[Fallback]:
        """The ops of the last call that PyTorch ran."""
        last = self._programs.last
        return list(last.findings.fallbacks) if last else []

    @property
    def remarks(self) -> list[Remark]:
        """What the passes did and declined to do in the last call's program."""
        last = self._programs.last
        return last.findings.remarks + last.program.remarks if last else []
