// One description of the convolutions and their gradients, which every rule and
// lowering works from.

#ifndef GRAPH_DIALECT_CONVOLUTION_H
#define GRAPH_DIALECT_CONVOLUTION_H

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Window.h"

namespace mlir::graph {

/// One pass of y = conv(x, w). A gradient goes by its value's name.
struct Convolution {
  enum Pass { Forward, ImageGradient, FilterGradient };

  /// Of an op, or of its adaptor. `result` takes the role that no operand has.
  template <typename Op>
  static Convolution get(Op op, Value result) {
    Convolution roles{.window = Window::get(op),
                      .groups = static_cast<int64_t>(op.getGroups()),
                      .x = result,
                      .w = result,
                      .y = result};
    if constexpr (requires { op.getX(); })
      roles.x = op.getX();
    else
      roles.pass = ImageGradient;
    if constexpr (requires { op.getW(); })
      roles.w = op.getW();
    else
      roles.pass = FilterGradient;
    if constexpr (requires { op.getDy(); }) {
      roles.y = op.getDy();
      roles.sizes = op.getSizes();
      roles.acc = op.getAcc();
    }
    return roles;
  }

  LogicalResult infer(TypeInference &types) const;
  void getShardingRule(ShardingRule &rule) const;
  /// The groups that are left to one rank.
  int64_t countLocalGroups(const LocalOp &local) const;
  /// Finishes `op` for one rank, if a side of the image is split.
  void exchangeHalos(Operation *op, LocalOp &local) const;

  Pass pass = Forward;
  Window window;
  int64_t groups = 1;
  Value x, w, y;
  /// Null where the op has none.
  Value sizes, acc;
};

/// Adds the ops on volumes, and gives all convolutions their interface.
void registerConvolutions(GraphDialect &dialect);

} // namespace mlir::graph

#include "graph/Dialect/ConvolutionInterface.h.inc"

#endif // GRAPH_DIALECT_CONVOLUTION_H
