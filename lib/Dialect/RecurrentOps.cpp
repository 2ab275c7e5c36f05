// The part of a recurrent layer that must run step by step.

#include "graph/Dialect/RecurrentOps.h"

#include "Assembly.h"
#include "Composites/Families.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// What the first operand, the weight and the attributes ask of the others.
struct RecurrentTypes {
  Type gates, sequence, state;
  unsigned numStates;
};

} // namespace

template <typename Adaptor>
static FailureOr<RecurrentTypes> inferRecurrentTypes(Adaptor op, StringRef name,
                                                     TypeInference &types) {
  Value first = op.getOperands().front();
  RankedTensorType given = getTensorType(first), w = getTensorType(op.getW());
  if (!isSequence(first))
    return types.error() << name << " must have rank 3, but has type " << given;
  if (w.getRank() != 2 || !w.hasStaticShape())
    return types.error() << "w must be a matrix of static shape, but has type "
                         << w;
  bool isLstm = op.getCell() == "lstm", isGru = op.getCell() == "gru";
  int64_t blocks = isLstm || isGru ? 4 : 1, width = w.getDimSize(1),
          weightBlocks = blocks - isGru;
  if (w.getDimSize(0) % weightBlocks || w.getDimSize(0) / weightBlocks != width)
    return types.error() << "w must have " << weightBlocks
                         << " times as many rows as columns for cell "
                         << op.getCell() << ", but has type " << w;
  auto getSequence = [&](int64_t columns) {
    return given.clone({given.getDimSize(0), given.getDimSize(1), columns});
  };
  RecurrentTypes expected{
      getSequence(w.getDimSize(0) + (isGru ? width : 0)), getSequence(width),
      given.clone({given.getDimSize(!op.getBatchFirst()), width}),
      isLstm ? 2U : 1U};
  if (failed(types.checkElementTypes({first, op.getW()})) ||
      failed(types.checkType(name, first, expected.gates)))
    return failure();
  return expected;
}

static LogicalResult checkRecurrentOperands(ValueRange operands, StringRef name,
                                            Type expected,
                                            TypeInference &types) {
  return success(llvm::all_of(operands, [&](Value operand) {
    return succeeded(types.checkType(name, operand, expected));
  }));
}

static LogicalResult checkRecurrentCount(size_t count, size_t expected,
                                         StringRef what, TypeInference &types) {
  if (count == expected)
    return success();
  return types.error() << "has " << count << " " << what
                       << ", but its cell needs " << expected;
}

static LogicalResult yieldRecurrentTypes(ArrayRef<Type> results,
                                         TypeInference &types) {
  return success(llvm::all_of(
      results, [&](Type type) { return succeeded(types.yield(type)); }));
}

LogicalResult RecurrenceOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<RecurrentTypes> expected = inferRecurrentTypes(op, "driven", types);
  if (failed(expected) ||
      failed(checkRecurrentCount(op.getOperands().size(),
                                 2 + expected->numStates, "operands", types)) ||
      failed(checkRecurrentOperands(op.getInitial(), "an initial state",
                                    expected->state, types)))
    return failure();
  SmallVector<Type> results{expected->sequence, expected->gates};
  results.append(expected->numStates, expected->sequence);
  results.append(expected->numStates, expected->state);
  return yieldRecurrentTypes(results, types);
}

LogicalResult RecurrenceGradOp::infer(Adaptor op, TypeInference &types) {
  FailureOr<RecurrentTypes> expected = inferRecurrentTypes(op, "gates", types);
  if (failed(expected) ||
      failed(checkRecurrentCount(op.getOperands().size(),
                                 3 + 2 * expected->numStates, "operands",
                                 types)) ||
      failed(types.checkType("dy", op.getDy(), expected->sequence)) ||
      failed(checkRecurrentOperands(op.getEarlier(), "an earlier state",
                                    expected->sequence, types)) ||
      failed(checkRecurrentOperands(op.getDlast(), "a last state's gradient",
                                    expected->state, types)))
    return failure();
  SmallVector<Type> results{expected->gates};
  results.append(expected->numStates, expected->state);
  return yieldRecurrentTypes(results, types);
}

void graph::registerRecurrentOps(GraphDialect &dialect) {
  addOps<RecurrenceOp, RecurrenceGradOp>(dialect);
}

#define GET_OP_CLASSES
#include "graph/Dialect/RecurrentOps.cpp.inc"
