// An output layer together with its loss.

#ifndef GRAPH_DIALECT_COMPOSITES_LOSSOPS_H
#define GRAPH_DIALECT_COMPOSITES_LOSSOPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/LossOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_LOSSOPS_H
