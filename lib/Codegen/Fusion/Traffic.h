// What a kernel on tensors moves through memory.

#ifndef GRAPH_LIB_CODEGEN_FUSION_TRAFFIC_H
#define GRAPH_LIB_CODEGEN_FUSION_TRAFFIC_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::graph {

/// Whether a kernel computes one tensor of static shape, element by element and
/// without loops of its own, from tensors that it reads in their own order.
inline bool isPlainMap(linalg::GenericOp kernel) {
  return kernel.getNumResults() == 1 && !kernel.hasDynamicShape() &&
         kernel.getNumReductionLoops() == 0 &&
         kernel.getDpsInits()[0].getDefiningOp<tensor::EmptyOp>() &&
         llvm::none_of(*kernel.getBody(),
                       [](Operation &op) { return op.getNumRegions() > 0; }) &&
         llvm::all_of(kernel.getIndexingMapsArray(), [](AffineMap map) {
           return map.isIdentity() || !map.isPermutation();
         });
}

/// The tensors that a kernel reads, but for those that are small beside its
/// loops, such as a statistic of each channel. Those stay in the cache.
inline SetVector<Value> getLargeInputs(linalg::GenericOp kernel) {
  constexpr double smallShare = 1.0 / 8;
  double iterations = 1;
  for (int64_t size : kernel.getStaticLoopRanges())
    iterations *= std::max<int64_t>(size, 1);
  SetVector<Value> large;
  auto consider = [&](Value input) {
    auto type = dyn_cast<ShapedType>(input.getType());
    if (type && (!type.hasStaticShape() ||
                 type.getNumElements() > smallShare * iterations))
      large.insert(input);
  };
  llvm::for_each(kernel.getInputs(), consider);
  kernel.walk([&](tensor::ExtractOp read) { consider(read.getTensor()); });
  return large;
}

} // namespace mlir::graph

#endif // GRAPH_LIB_CODEGEN_FUSION_TRAFFIC_H
