// --allreduce-pull-down: sinks sums over ranks past linear ops, and merges
// them.
//
// For f linear in x and y, and c equal on all ranks of a group,
// f(sum x, sum y, c) = sum f(x, y, c). An addend that is not itself a sum over
// the group becomes one when all ranks but the first take zero for it.

#include "CollectiveTiming.h"
#include "StaticSlicing.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Transforms/Collectives/Lockstep.h"
#include "graph/Transforms/Collectives/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_ALLREDUCEPULLDOWN
#include "graph/Transforms/Collectives/Passes.h.inc"

namespace {

/// A reduction as it would be if it had sunk to some value.
struct Reduction {
  DenseIntElementsAttr groups;
  StringRef kind;
  /// The axis that a reduce-scatter splits.
  std::optional<int64_t> axis;

  bool operator==(const Reduction &) const = default;
};

/// One op that its operands' reductions pass.
struct PullDown {
  Operation *op;
  SmallVector<unsigned, 2> reduced, biases;
  Reduction after;
  /// By how many bytes the reduced tensors shrink.
  int64_t shrinks;
  Remarks remarks;
};

class PullDownPlanner {
public:
  PullDownPlanner(Block &block, const Lockstep &lockstep,
                  Replication &replication, const Remarks &remarks)
      : block(block), segments(lockstep.numberSegments(block)),
        replication(replication), remarks(remarks) {}

  std::vector<PullDown> plan(bool onlyGains);

private:
  void visit(Operation *op);
  /// Fills the step, or says why the op is not linear in this way.
  StringRef check(PullDown &step, const ShardingRule &rule,
                  ArrayRef<unsigned> linear);

  Block &block;
  DenseMap<Operation *, unsigned> segments;
  Replication &replication;
  const Remarks &remarks;
  DenseMap<Value, Reduction> reductions;
  std::vector<PullDown> steps;
};

} // namespace

static std::optional<Reduction> matchReduction(Operation *op) {
  if (!isPlainCollective(op))
    return std::nullopt;
  if (auto reduce = dyn_cast<AllReduceOp>(op))
    return Reduction{reduce.getGroups(), reduce.getReduction(), std::nullopt};
  if (auto scatter = dyn_cast<ReduceScatterOp>(op))
    return Reduction{
        scatter.getGroups(), scatter.getReduction(),
        normalizeAxis(scatter.getAxis(), scatter.getType().getRank())};
  return std::nullopt;
}

/// The step is to work on whole tensors where it had one rank's blocks.
static StringRef followScatteredAxis(PullDown &step) {
  int64_t &axis = *step.after.axis;
  if (!isStaticAndFilled(step.op))
    return "a scattered tensor is dynamic or empty";
  if (auto transpose = dyn_cast<TransposeOp>(step.op)) {
    ArrayRef<int64_t> order = transpose.getPermutation();
    axis = llvm::find(order, axis) - order.begin();
    return "";
  }
  if (!step.op->hasTrait<Pointwise>())
    return "a reduce-scatter passes only pointwise ops and transposes";
  RankedTensorType result = getTensorType(step.op->getResult(0));
  for (auto [index, operand] : llvm::enumerate(step.op->getOperands())) {
    RankedTensorType type = getTensorType(operand);
    int64_t dim = axis - result.getRank() + type.getRank();
    if (llvm::is_contained(step.reduced, index)
            ? type != result
            : dim >= 0 && type.getDimSize(dim) != 1)
      return "an operand does not fit the tensor before it is scattered";
  }
  return "";
}

StringRef PullDownPlanner::check(PullDown &step, const ShardingRule &rule,
                                 ArrayRef<unsigned> linear) {
  for (auto [index, operand] : llvm::enumerate(step.op->getOperands())) {
    if (llvm::is_contained(rule.unread, index))
      continue;
    bool isLinear = llvm::is_contained(linear, index);
    auto found = reductions.find(operand);
    if (found == reductions.end()) {
      if (!replication.isEqualWithin(operand, step.after.groups))
        return "another operand may differ between the ranks of a group";
      if (isLinear)
        step.biases.push_back(index);
      continue;
    }
    if (!isLinear)
      return "the op is not linear in the reduced tensor";
    if (found->second != step.after)
      return "the reductions differ in their groups or their kind";
    if (!operand.hasOneUse())
      return "the reduced tensor has another reader";
    if (segments.at(operand.getDefiningOp()) != segments.at(step.op))
      return "a side effect lies between the reduction and its reader";
    step.reduced.push_back(index);
    step.shrinks += countBytes(operand.getType());
  }
  if (step.after.kind != "sum")
    return "the reduction is not a sum";
  step.shrinks -= countBytes(step.op->getResult(0).getType());
  auto countDynamic = [](Value x) {
    return getTensorType(x).getNumDynamicDims();
  };
  if (step.shrinks < 0 ||
      countDynamic(step.op->getResult(0)) >
          countDynamic(step.op->getOperand(step.reduced[0])))
    return "the reduction would grow";
  return step.after.axis ? followScatteredAxis(step) : "";
}

void PullDownPlanner::visit(Operation *op) {
  if (std::optional<Reduction> own = matchReduction(op)) {
    reductions[op->getResult(0)] = *own;
    return;
  }
  auto sharded = dyn_cast<ShardingOpInterface>(op);
  // A cast would round each addend, and a product is better left to overlap.
  if (!sharded || isa<CastOp>(op) || isHeavy(op) ||
      llvm::none_of(op->getOperands(),
                    [&](Value x) { return reductions.contains(x); }))
    return;
  ShardingRule rule(op->getOperandTypes(), op->getResultTypes());
  sharded.getShardingRule(rule);
  if (op->hasTrait<Gathering>())
    rule.linear = {{0}};
  // Joining what is not added saves no bytes; that is for --fuse-collectives.
  if (rule.linear.empty() || rule.accumulator ||
      (rule.linear[0].size() > 1 && !op->hasTrait<Pointwise>()))
    return;
  unsigned first = 0;
  while (!reductions.contains(op->getOperand(first)))
    ++first;
  if (llvm::is_contained(rule.unread, first))
    return;
  auto *linear = llvm::find_if(rule.linear, [&](ArrayRef<unsigned> operands) {
    return llvm::is_contained(operands, first);
  });
  PullDown step{op, {}, {}, reductions.at(op->getOperand(first)), 0, remarks};
  StringRef obstacle = linear == rule.linear.end()
                           ? "the op is not linear in the reduced tensor"
                           : check(step, rule, *linear);
  if (!obstacle.empty())
    return remarks.declined(op->getLoc(), "PullDown", obstacle);
  reductions[op->getResult(0)] = step.after;
  steps.push_back(step);
}

std::vector<PullDown> PullDownPlanner::plan(bool onlyGains) {
  for (Operation &op : block)
    visit(&op);
  DenseSet<Operation *> wanted;
  for (const PullDown &step : llvm::reverse(steps)) {
    if (!onlyGains || step.reduced.size() > 1 || step.shrinks > 0)
      wanted.insert(step.op);
    if (wanted.contains(step.op))
      for (unsigned index : step.reduced)
        wanted.insert(step.op->getOperand(index).getDefiningOp());
  }
  llvm::erase_if(
      steps, [&](const PullDown &step) { return !wanted.contains(step.op); });
  return std::move(steps);
}

/// `x` on the first rank of each group, and zero on the others.
static Value countOnce(ImplicitLocOpBuilder &builder, Value x,
                       DenseIntElementsAttr groups) {
  SmallVector<bool> flags(getGroupSize(groups), false);
  flags.front() = true;
  auto type = RankedTensorType::get(std::ssize(flags), builder.getI1Type());
  Value all = ConstantOp::create(builder,
                                 DenseElementsAttr::get(type, ArrayRef(flags)));
  Value isFirst = reshapeTo(
      builder, LocalSliceOp::create(builder, all, groups, uint64_t(0)), {});
  Value zero = ConstantOp::create(
      builder, cast<ElementsAttr>(builder.getZeroAttr(RankedTensorType::get(
                   {}, getTensorType(x).getElementType()))));
  return SelectOp::create(builder, x.getType(), isFirst, x, zero);
}

/// The earlier steps have put a collective at each of the reduced operands.
static void take(const PullDown &step) {
  Operation *op = step.op;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  for (unsigned index : step.biases)
    op->setOperand(
        index, countOnce(builder, op->getOperand(index), step.after.groups));
  SmallVector<Operation *> collectives;
  int64_t saved = 0;
  for (unsigned index : step.reduced) {
    auto collective =
        op->getOperand(index).getDefiningOp<CollectiveOpInterface>();
    op->setOperand(index, collective->getOperand(0));
    saved += collective.getBytesMoved().value_or(0);
    collectives.push_back(collective);
  }
  Operation *kept = collectives.pop_back_val();
  for (Operation *merged : collectives)
    merged->erase();

  Value result = op->getResult(0);
  RankedTensorType type = getTensorType(result);
  kept->moveAfter(op);
  kept->getResult(0).setType(type);
  result.replaceAllUsesWith(kept->getResult(0));
  kept->setOperand(0, result);
  if (std::optional<int64_t> axis = step.after.axis) {
    SmallVector<int64_t> whole(type.getShape());
    whole[*axis] *= getGroupSize(step.after.groups);
    result.setType(type.clone(whole));
    cast<ReduceScatterOp>(kept).setAxis(*axis);
  }
  saved -= cast<CollectiveOpInterface>(kept).getBytesMoved().value_or(0);
  step.remarks.saved(op->getLoc(), "PullDown",
                     (collectives.empty()
                          ? Twine("the reduction moves")
                          : Twine("the reductions become one")) +
                         " behind '" + op->getName().getStringRef() + "'",
                     std::max<int64_t>(saved, 0));
}

/// Lets the readers of a tuple that is only taken apart read its elements.
static void openTuples(Block &block) {
  if (llvm::none_of(block, [](Operation &op) { return matchReduction(&op); }))
    return;
  auto tuples = llvm::to_vector(block.getOps<MakeTupleOp>());
  for (MakeTupleOp tuple : llvm::reverse(tuples)) {
    if (!llvm::all_of(tuple->getUsers(), llvm::IsaPred<TupleGetItemOp>))
      continue;
    for (Operation *item : llvm::make_early_inc_range(tuple->getUsers())) {
      item->getResult(0).replaceAllUsesWith(
          tuple->getOperand(cast<TupleGetItemOp>(item).getIndex()));
      item->erase();
    }
    tuple.erase();
  }
}

namespace {

struct AllReducePullDown : impl::AllReducePullDownBase<AllReducePullDown> {
  using Base::Base;

  void runOnUnlinked() override {
    ModuleOp module = getOperation();
    if (!hasCollectives(module))
      return markAllAnalysesPreserved();
    module.walk([](Block *block) { openTuples(*block); });
    Replication replication(module);
    Lockstep lockstep(module, replication);
    // The analysis holds only until the first step is taken.
    std::vector<PullDown> steps;
    lockstep.forEachBlock(getArgument(), [&](Block &block,
                                             const Remarks &remarks) {
      llvm::append_range(steps,
                         PullDownPlanner(block, lockstep, replication, remarks)
                             .plan(onlyGains));
    });
    llvm::for_each(steps, take);
  }
};

} // namespace
} // namespace mlir::graph
