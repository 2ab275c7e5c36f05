// Lowers argsort: an element's place is the count of those that precede it.

#include "Lowerings.h"
#include "graph/Dialect/SortingOps.h"

using namespace mlir;
using namespace mlir::graph;

/// NaN is the largest.
static Scalar sortsBelow(Scalar a, Scalar b) {
  if (!a.isFloat())
    return a.compare("lt", b);
  return a.compare("lt", b) | (a.compare("eq", a) & b.compare("ne", b));
}

static Value countPredecessors(ArgsortOp op, int64_t axis, Emitter &emit) {
  Extents loops = emit.getShape(op.getX());
  int64_t rank = loops.size();
  Extent size = loops[axis];
  loops.push_back(size);
  auto own = llvm::to_vector(llvm::seq(rank)), other = own;
  other[axis] = rank;
  Read reads[] = {Read(op.getX(), other), Read(op.getX(), own)};
  auto precedes = [&](ArrayRef<Scalar> in) {
    Scalars at = emit.getPosition(rank + 1);
    Scalar first = in[op.getDescending()], second = in[!op.getDescending()];
    Scalar isAfter = sortsBelow(second, first);
    return Scalars{select(at[rank].compare("lt", at[axis]),
                          isAfter.compare("eq", isAfter.like(0)),
                          sortsBelow(first, second))};
  };
  return emit
      .reduce(loops, rank, Emitter::Combiner::Sum,
              emit.getBuilder().getI64Type(), 1, reads, precedes)
      .front();
}

static Value lowerArgsort(ArgsortOp op, Emitter &emit) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Type i64 = builder.getI64Type();
  int64_t rank = op.getType().getRank(),
          axis = normalizeAxis(op.getAxis(), rank);
  Extents shape = emit.getShape(op);
  Value counts = countPredecessors(op, axis, emit);
  Value places = emit.map(counts, Read(counts), [&](ArrayRef<Scalar> in) {
    Scalar isWanted = in[0].compare("lt", emit.index(shape[axis]).to(i64));
    return select(isWanted, in[0], in[0].like(nowhere));
  });
  Value positions = emit.map(counts, {}, [&](ArrayRef<Scalar>) {
    return emit.getPosition(rank)[axis];
  });
  Value zeros =
      emit.map(op, {}, [&](ArrayRef<Scalar>) { return emit.constant(i64, 0); });
  Value order = ScatterElementsOp::create(builder, zeros.getType(), zeros,
                                          places, positions, axis);
  emit.setShape(order, shape);
  return order;
}

void graph::addSortingLowerings(MLIRContext &context) {
  addLowering<ArgsortOp>(
      context, [](auto op, Emitter &emit) { return lowerArgsort(op, emit); });
}
