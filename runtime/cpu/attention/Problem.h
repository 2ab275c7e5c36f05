// The problem that a descriptor of attention or of its gradient states.

#ifndef GRAPH_RUNTIME_CPU_ATTENTION_PROBLEM_H
#define GRAPH_RUNTIME_CPU_ATTENTION_PROBLEM_H

#include "core/Descriptor.h"

#include <optional>

namespace graph::runtime::attention {

/// One of a call's tensors, as a matrix for each head. A head is a position in
/// the batch dimensions, and heads share a matrix where the tensor broadcasts.
struct Matrices {
  int64_t countElements() const { return rows * columns; }
  bool isShared() const { return batch != allHeads; }
  /// Where a head's matrix starts, in elements.
  int64_t locate(int64_t head) const;
  /// The first of the heads that share this one's matrix.
  int64_t findFirstSharer(int64_t head) const;

  int buffer = 0;
  GraphElementType element = GraphF32;
  int64_t bytes = 0, rows = 0, columns = 0;
  /// The tensor's own batch dimensions, and those that all broadcast to.
  std::vector<int64_t> batch, allHeads;
};

struct Problem {
  Problem(const Descriptor &descriptor, bool isGradient);

  bool isGradient, isCausal;
  double scale;
  int64_t heads, queries, keys, features, values;
  Matrices q, k, v, y, logSumExp;
  /// Only the gradient has these.
  Matrices dy, dq, dk, dv;
  /// It may have one row for all queries, and one column for all keys.
  std::optional<Matrices> mask;
  /// With dropout, a number for each head.
  std::optional<Matrices> seeds;
  double dropout = 0;
};

} // namespace graph::runtime::attention

#endif // GRAPH_RUNTIME_CPU_ATTENTION_PROBLEM_H
