// Replaces several like collectives by one.
//
// Each operand becomes a matrix with a row for each rank that it has a block
// for, and the bucket is those matrices side by side.

#include "Bucket.h"

#include "CollectiveTiming.h"
#include "StaticSlicing.h"
#include "graph/Dialect/Sharding/Marks.h"

#include <queue>

using namespace mlir;
using namespace mlir::graph;

std::optional<CollectiveKind> graph::getKind(Operation *op) {
  StringRef reduction;
  if (auto reduce = dyn_cast<AllReduceOp>(op))
    reduction = reduce.getReduction();
  else if (auto scatter = dyn_cast<ReduceScatterOp>(op))
    reduction = scatter.getReduction();
  else if (!isa<AllGatherOp>(op))
    return std::nullopt;
  return CollectiveKind(op->getName(),
                        cast<CollectiveOpInterface>(op).getGroups(), reduction,
                        getTensorType(op->getResult(0)).getElementType());
}

/// How many runs of elements make up a rank's block of the larger tensor.
static int64_t countRuns(Operation *op) {
  ArrayRef<int64_t> from = getTensorType(op->getOperand(0)).getShape();
  ArrayRef<int64_t> to = getTensorType(op->getResult(0)).getShape();
  const int64_t *axis =
      std::mismatch(from.begin(), from.end(), to.begin()).first;
  return axis == from.end() ? 1
                            : llvm::product_of(ArrayRef(from.begin(), axis));
}

static Value swapLeading(ImplicitLocOpBuilder &builder, Value x, int64_t first,
                         int64_t second) {
  if (first == 1 || second == 1)
    return x;
  int64_t rest = getTensorType(x).getNumElements() / first / second;
  return TransposeOp::create(builder,
                             reshapeTo(builder, x, {first, second, rest}),
                             builder.getDenseI64ArrayAttr({1, 0, 2}));
}

/// Inserts at the builder, wherever the operands and the readers are.
static Operation *writeBucket(ImplicitLocOpBuilder &builder,
                              const Bucket &bucket) {
  Operation *model = bucket.members.front();
  auto collective = cast<CollectiveOpInterface>(model);
  int64_t rowsIn = isa<ReduceScatterOp>(model) ? collective.getGroupSize() : 1;
  int64_t rowsOut = isa<AllGatherOp>(model) ? collective.getGroupSize() : 1;
  SmallVector<Value> pieces;
  for (Operation *member : bucket.members) {
    builder.setLoc(member->getLoc());
    Value x =
        swapLeading(builder, member->getOperand(0), countRuns(member), rowsIn);
    pieces.push_back(reshapeTo(
        builder, x, {rowsIn, getTensorType(x).getNumElements() / rowsIn}));
  }
  builder.setLoc(builder.getFusedLoc(llvm::map_to_vector(
      bucket.members, [](Operation *member) { return member->getLoc(); })));
  Value joined = joinPieces(builder, pieces, /*dim=*/1);
  Operation *fused = builder.clone(*model);
  fused->setLoc(builder.getLoc());
  fused->setOperand(0, joined);
  if (auto gather = dyn_cast<AllGatherOp>(fused))
    gather.setAxis(0);
  if (auto scatter = dyn_cast<ReduceScatterOp>(fused))
    scatter.setAxis(0);
  fused->setAttr(marks::fusion, builder.getI64IntegerAttr(bucket.label));
  RankedTensorType type = getTensorType(joined);
  fused->getResult(0).setType(type.clone({rowsOut, type.getDimSize(1)}));

  int64_t offset = 0;
  for (Operation *member : bucket.members) {
    builder.setLoc(member->getLoc());
    RankedTensorType own = getTensorType(member->getResult(0));
    int64_t columns = own.getNumElements() / rowsOut;
    Value x =
        slicePiece(builder, fused->getResult(0), /*dim=*/1, offset, columns);
    x = swapLeading(builder, x, rowsOut, countRuns(member));
    member->getResult(0).replaceAllUsesWith(
        reshapeTo(builder, x, own.getShape()));
    offset += columns;
  }
  return fused;
}

/// Puts definitions before their uses again, and otherwise keeps the order.
/// What `hoisted` need moves up to them; other ops wait for their operands. No
/// op crosses a barrier, since all that it waits for stands before the next.
static void restoreOrder(Block &block, const DenseSet<Operation *> &hoisted) {
  DenseMap<Operation *, size_t> positions, waiting;
  std::vector<Operation *> ops;
  for (Operation &op : block) {
    positions[&op] = ops.size();
    ops.push_back(&op);
    forEachUser(&op, [&](Operation *user) { ++waiting[user]; });
  }
  auto priorities = llvm::to_vector(llvm::seq(ops.size()));
  BitVector visited(ops.size());
  for (auto [position, fused] : llvm::enumerate(ops)) {
    if (!hoisted.contains(fused))
      continue;
    for (SmallVector<Operation *> work{fused}; !work.empty();) {
      for (Value operand : work.pop_back_val()->getOperands()) {
        auto found = positions.find(operand.getDefiningOp());
        if (found == positions.end() || visited.test(found->second))
          continue;
        visited.set(found->second);
        priorities[found->second] = std::min(found->second, position);
        work.push_back(found->first);
      }
    }
  }

  using Entry = std::pair<size_t, size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> ready;
  auto release = [&](Operation *op) {
    ready.emplace(priorities[positions.at(op)], positions.at(op));
  };
  for (Operation *op : ops)
    if (!waiting.contains(op))
      release(op);
  while (!ready.empty()) {
    Operation *op = ops[ready.top().second];
    ready.pop();
    op->moveBefore(&block, block.end());
    forEachUser(op, [&](Operation *user) {
      if (--waiting[user] == 0)
        release(user);
    });
  }
}

void graph::fuseBuckets(Block &block, ArrayRef<Bucket> buckets) {
  if (buckets.empty())
    return;
  // Comparing positions is cheap only while the block is unchanged.
  auto isBefore = [](Operation *a, Operation *b) {
    return a->isBeforeInBlock(b);
  };
  auto anchors = llvm::map_to_vector(buckets, [&](const Bucket &bucket) {
    return bucket.hoists ? *llvm::min_element(bucket.members, isBefore)
                         : *llvm::max_element(bucket.members, isBefore);
  });
  DenseSet<Operation *> hoisted;
  for (auto [bucket, anchor] : llvm::zip_equal(buckets, anchors)) {
    ImplicitLocOpBuilder builder(anchor->getLoc(), anchor);
    Operation *fused = writeBucket(builder, bucket);
    if (bucket.hoists)
      hoisted.insert(fused);
    for (Operation *member : bucket.members)
      member->erase();
  }
  restoreOrder(block, hoisted);
}
