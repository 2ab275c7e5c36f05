// Turns a check that failed in a kernel into the error of a run.

#include "core/Faults.h"

#include "core/Error.h"

#include <atomic>
#include <utility>

using namespace graph::runtime;

std::string graph::runtime::spellCheck(std::string_view place,
                                       std::string_view message,
                                       std::span<const int64_t> sizes) {
  // Earlier question marks belong to a user's text.
  std::string text(message);
  for (size_t at = text.size(); at-- > 0 && !sizes.empty();)
    if (text[at] == '?') {
      text.replace(at, 1, std::to_string(sizes.back()));
      sizes = sizes.first(sizes.size() - 1);
    }
  return text.insert(0, place);
}

GraphFault *Faults::getRecord() {
  if (!record) {
    record = std::static_pointer_cast<GraphFault>(
        device.allocateShared(sizeof(GraphFault)));
    *record = {};
  }
  return record.get();
}

void Faults::raise(const char *prefix) {
  if (!record ||
      !std::atomic_ref(record->message).load(std::memory_order_relaxed))
    return;
  // The rest of the record may not be written yet.
  device.wait();
  GraphFault fault = std::exchange(*record, {});
  fail(prefix, spellCheck(fault.place, fault.message,
                          std::span(fault.sizes).first(fault.numSizes)));
}

void Faults::discard() {
  if (!record)
    return;
  device.wait();
  *record = {};
}
