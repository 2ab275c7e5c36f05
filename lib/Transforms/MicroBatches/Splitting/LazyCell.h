// Turns a micro-batch's function into a lazy cell and its backward function.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_LAZYCELL_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_LAZYCELL_H

#include "TrainingStep.h"

namespace mlir::graph {

/// The function returns the forward outputs and then, if there are others, a
/// closure without arguments that gives those.
struct LazyCell {
  FuncOp function;
  SmallVector<PartInput> inputs;
  /// For each output.
  BitVector isForward;
};

/// Puts both functions into the module, ahead of the step. A half-precision
/// addend comes out as f32.
LazyCell makeLazyCell(Part part, ArrayRef<PartOutput> outputs,
                      TrainingStep &step, SymbolTable &symbols);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_LAZYCELL_H
