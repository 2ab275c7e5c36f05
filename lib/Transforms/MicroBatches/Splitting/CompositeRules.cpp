// Which dimensions go together in the composites that need no expanding.

#include "CompositeRules.h"

#include "BatchAxes.h"
#include "CountBuilder.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/GraphOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

/// Adds a factor for each of `dims`, which `locate` finds in each tensor of a
/// rank. A result that lacks one is a sum over it.
static void addFactors(
    ShardingRule &rule, ArrayRef<int64_t> dims,
    function_ref<int64_t(unsigned tensor, int64_t rank, int64_t dim)> locate) {
  for (int64_t dim : dims) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size()))
      places.push_back(
          {tensor, locate(tensor, std::ssize(rule.getShape(tensor)), dim)});
    rule.sum(places);
  }
}

static SmallVector<int64_t> listDims(int64_t end, int64_t skipped = -1) {
  return llvm::filter_to_vector(llvm::seq(end),
                                [&](int64_t dim) { return dim != skipped; });
}

bool graph::addCompositeFactors(Operation *op, ShardingRule &rule) {
  if (!isa<CompositeOpInterface>(op))
    return false;
  auto getRank = [&](unsigned tensor) {
    return std::ssize(rule.getShape(tensor));
  };
  auto addBroadcast = [&](ArrayRef<int64_t> dims, int64_t full) {
    addFactors(rule, dims, [&](unsigned, int64_t rank, int64_t dim) {
      return dim - full + rank;
    });
  };
  // The table, or its gradient, has none of the indices' dimensions.
  auto addLookup = [&](unsigned table) {
    addFactors(rule, listDims(getRank(1)),
               [&](unsigned tensor, int64_t, int64_t dim) {
                 return tensor == table ? -1 : dim;
               });
  };
  // The statistic has a position, but no features.
  auto addAttention = [&](unsigned output, unsigned statistic) {
    addFactors(rule, listDims(getRank(output) - 2),
               [&](unsigned tensor, int64_t rank, int64_t dim) {
                 return dim - getRank(output) + rank + (tensor == statistic);
               });
  };
  bool hasRule = true;
  llvm::TypeSwitch<Operation *>(op)
      .Case<SoftmaxOp, SoftmaxGradOp, LogSoftmaxOp, LogSoftmaxGradOp>(
          [&](auto along) {
            int64_t rank = getRank(0);
            addBroadcast(listDims(rank, normalizeAxis(along.getAxis(), rank)),
                         rank);
          })
      .Case<LayerNormOp, LayerNormGradOp>([&](auto norm) {
        int64_t rank = getRank(0);
        addBroadcast(listDims(normalizeAxis(norm.getBeginNormAxis(), rank)),
                     rank);
      })
      .Case<CrossEntropyOp, CrossEntropyGradOp>([&](auto loss) {
        int64_t full = loss.getScores().getType().getRank();
        hasRule = loss.getReduction() != "mean";
        addFactors(rule, listDims(full, 1),
                   [&](unsigned, int64_t rank, int64_t dim) {
                     return dim - (dim > 0 && rank < full);
                   });
      })
      .Case([&](EmbeddingOp) { addLookup(0); })
      .Case([&](EmbeddingGradOp) {
        addLookup(rule.numOperands);
        rule.linear = {{0}};
      })
      .Case([&](AttentionOp) {
        addAttention(rule.numOperands, rule.numOperands + 1);
      })
      .Case([&](AttentionGradOp grad) {
        addAttention(grad.getYMutable().getOperandNumber(),
                     grad.getLogSumExpMutable().getOperandNumber());
      })
      .Default([&](Operation *) {
        hasRule = op->hasTrait<Pointwise>();
        if (hasRule)
          addPointwiseFactors(op, rule);
      });
  return hasRule;
}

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
  Value count =
      ReduceSumOp::create(builder, CastOp::create(builder, counted, i64),
                          listDims(getTensorType(labels).getRank()),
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
        isPlain && getRule(op);
  });
  SmallVector<std::string> names;
  for (auto [name, stays] : canStay)
    if (stays)
      names.push_back(name.str());
  return names;
}
