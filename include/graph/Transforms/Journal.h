// Keeps the remarks of this project's passes for a report.
//
// MLIR's remark engine cannot serve: a context has only one, which belongs to
// the host and drops whatever the user's filter does not name.

#ifndef GRAPH_TRANSFORMS_JOURNAL_H
#define GRAPH_TRANSFORMS_JOURNAL_H

#include "mlir/IR/Location.h"

#include <memory>
#include <string>
#include <vector>

namespace mlir::graph {

struct JournalEntry {
  /// Whether the rewrite was made or declined.
  bool isMade;
  Location loc;
  std::string pass, function, name, reason;
  /// What the bytes are, such as "BytesSaved".
  StringLiteral metric;
  int64_t bytes;
};

using Journal = std::vector<JournalEntry>;

/// A journal that gets the context's remarks for as long as it lives. The graph
/// dialect must be loaded, and no pass may be running.
std::shared_ptr<Journal> openJournal(MLIRContext *context);

/// Empties an open journal, and gives what it held.
Journal takeEntries(MLIRContext *context, Journal &journal);

/// Calls `makeEntry` only if a journal is open.
void addToJournals(MLIRContext *context,
                   function_ref<JournalEntry()> makeEntry);

} // namespace mlir::graph

#endif // GRAPH_TRANSFORMS_JOURNAL_H
