// Hands attention and its gradient to cuDNN's fused kernels.

#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "graph/Dialect/Runtime/LibraryInterfaces.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t headsAndPositions[] = {0, 2, 1, 3};

static bool swapsHeadsAndPositions(Operation *op) {
  auto transpose = dyn_cast_or_null<TransposeOp>(op);
  return transpose &&
         transpose.getPermutation() == ArrayRef(headsAndPositions) &&
         transpose.getX().getType().hasStaticShape() &&
         transpose.getType().hasStaticShape();
}

/// What the bias adds to a hidden score. It is finite, since cuDNN does not say
/// what becomes of a query whose scores are all minus infinity.
static double getHidingBias(Type half) {
  return half.isF16() ? -65504 : -0x1p41;
}

/// cuDNN repeats a bias over the batch, the queries, and all heads or none.
static expr::Expr createBias(expr::Expr mask, expr::Expr q, expr::Expr k) {
  SmallVector<int64_t> shape(q.getRank() - mask.getRank(), 1);
  llvm::append_range(shape, mask.getShape());
  shape.back() = k.getShape().end()[-2];
  if (shape.size() == 5 && shape[1] * shape[2] != 1)
    llvm::copy(q.getShape().slice(1, 2), shape.begin() + 1);
  return broadcast(
      select(mask, q.constant(0), getHidingBias(q.getElementType())),
      expr::Sizes(shape.begin(), shape.end()));
}

/// A query that sees no key has weighed the hidden ones. With a logarithm of 0,
/// the gradient finds all of its weights to be 0.
static SmallVector<Value> clearBlindQueries(expr::Expr y, expr::Expr logs) {
  expr::Expr isBlind = logs < getHidingBias(y.getElementType()) / 2;
  return {select(insertAxis(isBlind, -1), 0, y).value,
          select(isBlind, 0, logs).value};
}

static void callFusedAttention(rt::LibraryOpInterface op, rt::Routine routine) {
  auto attention = cast<AttentionOpInterface>(op.getOperation());
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  TypeInference types(op);
  expr::Expansion e(builder, op.getLoc(), types, nullptr);
  expr::Expr q = e.read(attention.getQ()), k = e.read(attention.getK());
  auto isHalf = [&](Value tensor) {
    return getElementTypeOrSelf(tensor) == q.getElementType();
  };

  SmallVector<int64_t> areSwapped;
  SmallVector<Value> inputs, outputs;
  for (Value operand :
       op->getOperands().take_front(attention.countRequiredOperands())) {
    Operation *source = operand.getDefiningOp();
    areSwapped.push_back(swapsHeadsAndPositions(source) && isHalf(operand));
    inputs.push_back(areSwapped.back() ? source->getOperand(0) : operand);
  }
  // cuDNN's own generator would give other numbers than the op's.
  if (Value seeds = attention.getSeeds())
    inputs.push_back(drawKeptWeights(e.read(seeds), q, k,
                                     attention.getRateAttr().getValueAsDouble())
                         .to(q.getElementType())
                         .value);
  if (Value mask = attention.getMask())
    inputs.push_back(createBias(e.read(mask), q, k).value);
  areSwapped.resize(inputs.size());

  bool mayBeBlind = attention.getMask() && !attention.isGradient();
  for (Value result : op->getResults()) {
    auto swap = llvm::find_if(result.getUsers(), swapsHeadsAndPositions);
    areSwapped.push_back(swap != result.user_end() && isHalf(result) &&
                         !mayBeBlind);
    outputs.push_back(tensor::EmptyOp::create(
        builder, (areSwapped.back() ? swap->getResult(0) : result).getType(),
        ValueRange()));
  }
  auto plain = cast<rt::FusedAttentionOptionsAttr>(
      op.getRoutineOptions(routine, /*accumulates=*/false));
  auto call = rt::CallOp::create(builder, ValueRange(outputs).getTypes(),
                                 builder.getAttr<rt::FusedAttentionOptionsAttr>(
                                     plain.getCausal(), plain.getScale(),
                                     builder.getDenseI64ArrayAttr(areSwapped),
                                     plain.getDropout()),
                                 routine, inputs, outputs);
  SmallVector<Value> results(call.getResults());
  if (mayBeBlind)
    results = clearBlindQueries(e.read(results[0]), e.read(results[1]));

  for (auto [old, given, isSwapped] :
       llvm::zip_equal(op->getResults(), results,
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
  op->erase();
}

namespace mlir::graph {

#define GEN_PASS_DEF_CALLFUSEDATTENTION
#include "graph/Conversion/GraphToRuntime/Passes.h.inc"

namespace {

struct CallFusedAttention : impl::CallFusedAttentionBase<CallFusedAttention> {
  void runOnOperation() override {
    SmallVector<std::pair<rt::LibraryOpInterface, rt::Routine>> chosen;
    getOperation().walk([&](rt::LibraryOpInterface op) {
      std::optional<rt::Routine> routine = op.chooseRoutine(Target::Cuda);
      if (routine == rt::Routine::cudnnAttentionForward ||
          routine == rt::Routine::cudnnAttentionBackward)
        chosen.emplace_back(op, *routine);
    });
    for (auto [op, routine] : chosen)
      callFusedAttention(op, routine);
  }
};

} // namespace
} // namespace mlir::graph
