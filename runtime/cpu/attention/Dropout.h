// Which of attention's weights dropout keeps.

#ifndef GRAPH_RUNTIME_CPU_ATTENTION_DROPOUT_H
#define GRAPH_RUNTIME_CPU_ATTENTION_DROPOUT_H

#include <cmath>
#include <cstdint>

namespace graph::runtime::attention {

/// The draws of one query. They are those of graph.random_at, bit for bit.
class RowDropout {
public:
  RowDropout(uint64_t seed, uint64_t query, double rate)
      : gain(1 / (1 - rate)), least(static_cast<int32_t>(std::ceil(
                                  static_cast<float>(rate) * 0x1p24F))) {
    uint64_t bits = mix(mix(seed) + (query + 1) * 0x9E3779B97F4A7C15);
    low = static_cast<uint32_t>(bits);
    high = static_cast<uint32_t>(bits >> 32);
  }

  /// What the key's weight is multiplied by.
  template <typename Real>
  __attribute__((always_inline)) Real getFactor(uint32_t key) const {
    uint32_t x = low + key * 0x9E3779B9;
    x = (x ^ x >> 16) * 0x7FEB352D ^ high;
    x = (x ^ x >> 15) * 0x846CA68B;
    return static_cast<int32_t>(x >> 8) >= least ? static_cast<Real>(gain) : 0;
  }

private:
  static uint64_t mix(uint64_t z) {
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

  double gain;
  int32_t least;
  uint32_t low, high;
};

} // namespace graph::runtime::attention

#endif // GRAPH_RUNTIME_CPU_ATTENTION_DROPOUT_H
