// Makes a handler from a function of one lane's operands.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_LANEWISE_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_LANEWISE_H

#include "Opcode.h"
#include "Warp.h"

#include <utility>

namespace standin::ptx {

template <typename Compute, size_t... Positions>
void runLanewise(Warp &warp, const Instruction &instruction, Lanes lanes) {
  Modes modes = instruction.modes;
  Bits *result = warp.getOperand(instruction, 0);
  const Bits *rows[] = {warp.getOperand(instruction, Positions + 1)...};
  if (modes.type.isPair) {
    forEachLane(lanes, [&](unsigned lane) {
      Bits low = Compute()(modes, rows[Positions][lane]...);
      Bits high = Compute()(modes, rows[Positions][lane] >> 16 ...);
      result[lane] = (low & 0xFFFF) | high << 16;
    });
    return;
  }
  if (lanes == ~Lanes{0}) { // The usual case, in a loop that can be vectorized.
    for (unsigned lane = 0; lane < warpLanes; ++lane)
      result[lane] = Compute()(modes, rows[Positions][lane]...);
    return;
  }
  forEachLane(lanes, [&](unsigned lane) {
    result[lane] = Compute()(modes, rows[Positions][lane]...);
  });
}

/// `Compute` captures nothing, and takes the modes and `Arity` operands.
template <size_t Arity, typename Compute>
Semantics lanewise(Compute) {
  return []<size_t... Positions>(std::index_sequence<Positions...>) {
    return Semantics{runLanewise<Compute, Positions...>, Arity + 1};
  }(std::make_index_sequence<Arity>());
}

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_LANEWISE_H
