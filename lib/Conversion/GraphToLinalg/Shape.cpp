// Lowers the ops that make tensors or move their elements.

#include "Lowerings.h"
#include "graph/Dialect/GraphOps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

static Value lower(ConstantOp op, Emitter &emit) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
  if (!splat)
    return arith::ConstantOp::create(builder, op.getValue());
  // As a kernel it takes no space in the program, and fuses into its readers.
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    return Scalar(builder, arith::ConstantOp::create(
                               builder, splat.getSplatValue<TypedAttr>()));
  });
}

static Value lower(IotaOp op, Emitter &emit) {
  int64_t rank = op.getType().getRank();
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    return emit.getPosition(rank)[normalizeAxis(op.getAxis(), rank)];
  });
}

static Value lower(ShapeOp op, Emitter &emit) {
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    Scalar at = emit.getPosition(1)[0], result = emit.index(0);
    for (auto [dim, size] : llvm::enumerate(emit.getShape(op.getX())))
      result =
          select(at.compare("eq", emit.index(dim)), emit.index(size), result);
    return result;
  });
}

static Value lower(ReshapeOp op, Emitter &emit) {
  return emit.reshape(op.getX(), emit.getShape(op));
}

static Value lower(BroadcastToOp op, Emitter &emit) {
  return emit.expand(op.getX(), emit.getShape(op));
}

static Value lower(TransposeOp op, Emitter &emit) {
  SmallVector<int64_t> moved;
  for (int64_t dim : op.getPermutation())
    if (op.getX().getType().getDimSize(dim) != 1)
      moved.push_back(dim);
  if (llvm::is_sorted(moved))
    return emit.reshape(op.getX(), emit.getShape(op));
  return emit.map(op,
                  Read(op.getX(), invertPermutationVector(op.getPermutation())),
                  [](ArrayRef<Scalar> in) { return in[0]; });
}

static Value lower(ConcatOp op, Emitter &emit) {
  return tensor::ConcatOp::create(
      emit.getBuilder(), normalizeAxis(op.getAxis(), op.getType().getRank()),
      op.getValues());
}

static Value lower(StridedSliceOp op, Emitter &emit) {
  int64_t rank = op.getType().getRank();
  ArrayRef<Extent> starts = emit.getShapes().getPositions(op),
                   steps = starts.drop_front(rank);
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    Scalars position = emit.getPosition(rank);
    for (auto [index, start, step] : llvm::zip(position, starts, steps))
      index = index * emit.index(step) + emit.index(start);
    return emit.load(op.getX(), position);
  });
}

static Value lower(PadOp op, Emitter &emit) {
  ArrayRef<Extent> low = emit.getShapes().getPositions(op);
  Extents x = emit.getShape(op.getX()), result = emit.getShape(op);
  double value = op.getValue().convertToDouble();
  return emit.map(op, {}, [&](ArrayRef<Scalar>) {
    Scalars position = emit.getPosition(x.size());
    Scalar isInside = emit.constant(emit.getBuilder().getI1Type(), 1);
    for (auto [dim, index] : llvm::enumerate(position)) {
      int64_t step = op.getInterior() ? (*op.getInterior())[dim] + 1 : 1;
      if (step == 1 && low[dim] == 0 && result[dim] == x[dim])
        continue;
      Scalar shifted = index - emit.index(low[dim]);
      index = emit.clampTo(shifted / step, x[dim]);
      isInside = isInside & (index * step).compare("eq", shifted);
    }
    Scalar element = emit.loadIfAny(op.getX(), position, value);
    return select(isInside, element, element.like(value));
  });
}

void graph::addShapeLowerings(MLIRContext &context) {
  addLowering<ConstantOp, IotaOp, ShapeOp, ReshapeOp, BroadcastToOp,
              TransposeOp, ConcatOp, StridedSliceOp, PadOp>(
      context, [](auto op, Emitter &emit) { return lower(op, emit); });
}
