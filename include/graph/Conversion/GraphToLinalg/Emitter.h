// Builds the linalg.generic ops that graph ops are lowered to.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_EMITTER_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_EMITTER_H

#include "graph/Conversion/GraphToLinalg/Scalar.h"
#include "graph/Conversion/GraphToLinalg/Shapes/ShapeTable.h"

namespace mlir::graph {

using Scalars = SmallVector<Scalar, 4>;
using Tensors = SmallVector<Value, 4>;

/// How a target wants its reductions.
struct ReductionStyle {
  /// Whether sums of narrower floats accumulate in f64, or in f32.
  bool useF64 = true;
  /// A long reduction with fewer results is done in two steps, so that the
  /// first has at least this many independent tasks.
  int64_t minTasks = 1;
  /// Whether a later step merges a reduction with the kernel that stores its
  /// terms.
  bool storesTerms = false;
};

/// A tensor that a kernel reads, and at which element in each iteration. Each
/// dimension has its loop's size, or the static size 1.
struct Read {
  /// Along the innermost loops.
  Read(Value tensor) : tensor(tensor) {}
  /// Dimension i follows loop loops[i], or stays at its `first` element.
  Read(Value tensor, ArrayRef<int64_t> loops)
      : tensor(tensor), loops(SmallVector<int64_t>(loops)) {}

  static constexpr int64_t first = -1;

  Value tensor;
  std::optional<SmallVector<int64_t>> loops;
};

/// A body gets its elements with the half types widened to f32, and what it
/// returns is converted to the results' element types.
class Emitter {
public:
  using Body = function_ref<Scalars(ArrayRef<Scalar>)>;
  enum class Combiner { Sum, Max };

  Emitter(const ImplicitLocOpBuilder &builder, ShapeTable &shapes,
          ReductionStyle style = {})
      : builder(builder), shapes(shapes), style(style) {}
  Emitter(Operation *before, ShapeTable &shapes, ReductionStyle style = {})
      : Emitter(ImplicitLocOpBuilder(before->getLoc(), before), shapes, style) {
  }

  ImplicitLocOpBuilder &getBuilder() { return builder; }
  const ReductionStyle &getStyle() const { return style; }
  const ShapeTable &getShapes() const { return shapes; }
  Extents getShape(Value tensor) const { return shapes.get(tensor); }
  void setShape(Value tensor, ArrayRef<Extent> shape) {
    shapes.set(tensor, shape);
  }

  Value createEmpty(ArrayRef<Extent> shape, Type elementType);

  /// Computes each element of some tensors of one shape.
  Tensors map(ArrayRef<Extent> shape, TypeRange elementTypes,
              ArrayRef<Read> reads, Body body);
  /// The same for one tensor with the shape and element type of `like`.
  Value map(Value like, ArrayRef<Read> reads,
            function_ref<Scalar(ArrayRef<Scalar>)> body);

  /// Combines the `count` values of `body` over some of the loops. The results
  /// have the other loops' shape, and elements of `type`.
  Tensors reduce(ArrayRef<Extent> loops, ArrayRef<int64_t> axes,
                 Combiner combiner, Type type, unsigned count,
                 ArrayRef<Read> reads, Body body);
  /// The same, always in one kernel.
  Tensors reduceOnce(ArrayRef<Extent> loops, ArrayRef<int64_t> axes,
                     Combiner combiner, Type type, unsigned count,
                     ArrayRef<Read> reads, Body body);

  /// What sums of this element type accumulate in.
  Type getSumType(Type elementType);

  Value reshape(Value tensor, ArrayRef<Extent> shape);
  /// Broadcasts to exactly this shape.
  Value expand(Value tensor, ArrayRef<Extent> shape);
  /// Makes a tensor that broadcasts to `shape` fit for a Read. That takes work
  /// only where a dynamic size might turn out to be 1.
  Value broadcast(Value tensor, ArrayRef<Extent> shape);

  // The rest is for use in a body.

  Scalar constant(Type type, double number) {
    return Scalar::constant(builder, type, number);
  }
  Scalar index(Extent extent) { return {builder, extent.materialize(builder)}; }
  Scalar countElements(ArrayRef<Extent> shape);
  /// Whether an index is in [0, size), and the nearest one that is.
  Scalar isWithin(Scalar position, Extent size) {
    return position.compare("ge", index(0)) &
           position.compare("lt", index(size));
  }
  Scalar clampTo(Scalar position, Extent size) {
    return min(max(position, index(0)), index(size) - 1);
  }
  /// A half-precision element as f32.
  Scalar widen(Value element);
  /// The position of this iteration along each of `rank` loops.
  Scalars getPosition(int64_t rank);
  Scalar load(Value tensor, ArrayRef<Scalar> position);
  /// As `load`, but gives `otherwise` if the tensor has no element at all.
  Scalar loadIfAny(Value tensor, ArrayRef<Scalar> position, double otherwise);
  /// Carries values through `body(i, values)` for i in [0, count).
  Scalars loop(Extent count, ArrayRef<Scalar> initial,
               function_ref<Scalars(Scalar, ArrayRef<Scalar>)> body);
  /// The same for two nested loops.
  Scalars loop(Extent rows, Extent columns, ArrayRef<Scalar> initial,
               function_ref<Scalars(Scalar, Scalar, ArrayRef<Scalar>)> body) {
    return loop(rows, initial, [&](Scalar i, ArrayRef<Scalar> outer) {
      return loop(columns, outer, [&](Scalar j, ArrayRef<Scalar> inner) {
        return body(i, j, inner);
      });
    });
  }
  /// Runs `body` only if the condition holds.
  Scalar guard(Scalar condition, function_ref<Scalar()> body, Scalar otherwise);

private:
  Tensors
  createGeneric(ArrayRef<Extent> loops, ArrayRef<int64_t> reduced,
                ArrayRef<Read> reads, ValueRange outputs,
                function_ref<Scalars(ArrayRef<Scalar>, ValueRange)> body);

  ImplicitLocOpBuilder builder;
  ShapeTable &shapes;
  ReductionStyle style;
};

} // namespace mlir::graph

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_EMITTER_H
