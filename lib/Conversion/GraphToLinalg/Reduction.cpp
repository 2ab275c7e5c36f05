// Lowers reductions and matrix products.

#include "Lowerings.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

template <typename Op>
static Value lower(Op op, Emitter &emit) {
  Extents shape = emit.getShape(op.getX()), reduced;
  int64_t rank = shape.size();
  SmallVector<int64_t> axes;
  for (int64_t axis : op.getAxes()) {
    axes.push_back(normalizeAxis(axis, rank));
    reduced.push_back(shape[axes.back()]);
  }
  llvm::sort(axes);

  constexpr bool isMax = std::is_same_v<Op, ReduceMaxOp>;
  Type element = op.getType().getElementType();
  Value total =
      emit.reduce(shape, axes,
                  isMax ? Emitter::Combiner::Max : Emitter::Combiner::Sum,
                  isMax ? element : emit.getSumType(element), 1,
                  Read(op.getX()),
                  [](ArrayRef<Scalar> in) { return Scalars(in); })
          .front();
  Read read = op.getKeepDims() ? Read(total, getKeptAxes(rank, axes, false))
                               : Read(total);
  return emit.map(op, read, [&](ArrayRef<Scalar> in) {
    return std::is_same_v<Op, ReduceMeanOp>
               ? in[0] / emit.countElements(reduced).to(in[0].getType())
               : in[0];
  });
}

static Value lower(MatmulOp op, Emitter &emit) {
  // The loops are the result's dimensions, then the contracted one.
  Extents loops = emit.getShape(op);
  int64_t row = loops.size() - 2, column = row + 1, inner = row + 2;
  auto read = [&](Value matrix, int64_t first, int64_t second,
                  bool transposed) {
    Extents own = emit.getShape(matrix),
            batched(loops.begin(), loops.begin() + row);
    batched.append(own.end() - 2, own.end());
    auto order = llvm::to_vector(llvm::seq<int64_t>(inner - own.size(), row));
    order.append({transposed ? second : first, transposed ? first : second});
    return Read(emit.broadcast(matrix, batched), order);
  };
  Read factors[] = {read(op.getA(), row, inner, op.getTransposeA()),
                    read(op.getB(), inner, column, op.getTransposeB())};
  loops.push_back(emit.getShape(op.getA()).end()[-1 - op.getTransposeA()]);

  Type sumType = emit.getSumType(op.getType().getElementType());
  Value total =
      emit.reduce(loops, inner, Emitter::Combiner::Sum, sumType, 1, factors,
                  [&](ArrayRef<Scalar> in) {
                    return Scalars{in[0].to(sumType) * in[1].to(sumType)};
                  })
          .front();
  return mapOnto(
      op.getAcc(), op, Read(total), [](ArrayRef<Scalar> in) { return in[0]; },
      emit);
}

void graph::addReductionLowerings(MLIRContext &context) {
  addLowering<ReduceSumOp, ReduceMeanOp, ReduceMaxOp, MatmulOp>(
      context, [](auto op, Emitter &emit) { return lower(op, emit); });
}
