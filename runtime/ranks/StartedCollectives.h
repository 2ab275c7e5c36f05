// The collectives that a run has started and not yet waited for.

#ifndef GRAPH_RUNTIME_RANKS_STARTEDCOLLECTIVES_H
#define GRAPH_RUNTIME_RANKS_STARTEDCOLLECTIVES_H

#include "graph_runtime_ranks.h"
#include "ranks/Lane.h"

#include <list>

namespace graph::runtime {

class TensorCollective;

class StartedCollectives {
public:
  void start(GraphProgram &program,
             std::shared_ptr<TensorCollective> collective, void *in, void *out);
  /// For the latest start of the program's op number `op`.
  void wait(GraphProgram &program, int64_t op);
  /// Ends a run that has failed.
  void abandon(const std::exception_ptr &failure);

private:
  /// A frame of the program. Collectives take turns, so they share it.
  struct Scratch {
    void *data;
    int64_t bytes;
  };

  struct Entry {
    /// The program may drop its own routine meanwhile.
    std::shared_ptr<TensorCollective> collective;
    std::shared_ptr<Scratch> scratch;
    Lane::Ticket ticket;
    GraphSpan span;
  };

  Lane *lane = nullptr;
  std::list<Entry> entries;
  std::weak_ptr<Scratch> newestScratch;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_RANKS_STARTEDCOLLECTIVES_H
