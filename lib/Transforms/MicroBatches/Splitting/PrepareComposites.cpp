// Finds the composites that need no expanding before a batch is split.

#include "PrepareComposites.h"

#include "CountBuilder.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::graph;

/// Only an expansion tells dynamic sizes, and leaves half-precision sums wide.
static bool hasPlainTypes(Operation *op) {
  auto isPlain = [](Type type) {
    auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
    return cast<ShapedType>(type).hasStaticShape() &&
           (!element || element.getWidth() >= 32);
  };
  return llvm::all_of(op->getOperandTypes(), isPlain) &&
         llvm::all_of(op->getResultTypes(), isPlain);
}

/// Makes the op's reduction a sum, and returns `value` over the labels' count.
template <typename Op>
static DivOp divideByLabels(Op op, Value value, ImplicitLocOpBuilder &builder) {
  op.setReduction("sum");
  Type i64 = builder.getI64Type();
  Value labels = builder.createOrFold<CastOp>(op.getLabels(), i64);
  Value ignored = CountBuilder(builder).createScalar(op.getIgnoreIndex(), i64);
  Value counted = CompareOp::create(builder, "ne", labels, ignored);
  Value count = ReduceSumOp::create(
      builder, CastOp::create(builder, counted, i64),
      llvm::to_vector(llvm::seq(getTensorType(labels).getRank())),
      /*keep_dims=*/false);
  return DivOp::create(
      builder, value,
      CastOp::create(builder, count, getElementTypeOrSelf(value)));
}

SmallVector<std::string> graph::prepareComposites(ModuleOp module) {
  llvm::MapVector<StringRef, bool> canStay;
  module.walk([&](CompositeOpInterface composite) {
    Operation *op = composite;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    bool isPlain = hasPlainTypes(op);
    if (auto grad = dyn_cast<CrossEntropyGradOp>(op);
        isPlain && grad && grad.getReduction() == "mean")
      grad.getDlossMutable().assign(
          divideByLabels(grad, grad.getDloss(), builder));
    if (auto loss = dyn_cast<CrossEntropyOp>(op);
        isPlain && loss && loss.getReduction() == "mean") {
      builder.setInsertionPointAfter(op);
      DivOp mean = divideByLabels(loss, loss.getLoss(), builder);
      loss.getLoss().replaceAllUsesExcept(mean, mean);
    }
    canStay.try_emplace(op->getName().stripDialect(), true).first->second &=
        isPlain && isa<ShardingOpInterface>(op);
  });
  SmallVector<std::string> names;
  for (auto [name, stays] : canStay)
    if (stays)
      names.push_back(name.str());
  return names;
}
