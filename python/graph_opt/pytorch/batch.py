"""A step's example inputs and target, and where each of them holds the batch."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils import _pytree as pytree

from graph_opt._native import Error
from graph_opt.pytorch.containers import open_containers, restore_containers


class Call(NamedTuple):
    inputs: Sequence[Any]
    keywords: dict[str, Any]
    target: Any


def _name(path: Sequence[Any]) -> str:
    if path[0].idx == 1:
        return str(path[1].key) + pytree.keystr(tuple(path[2:]))
    return ("target" if path[0].idx else "inputs") + pytree.keystr(tuple(path[1:]))


class Batch:
    """The tensors among the inputs and the target. All else in them is constant."""

    def __init__(
        self, inputs: object, target: object, keywords: Mapping[str, Any] | None = None
    ) -> None:
        """A mapping in place of `inputs` holds the keywords."""
        if isinstance(inputs, Mapping):
            keywords = inputs
            inputs = ()
        inputs = tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,)
        whole = open_containers((inputs, dict(keywords or {}), target))
        found, self.structure = pytree.tree_flatten_with_path(whole)
        self.leaves = [
            torch.tensor(leaf) if isinstance(leaf, np.ndarray) else leaf
            for _, leaf in found
        ]
        self.tensors: dict[str, torch.Tensor] = {}
        for (path, _), leaf in zip(found, self.leaves, strict=True):
            if isinstance(leaf, torch.Tensor):
                name = _name(path)
                # A keyword may be called as the inputs or the target are.
                self.tensors[name + "_" * (name in self.tensors)] = leaf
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
        call = self._fill(list(self.tensors.values()))
        values = {f"inputs[{n}]": value for n, value in enumerate(call.inputs)}
        values |= call.keywords
        required = [] if prefixes else list(values)
        if call.target is not None or "target" not in values:
            values["target"] = call.target
        listed = _by_name(option, model, list(values), len(call.inputs), entries)
        found: dict[str, Any] = {}
        for name, value in values.items():
            if name in listed or name in required:
                entry = listed.get(name)
                found.update(_per_tensor(option, name, value, entry, prefixes))
        return found

    def _fill(self, tensors: Sequence[torch.Tensor]) -> Call:
        remaining = iter(tensors)
        leaves = [next(remaining) if torch.is_tensor(x) else x for x in self.leaves]
        return Call(*pytree.tree_unflatten(leaves, self.structure))

    def rebuild(self, tensors: Sequence[torch.Tensor]) -> Call:
        """The call, with `tensors` in place of its own."""
        return Call(*restore_containers(tuple(self._fill(tensors))))


def _by_name(
    option: str, model: torch.nn.Module, names: list[str], count: int, entries: object
) -> dict[str, Any]:
    """`names` are those of the `count` inputs, the keywords and the target."""
    if isinstance(entries, tuple | list) and len(names) - len(entries) in (0, 1):
        return dict(zip(names, entries, strict=False))
    if not isinstance(entries, Mapping):
        raise Error(
            f"{option} must be a dict, or a tuple with an entry for each of the "
            f"{len(names) - 1} inputs and perhaps one for the target"
        )
    known = {}
    parameters = inspect.signature(model.forward).parameters
    for parameter, name in zip(parameters.values(), names[:count], strict=False):
        if parameter.kind is parameter.VAR_POSITIONAL:
            break
        known[parameter.name] = name
    for name in names[count:]:
        known.setdefault(name, name)
    if unknown := [key for key in entries if key not in known]:
        raise Error(
            f"{option} names {unknown[0]!r}; expected " + ", ".join(map(repr, known))
        )
    return {known[key]: entry for key, entry in entries.items()}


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
