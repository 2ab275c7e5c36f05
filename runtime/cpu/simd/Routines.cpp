// One instruction set's routines, in the order in which they are tried.

#include "cpu/simd/Routines.h"

using namespace graph::runtime;

#ifdef GRAPH_FOR_BF16
const RoutineSet bf16::routines = {
    [](const MatmulProblem &problem) { return tryProduct(problem); },
    tryAsProduct,
    [](const ConvolutionProblem &, std::unique_ptr<Routine> direct) {
      return direct;
    },
    computeSmall};
#else
/// A large linear layer on few rows spends much of its time transposing the
/// weights, where ours is up to a third faster than oneDNN's.
static bool isShortLayer(const MatmulProblem &problem) {
  constexpr int64_t maxRows = 512, minWeights = 1 << 21;
  return problem.transposeB && !problem.transposeA && problem.batch == 1 &&
         problem.m <= maxRows && problem.n * problem.k >= minWeights;
}

const RoutineSet GRAPH_ISA::routines = {
    [](const MatmulProblem &problem) {
      return takesAllMatmuls || isShortLayer(problem) ? tryProduct(problem)
                                                      : nullptr;
    },
    [](const ConvolutionProblem &problem) -> std::unique_ptr<Routine> {
      for (auto *attempt : {tryDepthwise, tryAsProduct})
        if (std::unique_ptr<Routine> routine = attempt(problem))
          return routine;
      return nullptr;
    },
    withWinograd, computeSmall};
#endif
