// Computes cheap tensors a second time in place of keeping them.

#include "Recompute.h"

#include "Kernels.h"
#include "Traffic.h"
#include "graph/Analysis/BufferLiveness.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Transforms/DeadOps.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

/// Smaller tensors are not worth a launch.
constexpr int64_t minBytes = 64 << 10;
/// In ops. Over a shorter pause a tensor hardly adds to the peak.
constexpr int64_t longPause = 32;
/// Another op runs in between.
constexpr int64_t shortPause = 2;

namespace {

/// A read of a tensor or of a view of it.
struct Reading {
  OpOperand *operand;
  /// The op that holds the read, in the tensor's block.
  Operation *reader;
  int64_t time;
};

class Recomputer {
public:
  Recomputer(func::FuncOp function, int64_t minPause, const Remarks &remarks)
      : liveness(function), minPause(minPause), remarks(remarks) {}

  bool tryToRepeat(GenericOp kernel);

private:
  int64_t getTime(Operation *op) const {
    auto added = timesOfCopies.find(op);
    return added == timesOfCopies.end() ? liveness.getStart(op) : added->second;
  }
  bool livesUntil(Value tensor, int64_t time) const {
    return isa<BlockArgument>(liveness.getRoot(tensor)) ||
           liveness.getLastUse(tensor) >= time;
  }
  SmallVector<Reading> listReadings(Value tensor) const;
  void repeat(GenericOp kernel, ArrayRef<Reading> late);

  graph::Liveness liveness;
  int64_t minPause;
  const Remarks &remarks;
  /// A copy has the time of the op that it was put in front of.
  DenseMap<Operation *, int64_t> timesOfCopies;
};

} // namespace

/// In the order of the program.
SmallVector<Reading> Recomputer::listReadings(Value tensor) const {
  SmallVector<Reading> readings;
  SmallVector<Value> views{tensor};
  Block *block = tensor.getParentBlock();
  while (!views.empty())
    for (OpOperand &use : views.pop_back_val().getUses()) {
      Operation *reader = block->findAncestorOpInBlock(*use.getOwner());
      if (getViewed(reader) == use.get())
        views.push_back(reader->getResult(0));
      else
        readings.push_back({&use, reader, getTime(reader)});
    }
  llvm::sort(readings, [](const Reading &a, const Reading &b) {
    return a.time < b.time;
  });
  return readings;
}

void Recomputer::repeat(GenericOp kernel, ArrayRef<Reading> late) {
  Operation *first = late.front().reader;
  while (timesOfCopies.contains(first->getPrevNode()))
    first = first->getPrevNode();
  OpBuilder builder(first);
  Operation *copy = builder.clone(*kernel);
  timesOfCopies[copy] = late.front().time;
  // Each reader gets views of its own, in front of which their sizes are known.
  for (const Reading &reading : late) {
    builder.setInsertionPoint(reading.reader);
    OpOperand *use = reading.operand;
    while (use->get() != kernel.getResult(0)) {
      Operation *view = builder.clone(*use->get().getDefiningOp());
      timesOfCopies[view] = reading.time;
      builder.setInsertionPoint(view);
      use->set(view->getResult(0));
      use = &view->getOpOperand(0);
    }
    use->set(copy->getResult(0));
  }
}

bool Recomputer::tryToRepeat(GenericOp kernel) {
  Value tensor = kernel.getResult(0);
  SmallVector<Reading> readings = listReadings(tensor);
  size_t firstLate = 0;
  int64_t longest = 0;
  for (size_t i = 1; i < readings.size(); ++i)
    if (int64_t pause = readings[i].time - readings[i - 1].time;
        pause > longest)
      std::tie(longest, firstLate) = std::pair(pause, i);
  if (longest < minPause)
    return false;

  ArrayRef<Reading> late = ArrayRef(readings).drop_front(firstLate);
  SetVector<Value> sources = getLargeInputs(kernel);
  // A result of the function is computed in the caller's memory.
  if (late.back().reader->hasTrait<OpTrait::IsTerminator>() ||
      sources.size() > 1 || !llvm::all_of(sources, [&](Value source) {
        return livesUntil(source, late.front().time);
      }))
    return false;
  remarks.saved(kernel.getLoc(), "Recomputed",
                "the value is computed again for its late readers",
                countBytes(tensor.getType()));
  repeat(kernel, late);
  return true;
}

static bool repeatKernels(func::FuncOp function, int64_t minPause,
                          const Remarks &remarks) {
  SmallVector<GenericOp> kernels;
  for (GenericOp kernel : function.getOps<GenericOp>())
    if (isPlainMap(kernel) &&
        countBytes(kernel.getResult(0).getType()) >= minBytes)
      kernels.push_back(kernel);
  if (kernels.empty())
    return false;
  // Readers go first, since a copy is a late reader of its own input.
  Recomputer recomputer(function, minPause, remarks);
  bool changed = false;
  for (GenericOp kernel : llvm::reverse(kernels))
    changed |= recomputer.tryToRepeat(kernel);
  return changed;
}

void graph::recomputeKernels(FunctionOpInterface function, bool hasCheckpoints,
                             const Remarks &remarks) {
  auto plain = dyn_cast<func::FuncOp>(*function);
  if (!plain || !plain.getBody().hasOneBlock())
    return;
  int64_t minPause = hasCheckpoints ? shortPause : longPause;
  // The second round finds the kernels that the first has left with one input.
  for (int round = 0; round < 2 && repeatKernels(plain, minPause, remarks);
       ++round) {
    eraseDeadOps(plain);
    fuseKernels(plain);
    eraseDeadOps(plain);
  }
}
