// Keeps the remarks of this project's passes for a report.

#include "graph/Transforms/Journal.h"

#include "mlir/IR/Dialect.h"
#include "mlir/IR/DialectInterface.h"

#include <mutex>

using namespace mlir;
using namespace mlir::graph;

namespace {

/// An interface lives in its dialect, so each context has a list of its own.
struct OpenJournals : DialectInterface::Base<OpenJournals> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OpenJournals)
  explicit OpenJournals(Dialect *dialect) : Base(dialect) {}

  /// Passes on nested modules run in parallel.
  std::mutex mutex;
  std::vector<std::weak_ptr<Journal>> journals;
};

} // namespace

static OpenJournals *findOpenJournals(MLIRContext *context) {
  Dialect *dialect = context->getLoadedDialect("graph");
  return dialect ? dialect->getRegisteredInterface<OpenJournals>() : nullptr;
}

std::shared_ptr<Journal> graph::openJournal(MLIRContext *context) {
  OpenJournals *open = findOpenJournals(context);
  if (!open)
    open = &context->getLoadedDialect("graph")->addInterface<OpenJournals>();
  auto journal = std::make_shared<Journal>();
  std::lock_guard lock(open->mutex);
  std::erase_if(open->journals, [](auto &old) { return old.expired(); });
  open->journals.push_back(journal);
  return journal;
}

Journal graph::takeEntries(MLIRContext *context, Journal &journal) {
  std::lock_guard lock(findOpenJournals(context)->mutex);
  return std::exchange(journal, {});
}

void graph::addToJournals(MLIRContext *context,
                          function_ref<JournalEntry()> makeEntry) {
  OpenJournals *open = findOpenJournals(context);
  if (!open)
    return;
  std::lock_guard lock(open->mutex);
  for (const std::weak_ptr<Journal> &weak : open->journals)
    if (std::shared_ptr<Journal> journal = weak.lock())
      journal->push_back(makeEntry());
}
