// Carries a cut of the forward ops over to all ops of a micro-batch.

#include "StageFlow.h"

#include "graph/Analysis/CostModel.h"
#include "graph/Transforms/FunctionBuilding.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

bool pipeline::isFloatArray(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && type.getRank() > 0 && isa<FloatType>(type.getElementType());
}

static bool isCheap(Operation *op) {
  return !op->getNumRegions() && isMemoryEffectFree(op) && !countFlops(op);
}

static void sortStages(Stages &stages) {
  llvm::sort(stages);
  stages.erase(llvm::unique(stages), stages.end());
}

// Masks, positions and casts of weights are cheaper to make again than to send.
// They follow from one float argument, or else from integers, flags and
// scalars. In the backward pass, all is copied that comes before the first
// product.
StageFlow::StageFlow(const JoinedCell &cell,
                     const DenseMap<Operation *, int64_t> &marked)
    : cell(cell) {
  // For a copied forward value: its float argument's number, or `integers`.
  constexpr int64_t none = -1, integers = -2;
  DenseMap<Value, int64_t> sources;
  for (BlockArgument argument : cell.getBody().getArguments())
    if (auto type = dyn_cast<RankedTensorType>(argument.getType());
        !type || type.getRank() > 0)
      sources[argument] =
          isFloatArray(argument) ? int64_t(argument.getArgNumber()) : integers;

  for (Operation &op : cell.getBody().without_terminator()) {
    bool isForward = cell.forward.contains(&op);
    bool isCopied = isCheap(&op) && !(isForward && marked.contains(&op));
    bool isSize = isCopied;
    int64_t source = none;
    for (Value input :
         isa<ShapeOp>(op) ? SmallVector<Value>() : getInputs(&op)) {
      Operation *maker = input.getDefiningOp();
      isSize &= sizes.contains(maker);
      if (maker && !copied.contains(maker))
        isCopied &= !isForward && cell.forward.contains(maker);
      if (int64_t own = sources.lookup_or(input, none);
          own != none && isForward) {
        isCopied &= source == none || source == own;
        source = own;
      }
    }
    if (isCopied) {
      copied.insert(&op);
      for (Value result : op.getResults())
        sources[result] = source;
      if (isSize)
        sizes.insert(&op);
    } else if (cell.ofLoss.contains(&op)) {
      isLossDeferred |= !isForward;
      if (isForward)
        spine.push_back(&op);
    }
  }
}

int64_t Assignment::findReader(Value value, int64_t bound) const {
  auto found = readers.find(value);
  if (found == readers.end())
    return bound;
  const auto *above = llvm::upper_bound(found->second, bound);
  return above == found->second.begin() ? bound : *std::prev(above);
}

void StageFlow::findReaders(Assignment &assignment) const {
  auto &readers = assignment.readers;
  for (Operation &op : llvm::reverse(cell.getBody().without_terminator())) {
    if (sizes.contains(&op) || !leadsToBackward(&op))
      continue;
    Stages own;
    if (!copied.contains(&op))
      own.push_back(assignment.stages.at(&op));
    for (Value result : op.getResults()) {
      Stages &stages = readers[result];
      if (copied.contains(&op))
        own.append(stages);
      else
        stages.append(own);
      sortStages(stages);
    }
    sortStages(own);
    for (Value input : getInputs(&op))
      if (!sizes.contains(input.getDefiningOp()))
        readers[input].append(own);
  }
  for (Value argument : cell.getBody().getArguments())
    sortStages(readers[argument]);
}

/// A gradient op reads what its forward op has read or made, and so finds that
/// op's stage.
void StageFlow::assignBackward(Assignment &assignment, Operation *op) const {
  SmallVector<Value> inputs = getInputs(op);
  int64_t bound = assignment.last;
  for (Value input : inputs)
    bound = std::min(bound, assignment.before.lookup_or(input.getDefiningOp(),
                                                        assignment.last));
  int64_t stage = bound;
  Value lowest;
  for (Value input : inputs) {
    if (sizes.contains(op) || assignment.readers[input].empty())
      continue;
    if (int64_t own = assignment.findReader(input, bound); own <= stage)
      std::tie(stage, lowest) = std::pair(own, input);
  }
  assignment.before[op] = copied.contains(op) ? bound : stage;
  if (!copied.contains(op))
    assignment.stages[op] = stage;
  else if (lowest)
    for (Value result : op->getResults())
      assignment.readers.try_emplace(result, assignment.readers.lookup(lowest));
}

Assignment StageFlow::assign(const DenseMap<Operation *, int64_t> &least,
                             int64_t stages) const {
  Assignment assignment;
  assignment.last = stages - 1;
  auto ops = cell.getBody().without_terminator();
  for (Operation &op : ops) {
    if (!leadsToBackward(&op))
      continue;
    int64_t stage =
        cell.forward.contains(&op) ? least.lookup(&op) : assignment.last;
    for (Value input : getInputs(&op))
      stage = std::max(stage, assignment.after.lookup(input.getDefiningOp()));
    assignment.after[&op] = stage;
    if (!copied.contains(&op))
      assignment.stages[&op] = stage;
  }
  findReaders(assignment);
  for (Operation &op : ops)
    if (!leadsToBackward(&op))
      assignBackward(assignment, &op);
  return assignment;
}

int64_t StageFlow::getHome(const Assignment &assignment, Value value) const {
  Operation *op = value.getDefiningOp();
  if (!op || cell.forward.contains(op))
    return assignment.after.lookup(op);
  return copied.contains(op)
             ? assignment.findReader(value, assignment.before.at(op))
             : assignment.stages.at(op);
}

void StageFlow::findCopies(Assignment &assignment) const {
  auto need = [&](Value value, ArrayRef<int64_t> stages) {
    if (Operation *maker = value.getDefiningOp(); copied.contains(maker))
      llvm::append_range(assignment.copies[maker], stages);
  };
  for (Value result : cell.getBody().back().getOperands())
    need(result, getHome(assignment, result));
  for (Operation &op : llvm::reverse(cell.getBody().without_terminator())) {
    if (copied.contains(&op))
      sortStages(assignment.copies[&op]);
    Stages own = copied.contains(&op) ? assignment.copies.lookup(&op)
                                      : Stages{assignment.stages.at(&op)};
    for (Value input : getInputs(&op))
      need(input, own);
  }
}
