// What the parts of --raise-to-graph share.

#ifndef GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_RAISER_H
#define GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_RAISER_H

#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::graph {

/// Builds graph ops in front of the op that they are to replace. What it built
/// for an op that is then declined is dead, and the pass erases it.
class Raiser : public ImplicitLocOpBuilder {
public:
  explicit Raiser(Operation *op) : ImplicitLocOpBuilder(op->getLoc(), op) {}

  /// Notes why an op of a kind that we raise has to stay, and returns null.
  Value decline(StringRef why) {
    reason = why;
    return {};
  }
  StringRef getReason() const { return reason; }

  Value list(ArrayRef<int64_t> numbers);
  /// These build nothing where they would change nothing.
  Value transpose(Value tensor, ArrayRef<int64_t> order);
  Value reverse(Value tensor, ArrayRef<int64_t> axes);
  /// To the element type of `like`. A lowering hands its library the narrow
  /// one.
  Value widen(Value tensor, Value like) {
    return createOrFold<CastOp>(tensor, getElementTypeOrSelf(like));
  }
  Value addUnlessZero(Value tensor, Value addend);
  /// Declines if more than one size is dynamic.
  Value reshape(Value tensor, ArrayRef<int64_t> shape);

  /// A tensor with a dimension for each group of `tensor`'s dimensions.
  using Groups = SmallVector<SmallVector<int64_t, 2>, 4>;
  Value group(Value tensor, const Groups &groups);
  static SmallVector<int64_t> getGroupedShape(RankedTensorType type,
                                              const Groups &groups);
  /// The inverse of `group`, to a tensor of this shape.
  Value ungroup(Value tensor, const Groups &groups, ArrayRef<int64_t> shape);

private:
  StringRef reason;
};

/// Whether the values are ranked tensors of one of the dialect's float types.
bool haveOneFloatType(ValueRange values);

/// Whether both factors have one half-precision type, and their product is f32.
bool isWideningProduct(Operation *op);

/// Whether every element is zero, or undefined.
bool isZeroTensor(Value tensor);

/// Each returns the value that replaces the op's result, or null.
Value raiseTosa(Operation *op, Raiser &raiser);
Value raiseLinalgSum(linalg::LinalgOp op, Raiser &raiser);
/// For an op that sums products of its two inputs. Neither adds the op's init.
Value raiseContraction(linalg::LinalgOp op, Raiser &raiser);
Value raiseConvolution(linalg::LinalgOp op, Raiser &raiser);

} // namespace mlir::graph

#endif // GRAPH_LIB_CONVERSION_UPSTREAMTOGRAPH_RAISER_H
