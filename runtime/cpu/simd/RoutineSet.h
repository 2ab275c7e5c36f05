// The runtime's own routines for the processor at hand.

#ifndef GRAPH_RUNTIME_CPU_SIMD_ROUTINESET_H
#define GRAPH_RUNTIME_CPU_SIMD_ROUTINESET_H

#include "core/Device.h"
#include "core/Problems.h"
#include "cpu/ScaledProduct.h"

#include <cstdlib>

namespace graph::runtime {

/// Each returns null for a problem that oneDNN does as well.
struct RoutineSet {
  std::unique_ptr<Routine> (*tryMatmul)(const MatmulProblem &);
  std::unique_ptr<Routine> (*tryConvolution)(const ConvolutionProblem &);
  /// Returns `direct`, or a routine that leaves it only the data that needs it.
  std::unique_ptr<Routine> (*withWinograd)(const ConvolutionProblem &,
                                           std::unique_ptr<Routine> direct);
  /// On the calling thread. The set for bf16 takes factors that have no more
  /// digits than that, and no transposed `a`.
  void (*computeSmall)(const ScaledProduct<float> &);
};

namespace avx2 {
extern const RoutineSet routines;
} // namespace avx2
namespace avx512 {
extern const RoutineSet routines;
} // namespace avx512
namespace bf16 {
extern const RoutineSet routines;
} // namespace bf16

/// For operands of that type. Null if all is left to oneDNN.
inline const RoutineSet *findOwnRoutines(GraphElementType element) {
  if (std::getenv("GRAPH_ONEDNN_ONLY"))
    return nullptr;
  bool hasAvx512 =
      __builtin_cpu_supports("avx512f") && !std::getenv("GRAPH_NO_AVX512");
  // Where there are matrix units, oneDNN uses those.
  if (element == GraphBF16 && hasAvx512 &&
      __builtin_cpu_supports("avx512bf16") &&
      !__builtin_cpu_supports("amx-bf16"))
    return &bf16::routines;
  if (element != GraphF32)
    return nullptr;
  if (hasAvx512)
    return &avx512::routines;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return &avx2::routines;
  return nullptr;
}

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CPU_SIMD_ROUTINESET_H
