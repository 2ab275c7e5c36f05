// Moves the transposes at a function's edges out to its callers.

#include "ChannelsLastSteps.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Marks.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::graph;

static bool canChangeSignature(FunctionOpInterface function,
                               const FunctionGraph &functions) {
  Operation *end = getOnlyReturn(function);
  if (!end || !functions.isOnlyCalled(function) ||
      functions.isRecursive(function) || functions.getCalls(function).empty() ||
      !llvm::equal(end->getOperandTypes(), function.getResultTypes()))
    return false;
  return llvm::all_of(functions.getCalls(function), [&](CallOpInterface call) {
    return !describesSignature(call) &&
           llvm::equal(call.getArgOperands().getTypes(),
                       function.getArgumentTypes()) &&
           llvm::equal(call->getResultTypes(), function.getResultTypes());
  });
}

/// The transpose that is all that computes with the argument, or null.
static TransposeOp getOnlyTranspose(BlockArgument argument) {
  TransposeOp found;
  for (OpOperand &use : argument.getUses()) {
    Operation *user = use.getOwner();
    if (isOrderingUse(use) || isa<ShapeOp>(user) ||
        user == &argument.getOwner()->back())
      continue;
    if (found || user->getBlock() != argument.getOwner())
      return nullptr;
    found = asPlainTranspose(user);
    if (!found)
      return nullptr;
  }
  return found;
}

static void moveFromArgument(BlockArgument argument, TransposeOp transpose,
                             ArrayRef<CallOpInterface> calls) {
  OpBuilder builder(transpose);
  for (CallOpInterface call : calls) {
    OpOperand &use = call.getArgOperandsMutable()[argument.getArgNumber()];
    builder.setInsertionPoint(call);
    use.set(TransposeOp::create(builder, transpose.getLoc(), use.get(),
                                transpose.getPermutation()));
  }

  // An argument that is also returned, as a residual is, gets the inverse
  // there. That then moves out with the other results' transposes. One in front
  // of a graph.shape is gone after the next round.
  argument.setType(transpose.getType());
  Operation *end = &argument.getOwner()->back();
  auto others = llvm::filter_to_vector(
      llvm::make_pointer_range(argument.getUses()), [&](OpOperand *use) {
        return use->getOwner() == end || isa<ShapeOp>(use->getOwner());
      });
  for (OpOperand *use : others) {
    builder.setInsertionPoint(use->getOwner());
    use->set(TransposeOp::create(
        builder, transpose.getLoc(), argument,
        invertPermutationVector(transpose.getPermutation())));
  }
  transpose.getResult().replaceAllUsesWith(argument);
  transpose.erase();
}

static void moveFromResult(OpOperand &returned, TransposeOp transpose,
                           ArrayRef<CallOpInterface> calls) {
  OpBuilder builder(transpose);
  for (CallOpInterface call : calls) {
    Value result = call->getResult(returned.getOperandNumber());
    result.setType(transpose.getX().getType());
    builder.setInsertionPointAfter(call);
    auto outside = TransposeOp::create(builder, transpose.getLoc(), result,
                                       transpose.getPermutation());
    result.replaceUsesWithIf(outside, [&](OpOperand &use) {
      return use.getOwner() != outside && !isOrderingUse(use);
    });
  }
  returned.set(transpose.getX());
  if (transpose->use_empty())
    transpose.erase();
}

bool graph::moveTransposesToCallers(FunctionOpInterface function,
                                    const FunctionGraph &functions,
                                    const Remarks &remarks) {
  if (!canChangeSignature(function, functions))
    return false;
  ArrayRef<CallOpInterface> calls = functions.getCalls(function);
  Block &body = function.front();
  Operation *end = &body.back();
  bool changed = false;
  auto report = [&](TransposeOp transpose, StringRef edge, unsigned index) {
    remarks.moved(transpose.getLoc(), "Edge",
                  "the callers now transpose " + edge + " " + Twine(index),
                  countBytes(transpose.getType()));
    changed = true;
  };

  // Attributes of an argument or result may describe its dimensions.
  for (BlockArgument argument : body.getArguments()) {
    TransposeOp transpose = getOnlyTranspose(argument);
    unsigned index = argument.getArgNumber();
    auto names = function.getArgAttrOfType<ArrayAttr>(index, marks::dims);
    if (!transpose || function.getArgAttrs(index).size() > (names ? 1 : 0))
      continue;
    if (names)
      function.setArgAttr(
          index, marks::dims,
          ArrayAttr::get(
              function.getContext(),
              applyPermutation(names.getValue(), transpose.getPermutation())));
    report(transpose, "argument", index);
    moveFromArgument(argument, transpose, calls);
  }
  for (OpOperand &returned : end->getOpOperands()) {
    TransposeOp transpose = asPlainTranspose(returned.get().getDefiningOp());
    if (!transpose ||
        !function.getResultAttrs(returned.getOperandNumber()).empty() ||
        llvm::any_of(transpose->getUsers(),
                     [&](Operation *user) { return user != end; }))
      continue;
    report(transpose, "result", returned.getOperandNumber());
    moveFromResult(returned, transpose, calls);
  }
  if (changed)
    function.setType(function.cloneTypeWith(body.getArgumentTypes(),
                                            end->getOperandTypes()));
  return changed;
}
