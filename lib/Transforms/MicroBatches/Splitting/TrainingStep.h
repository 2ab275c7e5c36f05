// A training step, and what one micro-batch takes from it and gives to it.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_TRAININGSTEP_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_TRAININGSTEP_H

#include "BatchAxes.h"
#include "CountBuilder.h"
#include "graph/Transforms/FunctionBuilding.h"

namespace mlir::graph {

/// Its first result is the loss. Those that update no argument are gradients.
struct TrainingStep {
  Block &getBody() { return function.front(); }
  Operation *getExit() { return &getBody().back(); }
  /// The argument whose new value the result is, or null.
  BlockArgument getUpdated(unsigned result);

  FuncOp function;
  SmallVector<BatchArgument> batch;
  /// The most micro-batches.
  int64_t count;
  /// The batch's rows, if the function is written for one micro-batch; else 0.
  int64_t wholeRows;
};

struct PartInput {
  enum Kind {
    /// All of `value`, or what the last micro-batch has made of it.
    Shared,
    /// The micro-batch's rows of `value`.
    Rows,
    /// The number of its first row.
    FirstRow,
    /// How many rows it has.
    RowCount,
    /// The random key `value`, made its own.
    Key,
  };

  Kind kind;
  Value value;
  BatchAxis axis;
};

/// Says how the micro-batches' results give the step's `value`.
struct PartOutput {
  enum Kind {
    Sum,
    Mean,
    /// Each hands it to the next, in place of the argument `updated`.
    Carried,
    /// All give the same.
    First,
    /// Their rows, one after another, along `dim`.
    Joined,
  };

  Kind kind;
  Value value;
  /// Whether the loss needs it.
  bool isForward = false;
  Value updated;
  int64_t dim = 0;
};

/// One micro-batch's work, forward and backward, as a function of `inputs`.
struct Part {
  OwningOpRef<FuncOp> function;
  SmallVector<PartInput> inputs;
};

/// Erases the ops without effects that nothing needs.
void eraseUnused(Block &block);

/// Names the dynamic dimensions of a function's arguments, one name a size.
class DimensionNames {
public:
  /// Dimension `cut` has only a micro-batch's share of its size in `shape`.
  void name(BlockArgument argument, ArrayRef<Size> shape, int64_t cut = -1);

private:
  DenseMap<std::pair<const void *, unsigned>, unsigned> numbers;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_TRAININGSTEP_H
