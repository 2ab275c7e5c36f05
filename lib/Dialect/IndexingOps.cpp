// Ops that pick elements by the values of a tensor.

#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

std::string graph::getIndexSubject(Operation *op) {
  return ("'" + op->getName().getStringRef() + "' op index").str();
}

LogicalResult CheckIndexOp::infer(Adaptor op, TypeInference &types) {
  return types.yield(op.getIndices().getType());
}

template <typename Adaptor>
static FailureOr<Type> getGatheredType(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX());
  FailureOr<int64_t> axis = types.checkAxis(op.getAxis(), x.getRank());
  if (failed(axis))
    return failure();
  SmallVector<int64_t> shape(x.getShape().take_front(*axis));
  llvm::append_range(shape, getTensorType(op.getIndices()).getShape());
  llvm::append_range(shape, x.getShape().drop_front(*axis + 1));
  return Type(x.clone(shape));
}

LogicalResult GatherOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Type> slices = getGatheredType(op, types);
  return failed(slices) ? failure() : types.yield(*slices);
}

LogicalResult ScatterAddOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Type> slices = getGatheredType(op, types);
  if (failed(slices) ||
      failed(types.checkType("updates", op.getUpdates(), *slices)))
    return failure();
  return types.yield(op.getX().getType());
}

template <typename Adaptor>
static FailureOr<Type> getPickedType(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX()),
                   indices = getTensorType(op.getIndices());
  FailureOr<int64_t> axis = types.checkAxis(op.getAxis(), x.getRank());
  if (failed(axis))
    return failure();
  SmallVector<int64_t> shape(x.getShape());
  shape[*axis] = ShapedType::kDynamic;
  if (failed(verifyCompatibleShape(shape, indices.getShape())))
    return types.error() << "indices must have the sizes of " << x
                         << " but along axis " << *axis << ", and are "
                         << indices;
  return Type(x.clone(indices.getShape()));
}

LogicalResult GatherElementsOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Type> picked = getPickedType(op, types);
  return failed(picked) ? failure() : types.yield(*picked);
}

LogicalResult ScatterElementsOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<Type> picked = getPickedType(op, types);
  if (failed(picked) ||
      failed(types.checkType("updates", op.getUpdates(), *picked)))
    return failure();
  if (op.getAdd() && getTensorType(op.getX()).getElementType().isInteger(1))
    return types.error() << "cannot add booleans";
  return types.yield(op.getX().getType());
}

LogicalResult UniqueOp::verify() {
  TypeInference types(*this);
  RankedTensorType x = getX().getType();
  (void)types.yield(ShapedType::kDynamic, x.getElementType());
  if (getInverse())
    (void)types.yield(x.getShape(), getInverse().getType().getElementType());
  return types.verifyDeclared();
}

LogicalResult NonZeroOp::infer(Adaptor op, TypeInference &types) {
  return types.yield({ShapedType::kDynamic, getTensorType(op.getX()).getRank()},
                     IntegerType::get(types.getContext(), 64));
}

LogicalResult MaskedSelectOp::infer(Adaptor op, TypeInference &types) {
  RankedTensorType x = getTensorType(op.getX()),
                   mask = getTensorType(op.getMask());
  SmallVector<int64_t> both;
  if (!OpTrait::util::getBroadcastedShape(x.getShape(), mask.getShape(), both))
    return types.error() << "cannot broadcast " << x << " with " << mask;
  return types.yield(ShapedType::kDynamic, x.getElementType());
}

#define GET_OP_CLASSES
#include "graph/Dialect/IndexingOps.cpp.inc"
