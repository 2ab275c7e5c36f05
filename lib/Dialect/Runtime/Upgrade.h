// The stored form of a routine and its options, in text and in bytecode.

#ifndef GRAPH_LIB_DIALECT_RUNTIME_UPGRADE_H
#define GRAPH_LIB_DIALECT_RUNTIME_UPGRADE_H

#include "Options.h"

namespace mlir::graph::rt {

/// A routine is stored by its name.
Attribute storeRoutine(MLIRContext *context, Routine routine);
LogicalResult loadRoutine(Routine &routine, Attribute stored,
                          ErrorEmitter emitError);

/// Every reader of options goes through `loadOptions`. It upgrades release
/// 0.1's, which are a dictionary of the descriptor's keys and values.
Attribute storeOptions(MLIRContext *context, Attribute options);
LogicalResult loadOptions(Attribute &options, Attribute stored,
                          ErrorEmitter emitError);

} // namespace mlir::graph::rt

#endif // GRAPH_LIB_DIALECT_RUNTIME_UPGRADE_H
