// Sharding rules of convolution and pooling. Images are never split in space.

#include "graph/Dialect/Convolution.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;

/// `x`, `w` and `y` are the rule's tensors in those roles of the forward
/// convolution. Each factor is summed over if the result lacks it.
static void addConvolutionFactors(const Convolution &op, ShardingRule &rule,
                                  unsigned x, unsigned w, unsigned y) {
  int64_t c = getChannelAxis(op.window.format, std::ssize(rule.getShape(x))),
          groups = op.groups;
  auto add = [&](ArrayRef<ShardingRule::Place> places, unsigned lacking) {
    rule.factors[rule.link(places)].isSummed = lacking == rule.numOperands;
  };
  add({{x, 0}, {y, 0}}, w);
  rule.batch = 0;
  if (groups == 1) {
    add({{x, c}, {w, c}}, y);
    add({{w, 0}, {y, c}}, x);
    return;
  }
  const ShardingRule::Place channels[] = {{x, c}, {w, 0}, {y, c}};
  auto getSize = [&](ShardingRule::Place place) {
    return rule.getShape(place.tensor)[place.dim];
  };
  if (llvm::any_of(channels, [&](auto place) { return getSize(place) < 1; }))
    return;
  rule.append(channels, {groups});
  for (ShardingRule::Place place : channels)
    rule.append(place, {getSize(place) / groups, Factor::Whole});
}

void Convolution::getShardingRule(ShardingRule &rule) const {
  unsigned result = rule.numOperands;
  if (pass == Forward)
    return addConvolutionFactors(*this, rule, 0, 1, result);
  if (pass == ImageGradient)
    addConvolutionFactors(*this, rule, result, 1, 0);
  else
    addConvolutionFactors(*this, rule, 1, result, 0);
  rule.resultSizes = 2;
  rule.setAccumulator(3);
}

int64_t Convolution::countLocalGroups(const LocalOp &local) const {
  const TensorLayout &filter = pass == FilterGradient
                                   ? local.getResultLayout(0)
                                   : local.getOperandLayout(1);
  return groups / countParts(filter.dims[0]);
}

static void addPoolingFactors(StringRef format, ShardingRule &rule) {
  for (int64_t dim : {int64_t(0), getChannelAxis(format, 4)}) {
    SmallVector<ShardingRule::Place> places;
    for (unsigned tensor : llvm::seq<unsigned>(rule.tensors.size()))
      if (rule.getShape(tensor).size() == 4)
        places.push_back({tensor, dim});
    rule.link(places);
  }
  rule.batch = 0;
}

void MaxPoolOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getFormat(), rule);
}

void MaxPoolGradOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getFormat(), rule);
  rule.setAccumulator(3);
}

void AvgPoolOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getFormat(), rule);
}

void AvgPoolGradOp::getShardingRule(ShardingRule &rule) {
  addPoolingFactors(getFormat(), rule);
  rule.resultSizes = 1;
}
