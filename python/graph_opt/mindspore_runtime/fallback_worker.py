"""Runs single primitives for fallback.py. MindSpore's Python runs this as a script."""

from __future__ import annotations

import inspect
import os
import pickle
from collections.abc import Iterator
from typing import Any

import numpy as np

_DTYPES = {
    "f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64",
    "i1": "bool_", "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64",
}  # fmt: skip


def _find_class(name: str) -> Any:
    from mindspore import ops
    from mindspore.ops.auto_generate import gen_ops_prim
    from mindspore.ops.operations import _grad_ops, _inner_ops

    # The name comes from a file, so only MindSpore's own primitives will do, and
    # none that runs code, or writes a file, which the graph names.
    if not name.startswith(("Custom", "Py", "TensorDump", "_")):
        for home in gen_ops_prim, ops.operations, _grad_ops, _inner_ops:
            found = getattr(home, name, None)
            if isinstance(found, type) and issubclass(found, ops.Primitive):
                return found
    raise LookupError("it has no such primitive that may be run")


def _dtype(name: str) -> Any:
    import mindspore

    return getattr(mindspore, _DTYPES[name])


def _attribute(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_attribute(key, element) for element in value)
    return _dtype(value) if "type" in key and value in _DTYPES else value


def _operand(form: Any, arrays: Iterator[Any], weights: list[Any]) -> Any:
    """Undoes prims.py's description."""
    import mindspore

    if isinstance(form, list):
        return tuple(_operand(each, arrays, weights) for each in form)
    if not isinstance(form, str):
        return form
    kind, _, detail = form.partition(" ")
    if kind not in ("tensor", "weight"):
        return _dtype(detail) if kind == "type" else detail if kind == "text" else None
    tensor = mindspore.Tensor(next(arrays).copy())
    if kind == "weight":
        weights.append(tensor := mindspore.Parameter(tensor, f"w{len(weights)}"))
    return tensor


def _flatten(value: Any) -> list[Any]:
    if isinstance(value, (tuple, list)):
        return [leaf for element in value for leaf in _flatten(element)]
    return [value.asnumpy() if hasattr(value, "asnumpy") else np.array(value)]


def _call(kind: Any, attributes: dict[str, Any], operands: list[Any]) -> Any:
    if "format" in attributes:
        attributes.setdefault("data_format", attributes["format"])
    taken = list(inspect.signature(kind.__init__).parameters)[1:]
    given = {
        key: _attribute(key, attributes[key]) for key in taken if key in attributes
    }
    if kind.__module__.endswith("gen_ops_prim") and taken:
        # What its constructor takes are, from MindSpore 2.3 on, its last operands.
        count = len(inspect.signature(kind.__call__).parameters) - 1
        given.update(zip(taken, operands[count:]))  # noqa: B905
        operands = operands[:count]
    return kind(**given)(*operands)


def _answer(
    name: str, attributes: dict[str, Any], packed: list[Any], count: int
) -> list[tuple[str, bytes]]:
    arrays = (
        np.frombuffer(data, dtype).reshape(shape) for dtype, shape, data in packed
    )
    forms = attributes.pop("operand_forms", ["tensor"] * len(packed))
    weights: list[Any] = []
    operands = [_operand(form, arrays, weights) for form in forms]
    if name == "LSTMGrad":
        # The file gives the kernel's workspace a size of 1, so it is filled again.
        operands[-1] = _call(_find_class("LSTM"), attributes, operands[:4])[3]
    returned = _call(_find_class(name), attributes, operands)
    if name == "LSTM":
        returned = *returned[:3], 0.0, 0.0
    own = count - len(weights)
    # In a graph, ops such as Print have a result that means nothing.
    results = _flatten([0] * own if returned is None else returned)[:own]
    return [(x.dtype.str, x.tobytes()) for x in results + _flatten(weights)]


def main() -> None:
    # What MindSpore prints must not pass for a reply.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    os.environ.setdefault("GLOG_v", "3")
    import mindspore

    mindspore.set_context(device_target="CPU", mode=mindspore.PYNATIVE_MODE)
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        request = pickle.load(requests)
        reply: object
        try:
            reply = _answer(*request)
        except Exception as error:
            reply = f"{type(error).__name__}: {error}"
        pickle.dump(reply, replies, protocol=4)
        replies.flush()


if __name__ == "__main__":
    main()
