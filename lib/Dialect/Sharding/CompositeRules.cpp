// Sharding rules of the composites that can be split along their leading
// dimensions as they are. Any other is split as its expansion.

#include "../Composites/Families.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/OpModels.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

template <typename Op, typename Rule>
struct ShardingModel
    : ShardingOpInterface::FallbackModel<ShardingModel<Op, Rule>> {
  void getShardingRule(Operation *op, ShardingRule &rule) const {
    Rule()(Op(op), rule);
  }
  /// No attribute holds the size of a dimension that these rules split.
  void localize(Operation *, LocalOp &) const {}
};

} // namespace

template <typename... Ops, typename Rule>
static void addSharding(MLIRContext &context, Rule) {
  (attachModel<Ops, ShardingModel<Ops, Rule>>(context), ...);
}

static int64_t getRankOf(const ShardingRule &rule, unsigned tensor) {
  return std::ssize(rule.getShape(tensor));
}

/// Adds a factor for each dimension below `end` but the `skipped` one, which
/// `locate` finds in each tensor. A result that lacks one is a sum over it.
static void
addLeadingFactors(ShardingRule &rule, int64_t end, int64_t skipped,
                  function_ref<int64_t(unsigned tensor, int64_t dim)> locate) {
  for (int64_t dim : llvm::seq(end)) {
    if (dim == skipped)
      continue;
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size()))
      places.push_back({tensor, locate(tensor, dim)});
    rule.sum(places);
  }
}

/// For tensors that broadcast to the first.
static void addBroadcastFactors(ShardingRule &rule, int64_t end,
                                int64_t skipped = -1) {
  addLeadingFactors(rule, end, skipped, [&](unsigned tensor, int64_t dim) {
    return dim - getRankOf(rule, 0) + getRankOf(rule, tensor);
  });
}

/// The table, or its gradient, has none of the indices' dimensions.
static void addTableFactors(ShardingRule &rule, unsigned table) {
  addLeadingFactors(
      rule, getRankOf(rule, 1), -1,
      [&](unsigned tensor, int64_t dim) { return tensor == table ? -1 : dim; });
}

static void addAttentionFactors(AttentionOpInterface op, ShardingRule &rule) {
  int64_t batch = getTensorType(op.getY()).getRank() - 2;
  addLeadingFactors(rule, batch, -1, [&](unsigned tensor, int64_t dim) {
    return dim - batch + getRankOf(rule, tensor) - op.countOwnAxes(tensor);
  });
}

void graph::addCompositeSharding(MLIRContext &context) {
  addSharding<AnyPointwiseOp>(context, [](Operation *op, ShardingRule &rule) {
    addPointwiseFactors(op, rule);
  });
  addSharding<SoftmaxOp, SoftmaxGradOp, LogSoftmaxOp, LogSoftmaxGradOp>(
      context, [](auto op, ShardingRule &rule) {
        int64_t rank = getRankOf(rule, 0);
        addBroadcastFactors(rule, rank, normalizeAxis(op.getAxis(), rank));
      });
  addSharding<LayerNormOp, LayerNormGradOp>(
      context, [](auto op, ShardingRule &rule) {
        addBroadcastFactors(
            rule, normalizeAxis(op.getBeginNormAxis(), getRankOf(rule, 0)));
      });
  addSharding<CrossEntropyOp, CrossEntropyGradOp>(
      context, [](auto op, ShardingRule &rule) {
        // A mean divides by the count of all rows' labels.
        if (op.getReduction() == "mean")
          return;
        int64_t full = op.getScores().getType().getRank();
        addLeadingFactors(rule, full, 1, [&](unsigned tensor, int64_t dim) {
          return dim - (dim > 0 && getRankOf(rule, tensor) < full);
        });
      });
  addLossSharding(context);
  addSharding<EmbeddingOp>(context, [](EmbeddingOp, ShardingRule &rule) {
    addTableFactors(rule, 0);
  });
  addSharding<EmbeddingGradOp>(context,
                               [](EmbeddingGradOp, ShardingRule &rule) {
                                 addTableFactors(rule, rule.numOperands);
                                 rule.linear = {{0}};
                               });
  addSharding<AttentionOpInterface>(context, [](auto op, ShardingRule &rule) {
    addAttentionFactors(op, rule);
  });
}
