// How the ops of a module of kernels can make a run fail.

#ifndef GRAPH_LIB_CODEGEN_BUFFERS_HAZARDS_H
#define GRAPH_LIB_CODEGEN_BUFFERS_HAZARDS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// From the mildest to the worst.
enum class Hazard {
  None,
  /// For want of memory or by its sizes, which a rehearsal meets too.
  Foreseeable,
  /// By the values in its tensors.
  Data,
  /// Its course depends on such values or on other ranks, so that no run with
  /// it can be rehearsed.
  Unpredictable,
};

class Hazards {
public:
  explicit Hazards(ModuleOp module);

  /// The worst of the op, its regions and its callees.
  Hazard get(Operation *op) const;

private:
  Hazard getOwn(Operation *op) const;

  DenseMap<StringAttr, Hazard> functions;
};

/// Moves each kernel that checks indices up to the last op before it that can
/// fail by its data, if its operands allow. So an embedding's gradient, which
/// comes last, does not hold up all updates.
void hoistIndexChecks(Block &block, const Hazards &hazards);

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_BUFFERS_HAZARDS_H
