// Binds prims to the primitives that are registered in Python.

#ifndef GRAPH_TRANSFORMS_COMPOSITES_PRIMBINDER_H
#define GRAPH_TRANSFORMS_COMPOSITES_PRIMBINDER_H

#include "graph/Dialect/Composites/Spelling.h"
#include "mlir/IR/DialectInterface.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"

namespace mlir::graph {

class PrimOp;

/// A Python host adds one to the graph dialect of each context that it makes.
class LiveRegistry : public DialectInterface::Base<LiveRegistry> {
public:
  explicit LiveRegistry(Dialect *dialect) : Base(dialect) {}

  /// What graph_opt.write_registry would write now.
  virtual llvm::Expected<std::string> describe() const = 0;

  /// Compares `results` with what the primitive's shape inference gives.
  virtual llvm::Error checkTypes(StringRef name, StringRef attributes,
                                 TypeRange operands,
                                 TypeRange results) const = 0;
};

class PrimBinder {
public:
  /// Reads the registry at `path`. Without a path it takes the context's live
  /// registry, or else an empty one. Errors are reported at `loc`.
  static FailureOr<PrimBinder> create(Location loc, StringRef path,
                                      bool overrideNative = false);

  /// Whether `prim` is neither bound nor left to a native definition.
  bool needsBinding(PrimOp prim) const;

  /// Binds every prim that needs it in `root`, which is a prim or has a body,
  /// or else binds none and returns the reason. It follows no call. A prim that
  /// is registered but misused also gets a warning.
  llvm::Error bind(Operation *root) const;

private:
  struct Primitive {
    std::vector<std::string> required;
    bool hasSideEffects = false;
  };

  llvm::Error readRegistry(StringRef text);
  llvm::Error checkAttributes(PrimOp prim, const Primitive &primitive) const;
  llvm::Error checkTypes(PrimOp prim) const;

  llvm::StringMap<Primitive> primitives;
  const LiveRegistry *live = nullptr;
  /// Absent if native definitions are overridden.
  std::optional<Spellings> native;
};

} // namespace mlir::graph

MLIR_DECLARE_EXPLICIT_TYPE_ID(mlir::graph::LiveRegistry)

#endif // GRAPH_TRANSFORMS_COMPOSITES_PRIMBINDER_H
