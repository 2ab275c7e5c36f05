// Moves on tensors of static shape. Each builds nothing if it changes nothing.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_TENSORS_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_TENSORS_H

#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

namespace mlir::graph::hlo {

using expr::Expr;
using expr::Results;
using Numbers = SmallVector<int64_t>;

/// `from[i]` for each i of `places`.
Numbers pick(ArrayRef<int64_t> from, ArrayRef<int64_t> places);
/// The axes below `rank` that are not listed.
Numbers listOthers(ArrayRef<int64_t> axes, int64_t rank);
Numbers join(ArrayRef<ArrayRef<int64_t>> lists);
int64_t multiplyAll(ArrayRef<int64_t> sizes);
bool areAll(ArrayRef<int64_t> numbers, int64_t value);

Expr list(expr::Expansion &e, ArrayRef<int64_t> numbers);
NamedAttribute listAttribute(expr::Expansion &e, StringRef name,
                             ArrayRef<int64_t> numbers);
/// 0, 1, ... along one axis of a shape whose other sizes are 1.
Expr countAlong(expr::Expansion &e, int64_t size, int64_t axis, int64_t rank);

Expr reshapeTo(Expr x, ArrayRef<int64_t> shape);
Expr broadcastTo(Expr x, ArrayRef<int64_t> shape);
/// Axis i of the result is axis `order[i]` of x; and the way back.
Expr permute(Expr x, ArrayRef<int64_t> order);
Expr unpermute(Expr x, ArrayRef<int64_t> order);
Expr reverse(Expr x, ArrayRef<int64_t> axes);
Expr stridedSlice(Expr x, ArrayRef<int64_t> begin, ArrayRef<int64_t> end,
                  ArrayRef<int64_t> strides);
Expr concat(ArrayRef<Expr> parts, int64_t axis);
Expr takeAlong(Expr x, Expr indices, int64_t axis);
/// With the scalar `value`. Negative counts crop.
Expr pad(Expr x, Expr value, ArrayRef<int64_t> low, ArrayRef<int64_t> high,
         ArrayRef<int64_t> interior);

/// The number that all of a constant's elements are, if a double holds it.
std::optional<double> matchNumber(Expr x);

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_TENSORS_H
