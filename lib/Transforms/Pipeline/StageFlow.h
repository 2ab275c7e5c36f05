// Carries a cut of the forward ops over to all ops of a micro-batch.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_STAGEFLOW_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_STAGEFLOW_H

#include "JoinedCell.h"

namespace mlir::graph::pipeline {

/// Sorted, and each once.
using Stages = SmallVector<int64_t, 2>;

struct Assignment {
  /// The largest of the value's readers that is at most `bound`, or `bound`.
  int64_t findReader(Value value, int64_t bound) const;

  /// Of each op that runs once.
  DenseMap<Operation *, int64_t> stages;
  /// Each other op is copied into the stages that read it.
  DenseMap<Operation *, Stages> copies;
  /// The stages whose forward ops make or read the value.
  DenseMap<Value, Stages> readers;
  /// For each op, the last forward stage and the first backward stage that it
  /// depends on or is in.
  DenseMap<Operation *, int64_t> after, before;
  int64_t last;
};

/// Forward values move only to later stages, and gradients to earlier ones.
class StageFlow {
public:
  /// The `marked` ops are never copied.
  StageFlow(const JoinedCell &cell,
            const DenseMap<Operation *, int64_t> &marked);

  /// The forward ops of the loss that run once. Cuts lie between them.
  ArrayRef<Operation *> getSpine() const { return spine; }
  /// Whether the closure has some of the loss, which is then in the last stage.
  bool defersLoss() const { return isLossDeferred; }

  /// Each forward op goes to the earliest stage that `least` and its inputs
  /// allow.
  Assignment assign(const DenseMap<Operation *, int64_t> &least,
                    int64_t stages) const;
  /// The stage from which the step takes the value.
  int64_t getHome(const Assignment &assignment, Value value) const;
  void findCopies(Assignment &assignment) const;

private:
  bool leadsToBackward(Operation *op) const {
    return cell.forward.contains(op) ||
           (cell.ofLoss.contains(op) && !copied.contains(op));
  }
  void findReaders(Assignment &assignment) const;
  void assignBackward(Assignment &assignment, Operation *op) const;

  const JoinedCell &cell;
  /// `sizes` are those of the `copied` ops that read only shapes and constants.
  DenseSet<Operation *> copied, sizes;
  SmallVector<Operation *> spine;
  bool isLossDeferred = false;
};

/// A tensor of floats that is no scalar, and so may be a weight.
bool isFloatArray(Value value);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_STAGEFLOW_H
