// The bf16 element type on the host.

#ifndef GRAPH_RUNTIME_CORE_BFLOAT16_H
#define GRAPH_RUNTIME_CORE_BFLOAT16_H

#include <bit>
#include <cmath>
#include <cstdint>

namespace graph::runtime {

struct BFloat16 {
  /// Rounds to the nearest, and ties to even.
  static uint16_t round(float value) {
    auto wide = std::bit_cast<uint32_t>(value);
    return std::isnan(value) ? 0x7FC0
                             : (wide + 0x7FFF + (wide >> 16 & 1)) >> 16;
  }

  explicit BFloat16(float value) : bits(round(value)) {}
  explicit operator float() const {
    return std::bit_cast<float>(uint32_t{bits} << 16);
  }

  uint16_t bits;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_BFLOAT16_H
