// The linalg form of each family of ops.

#ifndef GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H
#define GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H

#include "graph/Conversion/GraphToLinalg/LoweringInterface.h"
#include "graph/Dialect/OpModels.h"

namespace mlir::graph {

template <typename Op, typename Lower>
struct LoweringModel
    : LinalgLoweringOpInterface::FallbackModel<LoweringModel<Op, Lower>> {
  Tensors lowerToLinalg(Operation *op, Emitter &emit) const {
    return Tensors{Lower()(Op(op), emit)};
  }
};

/// `Lower` is a lambda that captures nothing. It takes the op and an `Emitter`,
/// and returns one tensor or all.
template <typename... Ops, typename Lower>
void addLowering(MLIRContext &context, Lower) {
  (attachModel<Ops, LoweringModel<Ops, Lower>>(context), ...);
}

void addConvolutionLowerings(MLIRContext &context);
void addElementwiseLowerings(MLIRContext &context);
void addExpertLowerings(MLIRContext &context);
void addIndexingLowerings(MLIRContext &context);
void addNormalizationLowerings(MLIRContext &context);
void addPoolingLowerings(MLIRContext &context);
void addReductionLowerings(MLIRContext &context);
void addRandomLowerings(MLIRContext &context);
void addShapeLowerings(MLIRContext &context);
void addSortingLowerings(MLIRContext &context);

/// Computes each element of an op that may have an accumulator.
Value mapOnto(Value acc, Value result, ArrayRef<Read> reads,
              function_ref<Scalar(ArrayRef<Scalar>)> body, Emitter &emit);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_GRAPHTOLINALG_LOWERINGS_H
