// The inputs whose memory a caller may give to outputs.

#ifndef GRAPH_RUNTIME_CORE_UPDATEDINPUTS_H
#define GRAPH_RUNTIME_CORE_UPDATEDINPUTS_H

#include "core/Descriptor.h"

#include <span>

namespace graph::runtime {

/// The tensor's type must be valid.
int64_t countBytes(const GraphTensor &tensor);

class UpdatedInputs {
public:
  explicit UpdatedInputs(const Descriptor &signature);

  /// The input's number, or -1.
  int64_t get(int64_t output) const;
  /// Whether a run on these tensors writes an input. Throws if that input
  /// overlaps another.
  bool areWritten(std::span<const GraphTensor> inputs,
                  std::span<const GraphTensor> outputs) const;

private:
  /// Empty if no output has one.
  std::vector<int64_t> inputOfOutput;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_UPDATEDINPUTS_H
