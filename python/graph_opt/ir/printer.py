"""Prints functions in the dialect's custom form."""

import math
import re
import textwrap
from collections.abc import Iterable, Sequence

from graph_opt import _native
from graph_opt.ir.values import (
    FLOATS,
    Function,
    Number,
    Op,
    Region,
    Tensor,
    TypeAlias,
    Value,
    free_values,
    live_ops,
)

# MLIR spells infinities and NaN as bit patterns.
_WIDTH_AND_MANTISSA = {
    "f16": (16, 10),
    "bf16": (16, 7),
    "f32": (32, 23),
    "f64": (64, 52),
}


def number_literal(number: Number, element: str) -> str:
    if element == "i1":
        return "true" if number else "false"
    if element not in FLOATS:
        return str(int(number))
    if math.isfinite(number):
        return re.sub(r"^(-?\d+)e", r"\1.0e", repr(float(number)))
    width, mantissa = _WIDTH_AND_MANTISSA[element]
    bits = (1 << width - 1) - (1 << mantissa)
    if math.isnan(number):
        bits |= 1 << mantissa - 1
    elif number < 0:
        bits |= 1 << width - 1
    return f"0x{bits:X}"


def string_literal(text: str) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(escaped)}"'


def verbatim(text: str) -> str:
    """Text for an op's syntax, which is a format string."""
    return text.replace("{", "{{").replace("}", "}}")


def type_list(values: Iterable[Value]) -> str:
    return ", ".join(str(value.type) for value in values)


def signature(arguments: Sequence[Value], results: Sequence[Value]) -> str:
    returned = type_list(results) if len(results) == 1 else f"({type_list(results)})"
    return f"({type_list(arguments)}) -> {returned}"


def _dimension_names(argument: Value) -> str:
    shape = argument.shape if isinstance(argument, Tensor) else ()
    names = ["" if isinstance(size, int) else str(size) for size in shape]
    listed = ", ".join(map(string_literal, names))
    return f"graph.dims = [{listed}]" if any(names) else ""


def _results(function: Function) -> str:
    marks = {"gradient_of": function.gradient_of, "updates": function.updates}
    texts = [str(result.type) for result in function.results]
    for name, marked in marks.items():
        for result, argument in marked.items():
            texts[result] += f" {{graph.{name} = {argument}}}"
    return ", ".join(texts)


class _FunctionPrinter:
    def __init__(self) -> None:
        self._names: dict[Value, str] = {}
        self._taken: set[str] = set()
        self._next_number = 0

    def _fresh_name(self, hint: str = "") -> str:
        name = re.sub(r"[^A-Za-z0-9_.]|^(?=[0-9])", "_", hint.replace("]", ""))
        while not name or name in self._taken:
            name += f"_{self._next_number}" if name else str(self._next_number)
            self._next_number += 1
        self._taken.add(name)
        return f"%{name}"

    def _define(self, value: Value, hint: str) -> str:
        self._names[value] = self._fresh_name(hint)
        return self._names[value]

    def _uses(self, values: Iterable[Value]) -> str:
        return ", ".join(self._names[value] for value in values)

    def _op(self, op: Op) -> str:
        defined = self._fresh_name()
        if len(op.results) == 1:
            self._names[op.results[0]] = defined
        else:
            self._names.update({r: f"{defined}#{i}" for i, r in enumerate(op.results)})
            defined += f":{len(op.results)}"
        bodies = [self._region(region) for region in op.regions]
        form = op.syntax.format(
            *bodies,
            operand=[self._names[x] for x in op.operands],
            argument=[self._names[x] for r in op.regions for x in r.arguments],
            result_types=type_list(op.results),
            operands=self._uses(op.operands),
            first=self._uses(op.operands[:1]),
            rest=self._uses(op.operands[1:]),
            operand_types=type_list(op.operands),
            signature=signature(op.operands, op.results),
            result_type=type_list(op.results[:1]),
        )
        location = f" loc({string_literal(op.location)})" if op.location else ""
        assignment = f"{defined} = " if op.results else ""
        name = op.name if "." in op.name else f"graph.{op.name}"
        return f"{assignment}{name} {form}{location}"

    def _region(self, region: Region) -> str:
        for argument in region.arguments:
            self._define(argument, argument.name)
        lines = list(map(self._op, live_ops(region.ops, region.results)))
        if region.results:
            yielded = f"{self._uses(region.results)} : {type_list(region.results)}"
            lines.append(f"scf.yield {yielded}")
        body = "".join(f"\n{line}" for line in lines).replace("\n", "\n  ")
        return f"{{{body}\n}}"

    def _argument(self, argument: Value, function: Function) -> str:
        text = f"{self._define(argument, argument.name)}: {argument.type}"
        marks = ["graph.batch"] if argument in function.batch else []
        marks += filter(None, [_dimension_names(argument)])
        if sizes := function.planned.get(argument):
            marks.append(f"graph.planned = array<i64: {', '.join(map(str, sizes))}>")
        if marks:
            text += f" {{{', '.join(marks)}}}"
        # Strategies find a parameter by this name.
        if argument.name and not function.private:
            text += f" loc({string_literal(argument.name)})"
        return text

    def print(self, function: Function) -> str:
        arguments = ",".join(
            f"\n    {self._argument(argument, function)}"
            for argument in function.arguments
        )
        ops = live_ops(function.ops, function.results)
        used = free_values(ops, function.results)
        constants = [value for value in used if value.literal is not None]
        lines = [
            f"{self._define(value, f'c{index}')} = graph.constant "
            f"dense<{value.literal}> : {value.type}"
            for index, value in enumerate(constants)
        ]
        lines += map(self._op, ops)
        returned = type_list(function.results)
        lines.append(
            f"graph.return {self._uses(function.results)} : {returned}"
            if returned
            else "graph.return"
        )
        visibility = "private " if function.private else ""
        marks = ["no_inline"] if function.lazy else []
        if function.parameters is not None:
            marks.append(f"graph.parameters = {function.parameters}")
        attributes = f" attributes {{{', '.join(marks)}}}" if marks else ""
        body = "".join(f"{line}\n" for line in lines)
        body = textwrap.indent(body, "  ")
        return (
            f"graph.func {visibility}@{function.name}({arguments})\n"
            f"    -> ({_results(function)}){attributes} {{\n{body}}}\n"
        )


def print_module(
    functions: Iterable[Function], aliases: Iterable[TypeAlias] = ()
) -> str:
    """The text of a module, without the ops whose results nothing uses."""
    parts = [f"{alias} = {alias.definition}\n" for alias in aliases]
    parts += (_FunctionPrinter().print(function) for function in functions)
    return _native.wrap_lines("\n".join(parts))
