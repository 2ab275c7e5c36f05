// How a prim that is bound to Python is marked, and described to Python.

#ifndef GRAPH_DIALECT_BOUNDPRIMS_H
#define GRAPH_DIALECT_BOUNDPRIMS_H

#include "mlir/IR/Operation.h"
#include "llvm/Support/Error.h"

namespace mlir::graph {

class PrimOp;

namespace marks {
/// Unit, on a prim: Python implements it.
constexpr StringLiteral bound = "graph.bound";
} // namespace marks

inline bool isBound(Operation *op) { return op->hasAttr(marks::bound); }

/// The prim's attributes as a JSON object, or why they have no such form.
llvm::Expected<std::string> encodeAttributes(PrimOp prim);

/// The types of the tensors in `types`, with tuples flattened.
SmallVector<Type> flattenTuples(TypeRange types);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_BOUNDPRIMS_H
