"""Reads attributes as values and as types.

Through MindSpore 1.6 a pattern in `ref_attr_name` gives the structure of flat
lists. Later files nest attributes.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from graph_opt._native import Error
from graph_opt.ir.values import TensorType
from graph_opt.mindspore.external import ExternalFiles
from graph_opt.mindspore.model import (
    UNKNOWN,
    Declared,
    ElementType,
    Functor,
    Token,
    Unreadable,
)
from graph_opt.mindspore.schema import Kind
from graph_opt.mindspore.tensors import read_element, read_stored, read_type

MAX_NESTING = 32


def text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def _follow_pattern(pattern: str, leaves: Iterator[Any]) -> Any:
    """Arranges the leaves as in `Tuple[value1,Tuple[value2,],],`."""
    stack: list[list[Any]] = [[]]
    for word in re.findall(r"[^][,]+\[?|\]", pattern):
        if word.endswith("["):
            stack.append([])
        elif word == "]" and len(stack) > 1:
            closed = tuple(stack.pop())
            stack[-1].append(closed)
        elif "Monad" in word:
            stack[-1].append(Token.STATE)
        else:
            stack[-1].append(next(leaves, Token.UNTYPED))
        if len(stack) > MAX_NESTING:
            raise Error(f"tuples nest more than {MAX_NESTING} deep")
    if len(stack) > 1 or len(stack[0]) != 1:
        raise Error(f"the pattern {pattern[:80]!r} is malformed")
    return stack[0][0]


def _single(number: float) -> float:
    """The shortest decimal that is this f32: 1e-05, not 9.999999747e-06."""
    return float(str(np.float32(number)))


def _scalars(attribute: Any) -> list[Any]:
    """A lone scalar has a field of its own; those of a tuple share repeated ones."""
    integer = bool if attribute.type == Kind.BOOL else int
    for many, one, convert in (
        ("ints", "i", integer),
        ("floats", "f", _single),
        ("doubles", "d", float),
        ("strings", "s", text),
    ):
        if listed := getattr(attribute, many):
            return list(map(convert, listed))
        if attribute.HasField(one):
            return [convert(getattr(attribute, one))]
    return []


def _read_tensor(attribute: Any, files: ExternalFiles, is_type: bool) -> Any:
    tensor = attribute.tensors[0] if attribute.tensors else attribute.t
    if is_type or {field.name for field, _ in tensor.ListFields()} <= {
        "data_type",
        "name",
    }:
        try:
            return ElementType(read_element(tensor.data_type))
        except Error:
            return Unreadable(attribute.type)
    return read_stored(tensor, files)


def read_value(attribute: Any, files: ExternalFiles) -> Any:
    form, _, pattern = text(attribute.ref_attr_name).partition(":")
    kind = attribute.type
    if form == "Monad" or kind in (Kind.STATE, Kind.IO_STATE):
        return Token.STATE
    if form == "none" or kind == Kind.NONE:
        return None
    if form == "scalar" and "[" in pattern:
        return _follow_pattern(pattern, iter(_scalars(attribute)))
    if kind in (Kind.TUPLE, Kind.LIST):
        return tuple(read_value(element, files) for element in attribute.values)
    if kind == Kind.DICT and all(len(each.values) == 1 for each in attribute.values):
        entries = attribute.values
        return {text(each.name): read_value(each.values[0], files) for each in entries}
    if attribute.HasField("functor"):
        values = (read_value(element, files) for element in attribute.functor.values)
        return Functor(text(attribute.functor.name), tuple(values))
    if attribute.tensors or attribute.HasField("t"):
        return _read_tensor(attribute, files, is_type=form == "type")
    if kind < Kind.TENSOR and (scalars := _scalars(attribute)):
        return scalars[0] if len(scalars) == 1 else tuple(scalars)
    return Unreadable(kind)


def is_result_type(attribute: Any) -> bool:
    """An op's own attribute may be called shape too, in the oldest encoding."""
    if attribute.ref_attr_name:
        return bool(attribute.ref_attr_name.startswith(b"shape:"))
    return bool(attribute.name == b"shape")


def read_values(attributes: Iterable[Any], files: ExternalFiles) -> dict[str, Any]:
    return {text(each.name): read_value(each, files) for each in attributes}


def read_declared(attribute: Any) -> Declared:
    form, _, pattern = text(attribute.ref_attr_name).partition(":")
    kind = attribute.type
    if form == "shape":
        declared: Declared = _follow_pattern(
            pattern or "none", map(read_type, attribute.tensors)
        )
        return declared
    if kind in (Kind.STATE, Kind.IO_STATE):
        return Token.STATE
    if kind == Kind.NONE:
        return None
    if kind in (Kind.TUPLE, Kind.LIST):
        sequence = attribute.seq_info
        # What a loop's tuple of tensors is passed to claims any length, but lists one.
        is_listed = attribute.values and sequence.tuple_elem_item.type == Kind.TENSORS
        if sequence.is_dyn_len and not is_listed:
            item = read_declared(sequence.tuple_elem_item)
            element = item.element if isinstance(item, TensorType) else "i64"
            return TensorType((UNKNOWN,), element)
        return tuple(map(read_declared, attribute.values))
    if not attribute.tensors:
        return Token.UNTYPED
    tensor = attribute.tensors[0]
    if kind != Kind.SCALAR:
        return read_type(tensor)
    try:
        return TensorType((), read_element(tensor.data_type))
    except Error:  # A string, or a type as a value.
        return Token.UNTYPED


def read_value_info(info: Any) -> Declared:
    """The type of a graph's input."""
    if info.HasField("attr_info"):
        return read_declared(info.attr_info)
    if b"Monad" in info.denotation:
        return Token.STATE
    if len(info.tensor) > 1:
        return tuple(map(read_type, info.tensor))
    return read_type(info.tensor[0]) if info.tensor else Token.UNTYPED
