// How messages and host memory travel between ranks: by threads, by MPI, or by
// the caller.

#ifndef GRAPH_RUNTIME_RANKS_TRANSPORT_H
#define GRAPH_RUNTIME_RANKS_TRANSPORT_H

#include "graph_runtime.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace graph::runtime {

/// Rendezvous.cpp gives the fields their meaning.
struct Message {
  int64_t from = 0, kind = 0, number = 0;
  std::string key, text, payload;
};

/// A block of memory to send to, or to receive from, another rank.
struct Transfer {
  int64_t peer;
  std::byte *data;
  int64_t bytes;
};

struct Place {
  int64_t rank = 0, ranks = 1;
  /// Among the ranks of this machine.
  int64_t localRank = 0, localRanks = 1;
  /// The cores that those share.
  int64_t cores = 1;

  int64_t getCoresPerRank() const {
    return cores > localRanks ? cores / localRanks : 1;
  }
};

class GRAPH_API Transport {
public:
  virtual ~Transport();

  const Place &getPlace() const { return place; }

  /// Never waits. Messages from one rank to another arrive in order.
  virtual void post(int64_t to, Message message) = 0;
  /// The next message from any rank.
  virtual std::optional<Message> collect(bool wait) = 0;

  /// Returns once all transfers are done. The peers must be making the matching
  /// call; transfers between two ranks match in order.
  virtual void exchange(std::span<const Transfer> sends,
                        std::span<const Transfer> receives) = 0;

  /// Whether every rank must have left before one may be destroyed.
  virtual bool closesTogether() const { return false; }

  /// The rank's second channel, for the thread that moves started collectives.
  /// Nothing on one channel waits for the other. The rank's own thread may post
  /// on the lane, and make the two calls below.
  virtual std::unique_ptr<Transport> openLane() = 0;
  /// Makes this or the next `collect` return, though no message has come.
  virtual void interrupt() = 0;
  /// Whether the rank does nothing but wait for this lane.
  virtual void setAwaited(bool isAwaited) {}

protected:
  Place place;
};

std::vector<std::unique_ptr<Transport>> connectThreads(int64_t ranks);

} // namespace graph::runtime

/// In libgraph_runtime_mpi. It throws on failure.
extern "C" GRAPH_API graph::runtime::Transport *graphOpenMpiTransport();

#endif // GRAPH_RUNTIME_RANKS_TRANSPORT_H
