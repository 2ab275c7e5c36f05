"""Makes a PyTorch optimizer's update a part of a step."""

from collections.abc import Hashable, Mapping, Sequence
from numbers import Real

import torch
from torch.optim.optimizer import (
    _global_optimizer_post_hooks,
    _global_optimizer_pre_hooks,
)

from graph_opt._native import Error, Module
from graph_opt.training.loss_scale import LossScale
from graph_opt.training.plan import (
    CompiledUpdatePlan,
    OwnStepPlan,
    Plan,
    Settings,
    TrainedGroup,
)
from graph_opt.training.rules import Rule, check_supported, choose_rules


class Update:
    """Unscaling, clipping and the optimizer's step, for a model's `parameters`."""

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        parameters: Sequence[torch.Tensor],
        clip_grad_norm: float | None = None,
        scales_loss: bool = False,
    ) -> None:
        check_supported(optimizer)
        limit: object = clip_grad_norm
        if limit is not None and (
            isinstance(limit, bool)
            or not isinstance(limit, Real)
            or not float(limit) > 0
        ):
            raise Error(f"clip_grad_norm must be a positive number, not {limit!r}")
        scaling = LossScale() if scales_loss else None
        self._settings = Settings(optimizer, list(parameters), clip_grad_norm, scaling)
        self._list_members()

    def _list_members(self) -> list[list[int]]:
        """For each of the optimizer's groups, its places among the parameters."""
        optimizer = self._settings.optimizer
        places = {id(p): number for number, p in enumerate(self._settings.parameters)}
        for index, group in enumerate(optimizer.param_groups):
            for number, parameter in enumerate(group["params"]):
                if id(parameter) not in places:
                    names = group.get("param_names")
                    raise Error(
                        f"parameter {names[number] if names else number} in group "
                        f"{index} of {type(optimizer).__name__}, of shape "
                        f"{list(parameter.shape)}, is not one of the model's"
                    )
        return [[places[id(p)] for p in g["params"]] for g in optimizer.param_groups]

    def _choose_rules(self) -> tuple[Rule, ...] | None:
        """A hook before the step may read .grad, and one after it skips overflows."""
        optimizer = self._settings.optimizer
        before = optimizer._optimizer_step_pre_hooks or _global_optimizer_pre_hooks
        after = optimizer._optimizer_step_post_hooks or _global_optimizer_post_hooks
        if before or (after and self._settings.scaling):
            return None
        return choose_rules(optimizer)

    def signature(self) -> Hashable:
        """A plan serves for as long as this stays the same."""
        settings = self._settings
        groups = settings.optimizer.param_groups
        return (
            self._choose_rules(),
            tuple(tuple(map(id, group["params"])) for group in groups),
            settings.max_norm is not None,
            settings.scaling is not None,
        )

    def list_hyperparameters(self) -> dict[str, str]:
        """The numbers among them, and the limit of clipping."""
        listed = {"clip_grad_norm": str(self._settings.max_norm)}
        for index, group in enumerate(self._settings.optimizer.param_groups):
            for key, value in group.items():
                values = value if isinstance(value, tuple) else (value,)
                if all(isinstance(x, Real | torch.Tensor) for x in values):
                    numbers = (x.tolist() if torch.is_tensor(x) else x for x in values)
                    listed[f"{key} of group {index}"] = ", ".join(map(str, numbers))
        return listed

    @property
    def loss_scale(self) -> torch.Tensor | None:
        """What the step is to multiply its gradients by."""
        if not (scaling := self._settings.scaling):
            return None
        scaling.move_to(self._settings.device)
        return scaling.scale

    @property
    def grad_norm(self) -> torch.Tensor | None:
        """The norm of the last call's gradients before clipping, if there is any."""
        return self._settings.grad_norm

    def attach(self, step: Module, scale_argument: int | None = None) -> Plan:
        """`step` is as `from_torch` makes it, and stays as it is.

        With loss scaling, its argument `scale_argument` is `loss_scale`.
        """
        settings = self._settings
        if (scale_argument is None) != (settings.scaling is None):
            raise Error("a step has an argument for the scale just if it scales losses")
        options = [] if settings.max_norm is None else ["clip"]
        options += [] if scale_argument is None else [f"loss-scale={scale_argument}"]
        trained = set(step._result_marks()[0])
        members = [[n for n in own if n in trained] for own in self._list_members()]
        listed = [number for own in members for number in own]
        rules = self._choose_rules()
        # PyTorch updates a parameter twice if its group lists it twice.
        if rules is None or len(set(listed)) < len(listed):
            kept = [TrainedGroup(0, Rule("keep"), sorted(set(listed)))]
            return OwnStepPlan(settings, step, kept if listed else [], options)
        groups = [
            TrainedGroup(index, rule, own)
            for index, (rule, own) in enumerate(zip(rules, members, strict=True))
            if own
        ]
        return CompiledUpdatePlan(settings, step, groups, options)

    def state_dict(self) -> dict[str, torch.Tensor]:
        """What the optimizer does not hold."""
        return self._settings.scaling.state_dict() if self._settings.scaling else {}

    def load_state_dict(self, state: Mapping[str, object]) -> None:
        if self._settings.scaling:
            self._settings.scaling.load_state_dict(state)
