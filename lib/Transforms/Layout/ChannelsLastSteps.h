// The steps of --graph-channels-last.

#ifndef GRAPH_LIB_TRANSFORMS_LAYOUT_CHANNELSLASTSTEPS_H
#define GRAPH_LIB_TRANSFORMS_LAYOUT_CHANNELSLASTSTEPS_H

#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/IR/Matchers.h"

namespace mlir::graph {

/// For each operand and result of an op, the axis that moves to the end.
struct MovedAxes {
  SmallVector<int8_t, 8> operands;
  SmallVector<int8_t, 8> results;
};

/// The ops that change their layout.
using LayoutPlan = DenseMap<Operation *, MovedAxes>;

/// Plans every NCHW op, all that the layout spreads to from those, and the
/// stretches between existing transposes where it moves fewer bytes. Stretches
/// that stay as they are go to `unprofitable`. `ops` is in program order.
LayoutPlan planLayout(ArrayRef<Operation *> ops,
                      SmallVectorImpl<Location> &unprofitable);

/// Carries out a plan. Transposes that meet are composed, and equal ones
/// shared. Returns whether anything changed.
bool applyLayout(ArrayRef<Operation *> ops, const LayoutPlan &plan,
                 const Remarks &remarks);

/// Moves the transposes on a function's arguments and results to its callers,
/// if those are all known. Returns whether anything changed.
bool moveTransposesToCallers(FunctionOpInterface function,
                             const FunctionGraph &functions,
                             const Remarks &remarks);

/// The op as a transpose that says nothing but its permutation, or null.
TransposeOp asPlainTranspose(Operation *op);

/// Whether the use only orders, so that any layout will do.
inline bool isOrderingUse(OpOperand &use) {
  return isa<DependOp>(use.getOwner()) && use.getOperandNumber() != 0;
}

/// Whether every permutation of the tensor is the tensor itself.
inline bool hasOneElement(Value tensor) {
  return llvm::all_of(cast<RankedTensorType>(tensor.getType()).getShape(),
                      [](int64_t size) { return size == 1; });
}

inline SplatElementsAttr matchSplat(Value tensor) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  return constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
}

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_LAYOUT_CHANNELSLASTSTEPS_H
