// Keeps machine code on disk between processes.

#ifndef GRAPH_EXECUTION_COMPILECACHE_H
#define GRAPH_EXECUTION_COMPILECACHE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Error.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace mlir::graph {

/// For each remark: "pass", "kind", "name", "location" and its own arguments.
using RemarkLog = std::vector<std::map<std::string, std::string>>;

/// A folder of object files. Trouble with it is never more than a warning.
class CompileCache {
public:
  using Warn = std::function<void(const std::string &)>;
  using Compile = function_ref<FailureOr<SmallString<0>>()>;

  /// `place` is a folder or "off". If it is empty, GRAPH_CACHE decides, and
  /// then the user's cache folder. Fails if GRAPH_CACHE_MIB is no size.
  static llvm::Expected<CompileCache> open(StringRef place, Warn warn);

  /// The remarks that a compilation adds to `log` are kept with its code, and a
  /// hit adds them again.
  void keepRemarks(RemarkLog &log) { remarks = &log; }
  RemarkLog *getRemarks() const { return remarks; }

  /// What `compile` makes of `module`. `options` must spell out all else that
  /// the caller lets it depend on.
  FailureOr<SmallString<0>> getOrCompile(ModuleOp module, StringRef options,
                                         Compile compile);

  bool hasHit() const { return hit; }

private:
  struct Entry {
    RemarkLog remarks;
    SmallString<0> object;
  };

  std::string getPath(StringRef key) const;
  llvm::Expected<Entry> read(StringRef key) const;
  std::error_code write(StringRef key, const Entry &entry) const;
  /// Removes the least recently used files until `incoming` more bytes fit.
  void makeRoom(uint64_t incoming) const;

  /// Empty if the cache is off.
  std::string folder;
  uint64_t maxBytes = uint64_t(1) << 30;
  Warn warn;
  RemarkLog *remarks = nullptr;
  bool hit = false;
};

} // namespace mlir::graph

#endif // GRAPH_EXECUTION_COMPILECACHE_H
