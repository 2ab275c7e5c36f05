// Prepares linalg ops on tensors to become kernels.

#include "Kernels.h"

#include "Traffic.h"
#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Transforms/DeadOps.h"

#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Transforms/CSE.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

/// Each fusion copies the kernel, so unbounded kernels would take square time.
constexpr unsigned maxOperands = 16;
constexpr size_t maxBodyOps = 128;
/// A kernel that reads no tensor and is this short is repeated in each reader.
constexpr size_t maxRepeatedOps = 5;
/// A kernel of this many simple ops still spends its time waiting for memory.
constexpr size_t maxCheapOps = 24;
constexpr unsigned maxReaders = 6;

void graph::generalizeKernels(Operation *root) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](Operation *op) {
    if (auto named = dyn_cast<linalg::LinalgOp>(op);
        named && !isa<GenericOp>(op)) {
      rewriter.setInsertionPoint(op);
      // One that stays is reported when buffers are assigned.
      (void)linalg::generalizeNamedOp(rewriter, named);
    } else if ((isa<tensor::SplatOp>(op) || (isa<tensor::FromElementsOp>(op) &&
                                             op->getNumOperands() == 1)) &&
               !op->getOperand(0).getType().isIndex()) {
      auto type = cast<ShapedType>(op->getResult(0).getType());
      ShapeTable unused;
      Emitter emit(op, unused);
      rewriter.replaceOp(
          op,
          emit.map(getExtents(type, op->getOperands().drop_front()),
                   type.getElementType(), {}, [&](ArrayRef<Scalar>) -> Scalars {
                     return {Scalar(emit.getBuilder(), op->getOperand(0))};
                   }));
    }
  });
}

namespace {

class Fuser {
public:
  Fuser(Operation *root, bool onlyWidenings)
      : rewriter(root->getContext()), onlyWidenings(onlyWidenings) {}

  void run(Operation *root);

private:
  bool shouldFuse(OpOperand &use);
  bool readsOverwritten(GenericOp kernel);
  bool isPinned(GenericOp kernel) const {
    size_t place = places.lookup(kernel);
    return pinned.contains(place) && !repeated.contains(place);
  }
  GenericOp fuseOne(GenericOp consumer);
  void pinHidingKernels(rt::CallOp wait);

  IRRewriter rewriter;
  bool onlyWidenings;
  /// The tensors that library calls so far have accumulated into.
  DenseSet<Value> overwritten;
  /// Each visited op's place in the order of the visits.
  DenseMap<Operation *, size_t> places;
  /// The places of the kernels that run while a collective moves, which must
  /// not sink into a reader below its wait, and those of the others.
  DenseSet<size_t> pinned;
  SmallVector<size_t> unpinned;
  /// The places of the kernels that a reader has repeated. Their work is done
  /// where it stood, so later readers may repeat them too.
  DenseSet<size_t> repeated;
};

} // namespace

static size_t countOps(GenericOp kernel) {
  return kernel.getBody()->getOperations().size();
}

static bool hasInnerLoops(GenericOp kernel) {
  return llvm::any_of(*kernel.getBody(),
                      [](Operation &op) { return op.getNumRegions() > 0; });
}

/// One cheap op on one narrower tensor, such as a cast or a mask's choice
/// between two numbers.
static bool isWidening(GenericOp kernel) {
  auto getBits = [](Value value) {
    Type element = getElementTypeOrSelf(value);
    return element.isIntOrFloat() ? element.getIntOrFloatBitWidth() : 64;
  };
  auto work = llvm::make_filter_range(
      kernel.getBody()->without_terminator(),
      [](Operation &op) { return !isa<arith::ConstantOp>(op); });
  return kernel.getInputs().size() == 1 && llvm::hasSingleElement(work) &&
         isa<CastOpInterface, arith::SelectOp>(*work.begin()) &&
         getBits(kernel.getInputs()[0]) < getBits(kernel.getResult(0));
}

/// Whether to compute a value that has other readers once more in `consumer`.
/// That pays if it reads no new tensor there, or if every reader can read one
/// tensor in its place, so that the value is never stored.
static bool isWorthRepeating(GenericOp producer, GenericOp consumer) {
  if (!isPlainMap(producer) || countOps(producer) > maxCheapOps ||
      llvm::any_of(*producer.getBody(), [](Operation &op) {
        return isa<arith::DivFOp>(op) ||
               isa_and_nonnull<math::MathDialect>(op.getDialect());
      }))
    return false;
  SetVector<Value> sources = getLargeInputs(producer);
  auto countNewReads = [&](GenericOp reader) {
    SetVector<Value> known = getLargeInputs(reader);
    return llvm::count_if(
        sources, [&](Value source) { return !known.contains(source); });
  };
  Value value = producer.getResult(0);
  return countNewReads(consumer) == 0 ||
         (!value.hasNUsesOrMore(maxReaders + 1) &&
          llvm::all_of(value.getUses(), [&](OpOperand &use) {
            auto reader = dyn_cast<GenericOp>(use.getOwner());
            return reader && reader.isDpsInput(&use) &&
                   countNewReads(reader) <= 1;
          }));
}

/// Delaying such a kernel would force a copy of the accumulator.
bool Fuser::readsOverwritten(GenericOp kernel) {
  return kernel
      ->walk([&](Operation *op) {
        return llvm::any_of(
                   op->getOperands(),
                   [&](Value read) { return overwritten.contains(read); })
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

bool Fuser::shouldFuse(OpOperand &use) {
  auto consumer = cast<GenericOp>(use.getOwner());
  auto producer = use.get().getDefiningOp<GenericOp>();
  if (!producer || producer.getNumResults() != 1 || hasInnerLoops(producer) ||
      producer.payloadUsesValueFromOperand(producer.getDpsInitOperand(0)) ||
      producer->getNumOperands() + consumer->getNumOperands() > maxOperands ||
      countOps(producer) + countOps(consumer) > maxBodyOps ||
      !linalg::areElementwiseOpsFusable(&use))
    return false;
  if (producer.getInputs().empty() && countOps(producer) <= maxRepeatedOps &&
      producer.getBody()->getOps<tensor::ExtractOp>().empty())
    return true;
  if (onlyWidenings)
    return isWidening(producer) &&
           producer->getBlock() == consumer->getBlock() &&
           !isPinned(producer) && !readsOverwritten(producer);

  SmallVector<int64_t> loops = consumer.getStaticLoopRanges();
  AffineMap map = consumer.getMatchingIndexingMap(&use);
  bool readsEachOnce =
      llvm::all_of(llvm::seq<unsigned>(loops.size()),
                   [&](unsigned loop) {
                     return loops[loop] == 1 || map.isFunctionOfDim(loop);
                   }) &&
      map.isProjectedPermutation(/*allowZeroInResults=*/true);
  return readsEachOnce &&
         (use.get().hasOneUse() || isWorthRepeating(producer, consumer)) &&
         producer->getBlock() == consumer->getBlock() && !isPinned(producer) &&
         !readsOverwritten(producer);
}

/// Two operands of a fused kernel may have come from one repeated producer.
static GenericOp mergeRepeats(GenericOp kernel, RewriterBase &rewriter) {
  llvm::SmallDenseSet<Value, maxOperands> inputs(llvm::from_range,
                                                 kernel.getInputs());
  if (inputs.size() == kernel.getInputs().size())
    return kernel;
  rewriter.setInsertionPoint(kernel);
  kernel =
      linalg::deduplicateOperandsAndRemoveDeadResults(rewriter, kernel,
                                                      /*removeOutputs=*/false)
          .value_or(kernel);
  DominanceInfo dominance;
  eliminateCommonSubExpressions(rewriter, dominance, kernel);
  return kernel;
}

/// Returns the fused kernel, or null if no producer fits.
GenericOp Fuser::fuseOne(GenericOp consumer) {
  for (OpOperand *use : consumer.getDpsInputOperands()) {
    if (!shouldFuse(*use))
      continue;
    // Upstream keeps a result that has other readers; a private copy has none.
    Operation *original = use->get().getDefiningOp(), *producer = original;
    rewriter.setInsertionPoint(consumer);
    if (!original->hasOneUse()) {
      repeated.insert(places.lookup(original));
      producer = rewriter.clone(*original);
      use->set(producer->getResult(0));
    }
    auto fused = linalg::fuseElementwiseOps(rewriter, use);
    if (failed(fused))
      continue;
    for (Value result : consumer.getResults())
      result.replaceAllUsesWith(fused->replacements.lookup(result));
    consumer.erase();
    producer->erase();
    return mergeRepeats(cast<GenericOp>(fused->fusedOp), rewriter);
  }
  return {};
}

void Fuser::pinHidingKernels(rt::CallOp wait) {
  size_t start = places.lookup(wait.getOutputs().front().getDefiningOp());
  while (!unpinned.empty() && unpinned.back() > start)
    pinned.insert(unpinned.pop_back_val());
}

void Fuser::run(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa<GenericOp, rt::CallOp>(op))
      ops.push_back(op);
  });
  for (auto [place, op] : llvm::enumerate(ops)) {
    if (auto call = dyn_cast<rt::CallOp>(op)) {
      places[op] = place;
      if (call.isWait())
        pinHidingKernels(call);
      overwritten.insert_range(call.getOutputs());
      continue;
    }
    unpinned.push_back(place);
    for (auto kernel = cast<GenericOp>(op); kernel; kernel = fuseOne(kernel))
      places[kernel] = place;
  }
}

void graph::fuseKernels(Operation *root) {
  Fuser(root, /*onlyWidenings=*/false).run(root);
}

void graph::fuseWidenings(Operation *root) {
  Fuser(root, /*onlyWidenings=*/true).run(root);
  eraseDeadOps(root);
}
