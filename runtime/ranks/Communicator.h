// All that one rank knows of its job.

#ifndef GRAPH_RUNTIME_RANKS_COMMUNICATOR_H
#define GRAPH_RUNTIME_RANKS_COMMUNICATOR_H

#include "core/Device.h"
#include "graph_runtime_ranks.h"
#include "ranks/StartedCollectives.h"
#include "ranks/StepProfile.h"

#include <sys/types.h>

namespace graph::runtime {

struct Traffic {
  std::string op;
  int64_t line = 0, column = 0;
  std::vector<int64_t> group;
  int64_t calls = 0, bytesReceived = 0;
};

} // namespace graph::runtime

struct GraphCommunicator {
public:
  explicit GraphCommunicator(
      std::unique_ptr<graph::runtime::Transport> transport);
  ~GraphCommunicator() { forgetInheritedLane(); }

  const graph::runtime::Place &getPlace() const {
    return rendezvous.getPlace();
  }
  graph::runtime::Rendezvous &getRendezvous() { return rendezvous; }
  /// The link for this device's memory, on its current stream.
  graph::runtime::Link &getLink(const GraphDevice &device);
  graph::runtime::Lane &getLane(const GraphDevice &device);

  void broadcast(int64_t root, void *data, int64_t bytes);
  void finish(const char *failure);

  /// Adds `call` to this step's record of the program's op number `op`.
  void count(int64_t op, const graph::runtime::Traffic &call);
  std::span<const GraphTraffic> getTraffic() const { return lastViews; }

  graph::runtime::StartedCollectives started;
  /// Of this step, and of the last that was finished.
  graph::runtime::StepProfile profile, lastProfile;

private:
  /// The child of a fork has no thread to use or to join.
  void forgetInheritedLane();

  graph::runtime::Rendezvous rendezvous;
  std::unique_ptr<graph::runtime::Link> hostLink, ncclLink;
  std::unique_ptr<graph::runtime::Lane> hostLane, ncclLane;
  pid_t processOfLane = 0;
  std::map<int64_t, graph::runtime::Traffic> traffic, lastTraffic;
  std::vector<GraphTraffic> lastViews;
};

#endif // GRAPH_RUNTIME_RANKS_COMMUNICATOR_H
