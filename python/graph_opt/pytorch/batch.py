"""A step's example inputs and target, and where each of them holds the batch."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils import _pytree as pytree

from graph_opt._native import Error


class Batch:
    """The tensors among the inputs and the target. All else in them is constant."""

    def __init__(self, inputs: object, target: object) -> None:
        inputs = tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,)
        both = pytree.tree_map_only(np.ndarray, torch.tensor, (inputs, target))
        paths_and_leaves, self._structure = pytree.tree_flatten_with_path(both)
        self._leaves = [leaf for _, leaf in paths_and_leaves]
        self.tensors: dict[str, torch.Tensor] = {}
        for path, leaf in paths_and_leaves:
            if isinstance(leaf, torch.Tensor):
                root = "inputs" if path[0] == pytree.SequenceKey(0) else "target"
                self.tensors[root + pytree.keystr(path[1:])] = leaf
        self._find_rows({})

    def _find_rows(self, given: Mapping[str, int | None]) -> None:
        """Where none is given, dimension 0 holds the batch if it is that long."""
        dims = {
            name: given.get(name, 0 if x.dim() else None)
            for name, x in self.tensors.items()
        }
        sizes = {
            name: self.tensors[name].shape[dim]
            for name, dim in dims.items()
            if dim is not None
        }
        first = next((name for name in sizes if name in given), next(iter(sizes), ""))
        self.rows = sizes.get(first, 0)
        for name, size in sizes.items():
            if size != self.rows and name in given:
                raise Error(
                    f"batch_dims gives {first} {self.rows} rows, but {name} {size}"
                )
        # The dimension of each tensor that holds the batch.
        self.dims = {
            name: dim if sizes.get(name) == self.rows else None
            for name, dim in dims.items()
        }

    def set_dims(self, model: torch.nn.Module, batch_dims: object) -> None:
        """Takes one dimension for all tensors, or the forms of `read_option`."""
        if isinstance(batch_dims, int):
            given = {name: batch_dims for name, x in self.tensors.items() if x.dim()}
        else:
            given = self.read_option("batch_dims", batch_dims, model, prefixes=True)
        for name, dim in given.items():
            rank = self.tensors[name].dim()
            if dim is None:
                continue
            if not isinstance(dim, int) or dim not in range(-rank, rank):
                raise Error(f"batch_dims gives {name}, of rank {rank}, {dim!r}")
            given[name] = dim % rank
        self._find_rows(given)

    def read_option(
        self, option: str, entries: object, model: torch.nn.Module, prefixes: bool
    ) -> dict[str, Any]:
        """Each tensor's entry of an option that is laid out like the inputs.

        With `prefixes`, a number stands for all the tensors beneath it, and a dict
        by the names of parameters says nothing of those that it leaves out.
        """
        inputs, target = self.rebuild(list(self.tensors.values()))
        found: dict[str, Any] = {}
        listed = _by_position(option, model, len(inputs), entries)
        for position in range(len(inputs) + 1):
            is_input = position < len(inputs)
            if position in listed or (is_input and not prefixes):
                name = f"inputs[{position}]" if is_input else "target"
                value = inputs[position] if is_input else target
                entry = listed.get(position)
                found.update(_per_tensor(option, name, value, entry, prefixes))
        return found

    def rebuild(self, tensors: Sequence[torch.Tensor]) -> tuple[Sequence[Any], Any]:
        """The inputs and the target, with `tensors` in place of their own."""
        remaining = iter(tensors)
        leaves = [next(remaining) if torch.is_tensor(x) else x for x in self._leaves]
        inputs, target = pytree.tree_unflatten(leaves, self._structure)
        return inputs, target


def _by_position(
    option: str, model: torch.nn.Module, count: int, entries: object
) -> dict[int, Any]:
    """The target comes after the `count` inputs."""
    if isinstance(entries, tuple | list) and len(entries) in (count, count + 1):
        return dict(enumerate(entries))
    if not isinstance(entries, Mapping):
        raise Error(
            f"{option} must be a dict, or a tuple with an entry for each of the "
            f"{count} inputs and perhaps one for the target"
        )
    names = []
    for name, parameter in inspect.signature(model.forward).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            break
        names.append(name)
    positions = {name: position for position, name in enumerate(names[:count])}
    positions.setdefault("target", count)
    if unknown := [key for key in entries if key not in positions]:
        raise Error(
            f"{option} names {unknown[0]!r}; expected "
            + ", ".join(map(repr, positions))
        )
    return {positions[name]: entry for name, entry in entries.items()}


def _per_tensor(
    option: str, name: str, value: object, entry: Any, prefixes: bool
) -> Iterator[tuple[str, Any]]:
    """Follows the nesting of `value`, naming its tensors as Batch does."""
    for path, leaf in pytree.tree_leaves_with_path(value):
        inner, full_name = entry, name + pytree.keystr(path)
        try:
            for key in path:
                is_leaf = inner is None or (prefixes and isinstance(inner, int))
                inner = inner if is_leaf else key.get(inner)
        except (LookupError, TypeError, AttributeError):
            raise Error(f"{option} has no entry for {full_name}") from None
        if isinstance(leaf, torch.Tensor):
            yield full_name, inner
        elif inner is not None and not prefixes:
            raise Error(f"{full_name} is not a tensor, so it cannot be dynamic")
