// What lets a lowered program update its arguments all together or not at all.

#ifndef GRAPH_DIALECT_RUNTIME_COMMITOPS_TD
#define GRAPH_DIALECT_RUNTIME_COMMITOPS_TD

include "graph/Dialect/Runtime/RuntimeAttrs.td"

def Runtime_ReserveOp : Op<Runtime_Dialect, "reserve"> {
  let summary = "Gets the caller's memory for a result of dynamic shape";
  let description = [{
    The entry function goes on to return `value` as its result of this `number`.
    Handing that over can then no longer fail.
  }];
  let arguments = (ins AnyTypeOf<[AnyRankedTensor, AnyMemRef]>:$value,
                       ConfinedAttr<I64Attr, [IntNonNegative]>:$number);
  let assemblyFormat = "$value `as` $number attr-dict `:` type($value)";
}

def Runtime_NoFaultOp : Op<Runtime_Dialect, "no_fault",
                           [HasParent<"::mlir::linalg::GenericOp">]> {
  let summary = "Whether the checks of all earlier kernels have held";
  let description = [{
    Stands in the body of a kernel, since a GPU runs on after a check has failed.
  }];
  let results = (outs I1:$result);
  let assemblyFormat = "attr-dict";
}

#endif // GRAPH_DIALECT_RUNTIME_COMMITOPS_TD
