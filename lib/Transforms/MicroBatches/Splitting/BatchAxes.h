// Where the batch lies in an op's other tensors, given where it lies in one.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHAXES_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHAXES_H

#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

namespace mlir::graph {

/// Dimension `dim` holds the batch `outer` times over, as after merging
/// (time, batch) into one. Each row may have several positions.
struct BatchAxis {
  int64_t dim = 0;
  int64_t outer = 1;

  bool operator==(const BatchAxis &) const = default;
};

struct BatchArgument {
  /// Its type with another count of rows.
  RankedTensorType getType(int64_t rows) const;

  BlockArgument value;
  int64_t dim;
};

struct OpAxes {
  /// For the operands, and then the results.
  SmallVector<std::optional<BatchAxis>> tensors;
  /// The results that have no axis are sums over the batch.
  bool isSummed = false;
};

/// Whether the op only waits for the operand, or asks for its sizes.
bool isUnread(OpOperand &operand);

/// Nothing for an op that does not say how its dimensions go together.
std::optional<ShardingRule> getRule(Operation *op);

/// Compares sizes at one sample point, where a dynamic batch is a large prime.
/// Proofs would stumble over every clamped slice, and a size that is a multiple
/// of that prime does not come about by chance.
class BatchAxes {
public:
  explicit BatchAxes(ArrayRef<BatchArgument> batch);

  /// Must see each op, in program order, before any question about it.
  void infer(Operation *op);
  int64_t getRows() const { return rows; }
  int64_t getSample(Value tensor, int64_t dim);
  /// The sample of an atom.
  int64_t evaluate(unsigned atom);
  bool holdsRows(int64_t sample) const { return sample && sample % rows == 0; }
  SymbolicShapes &getShapes() { return shapes; }

  /// Nothing if the op mixes the rows of `tensor`, which numbers the operands
  /// and then the results.
  std::optional<OpAxes> follow(Operation *op, unsigned tensor, BatchAxis axis);
  /// As `follow`, from the operand `first`. The other operands' rows must lie
  /// along with its own, and the results be rows, sums or statistics.
  std::optional<OpAxes>
  followAll(OpOperand &first,
            function_ref<std::optional<BatchAxis>(Value)> getAxis);

private:
  int64_t evaluate(Size size);
  void assign(Size size, int64_t sample);
  std::optional<BatchAxis> reshape(Value from, BatchAxis axis, Value to);
  std::optional<OpAxes> followAlong(Operation *op, Value known, BatchAxis axis);

  SymbolicShapes shapes;
  DenseMap<unsigned, int64_t> samples;
  int64_t rows;
  int64_t unknownSizes = 0;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHAXES_H
