// Sorts the lines of a tensor, each on one thread.

#include "core/Error.h"
#include "cpu/Routines.h"
#include "cpu/SharedRoutine.h"

#include <limits>

using namespace graph::runtime;

/// An unsigned number that is ordered as the integer is.
template <typename Integer>
static uint64_t readIntegerKey(const void *data, int64_t index) {
  int64_t number = static_cast<const Integer *>(data)[index];
  return static_cast<uint64_t>(number) ^ uint64_t { 1 } << 63;
}

/// The same for a float. The zeros are equal, and all NaNs come last.
template <typename Bits, int MantissaBits>
static uint64_t readFloatKey(const void *data, int64_t index) {
  constexpr uint64_t sign = uint64_t{1} << (sizeof(Bits) * 8 - 1),
                     infinity = sign - (uint64_t{1} << MantissaBits);
  uint64_t bits = static_cast<const Bits *>(data)[index],
           magnitude = bits & (sign - 1);
  if (magnitude > infinity)
    return std::numeric_limits<uint64_t>::max();
  return bits & sign ? sign - magnitude : sign + magnitude;
}

using ReadKey = uint64_t(const void *, int64_t);

static ReadKey *getKeyReader(GraphElementType element) {
  switch (element) {
  case GraphF16:
    return readFloatKey<uint16_t, 10>;
  case GraphBF16:
    return readFloatKey<uint16_t, 7>;
  case GraphF32:
    return readFloatKey<uint32_t, 23>;
  case GraphF64:
    return readFloatKey<uint64_t, 52>;
  case GraphI16:
    return readIntegerKey<int16_t>;
  case GraphI32:
    return readIntegerKey<int32_t>;
  case GraphI64:
    return readIntegerKey<int64_t>;
  default:
    return readIntegerKey<int8_t>;
  }
}

namespace {

/// Sorts along the middle axis of [outer, size, inner].
class Argsort final : public SharedRoutine {
public:
  explicit Argsort(const Descriptor &descriptor);
  void run(void **buffers, std::byte *scratch) override;

private:
  /// A key and its position, which breaks ties.
  using Entry = std::pair<uint64_t, int64_t>;

  ReadKey *readKey;
  bool isDescending;
  int64_t outer = 1, size = 1, inner = 1, count, entries;
};

} // namespace

Argsort::Argsort(const Descriptor &descriptor)
    : isDescending(descriptor.getFlag("descending")) {
  descriptor.expectTensors(1, 1);
  const TensorType &x = descriptor.getInputs()[0],
                   &order = descriptor.getOutputs()[0];
  int64_t axis = descriptor.getInteger("axis");
  if (axis < 0 || axis >= std::ssize(x.shape))
    fail("axis ", axis, " is out of range for ", spell(x.getView()));
  std::vector<int64_t> expected = x.shape;
  if (order.shape.size() == expected.size())
    expected[axis] = std::min(expected[axis], order.shape[axis]);
  if (order.element != GraphI64 || order.shape != expected)
    fail(spell(order.getView()), " cannot hold the order of ",
         spell(x.getView()));

  readKey = getKeyReader(x.element);
  count = order.shape[axis];
  for (int64_t i = 0; i < std::ssize(x.shape); ++i)
    (i < axis ? outer : i == axis ? size : inner) *= x.shape[i];
  constexpr int64_t leastForThread = 1 << 10;
  parts = std::max<int64_t>(
      std::min({parts, outer * inner, outer * size * inner / leastForThread}),
      1);
  if (order.bytes == 0)
    outer = size = 0;
  entries = reserveScratch(parts * size * int64_t{sizeof(Entry)});
}

void Argsort::run(void **buffers, std::byte *scratch) {
  auto *order = static_cast<int64_t *>(buffers[1]);
  forEachPart([&](int64_t part) {
    Entry *line = reinterpret_cast<Entry *>(scratch + entries) + part * size;
    Range lines = getShare(outer * inner, part, parts);
    for (int64_t index = lines.begin; index < lines.end; ++index) {
      int64_t above = index / inner, below = index % inner;
      for (int64_t i = 0; i < size; ++i) {
        uint64_t key = readKey(buffers[0], (above * size + i) * inner + below);
        line[i] = {isDescending ? ~key : key, i};
      }
      if (count < size)
        std::nth_element(line, line + count, line + size);
      std::sort(line, line + count);
      for (int64_t i = 0; i < count; ++i)
        order[(above * count + i) * inner + below] = line[i].second;
    }
  });
}

std::unique_ptr<Routine>
graph::runtime::prepareArgsort(const Descriptor &descriptor) {
  return std::make_unique<Argsort>(descriptor);
}
