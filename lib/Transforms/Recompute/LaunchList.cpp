// Foresees which ops a target will fuse, and which values get buffers.

#include "LaunchList.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/CostModel.h"
#include "graph/Analysis/Storage.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

/// Bounds the work for each read, and is about what a kernel takes in.
constexpr unsigned mostAbsorbedOps = 48;
/// Of the time that an elementwise op takes alone, as it moves no memory.
constexpr double fusedTimeShare = 0.25;

static bool readsElements(OpOperand &use) {
  Operation *user = use.getOwner();
  return !isa<ShapeOp>(user) && (!isView(user) || use.getOperandNumber() == 0);
}

static bool isRepeatable(Operation *op) {
  auto dependence = dyn_cast<ShapeDependenceOpInterface>(op);
  // Nothing is known of a prim's cost, and a mark may tie an op to a buffer.
  return isa_and_nonnull<GraphDialect>(op->getDialect()) &&
         isMemoryEffectFree(op) && !isa<PrimOp>(op) && !isa<WaitOp>(op) &&
         !op->getNumRegions() && !op->hasTrait<Forwarding>() &&
         !(dependence && dependence.isShapeKnownAfterLaunch()) &&
         !op->hasAttr(marks::skip) && !op->hasAttr(marks::aggregate) &&
         op->getNumResults() > 0 &&
         llvm::all_of(op->getResults(), [](Value result) {
           return isa<RankedTensorType>(result.getType()) &&
                  !isSizeList(result);
         });
}

/// Whether the op computes each element where it is read.
static bool isElementwise(Operation *op) {
  return op->getNumResults() == 1 && !isView(op) && isRepeatable(op) &&
         (op->hasTrait<Pointwise>() || op->hasTrait<Rearranging>() ||
          (op->hasTrait<ShapeFromValues>() && !countFlops(op)));
}

/// Every reader repeats such a cast, or hands a library the narrow tensor.
static bool isWideningCast(Operation *op) {
  auto cast = dyn_cast<CastOp>(op);
  return cast && cast.getType().getElementTypeBitWidth() >
                     cast.getX().getType().getElementTypeBitWidth();
}

static bool fusesIntoReader(Operation *op) {
  if (!isElementwise(op))
    return false;
  if (isWideningCast(op))
    return true;
  auto reads = llvm::make_filter_range(op->getUses(), readsElements);
  if (!llvm::hasSingleElement(reads))
    return false;
  Operation *reader = reads.begin()->getOwner();
  if (reader->getBlock() != op->getBlock())
    return false;
  return isa<ReduceSumOp>(reader) ||
         (isElementwise(reader) && !isWideningCast(reader) &&
          (reader->hasTrait<Pointwise>() || reader->hasTrait<Rearranging>()));
}

/// The logits that an output layer's loop holds, which are at least f32.
static int64_t countChunkBytes(Operation *op, const PlannedSizes &sizes) {
  auto loss = dyn_cast<LinearCrossEntropyOp>(op);
  if (!loss)
    return 0;
  auto x = cast<ShapedType>(sizes.getType(loss.getX())),
       w = cast<ShapedType>(sizes.getType(loss.getW()));
  int64_t rows = std::min<int64_t>(x.getDimSize(0), loss.getChunk());
  return countBytes(
      RankedTensorType::get({rows, w.getDimSize(loss.getClassesLast())},
                            getElementTypeOrSelf(loss.getLosses())));
}

namespace {

class LaunchLister {
public:
  LaunchLister(LaunchList &list, const LaunchCosts &costs)
      : list(list), costs(costs) {}

  void add(Operation *op);
  void alias(Value argument, Value captured) {
    Sources same = sources.lookup(captured);
    sources[argument] = std::move(same);
  }
  void leaveResultsToCaller();

private:
  /// What reading a value comes to.
  struct Sources {
    SmallVector<unsigned, 4> buffers;
    unsigned ops = 0;
    double time = 0;
  };

  Sources collect(Operation *op) const;
  int64_t countOwnBytes(Value result) const;
  bool diesIn(unsigned buffer, unsigned launch) const {
    return list.buffers[buffer].readers.back() == launch;
  }

  LaunchList &list;
  const LaunchCosts &costs;
  DenseMap<Value, Sources> sources;
};

} // namespace

LaunchLister::Sources LaunchLister::collect(Operation *op) const {
  Sources all;
  if (isa<ShapeOp>(op))
    return all;
  for (Value value : isa<DependOp>(op) ? SmallVector<Value>{op->getOperand(0)}
                                       : listReadValues(op))
    if (auto found = sources.find(value); found != sources.end()) {
      all.buffers.append(found->second.buffers);
      all.ops += found->second.ops;
      all.time += found->second.time;
    }
  llvm::sort(all.buffers);
  all.buffers.erase(llvm::unique(all.buffers), all.buffers.end());
  return all;
}

/// What goes into a tuple or a closure is taken to move there, and so is what
/// comes out of a tuple.
int64_t LaunchLister::countOwnBytes(Value result) const {
  if (isa<TupleType>(result.getType()) &&
      llvm::all_of(result.getUsers(), llvm::IsaPred<TupleGetItemOp>))
    return 0;
  return costs.held.get(result);
}

void LaunchLister::add(Operation *op) {
  if (op->hasTrait<OpTrait::ConstantLike>())
    return;
  unsigned number = list.launches.size();
  Sources read = collect(op);
  bool repeatable = isRepeatable(op);
  double time = repeatable ? getKernelTime(op, costs.machine, costs.sizes) : 0;
  if (read.ops < mostAbsorbedOps && (isView(op) || fusesIntoReader(op))) {
    ++read.ops;
    read.time += fusedTimeShare * time;
    sources[op->getResult(0)] = std::move(read);
    list.absorbed[op] = number;
    return;
  }

  auto accumulating = dyn_cast<AccumulatingOpInterface>(op);
  if (accumulating && accumulating.getAcc())
    for (unsigned buffer : sources.lookup(accumulating.getAcc()).buffers)
      list.buffers[buffer].isOverwritten = true;
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  for (unsigned buffer : read.buffers) {
    list.buffers[buffer].readers.push_back(number);
    list.buffers[buffer].isInFlight |= collective && collective.isStarted();
  }
  LaunchList::Launch &launch = list.launches.emplace_back(LaunchList::Launch{
      .op = op,
      .inputs = std::move(read.buffers),
      .time = time + read.time,
      .innerBytes = costs.getInnerBytes(op) + countChunkBytes(op, costs.sizes),
      .isRepeatable = repeatable,
      .worksInPlace = (accumulating && accumulating.getAcc()) || isView(op) ||
                      op->hasTrait<Pointwise>() || isa<WaitOp>(op) ||
                      op->hasTrait<UpdatesStatistics>() ||
                      isa<ScatterAddOp>(op) ||
                      isa<CallOpInterface, RegionBranchOpInterface>(op)});
  launch.firstOutput = list.buffers.size();
  for (Value result : op->getResults()) {
    unsigned buffer = list.numbers[result] = list.buffers.size();
    sources[result].buffers = {buffer};
    list.buffers.push_back({result, countOwnBytes(result), number, {}});
  }
  launch.endOutput = list.buffers.size();
}

/// The values that a result is computed over lie in the caller's memory too,
/// unless the result takes the place of an argument.
void LaunchLister::leaveResultsToCaller() {
  BitVector isResult(list.buffers.size()), isUpdate(list.buffers.size());
  for (unsigned number : llvm::reverse(llvm::seq(list.launches.size()))) {
    const LaunchList::Launch &launch = list.launches[number];
    Operation *op = launch.op;
    if (op->hasTrait<OpTrait::IsTerminator>()) {
      auto function = dyn_cast<FunctionOpInterface>(op->getParentOp());
      for (auto [place, value] : llvm::enumerate(op->getOperands()))
        for (unsigned buffer : sources.lookup(value).buffers) {
          isResult.set(buffer);
          if (function && place < function.getNumResults() &&
              function.getResultAttr(place, marks::updates))
            isUpdate.set(buffer);
        }
      continue;
    }
    DenseMap<Type, unsigned> places;
    for (unsigned output : launch.getOutputs())
      if (isResult[output] && !isUpdate[output])
        ++places[list.buffers[output].value.getType()];
    if (places.empty())
      continue;
    for (unsigned input : launch.inputs) {
      unsigned &count = places[list.buffers[input].value.getType()];
      if (op->hasTrait<Bundling>()) {
        isResult.set(input);
      } else if (launch.worksInPlace && count > 0 && diesIn(input, number)) {
        isResult.set(input);
        --count;
      }
    }
  }
  for (unsigned buffer : isResult.set_bits())
    list.buffers[buffer].bytes = 0;
}

LaunchList::LaunchList(Block &block, const LaunchCosts &costs) {
  LaunchLister lister(*this, costs);
  for (Operation &op : block)
    lister.add(&op);
  lister.leaveResultsToCaller();
}

LaunchList::LaunchList(Operation *partial, Block &backward,
                       const LaunchCosts &costs) {
  LaunchLister lister(*this, costs);
  for (Operation &op : *partial->getBlock())
    if (&op != partial)
      lister.add(&op);
  cellEnd = launches.size() - 1;
  for (auto [argument, captured] :
       llvm::zip(backward.getArguments(), partial->getOperands()))
    lister.alias(argument, captured);
  for (Operation &op : backward)
    lister.add(&op);
  lister.leaveResultsToCaller();
}
