// Follows the batch through a step, to the sums in which it ends.

#ifndef GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHFLOW_H
#define GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHFLOW_H

#include "TrainingStep.h"

namespace mlir::graph {

/// What a value of the whole batch's step is to a micro-batch.
struct Role {
  enum Kind {
    /// The same for all.
    Same,
    /// Each has its rows of it.
    Rows,
    /// Each has one addend. An op of another kind reads the total.
    Sum,
    /// Each has its own, as of batch norm's statistics.
    Own,
  };

  Kind kind = Same;
  BatchAxis axis;
  /// Only the step itself computes it, and hands it to the micro-batches.
  bool isGiven = false;
  /// It needs the model's activations, which the step never holds whole.
  bool needsModel = false;
  /// It depends on a trained parameter; and through floats alone.
  bool isLearned = false;
  bool isSmooth = false;
  /// How many rounds over all micro-batches must end before it can be had.
  int64_t round = 0;
  /// A smooth total that it is a function of, and an op that joins two.
  Value total;
  Operation *joinsTotals = nullptr;
};

/// The flow is exact algebra: run in parts, the step gives the same results,
/// but for batch norm. What would need all rows of an activation is refused.
class BatchFlow {
public:
  explicit BatchFlow(TrainingStep &step) : step(step), axes(step.batch) {}

  /// Spells means over the batch as sums. Fails, with an error, on a step that
  /// couples its samples.
  LogicalResult analyze();

  Role getRole(Value value) const { return roles.lookup(value); }
  /// Null unless the op reads rows in a micro-batch.
  const OpAxes *getAxes(Operation *op) const;
  /// Whether the operand is a sum over the batch, and the op reads its total.
  bool readsTotal(OpOperand &operand) const;
  /// Whether it has rows of its own making, and not from an operand.
  bool isBound(Value value) const { return bound.contains(value); }
  /// Whether a micro-batch needs the total of this sum.
  bool isNeededEarly(Value sum) const { return early.contains(sum); }
  bool feedsLoss(Value value) const {
    return lossOps.contains(value.getDefiningOp());
  }
  /// The fewest rows that give every batch norm two values; 0 without any.
  int64_t getLeastRows() const { return leastRows; }

  TrainingStep &step;
  BatchAxes axes;

private:
  void describeArguments();
  void dropCrossingEdges(DependOp depend);
  Role inherit(Operation *op);
  bool passesSum(Operation *op);
  bool simplifySum(Operation *op);
  void describeWhole(Operation *op, Role role, Value rows);
  LogicalResult describeSplit(Operation *op, Role role, const OpAxes &own);
  LogicalResult visit(Operation *op);
  LogicalResult visitAll();
  LogicalResult checkRepeatedSums();
  LogicalResult checkEarlyTotals();
  LogicalResult growCounts();

  DenseMap<Value, Role> roles;
  DenseMap<Operation *, OpAxes> splits;
  /// The ops that the loss needs, and those that it or a gradient does.
  DenseSet<Operation *> lossOps, answerOps;
  /// Those that take addends and give one, and those that were made here.
  DenseSet<Operation *> passingSums, ownOps;
  DenseSet<Value> early;
  DenseMap<Value, BatchAxis> bound;
  /// The differentiated means of a step that is written for one micro-batch,
  /// by their counts of elements.
  llvm::MapVector<int64_t, SmallVector<Operation *>> means;
  int64_t leastRows = 0;
};

/// The error for an op that keeps the batch from being split exactly.
LogicalResult refuseToSplit(Operation *op, const Twine &reason,
                            StringRef parts = "micro-batches");
/// That error, for an op that does not keep the rows apart.
LogicalResult refuseCoupling(Operation *op, StringRef parts = "micro-batches");

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_MICROBATCHES_SPLITTING_BATCHFLOW_H
