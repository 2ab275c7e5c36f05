"""Stops a write to a primitive's operand before it happens.

PyTorch has no read-only tensors, and an operand may be the caller's argument or a
constant that later runs read.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from graph_opt._native import Error


def _storage(value: object) -> int | None:
    if isinstance(value, torch.Tensor) and value.layout == torch.strided:
        return int(value.untyped_storage()._cdata)
    return None


class _WriteGuard(TorchDispatchMode):
    supports_higher_order_operators = True

    def __init__(self, name: str, operands: Sequence[torch.Tensor]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._name = name
        self._indices = {_storage(x): index for index, x in enumerate(operands)}

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Importing Dynamo takes seconds.

    @classmethod
    def ignore_compile_internals(cls) -> bool:
        return True

    def _check(self, written: object) -> None:
        for tensor in tree_leaves(written):
            if (index := self._indices.get(_storage(tensor))) is not None:
                raise Error(
                    f'primitive "{self._name}" tried to write to operand {index}, '
                    "which it may only read"
                )

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs, schema = kwargs or {}, getattr(func, "_schema", None)
        if schema is not None and schema.is_mutable:
            for index, formal in enumerate(schema.arguments):
                if formal.alias_info and formal.alias_info.is_write:
                    is_positional = index < len(args)
                    self._check(
                        args[index] if is_positional else kwargs.get(formal.name)
                    )
        return func(*args, **kwargs)


def call_read_only(
    name: str, function: Callable[..., Any], /, *operands: torch.Tensor, **out: Any
) -> Any:
    with _WriteGuard(name, operands):
        return function(*operands, **out)
