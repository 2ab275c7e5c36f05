"""Fails where a pass or an analysis lists ops, and asks no trait.

It finds the name of an op as a string, an `isa` or a `Case` with two or more op classes
of the graph dialect, as in `isa<AddOp, SubOp>`, and a TypeSwitch outside the lowering,
which switches over upstream's ops and over closures. It does not see a list that is
spelled as a chain of `dyn_cast`s.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Here the ops state their own rules.
FAMILIES = {"Dialect", "Rules", "Models"}
LOWERING = {"Conversion", "Codegen"}

# The patterns that are about just these ops, and read their own operands.
PATTERNS = {
    "Attention.cpp": {"MulOp, DivOp"},
    "BatchAxes.cpp": {"StridedSliceOp, PadOp"},
    "BatchFlow.cpp": {"DivOp, MulOp"},
    "CancelSorts.cpp": {"GatherOp, ScatterAddOp"},
    "Formulas.cpp": {
        "MaximumOp, CompareOp",
        "SqrtOp, RsqrtOp",
        "TransposeOp, BroadcastToOp, ReshapeOp",
    },
    "FunctionGraph.cpp": {"FuncOp, CallOp, PartialOp, PrimOp"},
    "Indexing.cpp": {"GatherOp, ScatterAddOp"},
    "FuseBatchNorm.cpp": {"ReluOp, ReluGradOp", "BatchNormOp, BatchNormGradOp"},
    "Norms.cpp": {"ReduceSumOp, ReshapeOp, BroadcastToOp"},
    "PartBuilder.cpp": {"StridedSliceOp, PadOp"},
    "ShapePrerequisites.cpp": {"TupleGetItemOp, ApplyOp"},
    "Storage.cpp": {"DependOp, ReshapeOp"},
    # The arithmetic that sizes are computed with.
    "SymbolicShapes.cpp": {"TypeSwitch", "ReshapeOp, BroadcastToOp"},
    "UserLibrary.cpp": {"PrimOp, CastOp"},
}


def find_lists(source: str, op_names: set[str]) -> set[str]:
    code = re.sub("//.*", "", source)
    found = set(re.findall(r"\bTypeSwitch(?=<)", code))
    found |= op_names & set(re.findall(r'"(graph\.\w+)"', code))
    for arguments in re.findall(r"\b(?:isa\w*|IsaPred|Case)<([^<>]+)>", code):
        if len(ops := re.findall(r"(?<!::)\b\w+Op\b", arguments)) > 1:
            found.add(", ".join(ops))
    return found


def list_faults(root: Path) -> list[str]:
    reference = (ROOT / "docs" / "reference" / "ops.md").read_text()
    op_names = set(re.findall(r"^### `(graph\.\w+)`", reference, re.MULTILINE))
    return [
        f"{file.relative_to(root)}: names {ops}; ask a trait or an interface"
        for file in sorted((root / "lib").rglob("*"))
        if file.suffix in (".cpp", ".h") and FAMILIES.isdisjoint(file.parts)
        for ops in sorted(find_lists(file.read_text(), op_names))
        if ops not in PATTERNS.get(file.name, ())
        and (ops != "TypeSwitch" or LOWERING.isdisjoint(file.parts))
    ]


if __name__ == "__main__":
    root = Path(sys.argv[1]).resolve() if sys.argv[1:] else ROOT
    sys.exit("\n".join(list_faults(root)) or None)
