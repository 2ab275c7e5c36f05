// Splits ops of dynamic shape into infer, init and launch.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_PHASES_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_PHASES_H

#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::graph {

/// The infer phase: emits the host's arithmetic for every dynamic size of the
/// module, and a `graph_rt.check` for all that ops require of their sizes.
/// Fails on a tensor past the size limit.
FailureOr<ShapeTable> inferOnHost(ModuleOp module);

/// Part of that: checks the sizes, indices and divisors of another dialect's
/// op.
void checkUpstreamOp(Operation *op, const ShapeTable &shapes);

/// Checks the divisions and reads inside linalg ops, and keeps them from
/// crashing.
LogicalResult guardKernels(ModuleOp module, const ShapeTable &shapes);
/// Whether the op divides integers, or takes their remainder.
bool isScalarDivision(Operation *op);
/// Makes it divide by 1 where the processor would trap.
void guardDivision(Operation *op);

/// Moves the infer phase's arithmetic, the checks and each `graph_rt.init` up
/// to the launch that they wait for, or to the start of their block.
void hoistPhases(Operation *root);

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_SHAPES_PHASES_H
