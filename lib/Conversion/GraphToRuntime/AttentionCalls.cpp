// Hands attention and its gradient to cuDNN's fused kernels.

#include "graph/Conversion/GraphToRuntime/AttentionCalls.h"

#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t headsAndPositions[] = {0, 2, 1, 3};

template <typename Op>
static bool fitsCudnn(Op op, Value logSumExp) {
  auto isPlain = [&](Value tensor) {
    RankedTensorType type = getTensorType(tensor);
    Type element = type.getElementType();
    return (tensor == logSumExp ? element.isF32() : element.isBF16()) &&
           type.hasStaticShape() && type.getNumElements() > 0 &&
           type.getNumElements() <= INT32_MAX;
  };
  if (!GRAPH_HAS_CUDNN_FRONTEND || op.getMask() ||
      !llvm::all_of(op->getOperands(), isPlain) ||
      !llvm::all_of(op->getResults(), isPlain))
    return false;
  ArrayRef<int64_t> q = op.getQ().getType().getShape(),
                    k = op.getK().getType().getShape();
  // In rank 5, the query heads along the third axis share a key head.
  bool hasHeads = q.size() == k.size() &&
                  (q.size() == 4 || (q.size() == 5 && k[2] == 1)) &&
                  q.take_front(2) == k.take_front(2);
  constexpr int64_t minLength = 64, maxFeatures = 128;
  return hasHeads && op.getV().getType() == op.getK().getType() &&
         std::min(q.end()[-2], k.end()[-2]) >= minLength && q.back() % 8 == 0 &&
         q.back() <= maxFeatures &&
         (!op.getScale() || op.getScale()->convertToDouble() > 0);
}

bool graph::isCudnnAttention(Operation *op) {
  if (auto forward = dyn_cast<AttentionOp>(op))
    return fitsCudnn(forward, forward.getLogSumExp());
  auto gradient = dyn_cast<AttentionGradOp>(op);
  return gradient && fitsCudnn(gradient, gradient.getLogSumExp()) &&
         gradient.getY().getType() == gradient.getQ().getType() &&
         gradient.getLogSumExp().getType().getShape() ==
             gradient.getQ().getType().getShape().drop_back();
}

static bool swapsHeadsAndPositions(Operation *op) {
  auto transpose = dyn_cast_or_null<TransposeOp>(op);
  return transpose &&
         transpose.getPermutation() == ArrayRef(headsAndPositions) &&
         transpose.getX().getType().hasStaticShape() &&
         transpose.getType().hasStaticShape();
}

template <typename Op>
static void replaceByCall(Op op, StringRef routine) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  SmallVector<int64_t> areSwapped;
  SmallVector<Value> inputs, outputs;
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    areSwapped.push_back(swapsHeadsAndPositions(source) &&
                         getTensorType(operand).getElementType().isBF16());
    inputs.push_back(areSwapped.back() ? source->getOperand(0) : operand);
  }
  for (Value result : op->getResults()) {
    auto swap = llvm::find_if(result.getUsers(), swapsHeadsAndPositions);
    areSwapped.push_back(swap != result.user_end() &&
                         getTensorType(result).getElementType().isBF16());
    outputs.push_back(tensor::EmptyOp::create(
        builder, (areSwapped.back() ? swap->getResult(0) : result).getType(),
        ValueRange()));
  }
  double scale = op.getScale()
                     ? op.getScale()->convertToDouble()
                     : 1 / std::sqrt(op.getQ().getType().getShape().back());
  auto call = rt::CallOp::create(
      builder, ValueRange(outputs).getTypes(), routine,
      builder.getDictionaryAttr(
          {{"causal", builder.getI64IntegerAttr(op.getCausal())},
           {"positions_first", builder.getDenseI64ArrayAttr(areSwapped)},
           {"scale", builder.getF64FloatAttr(scale)}}),
      inputs, outputs);

  for (auto [old, given, isSwapped] :
       llvm::zip_equal(op->getResults(), call.getResults(),
                       ArrayRef(areSwapped).drop_front(inputs.size()))) {
    Value result = given;
    if (isSwapped) {
      for (Operation *user : llvm::make_early_inc_range(old.getUsers()))
        if (swapsHeadsAndPositions(user)) {
          user->getResult(0).replaceAllUsesWith(result);
          user->erase();
        }
      result = TransposeOp::create(builder, old.getType(), result,
                                   ArrayRef(headsAndPositions));
    }
    old.replaceAllUsesWith(result);
  }
  op.erase();
}

void graph::createCudnnAttentionCalls(ModuleOp module) {
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isCudnnAttention(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    if (auto forward = dyn_cast<AttentionOp>(op))
      replaceByCall(forward, "cudnnAttentionForward");
    else
      replaceByCall(cast<AttentionGradOp>(op), "cudnnAttentionBackward");
  }
}
