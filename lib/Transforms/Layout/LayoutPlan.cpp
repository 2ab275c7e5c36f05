// Decides which ops work channels-last.
//
// A tensor's layout is the one axis that has moved to its end. From a tensor
// the layout spreads to its producer and its users, as far as they can follow
// it. An op keeps the first layout that reaches it, so each is visited once.

#include "ChannelsLastSteps.h"

#include "graph/Analysis/Bytes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t imageRank = 4;
constexpr int64_t channelAxis = 1;

static int64_t getRank(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type ? type.getRank() : 0;
}

TransposeOp graph::asPlainTranspose(Operation *op) {
  auto transpose = dyn_cast_or_null<TransposeOp>(op);
  if (!transpose || !op->getRawDictionaryAttrs().empty())
    return nullptr;
  RankedTensorType x = transpose.getX().getType();
  return transpose.getType() == x.clone(applyPermutation(
                                    x.getShape(), transpose.getPermutation()))
             ? transpose
             : nullptr;
}

/// Whether `op` makes the move of `axis`, or undoes it.
static bool movesAxis(Operation *op, int64_t axis, bool undoes) {
  TransposeOp transpose = asPlainTranspose(op);
  if (!transpose || getRank(transpose) <= axis)
    return false;
  SmallVector<int64_t> move = getAxisLastPermutation(getRank(transpose), axis);
  return transpose.getPermutation() ==
         ArrayRef<int64_t>(undoes ? invertPermutationVector(move) : move);
}

/// Moving the last axis is no move.
static int8_t simplifyAxis(Value tensor, int64_t axis) {
  return axis >= 0 && axis == getRank(tensor) - 1 ? noAxis : axis;
}

static std::optional<MovedAxes> followPointwise(Operation *op, int64_t axis) {
  MovedAxes axes{{}, {int8_t(axis)}};
  for (Value operand : op->getOperands()) {
    auto own = getAxisBeforeBroadcast(operand, getRank(op->getResult(0)), axis);
    if (!own)
      return std::nullopt;
    axes.operands.push_back(*own);
  }
  return axes;
}

static std::optional<MovedAxes>
followPermutable(PermutableOpInterface op, std::optional<int64_t> operand,
                 std::optional<int64_t> result) {
  if (!operand || !result)
    return std::nullopt;
  MovedAxes axes{{}, {simplifyAxis(op->getResult(0), *result)}};
  axes.operands.assign(op.getNumPermutedOperands(),
                       simplifyAxis(op->getOperand(0), *operand));
  axes.operands.resize(op->getNumOperands(), noAxis);
  return axes;
}

static std::optional<MovedAxes> followFromResult(Operation *op, int64_t axis) {
  if (op->hasTrait<Pointwise>())
    return followPointwise(op, axis);
  if (auto permutable = dyn_cast<PermutableOpInterface>(op))
    return followPermutable(permutable, permutable.getOperandAxis(axis), axis);
  return std::nullopt;
}

static std::optional<MovedAxes> followFromOperand(OpOperand &use,
                                                  int64_t axis) {
  Operation *op = use.getOwner();
  if (op->hasTrait<Pointwise>())
    return followPointwise(op, axis + getRank(op->getResult(0)) -
                                   getRank(use.get()));
  if (auto permutable = dyn_cast<PermutableOpInterface>(op))
    return followPermutable(permutable, axis, permutable.getResultAxis(axis));
  return std::nullopt;
}

static std::optional<MovedAxes> getImageAxes(Operation *op) {
  auto formatted = dyn_cast<FormattedOpInterface>(op);
  if (!formatted || formatted.getFormat() != "NCHW" ||
      getRank(op->getResult(0)) != imageRank)
    return std::nullopt;
  auto getAxis = [](Value value) -> int8_t {
    return getRank(value) == imageRank ? channelAxis : noAxis;
  };
  return MovedAxes{llvm::map_to_vector<8>(op->getOperands(), getAxis),
                   llvm::map_to_vector<8>(op->getResults(), getAxis)};
}

namespace {

class LayoutPlanner {
public:
  LayoutPlan run(ArrayRef<Operation *> ops,
                 SmallVectorImpl<Location> &unprofitable);

private:
  void add(Operation *op, std::optional<MovedAxes> axes);
  void visitProducer(Value tensor, int64_t axis);
  void visitUsers(Value tensor, int64_t axis);
  void spread();
  bool isBetterUnchanged(Operation *op) const;
  int64_t countBytesSaved() const;
  int64_t getAxis(OpOperand &use) const;

  LayoutPlan plan;
  /// The ops that were asked to follow a layout but are not in the plan.
  DenseSet<Operation *> refused;
  /// The ops that were added since the last seed.
  std::vector<Operation *> stretch;
  /// The tensors that a transpose already takes from NCHW to NHWC.
  DenseSet<Value> transposed;
};

} // namespace

void LayoutPlanner::add(Operation *op, std::optional<MovedAxes> axes) {
  // An operand may gain a dimension, and a list of sizes has to hold them all.
  auto isTooWide = [](Value value) { return getRank(value) >= maxRank; };
  if (!axes || llvm::any_of(op->getOperands(), isTooWide) ||
      llvm::any_of(op->getResults(), isTooWide)) {
    refused.insert(op);
    return;
  }
  plan[op] = std::move(*axes);
  stretch.push_back(op);
}

void LayoutPlanner::visitProducer(Value tensor, int64_t axis) {
  Operation *op = tensor.getDefiningOp();
  if (op && axis >= 0 && !hasOneElement(tensor) && !plan.contains(op) &&
      !refused.contains(op))
    add(op, followFromResult(op, axis));
}

void LayoutPlanner::visitUsers(Value tensor, int64_t axis) {
  if (axis < 0 || hasOneElement(tensor))
    return;
  for (OpOperand &use : tensor.getUses()) {
    Operation *op = use.getOwner();
    if (!isOrderingUse(use) && !plan.contains(op) && !refused.contains(op))
      add(op, followFromOperand(use, axis));
  }
}

void LayoutPlanner::spread() {
  // NOLINTNEXTLINE(modernize-loop-convert): the loop extends the list.
  for (size_t i = 0; i < stretch.size(); ++i) {
    Operation *op = stretch[i];
    MovedAxes axes = plan.at(op);
    for (auto [operand, axis] : llvm::zip(op->getOperands(), axes.operands))
      visitProducer(operand, axis);
    for (auto [result, axis] : llvm::zip(op->getResults(), axes.results))
      visitUsers(result, axis);
  }
}

/// Whether a pointwise op reads what must be computed in the old layout, and
/// nothing in the new one. One transpose after it is then no worse than those
/// in front of it, which would also part a sum from its producers.
bool LayoutPlanner::isBetterUnchanged(Operation *op) const {
  if (!op->hasTrait<Pointwise>())
    return false;
  auto getShape = [](Value tensor) {
    return cast<ShapedType>(tensor.getType()).getShape();
  };
  bool readsOldLayout = false;
  for (Value operand : op->getOperands()) {
    Operation *producer = operand.getDefiningOp();
    if (plan.contains(producer) || isa_and_nonnull<TransposeOp>(producer))
      return false;
    readsOldLayout |= producer && !isa<ConstantOp>(producer) &&
                      getShape(operand) == getShape(op->getResult(0));
  }
  return readsOldLayout;
}

int64_t LayoutPlanner::getAxis(OpOperand &use) const {
  auto planned = plan.find(use.getOwner());
  return planned == plan.end()
             ? noAxis
             : planned->second.operands[use.getOperandNumber()];
}

/// What the transposes around the stretch move now, less what they would move.
int64_t LayoutPlanner::countBytesSaved() const {
  int64_t saved = 0;
  llvm::SmallDenseMap<std::pair<Value, int64_t>, unsigned> inputUses;
  for (Operation *op : stretch) {
    const MovedAxes &axes = plan.at(op);
    for (auto [operand, axis] : llvm::zip(op->getOperands(), axes.operands)) {
      if (axis < 0 || hasOneElement(operand) || matchSplat(operand))
        continue;
      auto producer = plan.find(operand.getDefiningOp());
      if (producer == plan.end() ||
          producer->second.results[cast<OpResult>(operand).getResultNumber()] !=
              axis)
        ++inputUses[{operand, axis}];
    }

    Value result = op->getResult(0);
    int64_t axis = axes.results.front();
    if (axis < 0 || hasOneElement(result))
      continue;
    bool cancels = false;
    bool needsOldLayout = false;
    for (OpOperand &use : result.getUses()) {
      if (movesAxis(use.getOwner(), axis, /*undoes=*/false))
        cancels = true;
      else if (!isOrderingUse(use) && !isa<ShapeOp>(use.getOwner()) &&
               getAxis(use) != axis)
        needsOldLayout = true;
    }
    saved += (cancels - needsOldLayout) * countBytes(result.getType());
  }
  for (auto [key, uses] : inputUses) {
    auto [input, axis] = key;
    if (movesAxis(input.getDefiningOp(), axis, /*undoes=*/true))
      saved += input.hasNUses(uses) ? countBytes(input.getType()) : 0;
    else if (axis != channelAxis || !transposed.contains(input))
      saved -= countBytes(input.getType());
  }
  return saved;
}

LayoutPlan LayoutPlanner::run(ArrayRef<Operation *> ops,
                              SmallVectorImpl<Location> &unprofitable) {
  SmallVector<TransposeOp> seeds;
  for (Operation *op : ops) {
    if (std::optional<MovedAxes> axes = getImageAxes(op)) {
      add(op, std::move(axes));
    } else if (auto transpose = dyn_cast<TransposeOp>(op);
               transpose && getRank(transpose) == imageRank) {
      seeds.push_back(transpose);
      if (movesAxis(op, channelAxis, /*undoes=*/false))
        transposed.insert(transpose.getX());
    }
  }
  spread();
  for (Operation *op : ops)
    if (plan.contains(op) && isBetterUnchanged(op)) {
      plan.erase(op);
      refused.insert(op);
    }

  for (TransposeOp seed : seeds) {
    stretch.clear();
    if (movesAxis(seed, channelAxis, /*undoes=*/false))
      visitProducer(seed.getX(), channelAxis);
    else if (movesAxis(seed, channelAxis, /*undoes=*/true))
      visitUsers(seed, channelAxis);
    spread();
    if (stretch.empty() || countBytesSaved() > 0)
      continue;
    unprofitable.push_back(seed.getLoc());
    for (Operation *op : stretch) {
      plan.erase(op);
      refused.insert(op);
    }
  }
  return std::move(plan);
}

LayoutPlan graph::planLayout(ArrayRef<Operation *> ops,
                             SmallVectorImpl<Location> &unprofitable) {
  return LayoutPlanner().run(ops, unprofitable);
}
