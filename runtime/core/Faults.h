// Turns a check that failed in a kernel into the error of a run.

#ifndef GRAPH_RUNTIME_CORE_FAULTS_H
#define GRAPH_RUNTIME_CORE_FAULTS_H

#include "core/Device.h"

#include <string>

namespace graph::runtime {

/// The place, then the message with `sizes` for its last question marks.
std::string spellCheck(std::string_view place, std::string_view message,
                       std::span<const int64_t> sizes);

/// Owns a program's GraphFault.
class Faults {
public:
  explicit Faults(GraphDevice &device) : device(device) {}

  /// Made on first use, since most of a program's kernels check nothing.
  GraphFault *getRecord();
  /// Throws what the kernels that have run so far recorded, and forgets it. It
  /// waits for the device only then.
  void raise(const char *prefix = "");
  /// Forgets whatever the queued kernels have recorded or will.
  void discard();

private:
  GraphDevice &device;
  std::shared_ptr<GraphFault> record;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_FAULTS_H
