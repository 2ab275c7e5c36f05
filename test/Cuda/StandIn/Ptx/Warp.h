// Runs 32 threads together, an instruction at a time.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_WARP_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_WARP_H

#include "Memory.h"

namespace standin::ptx {

class Warp {
public:
  Warp(const Launch &launch, Memory &memory);

  /// Becomes the warp of `block` that begins with `firstThread`.
  void start(unsigned block, unsigned firstThread);
  /// Runs to the next barrier and returns it, or to the end and returns null.
  const Instruction *run();

  /// The register's value in each lane.
  Bits *getRow(Register index) { return &registers[size_t{index} * warpLanes]; }
  Bits *getOperand(const Instruction &instruction, unsigned position) {
    return getRow(instruction.operands[position]);
  }

  Memory &memory;
  unsigned firstThread = 0;
  /// Each lane's local memory, one after another.
  std::vector<char> localBytes;

private:
  /// Lanes that are at the same instruction.
  struct Path {
    uint32_t position;
    Lanes lanes;
    bool waits;
  };

  void addPath(Path path);
  void follow(Path path);
  Lanes applyGuard(const Instruction &instruction, Lanes lanes);
  bool hasAllMembers(const Instruction &instruction, Lanes lanes);
  void execute(const Instruction &instruction, Lanes lanes);

  const Launch &launch;
  std::vector<Bits> registers;
  std::vector<Path> paths;
  Lanes allLanes = 0;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_WARP_H
