// Arithmetic on sizes, in the forms that the host works out ahead of a run.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COUNTBUILDER_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COUNTBUILDER_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

/// A number, or else a list of one element that a run computes.
struct Count {
  Count(int64_t known = 0) : known(known) {}
  explicit Count(Value list) : list(list) {}

  bool is(int64_t number) const { return !list && known == number; }
  /// As a dimension of a type.
  int64_t getSize() const { return list ? ShapedType::kDynamic : known; }

  int64_t known = 0;
  Value list;
};

/// Leaves out the ops whose results are known.
class CountBuilder {
public:
  explicit CountBuilder(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Count add(Count a, Count b);
  Count sub(Count a, Count b);
  Count mul(Count a, Count b);
  /// The divisor must be positive.
  Count div(Count a, Count b);
  Count min(Count a, Count b);
  Count max(Count a, Count b);

  Count getEntry(Value list, int64_t index);
  SmallVector<Count> getEntries(Value list);
  Count getSize(Value tensor, int64_t dim);
  SmallVector<Count> getSizes(Value tensor);

  Value createList(ArrayRef<Count> entries);
  Value createScalar(Count count, Type element);
  Value createZeros(RankedTensorType type, ArrayRef<Count> sizes);
  Value reshape(Value tensor, ArrayRef<Count> sizes);
  /// `size` positions of one dimension, from `begin` on.
  Value slice(Value tensor, int64_t dim, Count begin, Count size);

private:
  template <typename Op>
  Count combine(Count a, Count b);

  ImplicitLocOpBuilder &builder;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_COUNTBUILDER_H
