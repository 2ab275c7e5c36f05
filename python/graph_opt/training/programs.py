"""Finds the program that serves a call, and compiles one if there is none."""

import operator
import re
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch

from graph_opt._native import Error, Module
from graph_opt.compiled import Cache, CompiledModule, compile_rank
from graph_opt.micro_batches import MicroBatches
from graph_opt.primitives.handler import is_from_primitive
from graph_opt.pytorch.batch import Batch, Call
from graph_opt.pytorch.containers import holds_tensors
from graph_opt.pytorch.decomposer import tracing_lock
from graph_opt.pytorch.dynamic_shapes import FreeShapes
from graph_opt.pytorch.objective import Objective, own_loss
from graph_opt.pytorch.step import Findings, StepImporter
from graph_opt.training.assumptions import (
    Assumptions,
    Reads,
    describe,
    describe_tensors,
    recording_reads,
)
from graph_opt.training.job import Job
from graph_opt.training.rank_batches import borrow_random_state, gather_shapes
from graph_opt.training.shape_history import ShapeHistory, Shapes, enclose, shapes_of
from graph_opt.training.shards import own_part
from graph_opt.training.splitting import Splitting
from graph_opt.training.stages import Pipeline, StageProgram
from graph_opt.training.sync_norm import synchronize_norms
from graph_opt.training.update import Update
from graph_opt.training.variant import Runner, Variant, fits

_KEPT_PROGRAMS = 32
_SUSPICIOUS_COMPILATIONS = 8
_USUAL_CAUSES = (
    "does the model fix a size that varies, or does a Python number change from call "
    "to call? Pass such a number as a tensor"
)
_LEAST_LIMIT = re.compile(r"the least that can be is (\d+) bytes")
# A plan saves less than the weights that it drops, as it must gather some.
_FIRST_MARGIN = 1.25
_Lowered = tuple[Module, CompiledModule, Runner, int]
_Imported = tuple[Module, Findings, Reads]


@dataclass(frozen=True)
class Settings:
    loss_fn: Callable[..., Any] | None
    parts: MicroBatches
    autocast: torch.dtype | None
    memory_limit: int | None
    target: str | None
    cache: Cache
    strategies: Mapping[str, Any]
    has_mesh: bool
    pipeline: Pipeline

    def compute(self, model: Any, forward: Callable[..., Any], call: Call) -> Any:
        if self.has_mesh:
            synchronize_norms(model, self.parts)
        if self.loss_fn is not None:
            return self.loss_fn(model, *call.inputs, **call.keywords)
        return own_loss(forward(*call.inputs, **call.keywords))


class _OverLimitError(Error):
    def __init__(self, limit: int, least: int) -> None:
        super().__init__(
            f"the memory limit of {limit} bytes cannot be met; the least that can be "
            f"is {least} bytes"
        )
        self.excess = least - limit


@dataclass(eq=False)
class _Entry:
    key: Hashable
    assumptions: Assumptions
    variant: Variant
    # The sizes that it is planned for.
    largest: tuple[int, ...]


@dataclass
class _Request:
    batch: Batch
    update: Update | None
    device: torch.device
    history: ShapeHistory
    # All that a program depends on, but for the shapes and the assumptions.
    key: Hashable
    # The program must serve the batch of each rank.
    each_shapes: tuple[Shapes, ...]

    @property
    def shapes(self) -> Shapes:
        return enclose(self.each_shapes)

    @property
    def wants_static(self) -> bool:
        return len(self.each_shapes) == 1 and self.history.wants_static(self.shapes)


def _evaluate(
    updated: Sequence[int], program: CompiledModule, arguments: Sequence[torch.Tensor]
) -> Sequence[torch.Tensor]:
    loss, *rest = (x for x in program(*arguments) if x is not None)
    with torch.no_grad():
        for position, new in zip(updated, rest, strict=False):
            arguments[position].copy_(new)
    return [loss, *rest[len(updated) :]]


def _describe_call(batch: Batch, device: torch.device) -> Hashable:
    leaves = (
        (x.dtype, x.dim(), x.requires_grad) if torch.is_tensor(x) else describe(x)
        for x in batch.leaves
    )
    is_autocast = torch.is_autocast_enabled(device.type)
    ambient = is_autocast and torch.get_autocast_dtype(device.type)
    return batch.structure, *leaves, ambient, torch.get_default_dtype()


def _check_traceable(batch: Batch, model: torch.nn.Module) -> None:
    for leaf in batch.leaves:
        if holds_tensors(leaf):
            raise Error(
                f"a {type(leaf).__name__} in the batch holds tensors; pass them in "
                "a dict, a tuple, a list or a dataclass"
            )
    for name, parameter in model.named_parameters():
        if getattr(parameter, "_post_accumulate_grad_hooks", None):
            raise Error(f"{name} has a hook that reads .grad, which a step never sets")


class Programs:
    def __init__(self, model: torch.nn.Module, settings: Settings, job: Job) -> None:
        self._model, self._settings, self._job = model, settings, job
        # The most recently used comes first.
        self._entries: list[_Entry] = []
        # The free sizes that could not be imported, and why.
        self._refused: dict[Hashable, str] = {}
        # The keys whose largest sizes, taken together, pass the memory limit.
        self._planned_apart: set[Hashable] = set()
        self.histories: dict[str, ShapeHistory] = {}
        self.last: Variant | None = None
        self.compilations = self.peak_bytes = self._loads = self._brief = 0

    def forget(self) -> None:
        self._entries.clear()

    def load(self, histories: dict[str, ShapeHistory]) -> None:
        self.histories = histories
        self._loads += 1

    def wait(self) -> None:
        for entry in self._entries:
            entry.variant.program.wait()

    def prepare(
        self, parameters: Sequence[torch.Tensor], batch: Batch, update: Update | None
    ) -> Callable[[], object]:
        """What runs the step. Without `update`, that only evaluates."""
        state = [*parameters, *self._model.buffers()]
        tensors = list(batch.tensors.values())
        kind, request = self._make_request(state, batch, update)
        random_state = borrow_random_state(self._job)
        variant = self._choose(request)
        if update and update.loss_scale is not None:
            state.append(update.loss_scale)

        def run() -> object:
            with (
                self._job.running(bool(update or variant.findings.updated)),
                torch.random.fork_rng([], enabled=random_state is not None),
            ):
                if random_state is not None:
                    torch.set_rng_state(random_state)
                returned = self._run(variant, list(map(own_part, state)), tensors)
            self.histories[kind] = request.history
            return returned

        return run

    def find_foreign(self, batch: Batch, update: Update | None) -> set[int]:
        """Cuts the step, and lists the parameters that other pipeline ranks hold."""
        parameters = list(self._model.parameters())
        _, request = self._make_request(
            [*parameters, *self._model.buffers()], batch, update
        )
        _check_traceable(batch, self._model)
        cut = self._divide(self._import_any(request)[0][0], self._brief)
        foreign = self._settings.pipeline.select(cut)[1]
        names = [name for name, _ in self._model.named_buffers()]
        for number in foreign - set(range(len(parameters))):
            raise Error(
                f"{names[number - len(parameters)]} is updated like an optimizer's "
                "state, so only one rank of a pipeline would have it"
            )
        return foreign

    def _make_request(
        self, state: Sequence[torch.Tensor], batch: Batch, update: Update | None
    ) -> tuple[str, _Request]:
        present = (x for x in (*state, *batch.tensors.values()) if not x.is_meta)
        device = next((x.device for x in present), torch.device("cpu"))
        ranks = [(name, x.dim()) for name, x in batch.tensors.items()]
        kind = f"{'train' if update else 'evaluate'} {ranks}"
        each_shapes = self._gather_shapes(batch, update)
        history = self.histories.get(kind)
        for shapes in each_shapes:
            history = history.after(shapes) if history else ShapeHistory.start(shapes)
        assert history
        key = (
            update and update.signature(),
            describe_tensors(state),
            _describe_call(batch, device),
            update is None,
        )
        return kind, _Request(batch, update, device, history, key, each_shapes)

    def _gather_shapes(self, batch: Batch, update: Update | None) -> tuple[Shapes, ...]:
        if self._job.ranks == 1:
            return (shapes_of(batch),)
        doing = "training" if update else "evaluating"
        same = update.list_hyperparameters() if update else {}
        same["how often load_state_dict was called"] = str(self._loads)
        is_mean = self._settings.parts.loss is not None
        return gather_shapes(self._job, batch, doing, same, is_mean)

    def _choose(self, request: _Request) -> Variant:
        found = self._find(request)
        variant = found or self._compile(request)
        if self._job.ranks == 1:
            return variant
        digests, were_found, briefs = zip(
            *self._job.gather(
                "choosing a program", [variant.digest, bool(found), variant.brief]
            ),
            strict=True,
        )
        # An older program may be planned for other sizes than a new one, and on
        # another machine a plan may need more memory.
        if len(set(digests)) > 1 and (any(were_found) or len(set(briefs)) > 1):
            self._brief = max(briefs)
            if found or variant.brief < self._brief:
                variant = self._compile(request)
            digests = tuple(self._job.gather("compiling", variant.digest))
        for rank, digest in enumerate(digests):
            if digest != digests[0]:
                raise Error(
                    f"ranks 0 and {rank} have traced different steps; their models, "
                    "modes, loss functions and Python arguments must be the same"
                )
        return variant

    def _run(
        self,
        variant: Variant,
        state: Sequence[torch.Tensor],
        tensors: Sequence[torch.Tensor],
    ) -> object:
        before, self.last = self.last, variant
        if before and before is not variant:
            before.program.release_memory()
        random_state = torch.get_rng_state()
        try:
            returned = variant.run(state, tensors)
        except Error:
            torch.set_rng_state(random_state)
            raise
        except Exception as error:
            if not is_from_primitive(error):
                raise
            torch.set_rng_state(random_state)
            raise Error(f"{error} ({error.__notes__[0]})") from error
        held = variant.program.peak_bytes + variant.result_bytes
        self.peak_bytes = max(self.peak_bytes, held)
        return returned

    def _find(self, request: _Request) -> Variant | None:
        static = request.wants_static
        for entry in self._entries:
            if (
                (entry.variant.is_static or not static)
                and entry.variant.serves(request.each_shapes)
                and entry.key == request.key
                and entry.assumptions.hold()
            ):
                self._entries.remove(entry)
                self._entries.insert(0, entry)
                return entry.variant
        return None

    def _compile(self, request: _Request) -> Variant:
        _check_traceable(request.batch, self._model)
        own = replace(request, history=request.history.at_most(request.shapes))
        if self._settings.memory_limit is None or own.history == request.history:
            return self._build(request)
        # Batches of many short rows and of a few long ones fit only apart.
        if request.key not in self._planned_apart:
            with suppress(Error):
                return self._build(request)
        variant = self._build(own)
        self._planned_apart.add(request.key)
        return variant

    def _make_program(
        self, module: Module, device: torch.device, beside: int
    ) -> CompiledModule:
        """The memory limit also covers the bytes `beside` the program."""
        settings = self._settings
        target, limit = settings.target or device.type, settings.memory_limit
        left = None if limit is None else max(limit - beside, 0)
        options = {"target": target, "optimize": True, "ranks": 1, "per_rank": False}
        options |= {"cache": settings.cache, "memory_limit": left}
        module, foreign = settings.pipeline.select(module)
        try:
            with torch.cuda.device(device if device.type == "cuda" else -1):
                program = compile_rank(module, self._job.communicator, options)
        except Error as error:
            if limit is None or not (least := _LEAST_LIMIT.search(str(error))):
                raise
            raise _OverLimitError(limit, int(least[1]) + beside) from None
        return StageProgram(program, foreign, device) if foreign else program

    def _lower(self, request: _Request, module: Module, findings: Findings) -> _Lowered:
        runner: Runner = partial(_evaluate, findings.updated)
        beside = 0
        if request.update:
            plan = request.update.attach(module, findings.scale_argument)
            module, runner, beside = plan.module, plan.run, plan.result_bytes
        return (
            module,
            self._make_program(module, request.device, beside),
            runner,
            beside,
        )

    def _make_splitting(self) -> Splitting:
        parameters = list(self._model.parameters())
        return Splitting(parameters, self._job, self._settings.strategies)

    def _divide(self, whole: Module, brief: int) -> Module:
        pipeline = self._settings.pipeline
        return pipeline.cut(
            self._make_splitting().apply(pipeline.mark(whole), brief),
            len(list(self._model.parameters())),
            self._settings.memory_limit,
        )

    def _lower_within_limit(
        self, request: _Request, whole: Module, findings: Findings
    ) -> _Lowered:
        """Makes weights brief, as far as recomputing activations is not enough."""
        splitting = self._make_splitting()
        brief, margin = self._brief, _FIRST_MARGIN
        while True:
            try:
                lowered = self._lower(request, self._divide(whole, brief), findings)
            except _OverLimitError as error:
                more = splitting.count_brief(brief, int(error.excess * margin))
                # The ranks of a pipeline would each settle on another count.
                if self._job.pp > 1:
                    raise Error(
                        f"on pipeline rank {self._job.pipeline_rank}, {error}"
                    ) from None
                if more <= brief:
                    raise Error(str(error)) from None
                brief, margin = more, 2 * margin
            else:
                self._brief = brief
                return lowered

    def _import_any(self, request: _Request) -> tuple[_Imported, bool]:
        """And whether it has dynamic sizes."""
        imported = None if request.wants_static else self._import_dynamic(request)
        return imported or self._import(request, None), imported is not None

    def _build(self, request: _Request) -> Variant:
        (whole, findings, reads), is_dynamic = self._import_any(request)
        module, program, runner, beside = self._lower_within_limit(
            request, whole, findings
        )
        serves = self._choose_shapes(request, findings if is_dynamic else None)
        variant = Variant(
            module,
            program,
            findings,
            runner,
            serves,
            not is_dynamic,
            beside,
            self._brief,
        )
        assumptions = Assumptions(reads, self._settings.loss_fn)
        largest = request.history.largest
        self._keep(request, _Entry(request.key, assumptions, variant, largest))
        self.compilations += 1
        if self.compilations == _SUSPICIOUS_COMPILATIONS:
            cause = next(iter(self._refused.values()), _USUAL_CAUSES)
            message = f"the step has been compiled {self.compilations} times: {cause}"
            warnings.warn(message, RuntimeWarning, stacklevel=7)
        return variant

    def _import_dynamic(self, request: _Request) -> _Imported | None:
        """With as many free sizes as the model and the mappings allow."""
        has_peers, keys = self._job.dp > 1, []
        for only_rows in (False, True):
            free = request.history.free(
                request.batch, request.shapes, only_rows, has_peers
            )
            names = tuple(getattr(n, "name", n) for s in free.shapes for n in s)
            keys.append(key := (request.key, names))
            if key in self._refused:
                continue
            try:
                imported = self._import(request, free)
            except Error as error:
                self._refused[key] = str(error)
                continue
            if self._choose_shapes(request, imported[1])(request.each_shapes):
                return imported
        if not has_peers:
            return None
        raise Error(
            self._refused.get(keys[0])
            or "no one trace of the model holds for the batches of all ranks, whose "
            f"shapes are {', '.join(map(str, request.each_shapes))}"
        )

    def _import(self, request: _Request, free: FreeShapes | None) -> _Imported:
        settings, update = self._settings, request.update
        objective = Objective(
            settings.compute,
            settings.loss_fn,
            settings.autocast,
            has_gradients=update is not None,
            takes_scale=update is not None and update.loss_scale is not None,
            device=request.device,
            is_live=True,
        )
        importer = StepImporter(
            self._model, request.batch, objective, free, settings.parts
        )
        with tracing_lock, recording_reads() as reads:
            module = importer.module()
        return module, importer.findings, reads

    def _choose_shapes(
        self, request: _Request, findings: Findings | None
    ) -> Callable[[tuple[Shapes, ...]], bool]:
        """Without findings, the program is static."""
        if findings is None:
            return partial(operator.eq, request.each_shapes)
        parts, largest = self._settings.parts, request.history.largest
        is_limited = self._settings.memory_limit is not None

        def serves(each: tuple[Shapes, ...]) -> bool:
            sizes = (size for shape in enclose(each) for size in shape)
            if is_limited and any(map(int.__gt__, sizes, largest)):
                return False
            return fits(findings, parts, each)

        return serves

    def _keep(self, request: _Request, new: _Entry) -> None:
        """A program that has a successor goes."""
        history = request.history
        if not new.variant.is_static and new.variant.serves((history.first,)):
            self._entries = [
                entry
                for entry in self._entries
                if entry.key != new.key
                or not entry.variant.serves((history.first,))
                or (entry.variant.is_static and history.is_regular)
                or any(map(int.__gt__, entry.largest, new.largest))
                or not entry.assumptions.hold()
            ]
        self._entries = [new, *self._entries[: _KEPT_PROGRAMS - 1]]
