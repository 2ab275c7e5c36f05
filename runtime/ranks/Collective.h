// What the routines of the collective ops share.

#ifndef GRAPH_RUNTIME_RANKS_COLLECTIVE_H
#define GRAPH_RUNTIME_RANKS_COLLECTIVE_H

#include "ranks/Communicator.h"

namespace graph::runtime {

/// A routine in which `groups`, rows of `group_size` ranks, take part.
class Collective : public Routine {
public:
  /// The op's number in its program.
  int64_t getNumber() const { return number; }

protected:
  /// Which ranks meet.
  enum class Members {
    /// Those of this rank's row.
    Row,
    /// All that are named. Each row is a source and a target.
    All,
    /// Those of the row in which this rank is the source, or the target.
    AsSource,
    AsTarget
  };

  /// Fails if this rank is not a member, unless the members are `All`.
  Collective(const Descriptor &descriptor, GraphProgram &program,
             Members members);

  Link &getLink() { return communicator.getLink(device); }
  std::string meet(std::string contribution = {}) {
    return communicator.getRendezvous().meet(operation, group.ranks,
                                             std::move(contribution));
  }
  void countCall(int64_t bytesReceived);

  GraphCommunicator &communicator;
  GraphDevice &device;
  /// The whole attribute, row after row.
  std::vector<int64_t> rows;
  /// Empty if this rank takes no part.
  Group group;
  Operation operation;

private:
  int64_t number;
  Traffic traffic;
};

/// One whose input's type alone decides what moves, so that it can be started.
class TensorCollective : public Collective {
public:
  void run(void **buffers, std::byte *scratch) override;
  Lane::Ticket start(Lane &lane, Lane::Move move) const {
    return lane.start(operation, group.ranks, std::move(move));
  }

  /// For members that have met. It may run on another thread.
  virtual void move(Link &link, std::byte *in, std::byte *out,
                    std::byte *scratch) const = 0;
  void countCall();

protected:
  using Collective::Collective;

  virtual int64_t getBytesReceived() const = 0;
};

/// Some slices of a dense tensor along one axis.
struct TensorSlice {
  /// The whole tensor.
  explicit TensorSlice(const TensorType &type)
      : rowBytes(type.bytes), stride(type.bytes) {}
  TensorSlice(const TensorType &type, int64_t axis, int64_t first,
              int64_t slices);
  /// One of `count` equal blocks.
  static TensorSlice getBlock(const TensorType &type, int64_t axis,
                              int64_t index, int64_t count);

  int64_t getBytes() const { return rowBytes * rows; }
  bool isDense() const { return rows == 1 || rowBytes == stride; }
  /// Copy the part out of its tensor to dense memory, and back.
  void pack(Link &link, std::byte *tensor, std::byte *dense) const;
  void unpack(Link &link, std::byte *dense, std::byte *tensor) const;

  int64_t offset = 0, rowBytes, stride, rows = 1;
};

/// Each returns null if `descriptor` names a routine that is not its own.
std::unique_ptr<TensorCollective> prepareShuffle(const Descriptor &descriptor,
                                                 GraphProgram &program);
std::unique_ptr<Routine> prepareCollective(const Descriptor &descriptor,
                                           GraphProgram &program);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_RANKS_COLLECTIVE_H
