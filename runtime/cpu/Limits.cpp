// Measures the most arithmetic and memory traffic that the processor can do.

#include "cpu/Threads.h"
#include "graph_runtime_state.h"

#include <array>
#include <chrono>
#include <immintrin.h>
#include <vector>

using namespace graph::runtime;

/// Independent sums, enough to cover an instruction's latency on each unit.
constexpr int chains = 12;
constexpr int64_t rounds = 1 << 20;

/// The median of many times. The best would be of a moment in which the
/// processor's clock was high and its other guests were idle, as no step is.
template <typename Body>
static double timeOnAllThreads(int64_t tasks, Body body) {
  using Clock = std::chrono::steady_clock;
  std::array<std::chrono::duration<double>, 41> times;
  for (auto &time : times) {
    Clock::time_point start = Clock::now();
    forEachShare(tasks, body);
    time = Clock::now() - start;
  }
  std::ranges::sort(times);
  return times[times.size() / 2].count();
}

// Assembly, as a compiler would fold arithmetic whose result nobody reads.
#define GRAPH_DEFINE_LOOP(name, features, Register, instruction)               \
  __attribute__((target(features))) static void name(int64_t, int64_t) {       \
    Register sums[chains] = {}, factor = {};                                   \
    for (int64_t round = 0; round < rounds; ++round)                           \
      _Pragma("GCC unroll 12") for (auto &sum : sums) asm volatile(            \
          instruction " %1, %1, %0" : "+v"(sum) : "v"(factor));                \
  }
GRAPH_DEFINE_LOOP(multiplyBf16Pairs, "avx512bf16", __m512, "vdpbf16ps")
GRAPH_DEFINE_LOOP(multiplyAvx512, "avx512f", __m512, "vfmadd231ps")
GRAPH_DEFINE_LOOP(multiplyAvx2, "avx2,fma", __m256, "vfmadd231ps")

static double measureLoop(void (*loop)(int64_t, int64_t), int products) {
  int64_t threads = getThreadCount();
  return 2.0 * products * chains * rounds * static_cast<double>(threads) /
         timeOnAllThreads(threads, loop);
}

double graphCpuPeak(GraphElementType element) {
  double peak = 0;
  if (__builtin_cpu_supports("avx512f"))
    peak = measureLoop(multiplyAvx512, 16);
  else if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    peak = measureLoop(multiplyAvx2, 8);
  if (element == GraphBF16 && __builtin_cpu_supports("avx512bf16"))
    peak = std::max(peak, measureLoop(multiplyBf16Pairs, 32));
  return element == GraphF64 ? peak / 2 : peak;
}

__attribute__((target_clones("avx512f", "avx2", "default"))) static void
countUp(uint32_t *first, uint32_t *second, int64_t size) {
  constexpr int64_t line = 16, ahead = 512;
  for (int64_t start = 0; start < size; start += line)
    for (uint32_t *stream : {first, second}) {
      __builtin_prefetch(stream + start + ahead);
      for (int64_t i = 0; i < line; ++i)
        ++stream[start + i];
    }
}

/// In place, every byte that moves is one that counts: a plain copy also reads
/// the lines that it is about to overwrite.
double graphCpuBandwidth() {
  constexpr int64_t page = 1024, pages = 1 << 15;
  std::vector<uint32_t> first(pages * page), second(pages * page);
  double seconds = timeOnAllThreads(pages, [&](int64_t begin, int64_t end) {
    countUp(&first[begin * page], &second[begin * page], (end - begin) * page);
  });
  return 4.0 * pages * page * sizeof(uint32_t) / seconds;
}
