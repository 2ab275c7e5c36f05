// PyTorch's optimizers, clipping and loss scaling.

#ifndef GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_H
#define GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/OptimizerOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_OPTIMIZEROPS_H
