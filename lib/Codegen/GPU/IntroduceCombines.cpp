// Spells a reduction's totals with graph_rt.combine.

#include "Reductions.h"
#include "ThreadPlan.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;
using arith::AtomicRMWKind;
using linalg::GenericOp;

namespace {
/// How a kernel updates one result: total = narrow(step(widen(total), term)).
struct Fold {
  Operation *widen = nullptr, *step = nullptr, *narrow = nullptr;
  Value term;
  AtomicRMWKind kind{};
};
} // namespace

static std::optional<AtomicRMWKind> getKind(Operation *op) {
  return llvm::TypeSwitch<Operation *, std::optional<AtomicRMWKind>>(op)
      .Case([](arith::AddFOp) { return AtomicRMWKind::addf; })
      .Case([](arith::AddIOp) { return AtomicRMWKind::addi; })
      .Case([](arith::MaximumFOp) { return AtomicRMWKind::maximumf; })
      .Case([](arith::MaxSIOp) { return AtomicRMWKind::maxs; })
      .Case([](arith::MinimumFOp) { return AtomicRMWKind::minimumf; })
      .Case([](arith::MinSIOp) { return AtomicRMWKind::mins; })
      .Default(std::nullopt);
}

static std::optional<Fold> findFold(Value total, Value yielded) {
  Fold fold;
  auto getOnlyUser = [](Value value) {
    return value.hasOneUse() ? *value.user_begin() : nullptr;
  };
  fold.step = getOnlyUser(total);
  if (isa_and_nonnull<arith::ExtFOp>(fold.step)) {
    fold.widen = fold.step;
    total = fold.widen->getResult(0);
    fold.step = getOnlyUser(total);
    fold.narrow = yielded.getDefiningOp<arith::TruncFOp>();
  }
  if (!fold.step || !getKind(fold.step) || !fold.step->hasOneUse() ||
      !yielded.hasOneUse() || !total.getType().isIntOrFloat() ||
      (fold.narrow ? fold.narrow->getOperand(0) : yielded) !=
          fold.step->getResult(0))
    return std::nullopt;
  fold.term = fold.step->getOperand(fold.step->getOperand(0) == total);
  fold.kind = *getKind(fold.step);
  return fold;
}

static bool startsNeutral(Value init, const Fold &fold) {
  auto fill = init.getDefiningOp<GenericOp>();
  Attribute start;
  return fill && !fold.widen && fill.getNumReductionLoops() == 0 &&
         matchPattern(fill.getBody()->back().getOperand(
                          cast<OpResult>(init).getResultNumber()),
                      m_Constant(&start)) &&
         start == *arith::getNeutralElement(fold.step);
}

SmallVector<OpFoldResult> graph::getOutputSizes(Value init,
                                                ImplicitLocOpBuilder &builder) {
  while (auto kernel = init.getDefiningOp<GenericOp>())
    init = kernel.getTiedOpOperand(cast<OpResult>(init))->get();
  if (auto empty = init.getDefiningOp<tensor::EmptyOp>())
    return empty.getMixedSizes();
  return tensor::getMixedSizes(builder, builder.getLoc(), init);
}

static Value createEmptyLike(Value init, Type element,
                             ImplicitLocOpBuilder &builder) {
  auto type = cast<RankedTensorType>(init.getType()).clone(element);
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(getOutputSizes(init, builder)))
    if (type.isDynamicDim(dim))
      sizes.push_back(cast<Value>(size));
  return tensor::EmptyOp::create(builder, type, sizes);
}

/// The kernel that takes the totals from where the reduction began.
static Value foldInto(Value init, Value totals, const Fold &fold,
                      ImplicitLocOpBuilder &builder) {
  auto type = cast<RankedTensorType>(init.getType());
  return GenericOp::create(
             builder, type, ValueRange{init, totals},
             createEmptyLike(init, type.getElementType(), builder),
             SmallVector<AffineMap>(
                 3, builder.getMultiDimIdentityMap(type.getRank())),
             SmallVector<utils::IteratorType>(type.getRank(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &, Location loc, ValueRange in) {
               Value total = in[0];
               if (fold.widen)
                 total = arith::ExtFOp::create(builder, in[1].getType(), total);
               total =
                   arith::getReductionOp(fold.kind, builder, loc, total, in[1]);
               if (fold.narrow)
                 total =
                     arith::TruncFOp::create(builder, in[0].getType(), total);
               linalg::YieldOp::create(builder, total);
             })
      .getResult(0);
}

static bool hasPlainOutputs(GenericOp kernel) {
  SmallVector<unsigned> reduced;
  kernel.getReductionDims(reduced);
  return llvm::all_of(kernel.getDpsInitsMutable(), [&](OpOperand &init) {
    AffineMap kept = kernel.getMatchingIndexingMap(&init);
    return kept.isProjectedPermutation() &&
           kept.getNumResults() == kernel.getNumParallelLoops() &&
           llvm::none_of(reduced, [&](unsigned loop) {
             return kept.isFunctionOfDim(loop);
           });
  });
}

static void introduce(GenericOp kernel) {
  if (kernel.getNumReductionLoops() == 0 || kernel.getNumResults() == 0 ||
      kernel.getNumResults() > maxCombines || !hasPlainOutputs(kernel) ||
      llvm::is_contained(kernel.getStaticLoopRanges(), 0))
    return;
  Operation *yield = kernel.getBody()->getTerminator();
  SmallVector<Fold> folds;
  for (auto [output, yielded] :
       llvm::zip_equal(kernel.getRegionOutputArgs(), yield->getOperands()))
    if (std::optional<Fold> fold = findFold(output, yielded))
      folds.push_back(*fold);
    else
      return;

  ImplicitLocOpBuilder builder(kernel.getLoc(), kernel);
  for (auto [number, fold] : llvm::enumerate(folds)) {
    Value init = kernel.getOutputs()[number], totals = kernel.getResult(number);
    builder.setInsertionPoint(kernel);
    Value empty = createEmptyLike(init, fold.term.getType(), builder);
    kernel.setDpsInitOperand(number, empty);
    totals.setType(empty.getType());
    if (!startsNeutral(init, fold)) {
      builder.setInsertionPointAfter(kernel);
      Value result = foldInto(init, totals, fold, builder);
      totals.replaceAllUsesExcept(result, result.getDefiningOp());
    }
    builder.setInsertionPoint(yield);
    yield->setOperand(number,
                      rt::CombineOp::create(builder, fold.kind, fold.term));
    for (Operation *op : {fold.narrow, fold.step, fold.widen})
      if (op)
        op->erase();
    Value(kernel.getRegionOutputArgs()[number]).setType(fold.term.getType());
  }
}

void graph::introduceCombines(Operation *root) {
  SmallVector<GenericOp> kernels;
  root->walk([&](GenericOp kernel) { kernels.push_back(kernel); });
  llvm::for_each(kernels, introduce);
}
