// Registers the ops on volumes, and says which ops are convolutions.

#include "graph/Dialect/Convolution.h"

#include "Assembly.h"
#include "Composites/Families.h"
#include "graph/Dialect/OpModels.h"
#include "graph/Dialect/VolumeOps.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

template <typename Op>
struct ConvolutionModel
    : ConvolutionOpInterface::FallbackModel<ConvolutionModel<Op>> {
  Convolution getConvolution(Operation *op) const {
    return Convolution::get(Op(op), op->getResult(0));
  }
};

} // namespace

template <typename... Ops>
static void markConvolutions(MLIRContext &context) {
  (attachModel<Ops, ConvolutionModel<Ops>>(context), ...);
}

void graph::registerConvolutions(GraphDialect &dialect) {
  addOps<
#define GET_OP_LIST
#include "graph/Dialect/VolumeOps.cpp.inc"
      >(dialect);
  markConvolutions<Conv2DOp, Conv2DBackpropInputOp, Conv2DBackpropFilterOp,
                   Conv3DOp, Conv3DBackpropInputOp, Conv3DBackpropFilterOp>(
      *dialect.getContext());
}

#include "graph/Dialect/ConvolutionInterface.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/VolumeOps.cpp.inc"
