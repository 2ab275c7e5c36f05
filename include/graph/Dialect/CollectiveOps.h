// The collective ops, and the groups of ranks that they name.

#ifndef GRAPH_DIALECT_COLLECTIVEOPS_H
#define GRAPH_DIALECT_COLLECTIVEOPS_H

#include "graph/Dialect/GraphOps.h"

namespace mlir::graph {

/// Ranks are below this, whether or not the module has a device count.
constexpr int64_t maxDevices = 1 << 20;

/// What every collective writes, so that none passes another.
struct CommunicationResource
    : SideEffects::Resource::Base<CommunicationResource> {
  StringRef getName() final { return "graph.communication"; }
};

/// The `groups` attribute whose rows, `groupSize` long, are `ranks`.
DenseIntElementsAttr getGroupsAttr(MLIRContext *context,
                                   ArrayRef<int64_t> ranks, int64_t groupSize);

inline DenseIntElementsAttr getGroupOfAll(MLIRContext *context, int64_t ranks) {
  return getGroupsAttr(context, llvm::to_vector(llvm::seq(ranks)), ranks);
}

inline int64_t getGroupSize(DenseIntElementsAttr groups) {
  return groups.getType().getDimSize(1);
}

/// The device count of the module that holds `op`, or that `op` is.
std::optional<int64_t> getDeviceCount(Operation *op);

/// Checks that, within `root`, each started collective is read by one wait in
/// its block and by nothing else, and that each wait reads a started one.
LogicalResult verifyWaits(Operation *root);

void registerCollectiveOps(GraphDialect &dialect);

} // namespace mlir::graph

#include "graph/Dialect/CollectiveInterfaces.h.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/CollectiveOps.h.inc"

#endif // GRAPH_DIALECT_COLLECTIVEOPS_H
