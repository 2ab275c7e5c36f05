"""The primitive that hands one op back to PyTorch."""

import functools
import json
import threading
from collections import defaultdict
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from graph_opt.ir.values import TensorType
from graph_opt.primitives.registry import primitive
from graph_opt.pytorch.tensors import UnsupportedError
from graph_opt.pytorch_runtime.generator import keyed
from graph_opt.pytorch_runtime.packing import Result, name_of, pack

NAME = "PyTorch"
DYNAMIC_NAME = "PyTorchDynamic"


class _Transfers(threading.local):
    """By name, the results that are still in flight, with their operands."""

    def __init__(self) -> None:
        # Stacks, since an op may run another graph that has the same names.
        self.started: dict[str, list[tuple[torch.Tensor, object]]] = defaultdict(list)


_transfers = _Transfers()


def encode(value: Any) -> Any:
    """An op's argument as JSON. The caller has put {"operand": i} for tensors."""
    if isinstance(value, list | tuple):
        return list(map(encode, value))
    if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
        return {"constant": name_of(value)}
    if isinstance(value, torch.device):
        return {"device": str(value)}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if value is None or isinstance(value, bool | int | float | str | dict):
        return value
    raise UnsupportedError(f"an argument is a {type(value).__name__}")


def _decode(value: Any, operands: list[Any]) -> Any:
    match value:
        case list():
            return [_decode(item, operands) for item in value]
        case {"operand": index}:
            return operands[index]
        case {"size": axis}:
            return operands[-1].shape[axis]
        case {"in_flight": name}:
            tensor, sources = _transfers.started[name].pop()
            operands.append(sources)  # They must outlive the wait.
            return tensor
        case {"constant": name}:
            return getattr(torch, name)
        case {"device": name}:
            return torch.device(name)
        case {"complex": parts}:
            return complex(*parts)
    return value


def _restore(
    tensor: torch.Tensor, dtype: str, device: str, storage: Any = None, **layout: Any
) -> torch.Tensor:
    """The operand as it was traced. With `storage`, `tensor` is the base of it."""
    tensor = Result(dtype, device, **layout).restore(tensor)
    if storage is None:
        return tensor
    size, base, operand = storage
    memory = tensor.new_zeros(size)
    memory.as_strided(*base).copy_(tensor)
    return memory.as_strided(*operand)


@primitive(NAME, required=["op", "call"])
class PyTorchOp:
    """`call` is JSON: the arguments, the operands' types and the results in use.

    A collective has names for its results instead, by which its waits ask for them.
    """

    def __init__(self, op: str, call: str) -> None:
        self._name = op
        self._op: Any = functools.reduce(getattr, op.split("."), torch.ops)
        self._call = json.loads(call)

    def __call__(self, *tensors: torch.Tensor) -> list[torch.Tensor]:
        call = self._call
        operands = [
            _restore(tensor, **form)
            for tensor, form in zip(tensors, call["operands"], strict=True)
        ]
        if names := call.get("in_flight", ()):
            # The program may use their memory again while the transfer still reads it.
            operands = [operand.clone() for operand in operands]
        keywords = {k: _decode(v, operands) for k, v in call["kwargs"].items()}
        op = self._op
        if draw := call.get("draw"):
            op = functools.partial(keyed, operands[draw["key"]], op, draw["label"])
        try:
            results = tree_leaves(op(*_decode(call["args"], operands), **keywords))
        except Exception as error:
            error.add_note(f"in {self._name}")
            raise
        for name, result in zip(names, results, strict=False):
            _transfers.started[name].append((result, operands))
        # Some kernels give another type than their readers were traced for.
        return [pack(results[i].to(getattr(torch, to))) for i, to in call["results"]]


def _infer(*operands: TensorType, call: str) -> list[TensorType]:
    return [
        TensorType(tuple(_decode(shape, [operands[-1]])), element)
        for shape, element in json.loads(call)["types"]
    ]


# Its last operand is empty, and has the call's symbolic sizes as its dimensions.
primitive(DYNAMIC_NAME, required=["op", "call"], infer=_infer)(PyTorchOp)
