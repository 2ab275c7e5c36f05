// Decides on which rank each op and tensor of a step that is cut lies.

#include "Homes.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Composites/OptimizerOps.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/FunctionBuilding.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

bool pipeline::isStageCall(Operation *op) {
  return isa<CallOpInterface>(op) && op->hasAttr(marks::stage) &&
         op->hasAttr(marks::micro);
}

DenseSet<Value> pipeline::findInputsOfStages(FuncOp step) {
  DenseSet<Value> found;
  for (Operation &op : llvm::reverse(step.front()))
    if (isStageCall(&op) || llvm::any_of(op.getResults(), [&](Value result) {
          return found.contains(result);
        }))
      found.insert_range(getInputs(&op));
  return found;
}

std::optional<int64_t> Homes::get(Operation *op) const {
  auto found = ops.find(op);
  return found == ops.end() ? std::nullopt : std::optional(found->second);
}

std::optional<int64_t> Homes::get(Value value) const {
  auto found = arguments.find(value);
  return found == arguments.end() ? get(value.getDefiningOp()) : found->second;
}

/// A dynamic size counts as 2, which is more than a scalar has.
static double guessElements(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  double count = type ? 1 : INFINITY;
  for (int64_t size : type ? type.getShape() : ArrayRef<int64_t>())
    count *= double(ShapedType::isDynamic(size) ? 2 : size);
  return count;
}

void Homes::place(Operation *op) {
  SmallVector<Value> inputs = getInputs(op);
  std::optional<int64_t> home;
  std::pair<double, bool> heaviest{-1, false};
  bool isAnchored = true, readsWeight = false;
  for (Value input : inputs) {
    if (!get(input))
      continue;
    bool isOwnAnchored = anchored.contains(input);
    isAnchored &= isOwnAnchored;
    readsWeight |= isOwnAnchored;
    if (std::pair own(guessElements(input), isOwnAnchored); own > heaviest)
      std::tie(home, heaviest) = std::pair(get(input), own);
  }
  // Other effects must happen once.
  if (!home && !isMemoryEffectFree(op) && !isa<CollectiveOpInterface>(op) &&
      !isa<NextSeedOp>(op))
    std::tie(home, isAnchored) = std::pair(0, false);
  // An optimizer's state is first read together with its weight and gradient.
  for (Value input : inputs)
    if (unreadState.erase(input) && home && readsWeight && !isAnchored) {
      arguments[input] = *home;
      anchored.insert(input);
    }
  if (!home)
    return;
  ops[op] = *home;
  if (isAnchored)
    anchored.insert_range(op->getResults());
}

void Homes::splitNorm(Operation *norm) {
  std::map<int64_t, SmallVector<Value>> byRank;
  for (Value operand : norm->getOperands())
    byRank[get(operand).value_or(0)].push_back(operand);
  if (byRank.size() < 2)
    return;
  ImplicitLocOpBuilder builder(norm->getLoc(), norm);
  SmallVector<Value> norms;
  for (auto &[rank, tensors] : byRank) {
    bool isDouble = llvm::any_of(
        tensors, [](Value x) { return getElementTypeOrSelf(x).isF64(); });
    Type type = RankedTensorType::get({}, isDouble ? builder.getF64Type()
                                                   : builder.getF32Type());
    norms.push_back(GlobalNormOp::create(builder, TypeRange(type), tensors,
                                         ArrayRef<NamedAttribute>()));
    place(norms.back().getDefiningOp());
  }
  norm->setOperands(norms);
}

Homes::Homes(FuncOp step, const Schedule &schedule) {
  for (auto [argument, stage] : llvm::zip(
           step.getArguments(),
           step->getAttrOfType<DenseI64ArrayAttr>(marks::holders).asArrayRef()))
    if (stage >= 0) {
      arguments[argument] = schedule.getRank(stage);
      anchored.insert(argument);
    }
  GradientMarks gradients = GradientMarks::read(step);
  DenseSet<Value> ofStages = findInputsOfStages(step);
  for (std::optional<unsigned> number : gradients.updates)
    if (Value argument = number ? step.getArgument(*number) : Value();
        argument && !get(argument) && !ofStages.contains(argument))
      unreadState.insert(argument);

  for (Operation &op : step.front().without_terminator()) {
    if (isStageCall(&op)) {
      ops[&op] = schedule.getRank(
          op.getAttrOfType<IntegerAttr>(marks::stage).getInt());
      continue;
    }
    if (isa<GlobalNormOp>(op))
      splitNorm(&op);
    place(&op);
  }
  for (auto [updated, derived] :
       llvm::zip_equal(gradients.updates, gradients.gradientOf)) {
    std::optional<unsigned> number = updated ? updated : derived;
    holdersOfResults.push_back(number ? get(step.getArgument(*number))
                                      : std::nullopt);
  }
}
