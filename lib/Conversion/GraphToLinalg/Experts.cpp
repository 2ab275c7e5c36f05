// Lowers the grouped products.

#include "Lowerings.h"
#include "graph/Dialect/ExpertOps.h"

using namespace mlir;
using namespace mlir::graph;

static Value lowerGroupedProduct(GroupedMatmulOp op, Emitter &emit) {
  constexpr int64_t row = 0, column = 1, inner = 2;
  Extents loops = emit.getShape(op);
  loops.push_back(emit.getShape(op.getA())[1]);
  Extent count = emit.getShape(op.getB())[0];
  Type sumType = emit.getSumType(op.getType().getElementType());
  Read reads[] = {Read(op.getA(), {row, inner}), Read(op.getGroups(), row)};
  auto multiply = [&](ArrayRef<Scalar> in) {
    Scalars at = emit.getPosition(loops.size());
    Scalar group = in[1].to(emit.getBuilder().getIndexType());
    Scalars place{group, at[inner], at[column]};
    if (op.getTransposeB())
      std::swap(place[1], place[2]);
    auto term = [&] {
      return in[0].to(sumType) * emit.load(op.getB(), place).to(sumType);
    };
    return Scalars{emit.guard(emit.isWithin(group, count), term,
                              emit.constant(sumType, 0))};
  };
  Tensors totals = emit.reduce(loops, inner, Emitter::Combiner::Sum, sumType, 1,
                               reads, multiply);
  return emit.map(op, Read(totals.front()),
                  [](ArrayRef<Scalar> in) { return in[0]; });
}

/// Each group goes through all rows, and takes its own.
static Value lowerGroupedProduct(GroupedMatmulGradOp op, Emitter &emit) {
  constexpr int64_t group = 0, ofA = 1, ofB = 2, row = 3;
  Extents loops = emit.getShape(op);
  loops.push_back(emit.getShape(op.getA())[0]);
  Type sumType = emit.getSumType(op.getType().getElementType());
  Read reads[] = {Read(op.getA(), {row, ofA}), Read(op.getB(), {row, ofB}),
                  Read(op.getGroups(), row)};
  auto multiply = [&](ArrayRef<Scalar> in) {
    Scalar own = emit.getPosition(group + 1)[group].to(in[2].getType());
    Scalar term = in[0].to(sumType) * in[1].to(sumType);
    return Scalars{select(in[2].compare("eq", own), term, term.like(0))};
  };
  Tensors totals = emit.reduce(loops, row, Emitter::Combiner::Sum, sumType, 1,
                               reads, multiply);
  return mapOnto(
      op.getAcc(), op, Read(totals.front()),
      [](ArrayRef<Scalar> in) { return in[0]; }, emit);
}

void graph::addExpertLowerings(MLIRContext &context) {
  addLowering<GroupedMatmulOp, GroupedMatmulGradOp>(
      context,
      [](auto op, Emitter &emit) { return lowerGroupedProduct(op, emit); });
}
