// Combines arrays of host memory element by element.

#include "ranks/Combine.h"

#include "core/BFloat16.h"

#include <algorithm>
#include <cmath>

using namespace graph::runtime;

template <typename Stored, typename Wide, typename Step>
static void fold(std::span<const std::byte *const> sources, std::byte *out,
                 int64_t count, Step step) {
  constexpr int64_t tile = 1024; // Its running values stay in the first cache.
  Wide values[tile];
  for (int64_t start = 0; start < count; start += tile) {
    int64_t length = std::min(tile, count - start);
    const auto *first = reinterpret_cast<const Stored *>(sources.front());
    for (int64_t i = 0; i < length; ++i)
      values[i] = static_cast<Wide>(first[start + i]);
    for (const std::byte *source : sources.subspan(1)) {
      const auto *next = reinterpret_cast<const Stored *>(source);
      for (int64_t i = 0; i < length; ++i)
        values[i] = step(values[i], static_cast<Wide>(next[start + i]));
    }
    for (int64_t i = 0; i < length; ++i)
      reinterpret_cast<Stored *>(out)[start + i] = Stored(values[i]);
  }
}

template <typename Stored, typename Wide = Stored>
static void combineAs(Combiner combiner,
                      std::span<const std::byte *const> sources, std::byte *out,
                      int64_t count) {
  switch (combiner) {
  case Combiner::Sum:
    return fold<Stored, Wide>(sources, out, count, [](Wide a, Wide b) {
      if constexpr (std::is_integral_v<Wide>)
        return Wide(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
      else
        return a + b;
    });
  case Combiner::Max:
    return fold<Stored, Wide>(sources, out, count, [](Wide a, Wide b) {
      return b > a || std::isnan(b) ? b : a;
    });
  case Combiner::Min:
    return fold<Stored, Wide>(sources, out, count, [](Wide a, Wide b) {
      return b < a || std::isnan(b) ? b : a;
    });
  }
}

void graph::runtime::combine(GraphElementType element, Combiner combiner,
                             std::span<const std::byte *const> sources,
                             std::byte *out, int64_t count) {
  switch (element) {
  case GraphF16:
    return combineAs<_Float16, float>(combiner, sources, out, count);
  case GraphBF16:
    return combineAs<BFloat16, float>(combiner, sources, out, count);
  case GraphF32:
    return combineAs<float>(combiner, sources, out, count);
  case GraphF64:
    return combineAs<double>(combiner, sources, out, count);
  case GraphI1:
  case GraphI8:
    return combineAs<int8_t>(combiner, sources, out, count);
  case GraphI16:
    return combineAs<int16_t>(combiner, sources, out, count);
  case GraphI32:
    return combineAs<int32_t>(combiner, sources, out, count);
  case GraphI64:
    return combineAs<int64_t>(combiner, sources, out, count);
  }
}
