// Runs GPU kernels that do not depend on each other in one launch.

#ifndef GRAPH_CODEGEN_GPU_KERNELBATCH_H
#define GRAPH_CODEGEN_GPU_KERNELBATCH_H

#include "graph/Codegen/Kernels/Kernel.h"

namespace mlir::graph {

/// Each member gets a range of the grid's blocks. Equal members share their
/// code, and a buffer takes one parameter however many use it.
class KernelBatch {
public:
  /// Whether the kernel takes only buffers, and has a static count of threads.
  static bool canHold(const Kernel &kernel);

  /// Whether it fits the launch, and can run beside the members.
  bool admits(const Kernel &kernel, ValueRange outputs) const;
  void add(Kernel kernel, ValueRange outputs);
  /// Needs a member, and uses all up.
  Kernel build();

private:
  /// The bytes of an allocation that a buffer may touch.
  struct Span {
    static Span of(Value buffer);
    bool overlaps(const Span &other) const {
      return base == other.base && begin < other.end && other.begin < end;
    }

    Value base;
    int64_t begin = 0, end = INT64_MAX;
  };

  std::vector<Kernel> members;
  SetVector<Value> buffers;
  SmallVector<Span> touched, written;
};

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_GPU_KERNELBATCH_H
