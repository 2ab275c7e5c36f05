// Places buffers with known lifetimes in one range of bytes.
//
// No placement spans less than the most bytes alive at once. Best fit in the
// order of the starts mostly comes within 1% of that. Where it does not,
// placing the largest first mostly does, but in square time.

#include "Packing.h"

#include "core/FreeList.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <queue>

using namespace mlir;
using namespace mlir::graph;

/// What cuDNN's tensor-core kernels like, and more than any vector needs.
constexpr int64_t alignment = 256;
/// Up to here, square time is a few microseconds for each buffer.
constexpr size_t maxBuffersBySize = 4096;

static int64_t getPaddedBytes(const Placement &buffer) {
  return llvm::alignTo(buffer.bytes, alignment);
}

/// Visits the starts and the ends of the buffers in the order of time.
template <typename Start, typename End>
static void sweep(MutableArrayRef<Placement> buffers, Start start, End end) {
  using Ending = std::pair<int64_t, Placement *>;
  std::priority_queue<Ending, std::vector<Ending>, std::greater<>> alive;
  for (Placement &buffer : buffers) {
    for (; !alive.empty() && alive.top().first < buffer.start; alive.pop())
      end(*alive.top().second);
    if (buffer.bytes == 0)
      continue;
    start(buffer);
    alive.emplace(buffer.end, &buffer);
  }
}

static int64_t packByStart(MutableArrayRef<Placement> buffers) {
  ::graph::runtime::FreeList gaps;
  sweep(
      buffers,
      [&](Placement &buffer) {
        buffer.offset = gaps.take(getPaddedBytes(buffer));
      },
      [&](Placement &buffer) {
        gaps.release(buffer.offset, getPaddedBytes(buffer));
      });
  return gaps.getTop();
}

/// Each gets the lowest offset that the larger ones leave free while it lives.
static int64_t packBySize(MutableArrayRef<Placement> buffers) {
  auto order = llvm::to_vector(llvm::make_pointer_range(buffers));
  llvm::sort(order, [](const Placement *a, const Placement *b) {
    return std::tie(b->bytes, a) < std::tie(a->bytes, b);
  });
  // In the order of their offsets.
  std::vector<Placement> placed;
  int64_t top = 0;
  for (Placement *buffer : order) {
    int64_t offset = 0, bytes = getPaddedBytes(*buffer);
    for (const Placement &other : placed) {
      if (other.offset >= offset + bytes)
        break;
      if (other.start <= buffer->end && buffer->start <= other.end)
        offset = std::max(offset, other.offset + getPaddedBytes(other));
    }
    buffer->offset = offset;
    auto isLower = [&](const Placement &other) {
      return other.offset <= offset;
    };
    placed.insert(llvm::partition_point(placed, isLower), *buffer);
    top = std::max(top, offset + bytes);
  }
  return top;
}

template <typename Measure>
static int64_t findPeak(MutableArrayRef<Placement> buffers, Measure measure) {
  int64_t alive = 0, peak = 0;
  sweep(
      buffers,
      [&](Placement &buffer) {
        peak = std::max(peak, alive += measure(buffer));
      },
      [&](Placement &buffer) { alive -= measure(buffer); });
  return peak;
}

Packing mlir::graph::pack(MutableArrayRef<Placement> buffers) {
  Packing packing{packByStart(buffers),
                  findPeak(buffers, [](const Placement &buffer) {
                    return buffer.bytes - buffer.idleBytes;
                  })};
  if (buffers.size() > maxBuffersBySize)
    return packing;
  if (int64_t least = findPeak(buffers, getPaddedBytes);
      packing.bytes - least <= least / 100)
    return packing;
  std::vector<Placement> bySize = buffers.vec();
  if (int64_t bytes = packBySize(bySize); bytes < packing.bytes) {
    llvm::copy(bySize, buffers.begin());
    packing.bytes = bytes;
  }
  return packing;
}
