// Composites that rearrange, reduce or broadcast.

#ifndef GRAPH_DIALECT_COMPOSITES_TENSOROPS_H
#define GRAPH_DIALECT_COMPOSITES_TENSOROPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/TensorOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_TENSOROPS_H
