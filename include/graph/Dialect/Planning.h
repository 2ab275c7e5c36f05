// The mark that tells which sizes a function's dynamic arguments will have.

#ifndef GRAPH_DIALECT_PLANNING_H
#define GRAPH_DIALECT_PLANNING_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::graph {
namespace marks {

/// On a function's argument: the size to plan for in each dimension. It never
/// changes what a program computes, nor which sizes it takes.
constexpr StringLiteral planned = "graph.planned";

} // namespace marks

LogicalResult verifyPlannedMark(FunctionOpInterface function, unsigned argument,
                                Attribute value);

/// Null if the argument has no mark.
inline DenseI64ArrayAttr getPlannedMark(FunctionOpInterface function,
                                        unsigned argument) {
  return function.getArgAttrOfType<DenseI64ArrayAttr>(argument, marks::planned);
}

/// Brings the marks in line with static sizes that a pass has changed.
void refreshPlannedMarks(FunctionOpInterface function);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_PLANNING_H
