"""Expands every composite, and compares its values with PyTorch's."""

import math
import re

import pytest
import torch
import torch.nn.functional as F
from checkout import ROOT
from composite_cases import (
    Case,
    all_cases,
    layer_norms,
    pointwise_prims,
    softmax_prims,
)
from op_batch import (
    FLOATS,
    TOLERANCES,
    describe_mismatch,
    in_types,
    on_host_targets,
    tensor_type,
)

import graph_opt

# Both lists of MindSpore's CanExpandFallback, and what other revisions add.
LISTED = """
EqualCount Softsign Square BiasAdd ReLU Sigmoid Softplus SoftplusGrad AssignAdd
LambApplyOptimizerAssign LambApplyWeightAssign Adam AdamWeightDecay StandardNormal
SolveTriangular LU SiLU SiLUGrad VmapStackAssign VmapUnstackAssign
AddN Erfc ExpandDims Tile Slice Squeeze OnesLike IdentityMath MatMul BatchMatMul
ReduceMean SquaredDifference SquareSumAll FusedMulAdd ClipByNormNoDivSum Softmax
SoftmaxV2 LogSoftmaxV2 SoftmaxGradExt SoftmaxCrossEntropyWithLogits GeLU GeLUGrad
Dropout DropoutGrad LayerNorm LayerNormGrad LogSoftmax LogSoftmaxGrad
SigmoidCrossEntropyWithLogits SigmoidCrossEntropyWithLogitsGrad SqrtGrad BiasAddGrad
MaximumGrad MinimumGrad ReluGrad SigmoidGrad TanhGrad
"""
NEED_PYTHON = {"StandardNormal", "SolveTriangular", "LU", "Dropout"}
INF, NAN = math.inf, math.nan


def exact_results(case):
    results = case.reference(
        *(
            x.double() if isinstance(x, torch.Tensor) and x.is_floating_point() else x
            for x in case.operands
        )
    )
    return [results] if isinstance(results, torch.Tensor) else list(results)


def run_cases(cases, dtype, target, dynamic=False):
    """Gives a label, the result and PyTorch's result in f64, for each result."""

    def declare(shape, element):
        sizes = ["?" if dynamic and size != 1 else size for size in shape]
        return tensor_type(sizes, element)

    inputs, lines, results = [], [], []
    for number, case in enumerate(cases):
        names, types = [], []
        for x in case.operands:
            if isinstance(x, list):
                names.append(f"%c{len(lines)}")
                types.append(tensor_type([len(x)], torch.int64))
                lines.append(f"{names[-1]} = graph.constant dense<{x}> : {types[-1]}")
            else:
                names.append(f"%x{len(inputs)}")
                types.append(declare(x.shape, x.dtype))
                inputs.append((f"{names[-1]}: {types[-1]}", x.contiguous()))
        op = f"{case.name} {', '.join(names)} {case.form}"
        if not case.name.islower():
            op = f'prim "{case.name}"({", ".join(names)}) attrs {case.form or "{}"}'
        declared = []
        for i, value in enumerate(exact_results(case)):
            element = dtype if value.is_floating_point() else value.dtype
            if i in case.statistics:
                element = torch.promote_types(dtype, torch.float32)
            declared.append(declare(value.shape, element))
            results.append((f"%r{number}#{i}", declared[-1], f"{i} of {op}", value))
        signature = f"({', '.join(types)}) -> ({', '.join(declared)})"
        lines.append(f"%r{number}:{len(declared)} = graph.{op} : {signature}")

    arguments, tensors = zip(*inputs, strict=True)
    names, types, labels, expected = zip(*results, strict=True)
    lines.insert(
        0, f"graph.func @main({', '.join(arguments)}) -> ({', '.join(types)}) {{"
    )
    lines.append(f"graph.return {', '.join(names)} : {', '.join(types)} }}")
    module = graph_opt.Module.parse("\n".join(lines))
    if target == "reference":
        module.run_passes("expand-composites")
        # A check's message names the composite in quotes.
        left = set(re.findall(r"(?<!')graph\.(\w+)", str(module)))
        assert not left & {"prim", *(case.name for case in cases)}
    actual = graph_opt.compile(module, target=target, optimize=False)(*tensors)
    return zip(labels, actual, expected, strict=True)


def assert_match(results):
    problems = [
        f"{label}: {problem}"
        for label, actual, expected in results
        if (
            problem := describe_mismatch(
                actual, expected, TOLERANCES.get(actual.dtype, 0)
            )
        )
    ]
    assert not problems, "\n".join(problems)


def assert_match_each_element(results, rtol=1e-5, atol=1e-6):
    for label, actual, expected in results:
        torch.testing.assert_close(
            actual,
            expected.to(actual.dtype),
            rtol=rtol,
            atol=atol,
            equal_nan=True,
            msg=lambda message, label=label: f"{label}: {message}",
        )


def test_every_listed_and_every_defined_composite_has_a_case():
    tested = {case.name for case in all_cases(torch.float32)} | NEED_PYTHON
    assert set(LISTED.split()) <= tested
    definitions = ROOT / "include/graph/Dialect/Composites"
    text = "".join(path.read_text() for path in definitions.glob("*Ops.td"))
    headers = re.findall(
        r"^def \w+Op\s*:\s*\w+<(.*?)>(?: \{|;)", text, re.MULTILINE | re.DOTALL
    )
    assert len(headers) > 50
    assert [h for h in headers if not tested & set(re.findall(r'"(\w+)"', h))] == []


@in_types(FLOATS)
def test_expansions(dtype):
    assert_match(run_cases(all_cases(dtype), dtype, "reference"))


def test_expansions_and_kernels_on_the_cpu():
    assert_match(run_cases(all_cases(torch.float32), torch.float32, "cpu"))


@on_host_targets
def test_pointwise_composites_at_extreme_values(target):
    sizes = [0, 1e-30, 1e-6, 0.5, 9, 20, 87, 89, 104, 1e4, 1e12]
    x = torch.tensor([NAN, *sizes, *(-size for size in sizes)])
    unit = torch.linspace(0, 1, len(x))
    cases = pointwise_prims(x, x.flip(0), torch.full_like(x, 1.5), unit)
    limits = torch.tensor([INF, -INF, 3e38, -3e38])
    cases += [
        case
        for case in pointwise_prims(limits, limits, limits.sign(), limits)
        if case.name
        in (
            "Sigmoid",
            "SiLU",
            "Softplus",
            "SoftplusGrad",
            "Softsign",
            "ReLU",
            "Erfc",
            "Square",
        )
    ]
    assert_match_each_element(run_cases(cases, torch.float32, target))


@on_host_targets
@pytest.mark.parametrize("width", [4, 70])
def test_softmax_at_extreme_values(target, width):
    x = torch.tensor(
        [
            [-INF] * 4,
            [0, -INF, 1, -INF],
            [INF, 0, 1, 2],
            [1, 2, NAN, 3],
            [1e4, 1e4 - 1, -1e4, 0],
            [-1e30] * 4,
        ]
    )
    x = F.pad(x, (0, width - 4), value=-INF)
    cases = softmax_prims(x, torch.linspace(-1, 1, x.numel()).view_as(x))
    assert_match_each_element(run_cases(cases, torch.float32, target), atol=1e-5)


def test_half_precision_statistics_do_not_overflow():
    torch.manual_seed(0)
    x = (torch.randn(2, 3, 40) * 2000 + 30000).half()
    gamma = torch.randn(3, 40).half()
    flat = torch.zeros(1, 70000).half()
    cases = [
        *layer_norms(x, x - 30000, gamma, gamma),
        Case("LogSoftmax", [flat], lambda x: x.log_softmax(-1)),
        Case(
            "BiasAddGrad",
            [torch.tensor([[6e4], [6e4], [-6e4]]).half()],
            lambda x: x.sum(0),
        ),
    ]
    assert_match(run_cases(cases, torch.float16, "cpu"))


def test_the_cpus_vectorized_functions():
    sizes = torch.cat([torch.logspace(-44, 38, 4000), torch.linspace(0, 104, 4000)])
    x = torch.cat([sizes, -sizes, torch.tensor([INF, -INF, NAN])])
    cases = [
        Case(name, [x], getattr(torch, name.lower()))
        for name in ("Exp", "Log", "Tanh", "Erf", "Erfc")
    ]
    tiny = torch.finfo(torch.float32).tiny
    assert_match_each_element(run_cases(cases, torch.float32, "cpu"), atol=tiny)


DROPOUT = """
!t = tensor<100x100xf32>
graph.func @main(%x: !t) -> (!t, !t) {
  %y, %mask = graph.prim "Dropout"(%x) attrs {keep_prob = 0.8} side_effects
      : (!t) -> (!t, !t)
  graph.return %y, %mask : !t, !t
}"""


def test_dropout_draws_its_mask_in_python():
    torch.manual_seed(0)
    x = torch.randn(100, 100)
    run = graph_opt.compile(graph_opt.Module.parse(DROPOUT))
    y, mask = run(x)
    assert mask.unique().tolist() == [0, 1]
    assert mask.mean().item() == pytest.approx(0.8, abs=0.02)
    torch.testing.assert_close(y, x * mask / 0.8)
    assert not torch.equal(run(x)[1], mask)


@on_host_targets
def test_dynamic_shapes(target):
    cases = all_cases(torch.float32)
    assert_match(run_cases(cases, torch.float32, target, dynamic=True))
