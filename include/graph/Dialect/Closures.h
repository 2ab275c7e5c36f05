// Follows a closure back to the op that makes it.

#ifndef GRAPH_DIALECT_CLOSURES_H
#define GRAPH_DIALECT_CLOSURES_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

/// Null unless the closure comes straight from a partial, or from one that a
/// few calls and applies return. `lookUp` gives the function of a name.
PartialOp findMaker(Value closure,
                    function_ref<Operation *(StringAttr)> lookUp);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_CLOSURES_H
