// The members of a RoutineSet. Each returns null for a problem not its own.

#ifndef GRAPH_RUNTIME_CPU_SIMD_ROUTINES_H
#define GRAPH_RUNTIME_CPU_SIMD_ROUTINES_H

#include "cpu/simd/RoutineSet.h"
#include "cpu/simd/Vector.h"

#include <optional>

namespace graph::runtime::GRAPH_ISA {

/// With `windows`, b is that convolution's x, and stands for the matrix whose
/// rows are its windows.
std::unique_ptr<Routine>
tryProduct(const MatmulProblem &problem,
           std::optional<ConvolutionProblem> windows = {});
void computeSmall(const ScaledProduct<float> &product);
std::unique_ptr<Routine> tryAsProduct(const ConvolutionProblem &problem);
std::unique_ptr<Routine> tryDepthwise(const ConvolutionProblem &problem);
std::unique_ptr<Routine> withWinograd(const ConvolutionProblem &problem,
                                      std::unique_ptr<Routine> direct);

} // namespace graph::runtime::GRAPH_ISA

#endif // GRAPH_RUNTIME_CPU_SIMD_ROUTINES_H
