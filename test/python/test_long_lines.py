"""Printed IR has no line that a person cannot read, and parses to the same module."""

import re
import subprocess

import pytest
from checkout import GRAPH_OPT, ROOT
from printed import one_op_a_line

import graph_opt
from graph_opt._native import wrap_lines
from graph_opt.mindspore.omissions import list_opaque_ops

EXAMPLE = ROOT / "examples/resnet18_step.mlir"
VALUES = ", ".join(f"%{i}" for i in range(100))


def optimize(text, *flags):
    command = [GRAPH_OPT, *flags]
    return subprocess.run(command, input=text, capture_output=True, check=True).stdout


def measure(text):
    return max(len(re.sub('"[^"]*"', "", line)) for line in text.splitlines())


@pytest.mark.parametrize(
    "flags", [[], ["--mlir-print-op-generic"], ["--convert-graph-to-cudnn"]]
)
def test_example_is_readable_and_parses_again(flags):
    plain = "--mlir-print-debuginfo=false"
    text = optimize(EXAMPLE.read_bytes(), *flags)
    assert measure(text.decode()) <= 400
    assert wrap_lines(one_op_a_line(text.decode())) == text.decode()
    bytecode = optimize(EXAMPLE.read_bytes(), *flags, "--emit-bytecode")
    assert optimize(text, plain) == optimize(bytecode, plain)


def test_python_prints_as_graph_opt_does():
    printed = optimize(EXAMPLE.read_bytes(), "--mlir-print-debuginfo=false").decode()
    assert str(graph_opt.Module.parse(EXAMPLE.read_text())).strip() == printed.strip()


def test_arguments_take_a_line_each_and_other_lists_are_filled():
    arguments = [f"%a{i}: memref<4xf32, strided<[1], offset: ?>>" for i in range(12)]
    results = ", ".join(["tensor<4xf32>"] * 8)
    text = f"  func.func @f({', '.join(arguments)}) -> ({results}) {{"
    assert wrap_lines(text).splitlines() == [
        "  func.func @f(",
        *(f"      {argument}," for argument in arguments[:-1]),
        f"      {arguments[-1]})",
        "    -> (" + " ".join(["tensor<4xf32>,"] * 6),
        "      tensor<4xf32>, tensor<4xf32>) {",
    ]


@pytest.mark.parametrize(
    "whole", [f'"{VALUES} \\" // ("', f"!other.type<({VALUES}) -> ()>", f"// {VALUES}"]
)
def test_strings_comments_and_foreign_types_stay_whole(whole):
    text = f"op {VALUES} : {whole}\n"
    wrapped = wrap_lines(text)
    assert whole in wrapped and wrapped.count("\n") > 4
    assert wrapped.split() == text.split()


def test_a_long_string_does_not_make_a_line_long():
    text = f'op %0, %1 {{a = "{VALUES}", b}} : i1'
    assert wrap_lines(text) == text


def test_an_opaque_op_of_several_lines_is_listed():
    operands, types = ", ".join(["%x"] * 40), ", ".join(["tensor<f32>"] * 40)
    module = graph_opt.Module.parse(f"""graph.func @main(%x: tensor<f32>) {{
      graph.prim "Wide"({operands}) : ({types}) -> () loc("first")
      graph.prim "Narrow"(%x) : (tensor<f32>) -> () loc("second")
      graph.return
    }}""")
    (listed,) = list_opaque_ops(module)
    assert "Wide (1) at 'first'" in listed and "Narrow (1) at 'second'" in listed
