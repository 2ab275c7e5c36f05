// The marks by which importers record what a program's source asked for.

#ifndef GRAPH_DIALECT_IMPORTMARKS_H
#define GRAPH_DIALECT_IMPORTMARKS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {
namespace marks {

/// Unit, on a depend of a tensor: its users compute something a second time,
/// to save memory. Unlike other depends, it stays until kernels are made.
constexpr StringLiteral recompute = "graph.recompute";
/// Unit, on a next_seed: Python seeds each call from PyTorch's generator.
constexpr StringLiteral torchGenerator = "graph.torch_generator";

} // namespace marks

inline bool isRecomputeBarrier(DependOp depend) {
  return depend->hasAttr(marks::recompute);
}

} // namespace mlir::graph

#endif // GRAPH_DIALECT_IMPORTMARKS_H
