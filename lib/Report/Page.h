// Writes a report as one HTML page that needs no other file.

#ifndef GRAPH_REPORT_PAGE_H
#define GRAPH_REPORT_PAGE_H

#include "graph/Analysis/Machine.h"
#include "graph/Analysis/Profile.h"
#include "graph/Analysis/Timeline.h"
#include "graph/Transforms/Journal.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::graph {

struct Report {
  std::string entry;
  Machine machine;
  std::optional<Timeline> timeline;
  std::optional<Profile> profile;
  ArrayRef<JournalEntry> remarks;
  /// The names of the model's parameters, buffers and inputs.
  llvm::StringSet<> tensorNames;
  /// What the page says in place of a part that it lacks.
  std::string timelineNotice, remarksNotice;
};

void writePage(const Report &report, raw_ostream &out);

} // namespace mlir::graph

#endif // GRAPH_REPORT_PAGE_H
