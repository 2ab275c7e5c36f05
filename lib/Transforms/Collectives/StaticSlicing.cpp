// Cuts static tensors into pieces, and joins them again.

#include "StaticSlicing.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

Value graph::reshapeTo(ImplicitLocOpBuilder &builder, Value x,
                       ArrayRef<int64_t> shape) {
  RankedTensorType type = getTensorType(x);
  if (type.getShape() == shape)
    return x;
  return ReshapeOp::create(builder, type.clone(shape), x,
                           createSizes(builder, builder.getLoc(), shape));
}

Value graph::slicePiece(ImplicitLocOpBuilder &builder, Value x, unsigned dim,
                        int64_t begin, int64_t size) {
  SmallVector<int64_t> first(dim + 1, 0), steps(dim + 1, 1);
  SmallVector<int64_t> last(getTensorType(x).getShape().take_front(dim + 1));
  first[dim] = begin;
  last[dim] = begin + size;
  Value begins = createSizes(builder, builder.getLoc(), first);
  Value ends = createSizes(builder, builder.getLoc(), last);
  Value strides = createSizes(builder, builder.getLoc(), steps);
  return StridedSliceOp::create(builder, x, begins, ends, strides);
}

Value graph::joinPieces(ImplicitLocOpBuilder &builder, ValueRange pieces,
                        unsigned dim) {
  RankedTensorType type = getTensorType(pieces.front());
  SmallVector<int64_t> shape(type.getShape());
  for (Value piece : pieces.drop_front())
    shape[dim] += getTensorType(piece).getDimSize(dim);
  return ConcatOp::create(builder, type.clone(shape), pieces, dim);
}

bool graph::isStaticAndFilled(Operation *op) {
  auto holds = [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape() && tensor.getNumElements() > 0;
  };
  return llvm::all_of(op->getOperandTypes(), holds) &&
         llvm::all_of(op->getResultTypes(), holds);
}
