// --shard-weights: has each rank of a step keep only its part of the weights.

#include "BriefWeights.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Transforms/Optimizer/Passes.h"
#include "graph/Transforms/Remarks.h"

namespace mlir::graph {

#define GEN_PASS_DEF_SHARDWEIGHTS
#include "graph/Transforms/Optimizer/Passes.h.inc"

namespace {

class WeightSharder {
public:
  WeightSharder(FunctionOpInterface step, int64_t ranks)
      : step(step), ranks(ranks), marked(GradientMarks::read(step)),
        all(getGroupOfAll(step.getContext(), ranks)) {}

  LogicalResult check(unsigned number, int64_t dim);
  /// The function's type is stale afterwards.
  void shard(BlockArgument weight, int64_t dim);
  void makeBrief(ArrayRef<int64_t> numbers);

private:
  Value takePart(Value gradient, int64_t dim, int64_t weight);

  FunctionOpInterface step;
  int64_t ranks;
  GradientMarks marked;
  DenseIntElementsAttr all;
  DenseMap<int64_t, AllGatherOp> gathers;
  DenseMap<int64_t, ReduceScatterOp> scatters;
};

struct ShardWeights : impl::ShardWeightsBase<ShardWeights> {
  using Base::Base;

  LogicalResult run(ModuleOp module);
  void runOnUnlinked() override {
    if (failed(run(getOperation())))
      signalPassFailure();
  }
};

} // namespace

LogicalResult WeightSharder::check(unsigned number, int64_t dim) {
  auto fail = [&] {
    return emitError(step.getArgument(number).getLoc())
           << "argument " << number << " cannot be sharded: ";
  };
  Type given = step.getArgumentTypes()[number];
  auto type = dyn_cast<RankedTensorType>(given);
  if (!type || !type.hasStaticShape() || dim >= type.getRank())
    return fail() << given << " is not static with a dimension " << dim;
  if (type.getDimSize(dim) % ranks)
    return fail() << "dimension " << dim << " (size " << type.getDimSize(dim)
                  << ") does not divide into " << ranks << " parts";
  if (step.getArgAttr(number, marks::layout) ||
      llvm::is_contained(marked.updates, number))
    return fail() << "it has a layout or an update already";
  return success();
}

/// The gradient is about to lose a use.
Value WeightSharder::takePart(Value gradient, int64_t dim, int64_t weight) {
  Operation *op = gradient.hasOneUse() ? gradient.getDefiningOp() : nullptr;
  ImplicitLocOpBuilder builder(gradient.getLoc(), &step.front().back());
  // A half-precision gradient is rounded after its sum.
  if (auto rounding = dyn_cast_or_null<CastOp>(op);
      rounding && rounding.getX().getDefiningOp<AllReduceOp>())
    return CastOp::create(builder, takePart(rounding.getX(), dim, weight),
                          getElementTypeOrSelf(gradient));
  auto sum = dyn_cast_or_null<AllReduceOp>(op);
  if (!sum || sum.getGroups() != all)
    return LocalSliceOp::create(builder, gradient, all, dim);
  builder.setInsertionPoint(sum);
  return scatters[weight] = ReduceScatterOp::create(builder, sum.getX(), all,
                                                    dim, sum.getReduction());
}

/// What `takePart` has passed by.
static void eraseIfUnused(Value value) {
  while (value.use_empty()) {
    Operation *op = value.getDefiningOp();
    value = op->getOperand(0);
    op->erase();
  }
}

void WeightSharder::makeBrief(ArrayRef<int64_t> numbers) {
  BriefWeights weights(step->getParentOfType<ModuleOp>());
  // Replication knows only the values that exist now.
  for (int64_t number : numbers)
    if (ReduceScatterOp scatter = std::exchange(scatters[number], nullptr))
      weights.hoist(scatter);
  for (int64_t number : numbers)
    if (AllGatherOp gather = std::exchange(gathers[number], nullptr))
      weights.sink(gather);
  weights.finish();
}

void WeightSharder::shard(BlockArgument weight, int64_t dim) {
  RankedTensorType whole = getTensorType(weight);
  SmallVector<int64_t> shape(whole.getShape());
  shape[dim] /= ranks;
  weight.setType(whole.clone(shape));
  if (!weight.use_empty()) {
    auto builder = OpBuilder::atBlockBegin(&step.front());
    auto gathered =
        AllGatherOp::create(builder, weight.getLoc(), whole, weight, all, dim);
    weight.replaceAllUsesExcept(gathered, gathered);
    gathers[weight.getArgNumber()] = gathered;
  }
  DictionaryAttr layout = EdgeLayout::along(dim, whole.getRank(), ranks)
                              .toAttribute(step.getContext());
  step.setArgAttr(weight.getArgNumber(), marks::layout, layout);

  for (OpOperand &result : step.front().back().getOpOperands()) {
    if (marked.gradientOf[result.getOperandNumber()] != weight.getArgNumber())
      continue;
    Value gradient = result.get();
    result.set(takePart(gradient, dim, weight.getArgNumber()));
    eraseIfUnused(gradient);
    step.setResultAttr(result.getOperandNumber(), marks::layout, layout);
  }
}

LogicalResult ShardWeights::run(ModuleOp module) {
  auto step = module.lookupSymbol<FunctionOpInterface>("main");
  std::optional<int64_t> ranks = getDeviceCount(module);
  if (!ranks || !step || !step.getFunctionBody().hasOneBlock() ||
      !SymbolTable::symbolKnownUseEmpty(step, module))
    return emitError(module.getLoc(),
                     "sharding needs a device count, and a function @main of "
                     "one block that nothing calls");
  if (dims.size() > step.getNumArguments())
    return emitError(module.getLoc())
           << "dims has " << dims.size() << " entries, for "
           << step.getNumArguments() << " arguments";
  for (int64_t number : brief)
    if (number < 0 || number >= std::ssize(dims) || dims[number] < 0)
      return emitError(module.getLoc())
             << "brief lists " << number
             << ", which is no argument that dims splits";
  WeightSharder sharder(step, *ranks);
  for (auto [number, dim] : llvm::enumerate(dims))
    if (dim >= 0 && failed(sharder.check(number, dim)))
      return failure();

  Remarks remarks(getArgument(), step);
  // Each gather goes in front of the last.
  for (size_t number : llvm::reverse(llvm::seq(dims.size()))) {
    if (dims[number] < 0)
      continue;
    BlockArgument weight = step.getArgument(number);
    sharder.shard(weight, dims[number]);
    remarks.saved(weight.getLoc(), "Shard", "a rank keeps only its part",
                  countBytes(weight.getType()) * (*ranks - 1));
  }
  Block &body = step.front();
  step.setType(step.cloneTypeWith(body.getArgumentTypes(),
                                  body.back().getOperandTypes()));
  if (!brief.empty())
    sharder.makeBrief(brief);
  return success();
}

} // namespace mlir::graph
