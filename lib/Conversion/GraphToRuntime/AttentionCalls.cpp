// Hands attention and its gradient to cuDNN's fused kernels.

#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/Runtime/LibraryInterfaces.h"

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

static void callFusedAttention(rt::LibraryOpInterface op, rt::Routine routine) {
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
  auto plain = cast<rt::FusedAttentionOptionsAttr>(
      op.getRoutineOptions(routine, /*accumulates=*/false));
  auto call = rt::CallOp::create(builder, ValueRange(outputs).getTypes(),
                                 builder.getAttr<rt::FusedAttentionOptionsAttr>(
                                     plain.getCausal(), plain.getScale(),
                                     builder.getDenseI64ArrayAttr(areSwapped)),
                                 routine, inputs, outputs);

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
