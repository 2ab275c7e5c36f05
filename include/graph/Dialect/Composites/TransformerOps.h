// Embedding and layer normalization.

#ifndef GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_H
#define GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_H

#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/Composites/TransformerOps.h.inc"

#endif // GRAPH_DIALECT_COMPOSITES_TRANSFORMEROPS_H
