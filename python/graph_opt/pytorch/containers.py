"""Lets pytrees see into the mappings and records that they take for leaves."""

from collections import UserDict
from dataclasses import is_dataclass
from types import ModuleType, SimpleNamespace
from typing import Any

import torch
from torch.utils import _pytree as pytree

_CLOSED = torch.Tensor, torch.nn.Module, type, ModuleType


class _Opened(dict[str, Any]):
    """The items or fields of an object of class `kind`."""

    def __init__(self, kind: type, contents: Any) -> None:
        super().__init__(contents)
        self.kind = kind

    def restore(self) -> Any:
        contents = {key: restore_containers(value) for key, value in self.items()}
        if issubclass(self.kind, UserDict | dict):
            return self.kind(contents)
        made = self.kind.__new__(self.kind)
        vars(made).update(contents)
        return made


pytree.register_pytree_node(
    _Opened,
    lambda x: (list(x.values()), (x.kind, list(x))),
    lambda values, context: _Opened(context[0], zip(context[1], values, strict=True)),
    flatten_with_keys_fn=lambda x: (
        [(pytree.MappingKey(key), value) for key, value in x.items()],
        (x.kind, list(x)),
    ),
)


def _open(leaf: Any) -> Any:
    if isinstance(leaf, UserDict | dict):
        return _Opened(type(leaf), open_containers(dict(leaf)))
    is_record = is_dataclass(leaf) or isinstance(leaf, SimpleNamespace)
    if is_record and holds_tensors(leaf):
        return _Opened(type(leaf), open_containers(vars(leaf)))
    return leaf


def open_containers(tree: Any) -> Any:
    return pytree.tree_map(_open, tree)


def restore_containers(tree: Any) -> Any:
    return pytree.tree_map(
        lambda x: x.restore() if isinstance(x, _Opened) else x,
        tree,
        is_leaf=lambda x: isinstance(x, _Opened),
    )


def holds_tensors(value: object, depth: int = 3) -> bool:
    """Whether an object that is no tensor or module has tensors among its fields."""
    if isinstance(value, _CLOSED) or not depth:
        return False
    return any(
        isinstance(leaf, torch.Tensor) or holds_tensors(leaf, depth - 1)
        for leaf in pytree.tree_leaves(getattr(value, "__dict__", None))
        if leaf is not None
    )
