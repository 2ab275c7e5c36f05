// Decides how a kernel's iterations are dealt to the threads of a GPU.

#include "ThreadPlan.h"

#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;

/// About half of what an H100 keeps resident.
constexpr double wantedThreads = 1 << 17;
constexpr int64_t maxWidth = 8, sectorBytes = 32;
constexpr int64_t maxBlockSize = 1024, maxSharedBytes = 32 << 10;
constexpr int64_t maxElementsInRegisters = 32;
/// Below this a kernel takes as long as its longest thread, not its traffic.
constexpr double minSplitElements = 1 << 16;

namespace {

/// A kernel's iterations, with a guess for each dynamic size.
struct Workload {
  void add(double known, bool isDynamic, bool isReduction) {
    (isReduction ? length : results) *= known;
    (isReduction ? hasDynamicLength : hasDynamicResults) |= isDynamic;
  }
  /// A dynamic size is mostly a batch or a sequence. If the results grow with
  /// one, they fill the GPU; if not, the reduction must.
  void guess() {
    if (hasDynamicResults)
      results *= 4096;
    if (hasDynamicLength)
      length *= hasDynamicResults ? 512 : std::max(64.0, 0x1p22 / results);
  }

  double results = 1, length = 1;
  bool hasDynamicResults = false, hasDynamicLength = false;
};

} // namespace

static int64_t floorToPowerOfTwo(double number, int64_t most) {
  return static_cast<int64_t>(llvm::bit_floor(
      static_cast<uint64_t>(std::clamp<double>(number, 1, most))));
}

static int64_t ceilToPowerOfTwo(double number, int64_t most) {
  return floorToPowerOfTwo(2 * std::ceil(number) - 1, most);
}

static int64_t countElementBytes(Value value) {
  Type element = getElementTypeOrSelf(value);
  return element.isIndex() ? 8 : (element.getIntOrFloatBitWidth() + 7) / 8;
}

bool graph::startsAligned(Value buffer, int64_t width) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  if (!type)
    return false;
  int64_t offset = type.getStridesAndOffset().second;
  return ShapedType::isStatic(offset) && offset % width == 0;
}

bool graph::hasVectors(OpOperand &operand, const LoopNest &nest,
                       int64_t width) {
  unsigned number = operand.getOperandNumber();
  return nest.loops.back().strides[number] == Product(1) &&
         startsAligned(operand.get(), width) &&
         nest.offsets[number].factor % width == 0 &&
         llvm::all_of(llvm::drop_end(nest.loops), [&](const Loop &loop) {
           return loop.strides[number].factor % width == 0;
         });
}

/// The operands that move along the most loops, and above all along the reduced
/// ones. The others stay in the cache.
static SmallVector<OpOperand *> listStreamed(linalg::GenericOp kernel,
                                             const LoopNest &nest) {
  auto countMoving = [&](OpOperand &operand) {
    int64_t count = 0;
    for (const Loop &loop : nest.loops)
      if (loop.strides[operand.getOperandNumber()].factor != 0)
        count += loop.isReduction ? 2 : 1;
    return count;
  };
  int64_t most = 1;
  for (OpOperand &operand : kernel->getOpOperands())
    if (nest.loops.back().strides[operand.getOperandNumber()].factor != 0)
      most = std::max(most, countMoving(operand));
  SmallVector<OpOperand *> streamed;
  for (OpOperand &operand : kernel->getOpOperands())
    if (countMoving(operand) >= most)
      streamed.push_back(&operand);
  return streamed;
}

static int64_t chooseWidth(linalg::GenericOp kernel, const LoopNest &nest,
                           bool allowsTail) {
  const Loop &last = nest.loops.back();
  SmallVector<OpOperand *> contiguous = listStreamed(kernel, nest);
  llvm::erase_if(contiguous, [&](OpOperand *operand) {
    return last.strides[operand->getOperandNumber()] != Product(1);
  });
  int64_t width = contiguous.empty() ? 1 : maxWidth;
  for (OpOperand *operand : contiguous)
    width = std::min(width, vectorBytes / countElementBytes(operand->get()));
  auto fits = [&] {
    bool isLong = !last.extent.isStatic() || last.extent.factor > 16 * width;
    return (last.extent.factor % width == 0 || (allowsTail && isLong)) &&
           llvm::all_of(contiguous, [&](OpOperand *operand) {
             return hasVectors(*operand, nest, width);
           });
  };
  while (width > 1 && !fits())
    width /= 2;
  return width;
}

static void planTranspose(ThreadPlan &plan, linalg::GenericOp kernel,
                          const LoopNest &nest) {
  auto isLong = [](const Product &extent, int64_t least) {
    return !extent.isStatic() || extent.factor >= least;
  };
  for (OpOperand *operand : listStreamed(kernel, nest))
    for (auto [number, loop] : llvm::enumerate(llvm::drop_end(nest.loops))) {
      int64_t tile = std::min(sectorBytes / countElementBytes(operand->get()),
                              warpSize / 2);
      if (loop.strides[operand->getOperandNumber()] == Product(1) &&
          isLong(loop.extent, tile) &&
          isLong(nest.loops.back().extent, warpSize / tile * plan.width)) {
        plan.crossLoop = number;
        plan.crossTile = tile;
      }
    }
}

static int64_t chooseRowLanes(double rows, double vectors) {
  // Four steps a lane, but whole sectors, and more lanes if rows are few.
  int64_t lanes =
      ceilToPowerOfTwo(std::max({vectors / 4, std::min(vectors, 8.0),
                                 std::min(vectors, wantedThreads / 4 / rows)}),
                       256);
  return vectors > 16 * 256 ? maxBlockSize : lanes;
}

static int64_t chooseColumnLanes(double tasks, double length, bool isSmall) {
  // The threads that are left side by side read 128 bytes, or at least 32.
  int64_t sideBySide = ceilToPowerOfTwo(tasks, isSmall ? 2 : 8);
  return floorToPowerOfTwo(std::min(wantedThreads / tasks, length / 2),
                           256 / sideBySide);
}

static void planLanes(ThreadPlan &plan, const LoopNest &nest,
                      ArrayRef<rt::CombineOp> combines) {
  Workload work;
  for (const Loop &loop : nest.loops)
    work.add(loop.extent.factor, !loop.extent.isStatic(), loop.isReduction);
  int64_t parts = rt::CombineOp(combines.front()).getParts().value_or(1);
  work.results /= parts;
  work.guess();
  work.results *= parts;
  work.length /= parts;
  if (!plan.reducesRows) {
    int64_t bytes = 0;
    for (rt::CombineOp total : combines)
      bytes += countElementBytes(total) * plan.blockSize;
    while (plan.width * bytes > maxSharedBytes)
      plan.width /= 2;
    plan.lanes =
        chooseColumnLanes(work.results / plan.width, work.length,
                          work.results * work.length <= 4 * minSplitElements);
    return;
  }
  double vectors = work.length / plan.width;
  plan.lanes = chooseRowLanes(work.results, vectors);
  plan.blockSize = std::max(plan.blockSize, plan.lanes);
  // So many threads have only 64 registers each.
  if (plan.blockSize == maxBlockSize)
    plan.stepsInFlight = 2;
  double steps = std::ceil(vectors / plan.lanes);
  if (!work.hasDynamicLength && parts == 1 && !plan.hasTail && steps <= 8 &&
      steps * plan.width <= maxElementsInRegisters && plan.lanes < maxBlockSize)
    plan.unrolledSteps = static_cast<int64_t>(steps);
}

static bool fitsNarrow(linalg::GenericOp kernel, const LoopNest &nest,
                       const Buffers &buffers, const ThreadPlan &plan) {
  // This leaves room for the threads and the steps beyond the end.
  constexpr double limit = 1 << 30;
  double threads = plan.lanes, length = 1;
  for (const Loop &loop : nest.loops) {
    if (!loop.extent.isStatic())
      return false;
    (loop.isReduction ? length : threads) *= loop.extent.factor;
  }
  auto findLarge = [&](Operation *op) {
    for (Value operand : op->getOperands())
      if (auto found = buffers.find(operand); found != buffers.end())
        if (Product size = multiply(found->second.pitches);
            !size.isStatic() || size.factor > 2 * limit - 1)
          return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return threads * (plan.crossLoop ? 4 : 1) / plan.width <= limit &&
         std::max(threads / plan.lanes, length) <= limit &&
         !kernel->walk(findLarge).wasInterrupted();
}

ThreadPlan ThreadPlan::get(linalg::GenericOp kernel, const LoopNest &nest,
                           const Buffers &buffers) {
  ThreadPlan plan;
  auto combines = llvm::to_vector(kernel.getBody()->getOps<rt::CombineOp>());
  auto reduced = llvm::count_if(
      nest.loops, [](const Loop &loop) { return loop.isReduction; });
  if (!nest.loops.empty()) {
    const Loop &last = nest.loops.back();
    plan.reducesRows = last.isReduction;
    // Without a combine, a reduction's steps depend on each other.
    if (!plan.reducesRows || !combines.empty())
      plan.width = chooseWidth(kernel, nest,
                               reduced == (plan.reducesRows ? 1 : 0) &&
                                   plan.reducesRows != combines.empty());
    plan.hasTail = last.extent.factor % plan.width != 0;
    plan.stepsInFlight = listStreamed(kernel, nest).size() > 2 ? 2 : 4;
    if (!reduced)
      planTranspose(plan, kernel, nest);
  }
  if (!combines.empty() && reduced)
    planLanes(plan, nest, combines);
  plan.isNarrow = fitsNarrow(kernel, nest, buffers, plan);
  return plan;
}

int64_t graph::countParts(linalg::GenericOp kernel) {
  Workload work;
  bool reducesRows = false;
  for (auto [size, iterator] : llvm::zip_equal(
           kernel.getStaticLoopRanges(), kernel.getIteratorTypesArray())) {
    bool isDynamic = ShapedType::isDynamic(size),
         isReduction = iterator == utils::IteratorType::reduction;
    work.add(isDynamic ? 1 : size, isDynamic, isReduction);
    if (size != 1)
      reducesRows = isReduction;
  }
  work.guess();
  if (work.results * work.length <= minSplitElements)
    return 1;
  double width = maxWidth;
  for (Value input : kernel.getInputs())
    if (auto type = dyn_cast<ShapedType>(input.getType());
        type && type.getRank() == kernel.getNumLoops())
      width = std::min(width, double{vectorBytes} / countElementBytes(input));
  double threads = reducesRows ? work.results * 256
                               : std::ceil(work.results / width) * warpSize;
  double useful = work.results * work.length / width / 4;
  int64_t parts =
      floorToPowerOfTwo(std::min(wantedThreads, useful) / threads, 1024);
  return parts < 4 ? 1 : parts;
}
