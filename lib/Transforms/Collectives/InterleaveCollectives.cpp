// --interleave-collectives: chooses the chains of ops that become chunks.

#include "ChunkedChain.h"
#include "CollectiveTiming.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/Collectives/Lockstep.h"
#include "graph/Transforms/Collectives/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_INTERLEAVECOLLECTIVES
#include "graph/Transforms/Collectives/Passes.h.inc"

namespace {

using Chain = SmallVector<ChainLink>;

class Interleaver {
public:
  Interleaver(Block &block, const Lockstep &lockstep, int64_t chunks)
      : block(block), segments(lockstep.numberSegments(block)), chunks(chunks) {
  }

  void run(const Remarks &remarks);

private:
  Chain findChain(Operation *collective) const;
  /// These add the ops up to the nearest heavy one that feeds the chain, and
  /// those up to the farthest heavy one or collective that it feeds.
  void extendBackwards(Chain &chain) const;
  void extendForwards(Chain &chain) const;

  Block &block;
  DenseMap<Operation *, unsigned> segments;
  int64_t chunks;
  DenseSet<Operation *> taken;
};

struct InterleaveCollectives
    : impl::InterleaveCollectivesBase<InterleaveCollectives> {
  using Base::Base;

  void runOnUnlinked() override {
    ModuleOp module = getOperation();
    auto mark = module->getAttrOfType<IntegerAttr>(marks::interleave);
    int64_t count = chunks == 0 && mark ? mark.getInt() : chunks;
    if (count < 0 || count > maxChunks) {
      emitError(module.getLoc()) << "the number of chunks must be from 1 to "
                                 << maxChunks << ", but is " << count;
      return signalPassFailure();
    }
    module->removeAttr(marks::interleave);
    if (count < 2 || !hasCollectives(module))
      return;
    Replication replication(module);
    Lockstep lockstep(module, replication);
    lockstep.forEachBlock(getArgument(),
                          [&](Block &block, const Remarks &remarks) {
                            Interleaver(block, lockstep, count).run(remarks);
                          });
  }
};

} // namespace

void Interleaver::extendBackwards(Chain &chain) const {
  Chain longer = chain;
  while (!isHeavy(longer.front().op)) {
    std::optional<ChainLink> before;
    const ChainLink &first = longer.front();
    for (auto [x, cut] :
         llvm::zip_equal(first.op->getOperands(), first.operands)) {
      Operation *maker = x.getDefiningOp();
      if (!cut || !maker || maker->getBlock() != &block || !x.hasOneUse() ||
          taken.contains(maker) || isPlainCollective(maker))
        continue;
      std::optional<ChainLink> link =
          followCut(maker, maker->getNumOperands(), *cut, chunks);
      if (link && (!before || isHeavy(link->op)))
        before = link;
    }
    if (!before || longer.size() == maxLinks / 2)
      return;
    longer.insert(longer.begin(), *before);
  }
  chain = longer;
}

void Interleaver::extendForwards(Chain &chain) const {
  size_t worthwhile = chain.size();
  while (chain.size() < maxLinks && chain.back().op->hasOneUse()) {
    OpOperand &use = *chain.back().op->use_begin();
    Operation *user = use.getOwner();
    if (user->getBlock() != &block || taken.contains(user) ||
        segments.at(user) != segments.at(chain.back().op))
      break;
    std::optional<ChainLink> link =
        followCut(user, use.getOperandNumber(), chain.back().result, chunks);
    if (!link)
      break;
    chain.push_back(*link);
    if (isHeavy(link->op) || isPlainCollective(user))
      worthwhile = chain.size();
  }
  chain.truncate(worthwhile);
}

/// Takes the cut with the most heavy ops, and then with the fewest strided
/// chunks. The chain is empty if no cut reaches a heavy op.
Chain Interleaver::findChain(Operation *collective) const {
  auto getScore = [](const Chain &chain) {
    return std::pair(
        llvm::count_if(chain,
                       [](const ChainLink &link) { return isHeavy(link.op); }),
        -llvm::count_if(chain, [](const ChainLink &link) {
          return link.result.outer > 1;
        }));
  };
  Chain best;
  int64_t ranks = cast<CollectiveOpInterface>(collective).getGroupSize();
  for (int64_t outer : {int64_t(1), ranks}) {
    for (unsigned dim : llvm::seq<unsigned>(
             getTensorType(collective->getOperand(0)).getRank())) {
      std::optional<ChainLink> link =
          followCut(collective, 0, {dim, outer}, chunks);
      if (!link)
        continue;
      Chain chain{*link};
      extendBackwards(chain);
      extendForwards(chain);
      if (getScore(chain) > getScore(best))
        best = chain;
    }
  }
  return best;
}

void Interleaver::run(const Remarks &remarks) {
  std::vector<Chain> chains;
  for (Operation &op : block) {
    if (!isPlainCollective(&op) || taken.contains(&op) || isChunk(&op))
      continue;
    Chain chain = findChain(&op);
    if (chain.empty()) {
      remarks.declined(op.getLoc(), "Interleave",
                       op.hasAttr(marks::fusion)
                           ? Twine("it has a fusion label")
                           : "no matmul or convolution beside it splits into " +
                                 Twine(chunks) + " independent chunks with it");
      continue;
    }
    int64_t bytes = 0;
    for (const ChainLink &link : chain) {
      taken.insert(link.op);
      if (auto collective = dyn_cast<CollectiveOpInterface>(link.op))
        bytes += collective.getBytesMoved().value_or(0);
    }
    remarks.moved(op.getLoc(), "Interleave",
                  Twine(chain.size()) + " ops run in " + Twine(chunks) +
                      " chunks",
                  bytes);
    chains.push_back(std::move(chain));
  }
  for (const Chain &chain : chains)
    writeChunks(chain, chunks);
}

} // namespace mlir::graph
