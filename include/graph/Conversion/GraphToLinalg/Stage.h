// The dialects that the passes of a lowering may create: see Stage.td.

#ifndef GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_H
#define GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_H

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#endif // GRAPH_CONVERSION_GRAPHTOLINALG_STAGE_H
