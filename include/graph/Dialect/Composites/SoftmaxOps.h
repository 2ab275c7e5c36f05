// Softmax, and the losses that are built on it.

#ifndef GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_H
#define GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/SoftmaxOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_SOFTMAXOPS_H
