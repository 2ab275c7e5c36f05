// Composites that work element by element.

#ifndef GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_H
#define GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/ActivationOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_ACTIVATIONOPS_H
