// Makes a forward and a backward function of each stage, and calls them.

#ifndef GRAPH_LIB_TRANSFORMS_PIPELINE_PARTS_H
#define GRAPH_LIB_TRANSFORMS_PIPELINE_PARTS_H

#include "StageFlow.h"

namespace mlir::graph::pipeline {

/// Replaces the cell's calls in the step, and erases the joined function.
void callStages(JoinedCell &cell, const StageFlow &flow, Assignment assignment,
                SymbolTable &symbols);

/// Replaces the function's results by `kept` and a closure of `target`.
/// `captures` are its leading arguments.
void returnClosure(FuncOp function, ValueRange kept, FuncOp target,
                   ValueRange captures);

} // namespace mlir::graph::pipeline

#endif // GRAPH_LIB_TRANSFORMS_PIPELINE_PARTS_H
