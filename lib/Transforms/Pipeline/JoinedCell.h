// A micro-batch's forward and backward ops in one function.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_JOINEDCELL_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_JOINEDCELL_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph::pipeline {

struct MicroBatch {
  /// The step's present value for each argument of the joined function.
  SmallVector<Value> getOperands() const;

  CallOp call;
  /// Null if the cell returns no closure.
  ApplyOp apply;
  /// The step's value for each result of the joined function.
  SmallVector<Value> results;
  /// What the step draws in the cell's place.
  SmallVector<Value> seeds;
};

struct JoinedCell {
  Block &getBody() const { return FuncOp(function).front(); }
  /// Whether only the closure is given the argument.
  bool isLate(Value argument) const { return late.contains(argument); }

  std::string name;
  /// It is in the module, and nothing calls it.
  FuncOp function;
  SmallVector<MicroBatch, 0> microBatches;
  /// A closure may hold the last of the ops that the loss needs.
  DenseSet<Operation *> forward, ofLoss;
  DenseSet<Value> late;
  /// The cell and the function of its closure.
  SmallVector<FuncOp, 2> originals;
};

/// Joins each cell that the step calls for a micro-batch. A step without such
/// calls first becomes a cell itself.
FailureOr<std::vector<JoinedCell>> joinCells(FuncOp step, SymbolTable &symbols);

/// Gives a dynamic argument the mark of a static type's sizes.
void setPlannedSizes(FuncOp function, unsigned argument, Type planned);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_JOINEDCELL_H
