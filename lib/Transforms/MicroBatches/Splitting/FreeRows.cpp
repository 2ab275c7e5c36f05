// Values that do not depend on the batch, and yet have rows.

#include "FreeRows.h"

#include "BatchFlow.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

/// What a draw and its recomputation have in common.
using Stream = std::tuple<Value, uint64_t, Type>;

static Stream getStream(RandomUniformOp draw) {
  Value key = draw.getSeed();
  uint64_t label = 0;
  for (APInt addend;;) {
    if (auto depend = key.getDefiningOp<DependOp>()) {
      key = depend.getValue();
    } else if (auto add = key.getDefiningOp<AddOp>();
               add && matchPattern(add.getRhs(), m_ConstantInt(&addend))) {
      key = add.getLhs();
      label += addend.getZExtValue();
    } else {
      return {key, label, draw.getType()};
    }
  }
}

static bool isBatchFirst(RankedTensorType type, BatchAxis axis) {
  return axis.outer == 1 &&
         llvm::all_of(type.getShape().take_front(axis.dim),
                      [](int64_t size) { return size == 1; });
}

static bool isFree(BatchFlow &flow, Value value) {
  Role role = flow.getRole(value);
  return role.kind == Role::Same && !role.isGiven;
}

DenseMap<Value, BatchAxis> graph::findBoundValues(BatchFlow &flow) {
  DenseMap<Value, BatchAxis> wanted, bound;
  DenseMap<Stream, BatchAxis> streams;
  for (Operation &op : llvm::reverse(flow.step.getBody())) {
    std::optional<OpAxes> axes;
    if (const OpAxes *own = flow.getAxes(&op)) {
      axes = *own;
    } else if (op.getNumResults() == 1 && wanted.contains(op.getResult(0))) {
      Value result = op.getResult(0);
      BatchAxis axis = wanted.at(result);
      axes = flow.axes.follow(&op, op.getNumOperands(), axis);
      auto draw = dyn_cast<RandomUniformOp>(op);
      if (draw && (flow.step.wholeRows || !isBatchFirst(draw.getType(), axis)))
        streams.try_emplace(getStream(draw), axis);
      else if (flow.step.wholeRows && (axes || matchPattern(&op, m_Constant())))
        bound[result] = axis;
    }
    if (!axes)
      continue;
    for (auto [operand, axis] : llvm::zip(op.getOperands(), axes->tensors))
      if (axis && isFree(flow, operand))
        wanted.try_emplace(operand, *axis);
  }
  for (auto draw : flow.step.getBody().getOps<RandomUniformOp>())
    if (auto found = streams.find(getStream(draw)); found != streams.end())
      bound[draw] = found->second;
  return bound;
}

static bool isRepeatedAlong(BatchFlow &flow, Value value, BatchAxis axis) {
  SmallVector<std::pair<Value, BatchAxis>> open{{value, axis}};
  DenseSet<Value> seen;
  while (!open.empty()) {
    auto [next, own] = open.pop_back_val();
    if (!isFree(flow, next))
      return false;
    auto result = cast<OpResult>(next);
    Operation *op = result.getOwner();
    if (!seen.insert(next).second || op->hasTrait<OpTrait::ConstantLike>() ||
        isa<RandomUniformOp>(op))
      continue;
    std::optional<OpAxes> axes = flow.axes.follow(
        op, op->getNumOperands() + result.getResultNumber(), own);
    if (!axes)
      return false;
    for (auto [operand, found] : llvm::zip(op->getOperands(), axes->tensors))
      if (found)
        open.emplace_back(operand, *found);
  }
  return true;
}

std::optional<std::pair<unsigned, BatchAxis>>
graph::findRepeatedSum(BatchFlow &flow, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    for (int64_t dim : llvm::seq(type ? type.getRank() : 0)) {
      std::optional<OpAxes> axes =
          flow.axes.follow(op, operand.getOperandNumber(), {dim});
      if (axes && axes->isSummed && !axes->tensors.back() &&
          axes->tensors[operand.getOperandNumber()] &&
          llvm::all_of(op->getOpOperands(), [&](OpOperand &other) {
            std::optional<BatchAxis> axis =
                axes->tensors[other.getOperandNumber()];
            return !axis || isRepeatedAlong(flow, other.get(), *axis);
          }))
        return std::pair(operand.getOperandNumber(), BatchAxis{dim});
    }
  }
  return std::nullopt;
}
