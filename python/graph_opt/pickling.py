"""Lets `pickle` and `copy` take a Module, as text with its locations."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from graph_opt._native import Module


@dataclass(frozen=True)
class Snapshot:
    """All that is needed to compile a module again, in any process."""

    text: str
    # `from_mindir` registers these primitives, and another process has not run it.
    mindspore_prims: frozenset[str]

    @classmethod
    def of(cls, module: Module) -> "Snapshot":
        prims: frozenset[str] = getattr(module, "_mindspore_prims", frozenset())
        return cls(module.to_text(locations=True), prims)

    def restore(self) -> Module:
        module = Module.parse(self.text)
        if 'graph.prim "PyTorch' in self.text:
            import_module("graph_opt.pytorch.pytorch_op")
        if self.mindspore_prims:
            from graph_opt.mindspore_runtime import fallback

            fallback.register(self.mindspore_prims)
            module._mindspore_prims = self.mindspore_prims
        return module


def _reduce(module: Module) -> tuple[Any, ...]:
    return Snapshot.restore, (Snapshot.of(module),), vars(module)


Module.__reduce__ = _reduce  # type: ignore[assignment]
