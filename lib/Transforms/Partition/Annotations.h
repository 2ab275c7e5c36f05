// Reads and checks the strategies and layouts that the user wrote.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_ANNOTATIONS_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_ANNOTATIONS_H

#include "ShardingGraph.h"

namespace mlir::graph {

/// The layout that the user asked for one tensor.
struct Request {
  /// For diagnostics. The op may be a composite that has been expanded since.
  Location loc;
  OperationName opName;
  StringRef mark;
  std::string tensorName;

  TensorLayout layout;
  /// The operand that it is for, if it is on an op.
  unsigned operand = 0;
  /// It names the axis of chunks, which `layout` leaves out.
  bool isInterleaved = false;

  /// Starts "'op' op strategy ".
  InFlightDiagnostic error() const;
  /// Starts "... splits dimension 1 of operand 0 ".
  InFlightDiagnostic errorAbout(unsigned dim) const;
  /// Makes the layout divide the slot, where padding can.
  void pad(ShardingGraph &graph, Slot &slot) const;
  LogicalResult checkDivides(const Slot &slot) const;
};

using Requests = SmallVector<Request, 2>;

/// Reads marks for a stage of `devices` ranks.
class AnnotationReader {
public:
  AnnotationReader(ModuleOp module, int64_t devices)
      : module(module), devices(devices) {}

  LogicalResult checkMesh(Operation *op);
  /// The size of `interleaved_parallel` in the meshes checked, or 0.
  int64_t getChunks() const { return chunks; }
  /// From `graph.strategy` or `graph.in_layouts`.
  FailureOr<Requests> readOperands(Operation *op) const;
  /// From `graph.out_layouts`; `operand` is then the result's number.
  FailureOr<Requests> readResults(Operation *op) const;
  /// From the `graph.sharding` of a function's argument or result.
  FailureOr<Request> readEdge(Operation *function, std::string name, Type type,
                              ArrayAttr mark) const;

private:
  LogicalResult readLayout(Operation *op, Type type, ArrayAttr dims,
                           Request &request) const;
  FailureOr<Requests> readStrategy(Operation *op, ArrayAttr strategy) const;

  ModuleOp module;
  int64_t devices;
  int64_t chunks = 0;
};

/// The operands that a strategy of `count` entries is for. Lists of sizes,
/// scalars and the accumulator may be left out. If no choice has that many,
/// all the tensor operands.
SmallVector<unsigned> getAnnotatedOperands(Operation *op, size_t count);

/// A strategy's entries, with those of a tuple of operands in its place.
SmallVector<ArrayAttr> flattenStrategy(ArrayAttr strategy);

/// Splits the node's factors as the requests say.
LogicalResult pin(Node &node, const Requests &requests, ShardingGraph &graph);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_ANNOTATIONS_H
