// Ops that slide a window over a volume.

#ifndef GRAPH_DIALECT_VOLUMEOPS_H
#define GRAPH_DIALECT_VOLUMEOPS_H

#include "graph/Dialect/GraphOps.h"

#define GET_OP_CLASSES
#include "graph/Dialect/VolumeOps.h.inc"

#endif // GRAPH_DIALECT_VOLUMEOPS_H
