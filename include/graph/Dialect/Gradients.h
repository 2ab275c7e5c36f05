// The marks that say which results are the gradients or the new values of
// which arguments.

#ifndef GRAPH_DIALECT_GRADIENTS_H
#define GRAPH_DIALECT_GRADIENTS_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::graph {
namespace marks {

/// i64, on a function's result: the argument whose gradient it is.
constexpr StringLiteral gradientOf = "graph.gradient_of";
/// i64, on a function's result: the argument whose new value it is.
constexpr StringLiteral updates = "graph.updates";
/// i64, on a function: how many of its leading arguments are parameters. One
/// that no result names is frozen or unused.
constexpr StringLiteral parameters = "graph.parameters";

} // namespace marks

/// What the marks of one function say.
struct GradientMarks {
  static GradientMarks read(FunctionOpInterface function);
  void write(FunctionOpInterface function) const;

  bool isMarked() const;

  /// For the signature in which each argument and result has become that many.
  GradientMarks flatten(ArrayRef<unsigned> argumentWidths,
                        ArrayRef<unsigned> resultWidths) const;

  /// One entry for each result.
  using Arguments = SmallVector<std::optional<unsigned>>;
  Arguments gradientOf, updates;
  std::optional<unsigned> parameters;
};

LogicalResult verifyParametersMark(Operation *op, Attribute value);
LogicalResult verifyGradientMark(FunctionOpInterface function, unsigned result,
                                 Attribute value);
LogicalResult verifyUpdateMark(FunctionOpInterface function, unsigned result,
                               Attribute value);

} // namespace mlir::graph

#endif // GRAPH_DIALECT_GRADIENTS_H
