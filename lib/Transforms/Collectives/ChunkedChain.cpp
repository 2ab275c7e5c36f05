// Follows the cutting of a tensor into chunks through ops, and repeats them.

#include "ChunkedChain.h"

#include "CollectiveTiming.h"
#include "StaticSlicing.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/Collectives/Lockstep.h"

using namespace mlir;
using namespace mlir::graph;

static ArrayRef<int64_t> getShape(Value x) {
  return getTensorType(x).getShape();
}

static bool fits(Value x, ChunkCut cut, int64_t chunks) {
  return getShape(x)[cut.dim] % (cut.outer * chunks) == 0;
}

static std::optional<ChainLink> followCollective(Operation *op, bool isForwards,
                                                 ChunkCut cut) {
  std::optional<int64_t> split, joined;
  if (auto gather = dyn_cast<AllGatherOp>(op)) {
    joined = gather.getAxis();
  } else if (auto scatter = dyn_cast<ReduceScatterOp>(op)) {
    split = scatter.getAxis();
  } else if (auto exchange = dyn_cast<AllToAllOp>(op)) {
    split = exchange.getSplitAxis();
    joined = exchange.getConcatAxis();
  } else if (!op->hasTrait<PointwiseAcrossRanks>()) {
    return std::nullopt;
  }
  if (!isForwards)
    std::swap(split, joined);
  auto isCut = [&](std::optional<int64_t> axis) {
    return axis &&
           normalizeAxis(*axis, std::ssize(getShape(op->getResult(0)))) ==
               cut.dim;
  };
  int64_t ranks = cast<CollectiveOpInterface>(op).getGroupSize();
  if (isCut(split) && cut.outer % ranks)
    return std::nullopt;
  ChunkCut other{cut.dim, cut.outer / (isCut(split) ? ranks : 1) *
                              (isCut(joined) ? ranks : 1)};
  return isForwards ? ChainLink{op, {cut}, other} : ChainLink{op, {other}, cut};
}

static std::optional<ChainLink> followReshape(ReshapeOp op, bool isForwards,
                                              ChunkCut cut, int64_t chunks) {
  Value from = op.getX(), to = op.getResult();
  if (!isForwards)
    std::swap(from, to);
  int64_t outer =
      llvm::product_of(getShape(from).take_front(cut.dim)) * cut.outer;
  for (auto [dim, size] : llvm::enumerate(getShape(to))) {
    ChunkCut other{static_cast<unsigned>(dim), outer};
    if (fits(to, other, chunks))
      return isForwards ? ChainLink{op, {cut, std::nullopt}, other}
                        : ChainLink{op, {other, std::nullopt}, cut};
    if (outer % size)
      break;
    outer /= size;
  }
  return std::nullopt;
}

static std::optional<ChainLink> followFactor(Operation *op,
                                             const ShardingRule &rule,
                                             unsigned tensor, ChunkCut cut) {
  ArrayRef<unsigned> own = rule.tensors[tensor][cut.dim];
  if (own.size() != 1)
    return std::nullopt;
  unsigned factor = own.front();
  // Cutting a convolution's channels may change its groups.
  if (rule.factors[factor].isSummed ||
      rule.factors[factor].kind != Factor::Free ||
      (isa<FormattedOpInterface>(op) && factor != rule.batch))
    return std::nullopt;
  SmallVector<std::optional<ChunkCut>> cuts(rule.tensors.size());
  for (auto [map, found] : llvm::zip_equal(rule.tensors, cuts)) {
    for (auto [dim, factors] : llvm::enumerate(map)) {
      if (ArrayRef(factors) == own)
        found = ChunkCut{static_cast<unsigned>(dim), cut.outer};
      else if (llvm::is_contained(factors, factor))
        return std::nullopt;
    }
  }
  std::optional<ChunkCut> result = cuts.pop_back_val();
  return result ? std::optional(ChainLink{op, cuts, *result}) : std::nullopt;
}

static ShardingRule getRule(Operation *op) {
  ShardingRule rule(op->getOperandTypes(), op->getResultTypes());
  if (auto sharded = dyn_cast<ShardingOpInterface>(op))
    sharded.getShardingRule(rule);
  return rule;
}

std::optional<ChainLink> graph::followCut(Operation *op, unsigned tensor,
                                          ChunkCut cut, int64_t chunks) {
  // An op with a mark belongs to a bucket or an in-place group.
  if (op->getNumResults() != 1 || !isStaticAndFilled(op) ||
      !op->getDiscardableAttrs().empty())
    return std::nullopt;
  bool isForwards = tensor < op->getNumOperands();
  if (!fits(isForwards ? op->getOperand(tensor) : op->getResult(0), cut,
            chunks))
    return std::nullopt;
  if (isPlainCollective(op))
    return followCollective(op, isForwards, cut);
  if (!op->hasTrait<Pointwise>() && !op->hasTrait<Rearranging>() &&
      !isHeavy(op))
    return std::nullopt;
  ShardingRule rule = getRule(op);
  // A computed list of sizes may carry ordering edges.
  if (rule.resultSizes &&
      !op->getOperand(*rule.resultSizes).getDefiningOp<ConstantOp>())
    return std::nullopt;
  if (auto reshape = dyn_cast<ReshapeOp>(op))
    return followReshape(reshape, isForwards, cut, chunks);
  return followFactor(op, rule, tensor, cut);
}

/// The shape with the cut's `outer` as a dimension of its own, if it is above
/// 1, and the dimension that the chunks then divide.
static std::pair<SmallVector<int64_t>, unsigned> openCut(Value x,
                                                         ChunkCut cut) {
  SmallVector<int64_t> shape(getShape(x));
  if (cut.outer == 1)
    return {shape, cut.dim};
  shape[cut.dim] /= cut.outer;
  shape.insert(shape.begin() + cut.dim, cut.outer);
  return {shape, cut.dim + 1};
}

static SmallVector<int64_t> getChunkShape(Value x, ChunkCut cut,
                                          int64_t chunks) {
  SmallVector<int64_t> shape(getShape(x));
  shape[cut.dim] /= chunks;
  return shape;
}

static Value takeChunk(ImplicitLocOpBuilder &builder, Value x, ChunkCut cut,
                       int64_t chunk, int64_t chunks) {
  auto [shape, dim] = openCut(x, cut);
  int64_t size = shape[dim] / chunks;
  Value piece = slicePiece(builder, reshapeTo(builder, x, shape), dim,
                           chunk * size, size);
  return reshapeTo(builder, piece, getChunkShape(x, cut, chunks));
}

/// `previous` is this chunk of `whole`, the result of the link before.
static Value writeChunk(ImplicitLocOpBuilder &builder, const ChainLink &link,
                        Value whole, Value previous, int64_t chunk,
                        int64_t chunks) {
  builder.setLoc(link.op->getLoc());
  Value result = link.op->getResult(0);
  SmallVector<int64_t> shape = getChunkShape(result, link.result, chunks);
  SmallVector<Value> operands;
  for (auto [x, cut] : llvm::zip_equal(link.op->getOperands(), link.operands))
    operands.push_back(x == whole ? previous
                       : cut      ? takeChunk(builder, x, *cut, chunk, chunks)
                                  : x);
  if (std::optional<unsigned> sizes = getRule(link.op).resultSizes)
    operands[*sizes] = createSizes(builder, builder.getLoc(), shape);
  Operation *copy = builder.clone(*link.op);
  copy->setOperands(operands);
  copy->getResult(0).setType(getTensorType(result).clone(shape));
  return copy->getResult(0);
}

void graph::writeChunks(ArrayRef<ChainLink> chain, int64_t chunks) {
  const ChainLink &last = chain.back();
  ImplicitLocOpBuilder builder(last.op->getLoc(), last.op);
  SmallVector<Value> pieces(chunks);
  // All chunks issue a collective before any of them reads its result.
  for (size_t begin = 0, end = 0; begin < chain.size(); begin = end) {
    while (++end < chain.size() && !isPlainCollective(chain[end - 1].op))
      continue;
    for (int64_t chunk : llvm::seq(chunks))
      for (size_t i : llvm::seq(begin, end))
        pieces[chunk] = writeChunk(builder, chain[i],
                                   i ? chain[i - 1].op->getResult(0) : Value(),
                                   pieces[chunk], chunk, chunks);
  }
  auto [shape, dim] = openCut(pieces.front(), last.result);
  for (Value &piece : pieces)
    piece = reshapeTo(builder, piece, shape);
  Value result = last.op->getResult(0);
  result.replaceAllUsesWith(
      reshapeTo(builder, joinPieces(builder, pieces, dim), getShape(result)));
  for (const ChainLink &link : llvm::reverse(chain))
    link.op->erase();
}

bool graph::isChunk(Operation *collective) {
  // Opening and closing a cut adds a few ops.
  constexpr size_t reach = maxLinks + 2;
  Operation *end = collective;
  for (size_t i = 0; i < reach && !isa<ConcatOp>(end) && end->hasOneUse(); ++i)
    end = *end->user_begin();
  if (!isa<ConcatOp>(end) || !llvm::all_equal(end->getOperandTypes()))
    return false;
  SmallVector<Operation *> ops{collective};
  for (size_t i = 0; i < ops.size() && i < 4 * reach; ++i) {
    if (isa<StridedSliceOp>(ops[i]))
      return true;
    for (Value operand : ops[i]->getOperands())
      if (Operation *maker = operand.getDefiningOp();
          maker && maker->hasOneUse() && maker->getNumOperands() > 0)
        ops.push_back(maker);
  }
  return false;
}
