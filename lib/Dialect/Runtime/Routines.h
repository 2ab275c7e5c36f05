// What each routine takes.

#ifndef GRAPH_LIB_DIALECT_RUNTIME_ROUTINES_H
#define GRAPH_LIB_DIALECT_RUNTIME_ROUTINES_H

#include "graph/Dialect/Runtime/RuntimeAttrs.h"

namespace mlir::graph::rt {

/// A range of counts, with both its ends.
struct TensorCount {
  TensorCount(size_t count) : least(count), most(count) {}
  TensorCount(size_t least, size_t most) : least(least), most(most) {}

  size_t least, most;
};

struct Signature {
  /// Of the attribute that holds the options, such as "graph_rt.matmul".
  StringRef optionsName;
  Attribute (*parseOptions)(AsmParser &);
  TensorCount inputs, outputs;
  /// Those of a collective's optional parameters that it has, in sorted order.
  StringRef parameters;
};

Signature getSignature(Routine routine);

LogicalResult verifyRoutine(Operation *op, Routine routine, Attribute options,
                            size_t numInputs, size_t numOutputs);

} // namespace mlir::graph::rt

#endif // GRAPH_LIB_DIALECT_RUNTIME_ROUTINES_H
