// A program's place in a job of ranks, as far as a run needs it. The layer
// above, ranks/, implements it.

#ifndef GRAPH_RUNTIME_CORE_MEMBERSHIP_H
#define GRAPH_RUNTIME_CORE_MEMBERSHIP_H

#include "core/Device.h"

#include <exception>

struct GraphCommunicator;

namespace graph::runtime {

class Membership {
public:
  virtual ~Membership() = default;

  virtual GraphCommunicator &getCommunicator() = 0;
  /// Returns null if `descriptor` names no routine of the ranks.
  virtual std::unique_ptr<Routine> prepare(const Descriptor &descriptor,
                                           GraphProgram &program) = 0;
  /// Leaves the other ranks of this machine their cores.
  virtual void shareCores(GraphDevice &device) = 0;
  /// Ends the collectives that a failed run has started.
  virtual void abandonRun(const std::exception_ptr &failure) = 0;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_MEMBERSHIP_H
