// How an op tells which routine of the runtime computes it.

#ifndef GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_TD
#define GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_TD

include "mlir/IR/OpBase.td"

def Runtime_LibraryOpInterface : OpInterface<"LibraryOpInterface"> {
  let cppNamespace = "::mlir::graph::rt";
  let description = [{
    An op that some target runs as one routine. The models are in
    lib/Conversion/GraphToRuntime/Models, a file for each family.
  }];
  let methods = [
    InterfaceMethod<[{
        Nothing if the target expands the op, or generates its kernels. The
        answer for a composite must not change between expansion and lowering.
      }],
      "std::optional<::mlir::graph::rt::Routine>", "chooseRoutine",
      (ins "::mlir::graph::Target":$target)>,
    InterfaceMethod<"With `accumulates`, the routine must add to its output.",
      "::mlir::Attribute", "getRoutineOptions",
      (ins "::mlir::graph::rt::Routine":$routine, "bool":$accumulates)>,
    InterfaceMethod<"The operands that the routine reads, in its order.",
      "::mlir::ValueRange", "getRoutineInputs", (ins), "",
      "return $_op->getOperands();">,
  ];
}

#endif // GRAPH_DIALECT_RUNTIME_LIBRARYINTERFACES_TD
