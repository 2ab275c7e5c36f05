"""Checks many ops against PyTorch, each on inputs of its own, with one compilation."""

import re

import pytest
import torch

import graph_opt

ELEMENT_NAMES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.bool: "i1",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
}
FLOATS = [torch.float64, torch.float32, torch.float16, torch.bfloat16]
INTEGERS = [torch.int8, torch.int16, torch.int32, torch.int64]

# Relative L2 error. For the 16-bit types it is one unit in the last place.
TOLERANCES = {
    torch.float64: 1e-12,
    torch.float32: 1e-5,
    torch.float16: 2**-10,
    torch.bfloat16: 2**-7,
}

on_host_targets = pytest.mark.parametrize("target", ["reference", "cpu"])


def in_types(dtypes):
    return pytest.mark.parametrize("dtype", dtypes, ids=ELEMENT_NAMES.get)


def tensor_type(shape, dtype):
    return f"tensor<{''.join(f'{size}x' for size in shape)}{ELEMENT_NAMES[dtype]}>"


def describe_mismatch(actual, expected, tolerance):
    """None if `actual` is within `tolerance`, with NaN and infinities in place."""
    rounded = expected.to(actual.dtype)
    same = (actual == rounded) | (actual.isnan() & rounded.isnan())
    loose = rounded.isfinite() & actual.isfinite() & (tolerance > 0)
    if wrong := (~same & ~loose).nonzero().tolist():
        at = tuple(wrong[0])
        return f"element {wrong[0]} is {actual[at].item()}, not {rounded[at].item()}"
    error = (actual[loose].double() - expected[loose].double()).norm()
    size = expected[loose].double().norm()
    if error > tolerance * size:
        return f"relative L2 error {error / size:.3g} exceeds {tolerance:.3g}"
    return None


class OpBatch:
    def __init__(self, dtype):
        self.dtype = dtype
        self._generator = torch.Generator().manual_seed(0)
        self._inputs = []
        self._lists = []
        self._lines = []
        self._results = []

    def random(self, *shape):
        values = torch.randn(shape, generator=self._generator, dtype=torch.float64)
        if self.dtype == torch.bool:
            return values > 0
        return (values if self.dtype.is_floating_point else values * 30).to(self.dtype)

    def tensor(self, values):
        return torch.tensor(values, dtype=self.dtype)

    def add(self, op, operands, function, dtypes=None, exact=False):
        """Adds `graph.<op>`, in which each {} stands for an operand.

        An operand that is a list becomes a constant. `function` gives the right
        results from the operands, whose floats it gets in f64. Its float results
        are declared with the batch's type unless `dtypes` lists others.
        """
        expected = function(*map(_widen, operands))
        expected = [expected] if isinstance(expected, torch.Tensor) else list(expected)
        dtypes = dtypes or [
            self.dtype if value.is_floating_point() else value.dtype
            for value in expected
        ]
        declared = [self._declare(operand) for operand in operands]
        types = [tensor_type(v.shape, d) for v, d in zip(expected, dtypes, strict=True)]
        name = f"%r{len(self._lines)}"
        line = (
            f"graph.{op.format(*(operand for operand, _ in declared))} : "
            f"({', '.join(type for _, type in declared)}) -> ({', '.join(types)})"
        )
        self._lines.append(f"{name}:{len(types)} = {line}")
        for i, (value, dtype) in enumerate(zip(expected, dtypes, strict=True)):
            tolerance = 0 if exact else TOLERANCES.get(dtype, 0)
            self._results.append(
                (f"{name}#{i}", types[i], value.detach(), tolerance, f"{i} of {line}")
            )

    def check(self, target):
        self._check(target, dynamic=False, lists_as_inputs=False)
        # Sizes are handled alike in all element types.
        if self.dtype in (torch.float32, torch.int32):
            self._check(target, dynamic=True, lists_as_inputs=False)
            if self._lists:
                self._check(target, dynamic=True, lists_as_inputs=True)

    def spell(self, dynamic=False, lists_as_inputs=False):
        """The program's text, and its inputs."""
        names, types, *_ = zip(*self._results, strict=True)
        given = list(self._inputs)
        arguments = [
            f"%x{i}: {tensor_type(x.shape, x.dtype)}" for i, x in enumerate(given)
        ]
        constants = []
        for i, numbers in enumerate(self._lists):
            type = _list_type(numbers)
            if lists_as_inputs:
                arguments.append(f"%c{i}: {type}")
                given.append(torch.tensor(numbers, dtype=torch.int64))
            else:
                constants.append(
                    f"%c{i} = graph.constant dense<{numbers or ''}> : {type}"
                )
        lines = [
            f"graph.func @main({', '.join(arguments)}) -> ({', '.join(types)}) {{",
            *constants,
            *self._lines,
            f"graph.return {', '.join(names)} : {', '.join(types)}",
            "}",
        ]
        text = "\n".join(lines)
        return re.sub(r"(?<=[<x])\d+x", "?x", text) if dynamic else text, given

    def _check(self, target, dynamic, lists_as_inputs):
        *_, values, tolerances, labels = zip(*self._results, strict=True)
        text, given = self.spell(dynamic, lists_as_inputs)
        module = graph_opt.Module.parse(text)
        run = graph_opt.compile(module, target=target, optimize=False)
        problems = []
        # The second call meets whatever the first left in the buffers.
        for call in (1, 2):
            inputs = [x.clone() for x in given]
            results = zip(run(*inputs), values, tolerances, labels, strict=True)
            for actual, expected, tolerance, label in results:
                if problem := describe_mismatch(actual, expected, tolerance):
                    problems.append(f"call {call}, result {label}: {problem}")
            assert not problems, "\n".join([f"{dynamic=}", *problems])
            torch.testing.assert_close(inputs, given, rtol=0, atol=0, equal_nan=True)

    def _declare(self, operand):
        if isinstance(operand, list):
            self._lists.append(operand)
            return f"%c{len(self._lists) - 1}", _list_type(operand)
        self._inputs.append(operand.detach().contiguous())
        return f"%x{len(self._inputs) - 1}", tensor_type(operand.shape, operand.dtype)


def _list_type(numbers):
    """Spelled with spaces, so that its length stays static in a dynamic module."""
    return f"tensor<{len(numbers)} x i64>"


def _widen(operand):
    is_float = isinstance(operand, torch.Tensor) and operand.is_floating_point()
    return operand.double() if is_float else operand
