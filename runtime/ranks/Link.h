// Moves and reduces device memory among ranks that have met.

#ifndef GRAPH_RUNTIME_RANKS_LINK_H
#define GRAPH_RUNTIME_RANKS_LINK_H

#include "ranks/Rendezvous.h"

#include <functional>

namespace graph::runtime {

enum class Combiner { Sum, Max, Min };

/// The ranks that take part in an op.
struct Group {
  std::vector<int64_t> ranks;
  /// This rank's place in `ranks`.
  int64_t position = 0;

  int64_t size() const { return std::ssize(ranks); }
};

struct Reduction {
  GraphElementType element;
  Combiner combiner;
  /// The elements of each rank's input.
  int64_t count;
  /// Whether a rank keeps only the block at its position.
  bool scatters;

  /// The ranks share the work: each combines the elements from its own start
  /// to that of the next.
  int64_t getStart(int64_t position, int64_t ranks) const {
    return count / ranks * position + std::min(position, count % ranks);
  }
  /// For the others' terms of a rank's share.
  int64_t getScratchBytes(int64_t ranks) const {
    return getStart(1, ranks) * (ranks - 1) * graphElementTypeBytes(element);
  }
};

/// Rows of memory that lie `stride` bytes apart.
struct Rows {
  std::byte *data;
  int64_t stride;
};

/// Work may be queued on the stream, but takes effect in order.
class GRAPH_API Link {
public:
  virtual ~Link();

  virtual void setStream(void *stream) {}
  /// Does `work`, which uses the link, as one step in the order of all the
  /// link's transfers, whatever their streams.
  virtual void inTurn(const std::function<void()> &work) { work(); }

  virtual void fillZeros(std::byte *data, int64_t bytes) = 0;
  virtual void copyRows(Rows to, Rows from, int64_t rowBytes, int64_t rows) = 0;

  /// Each transfer's peer is a position in the group other than this rank's.
  virtual void exchange(const Group &group, std::span<const Transfer> sends,
                        std::span<const Transfer> receives) = 0;
  virtual void reduce(const Group &group, const Reduction &reduction,
                      std::byte *in, std::byte *out, std::byte *scratch) = 0;
};

std::unique_ptr<Link> createHostLink(Transport &transport);

} // namespace graph::runtime

// In libgraph_runtime_nccl. Both throw on failure.
extern "C" GRAPH_API void graphSelectNcclGpu(const graph::runtime::Place *);
extern "C" GRAPH_API graph::runtime::Link *
graphOpenNcclLink(graph::runtime::Rendezvous *);

#endif // GRAPH_RUNTIME_RANKS_LINK_H
