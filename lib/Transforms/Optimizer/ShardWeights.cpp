// --shard-weights: has each rank of a step keep only its part of the weights.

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

private:
  Value takePart(Value gradient, int64_t dim);

  FunctionOpInterface step;
  int64_t ranks;
  GradientMarks marked;
  DenseIntElementsAttr all;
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

Value WeightSharder::takePart(Value gradient, int64_t dim) {
  ImplicitLocOpBuilder builder(gradient.getLoc(), &step.front().back());
  auto sum = gradient.getDefiningOp<AllReduceOp>();
  if (!sum || sum.getGroups() != all || !gradient.hasOneUse())
    return LocalSliceOp::create(builder, gradient, all, dim);
  builder.setInsertionPoint(sum);
  return ReduceScatterOp::create(builder, sum.getX(), all, dim,
                                 sum.getReduction());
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
  }
  DictionaryAttr layout = EdgeLayout::along(dim, whole.getRank(), ranks)
                              .toAttribute(step.getContext());
  step.setArgAttr(weight.getArgNumber(), marks::layout, layout);

  for (OpOperand &result : step.front().back().getOpOperands()) {
    if (marked.gradientOf[result.getOperandNumber()] != weight.getArgNumber())
      continue;
    Value gradient = result.get();
    result.set(takePart(gradient, dim));
    if (gradient.use_empty())
      gradient.getDefiningOp()->erase();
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
  return success();
}

} // namespace mlir::graph
