// --fuse-collectives: chooses the buckets.

#include "Bucket.h"
#include "ChunkedChain.h"
#include "CollectiveTiming.h"
#include "StaticSlicing.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/Collectives/Lockstep.h"
#include "graph/Transforms/Collectives/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

#define GEN_PASS_DEF_FUSECOLLECTIVES
#include "graph/Transforms/Collectives/Passes.h.inc"

/// The op's own label, or that of the argument that it reads.
static std::optional<int64_t> getLabel(Operation *op) {
  auto label = op->getAttrOfType<IntegerAttr>(marks::fusion);
  if (auto argument = dyn_cast<BlockArgument>(op->getOperand(0));
      argument && !label && argument.getOwner()->isEntryBlock())
    if (auto function =
            dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp()))
      label = function.getArgAttrOfType<IntegerAttr>(argument.getArgNumber(),
                                                     marks::fusion);
  return label ? std::optional(label.getInt()) : std::nullopt;
}

static int64_t countWholeBytes(Operation *op) {
  return std::max(countBytes(op->getOperand(0).getType()),
                  countBytes(op->getResult(0).getType()));
}

/// Grows with the distance from the end at which the role is exposed.
static std::pair<int64_t, int64_t> getTime(const CollectiveTiming &timing) {
  if (timing.role == CollectiveTiming::Drain)
    return {-timing.ready.first, -timing.ready.second};
  return {timing.firstNeed, timing.lastWork};
}

namespace {

class BucketChooser {
public:
  BucketChooser(Block &block, const Lockstep &lockstep, const Remarks &remarks,
                FuseCollectivesOptions options)
      : block(block), segments(lockstep.numberSegments(block)),
        remarks(remarks), options(options) {}

  std::vector<Bucket> choose();

private:
  struct Filling {
    Bucket bucket;
    std::pair<int64_t, int64_t> time;
    /// Its own, and those of the role's collectives that precede it.
    int64_t bytes = 0, bytesBefore = 0;
  };
  /// With the kind: the segment, the level and the label.
  using Key = std::tuple<CollectiveKind, unsigned, int64_t, int64_t>;

  void fill(ArrayRef<CollectiveTiming> timings);
  bool admits(const Filling &filling, const CollectiveTiming &timing,
              int64_t bytesAfter) const;
  void close(Filling &filling);

  Block &block;
  DenseMap<Operation *, unsigned> segments;
  const Remarks &remarks;
  FuseCollectivesOptions options;
  std::vector<Bucket> buckets;
};

struct FuseCollectives : impl::FuseCollectivesBase<FuseCollectives> {
  using Base::Base;

  void runOnUnlinked() override {
    ModuleOp module = getOperation();
    if (bucketBytes < 0 || firstBytes < 0) {
      emitError(module.getLoc())
          << "bucket-bytes and first-bytes must not be negative";
      return signalPassFailure();
    }
    if (!hasCollectives(module))
      return markAllAnalysesPreserved();
    Replication replication(module);
    Lockstep lockstep(module, replication);
    lockstep.forEachBlock(getArgument(),
                          [&](Block &block, const Remarks &remarks) {
                            BucketChooser chooser(block, lockstep, remarks,
                                                  {bucketBytes, firstBytes});
                            fuseBuckets(block, chooser.choose());
                          });
  }
};

} // namespace

bool BucketChooser::admits(const Filling &filling,
                           const CollectiveTiming &timing,
                           int64_t bytesAfter) const {
  if (filling.bucket.label != 0)
    return true;
  int64_t limit = options.bucketBytes;
  // Members of one time do not wait for each other. Else the wait has to hide
  // behind the transfers on either side.
  if (getTime(timing) != filling.time) {
    if (timing.role == CollectiveTiming::Critical)
      return false;
    int64_t cover = std::min(filling.bytesBefore, bytesAfter) / 2;
    limit = std::min(limit, std::max(options.firstBytes, cover));
  }
  return filling.bytes + countWholeBytes(timing.op) <= limit;
}

void BucketChooser::close(Filling &filling) {
  Bucket &bucket = filling.bucket;
  if (bucket.members.empty())
    return;
  Location loc = bucket.members.front()->getLoc();
  if (bucket.members.size() > 1) {
    remarks.moved(loc, "Bucket",
                  Twine(bucket.members.size()) + " collectives become one",
                  filling.bytes);
    buckets.push_back(bucket);
  } else if (bucket.label != 0) {
    remarks.declined(loc, "Bucket",
                     "no like collective with the label " +
                         Twine(bucket.label) + " can run at the same time");
  } else {
    remarks.declined(loc, "Bucket",
                     "no like neighbour fits beside its " +
                         Twine(filling.bytes) + " bytes without a delay");
  }
  bucket.members.clear();
}

/// The timings have one role, and are in the order of their times.
void BucketChooser::fill(ArrayRef<CollectiveTiming> timings) {
  int64_t before = 0, after = 0;
  for (const CollectiveTiming &timing : timings)
    after += countWholeBytes(timing.op);
  llvm::MapVector<Key, Filling> open;
  for (const CollectiveTiming &timing : timings) {
    Operation *op = timing.op;
    int64_t bytes = countWholeBytes(op),
            own = std::exchange(before, before + bytes);
    after -= bytes;
    std::optional<int64_t> label = getLabel(op);
    Filling &filling =
        open[{*getKind(op), segments.at(op), timing.level, label.value_or(0)}];
    StringRef obstacle = label == 0               ? "its label is 0"
                         : !isStaticAndFilled(op) ? "it is dynamic or empty"
                         : isChunk(op) ? "it is a chunk of a pipeline"
                                       : "";
    if (!obstacle.empty()) {
      remarks.declined(op->getLoc(), "Bucket", obstacle);
      if (label.value_or(0) == 0)
        close(filling);
      continue;
    }
    if (!filling.bucket.members.empty() && !admits(filling, timing, after))
      close(filling);
    if (filling.bucket.members.empty())
      filling = {
          {{}, timing.role == CollectiveTiming::Prefetch, label.value_or(0)},
          getTime(timing),
          0,
          own};
    filling.bucket.members.push_back(op);
    filling.bytes += bytes;
  }
  for (auto &[key, filling] : open)
    close(filling);
}

std::vector<Bucket> BucketChooser::choose() {
  std::vector<CollectiveTiming> all = timeCollectives(block);
  llvm::erase_if(
      all, [](const CollectiveTiming &timing) { return !getKind(timing.op); });
  llvm::sort(all, [](const CollectiveTiming &a, const CollectiveTiming &b) {
    if (a.role == b.role && getTime(a) == getTime(b))
      return a.op->isBeforeInBlock(b.op);
    return std::pair(a.role, getTime(a)) < std::pair(b.role, getTime(b));
  });
  for (ArrayRef<CollectiveTiming> rest = all; !rest.empty();) {
    ArrayRef<CollectiveTiming> alike =
        rest.take_while([&](const CollectiveTiming &timing) {
          return timing.role == rest.front().role;
        });
    fill(alike);
    rest = rest.drop_front(alike.size());
  }
  return std::move(buckets);
}

} // namespace mlir::graph
