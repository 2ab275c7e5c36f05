// The same program and inputs with every float in f64.

#ifndef GRAPH_RUN_WIDENING_H
#define GRAPH_RUN_WIDENING_H

#include "graph/Execution/HostTensor.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// The float type with the fewest digits among the module's values, or f64.
FloatType getLeastPreciseType(ModuleOp module);

/// Constants and random numbers keep their values. Null, after an error, if
/// some op has no such form.
OwningOpRef<ModuleOp> widen(ModuleOp module);

llvm::Expected<HostTensors> widen(ArrayRef<HostTensor> tensors);

} // namespace mlir::graph

#endif // GRAPH_RUN_WIDENING_H
