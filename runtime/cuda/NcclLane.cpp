// The lane of CUDA memory: a second stream, tied to the first by events.

#include "cuda/Status.h"
#include "ranks/Lane.h"

#include <map>

using namespace graph::runtime;

namespace {
/// It shares the link of the blocking ops, which keeps one order among all.
class NcclLane final : public Lane {
public:
  NcclLane(Rendezvous &rendezvous, Link &link)
      : rendezvous(rendezvous), link(link), computed(createEvent()) {
    cudaStream_t created = nullptr;
    // Ahead of the rank's kernels, as the partners' devices wait for it.
    GRAPH_CHECKED(cudaStreamCreateWithPriority, &created, cudaStreamNonBlocking,
                  /*priority=*/-1);
    stream.reset(created);
  }

  void setStream(void *current) override {
    compute = static_cast<cudaStream_t>(current);
  }

  /// The hosts meet at once: NCCL cannot take an op back, and the device has
  /// queued work meanwhile.
  Ticket start(const Operation &op, std::span<const int64_t> members,
               Move move) override {
    if (!members.empty())
      rendezvous.meet(op, members);
    GRAPH_CHECKED(cudaEventRecord, computed.get(), compute);
    GRAPH_CHECKED(cudaStreamWaitEvent, stream.get(), computed.get(), 0);
    link.setStream(stream.get());
    link.inTurn([&] { move(link); });
    if (spares.empty())
      spares.push_back(createEvent());
    Event &arrived = arrivals[nextTicket] = std::move(spares.back());
    spares.pop_back();
    GRAPH_CHECKED(cudaEventRecord, arrived.get(), stream.get());
    return nextTicket++;
  }

  void wait(Ticket ticket) override {
    spares.push_back(std::move(arrivals.extract(ticket).mapped()));
    GRAPH_CHECKED(cudaStreamWaitEvent, compute, spares.back().get(), 0);
  }

  /// All members have queued each op that was started.
  void abandon(const char *failure) override {
    arrivals.clear();
    GRAPH_CHECKED(cudaStreamSynchronize, stream.get());
  }

private:
  Rendezvous &rendezvous;
  Link &link;
  cudaStream_t compute = nullptr;
  Owned<cudaStream_t, cudaStreamDestroy> stream;
  Event computed;
  std::map<Ticket, Event> arrivals;
  std::vector<Event> spares;
  Ticket nextTicket = 0;
};
} // namespace

Lane *graphOpenNcclLane(Rendezvous *rendezvous, Link *link) {
  return new NcclLane(*rendezvous, *link);
}
