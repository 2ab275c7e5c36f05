"""Runs a folder of StableHLO's test programs, of the kind in its stablehlo/testdata.

Each @main hands its results and the expected ones to `check.expect_eq`,
`expect_close` (3 ULP) or `expect_almost_eq` (0.001). A program passes, is refused with
a reason, or is wrong. Exits with 1 if any is wrong.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from jaxlib.mlir import ir

import graph_opt
from graph_opt.stablehlo import print_generically, read_with_jax

MAX_ULPS, MAX_DIFFERENCE = 3, 1e-3
BITS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


def return_checked(module: Any) -> list[str]:
    """Has @main return the operands of its checks, and lists those."""
    main = next(op for op in module.body if op.attributes["sym_name"].value == "main")
    *ops, ending = main.regions[0].blocks[0].operations
    names, values = [], []
    for op in ops:
        is_call = op.operation.name == "stablehlo.custom_call"
        if is_call and op.call_target_name.value.startswith("check."):
            names.append(op.call_target_name.value.removeprefix("check."))
            values += op.operands
            op.erase()
    with module.context, ending.location, ir.InsertionPoint(ending):
        ir.Operation.create("func.return", operands=values)
        kind = ir.FunctionType.get([], [value.type for value in values])
        main.attributes["function_type"] = ir.TypeAttr.get(kind)
    ending.erase()
    if "res_attrs" in main.attributes:
        del main.attributes["res_attrs"]
    return names


def count_ulps(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    x, y = (each.abs().view(BITS[each.itemsize]).long() for each in (a, b))
    return torch.where(a.signbit() == b.signbit(), (x - y).abs(), x.double() + y)


def count_wrong(check: str, actual: torch.Tensor, expected: torch.Tensor) -> int:
    is_right = (actual == expected) | (actual.isnan() & expected.isnan())
    if actual.is_floating_point():
        are_finite = actual.isfinite() & expected.isfinite()
        if check == "expect_close":
            is_right |= are_finite & (count_ulps(actual, expected) <= MAX_ULPS)
        if check == "expect_almost_eq":
            is_right |= (actual.double() - expected.double()).abs() <= MAX_DIFFERENCE
    return int((~is_right).sum())


def judge(path: Path, target: str) -> tuple[str, str]:
    try:
        source = read_with_jax(path.read_text())
        if not (checks := return_checked(source)):
            return "refused", "@main checks nothing"
        text = print_generically(source)
        module = graph_opt.from_stablehlo(text)
        # Optimizing would fold some programs, whose inputs are constants.
        run = graph_opt.compile(module, target, optimize=False, cache=False)
    except graph_opt.Error as error:
        return "refused", str(error).splitlines()[0]
    results = run._run([torch.empty(0)], [], in_place=False)
    for check, actual, expected in zip(
        checks, results[::2], results[1::2], strict=True
    ):
        if wrong := count_wrong(check, actual, expected):
            gap = (actual.double() - expected.double()).abs().max()
            share = f"{wrong} of {actual.numel()} elements"
            return "wrong", f"{share} fail {check}, and the largest gap is {gap:.1e}"
    return "passed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--target", choices=["cpu", "reference"], default="cpu")
    parser.add_argument("--only", default="*", help="a pattern of names, as 'pad_*'")
    flags = parser.parse_args()
    if not (paths := sorted(flags.folder.glob(f"{flags.only}.mlir"))):
        parser.error(f"{flags.folder} holds no such .mlir file")
    counts: Counter[str] = Counter()
    for path in paths:
        outcome, reason = judge(path, flags.target)
        counts[outcome] += 1
        if reason:
            print(f"{outcome} {path.name}: {reason}", flush=True)
    print(", ".join(f"{counts[key]} {key}" for key in ("passed", "refused", "wrong")))
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
