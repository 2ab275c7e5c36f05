// Reports the rewrites that a pass makes or declines.

#include "graph/Transforms/Remarks.h"

#include "graph/Transforms/Journal.h"

using namespace mlir;

void graph::Remarks::emit(Kind kind, Location loc, StringRef name,
                          const Twine &reason, StringLiteral key,
                          int64_t bytes) const {
  if (held) {
    held->emplace_back(
        [=, now = *this, name = name.str(), reason = reason.str()]() mutable {
          now.held = nullptr;
          now.emit(kind, loc, name, reason, key, bytes);
        });
    return;
  }
  if (remark::detail::InFlightRemark made = kind(
          loc,
          remark::RemarkOpts::name(name).category(pass).function(function)))
    made << remark::reason("{0}", reason.str()) << remark::metric(key, bytes);
  addToJournals(loc.getContext(), [&] {
    return JournalEntry{
        kind == remark::passed, loc, pass.str(), function.str(), name.str(),
        reason.str(),           key, bytes};
  });
}
