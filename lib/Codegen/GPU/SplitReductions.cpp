// Shares a long reduction among many blocks of a GPU.

#include "Reductions.h"
#include "ThreadPlan.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

/// Combines over the first dimension of each of the partial results.
static GenericOp combineParts(ValueRange partials, ValueRange outputs,
                              ArrayRef<arith::AtomicRMWKind> kinds,
                              ImplicitLocOpBuilder &builder) {
  int64_t rank = cast<ShapedType>(partials.front().getType()).getRank();
  AffineMap all = builder.getMultiDimIdentityMap(rank);
  SmallVector<AffineMap> maps(kinds.size(), all);
  maps.append(kinds.size(), all.dropResult(0));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.front() = utils::IteratorType::reduction;
  return GenericOp::create(
      builder, outputs.getTypes(), partials, outputs, maps, iterators,
      [&](OpBuilder &, Location, ValueRange elements) {
        SmallVector<Value> totals;
        for (auto [kind, element] : llvm::zip(kinds, elements))
          totals.push_back(rt::CombineOp::create(builder, kind, element));
        linalg::YieldOp::create(builder, totals);
      });
}

/// A part never sees a whole total, so the body must not read one.
static bool onlyYieldsTotals(GenericOp kernel) {
  Operation *yield = kernel.getBody()->getTerminator();
  auto combines = kernel.getBody()->getOps<rt::CombineOp>();
  return !combines.empty() && llvm::all_of(combines, [&](rt::CombineOp total) {
    return total->hasOneUse() && *total->user_begin() == yield;
  });
}

static void split(GenericOp kernel, int64_t parts) {
  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  SmallVector<AffineMap> maps = kernel.getIndexingMapsArray();
  for (AffineMap &map : maps)
    map = map.shiftDims(1);
  kernel.walk([](linalg::IndexOp index) { index.setDim(index.getDim() + 1); });
  auto inside =
      ImplicitLocOpBuilder::atBlockBegin(kernel.getLoc(), kernel.getBody());
  Value part = linalg::IndexOp::create(inside, 0);

  // Totals of one layout are combined together.
  struct Group {
    SmallVector<Value> partials, outputs;
    SmallVector<arith::AtomicRMWKind> kinds;
  };
  llvm::SmallMapVector<AffineMap, Group, 2> groups;
  for (OpOperand &init : kernel.getDpsInitsMutable()) {
    auto combine = kernel.getMatchingYieldValue(&init)
                       ->get()
                       .getDefiningOp<rt::CombineOp>();
    if (!combine)
      continue;
    combine.getPartMutable().assign(part);
    combine.setParts(parts);
    AffineMap &map = maps[init.getOperandNumber()];
    Group &group = groups[map];
    map = map.insertResult(builder.getAffineDimExpr(0), 0);
    group.partials.push_back(kernel.getTiedOpResult(&init));
    group.outputs.push_back(init.get());
    group.kinds.push_back(combine.getKind());
    SmallVector<OpFoldResult> sizes = getOutputSizes(init.get(), builder);
    sizes.insert(sizes.begin(), builder.getIndexAttr(parts));
    init.set(tensor::EmptyOp::create(builder, sizes, combine.getType()));
    group.partials.back().setType(init.get().getType());
  }
  kernel.setIndexingMapsAttr(builder.getAffineMapArrayAttr(maps));
  SmallVector<Attribute> iterators{
      builder.getAttr<linalg::IteratorTypeAttr>(utils::IteratorType::parallel)};
  llvm::append_range(iterators, kernel.getIteratorTypes());
  kernel.setIteratorTypesAttr(builder.getArrayAttr(iterators));

  builder.setInsertionPointAfter(kernel);
  for (Group &group : llvm::make_second_range(groups)) {
    GenericOp whole =
        combineParts(group.partials, group.outputs, group.kinds, builder);
    for (auto [partial, total] :
         llvm::zip_equal(group.partials, whole.getResults()))
      partial.replaceAllUsesExcept(total, whole);
  }
}

void graph::splitLongReductions(Operation *root) {
  SmallVector<GenericOp> kernels;
  root->walk([&](GenericOp kernel) {
    if (onlyYieldsTotals(kernel))
      kernels.push_back(kernel);
  });
  for (GenericOp kernel : kernels)
    if (int64_t parts = countParts(kernel); parts > 1)
      split(kernel, parts);
}
