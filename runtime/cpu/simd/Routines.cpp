// One instruction set's routines, in the order in which they are tried.

#include "cpu/simd/Routines.h"

using namespace graph::runtime;

const RoutineSet GRAPH_ISA::routines = {
    [](const MatmulProblem &problem) {
      return takesMatmuls ? tryProduct(problem) : nullptr;
    },
    [](const ConvolutionProblem &problem) -> std::unique_ptr<Routine> {
      for (auto *attempt : {tryDepthwise, tryAsProduct})
        if (std::unique_ptr<Routine> routine = attempt(problem))
          return routine;
      return nullptr;
    },
    withWinograd};
