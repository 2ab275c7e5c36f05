// Where started collectives move their data while their rank computes.

#ifndef GRAPH_RUNTIME_RANKS_LANE_H
#define GRAPH_RUNTIME_RANKS_LANE_H

#include "ranks/Link.h"

#include <functional>

namespace graph::runtime {

/// Started collectives take turns on it. On the host, blocking ones use a link
/// of their own, and never queue behind them.
class GRAPH_API Lane {
public:
  /// Collectives are numbered in the order of their starts.
  using Ticket = int64_t;
  using Move = std::function<void(Link &)>;

  virtual ~Lane();

  /// The stream on which the rank computes.
  virtual void setStream(void *stream) {}

  /// `move` runs once all `members` have started the op, and sees all that the
  /// rank has computed so far. `op` must stay until it is waited for.
  virtual Ticket start(const Operation &op, std::span<const int64_t> members,
                       Move move) = 0;
  /// What the rank does from here on sees the op's result.
  virtual void wait(Ticket ticket) = 0;
  /// After a failure: completes the ops that partners may be in, and drops the
  /// others. The rank's memory is then its own again.
  virtual void abandon(const char *failure) = 0;
};

std::unique_ptr<Lane> createThreadLane(Rendezvous &rendezvous);

} // namespace graph::runtime

// In libgraph_runtime_nccl. It throws on failure.
extern "C" GRAPH_API graph::runtime::Lane *
graphOpenNcclLane(graph::runtime::Rendezvous *, graph::runtime::Link *);

#endif // GRAPH_RUNTIME_RANKS_LANE_H
