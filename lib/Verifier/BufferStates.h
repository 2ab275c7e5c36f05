// What the buffers of a function hold at one point of its run.

#ifndef GRAPH_VERIFIER_BUFFERSTATES_H
#define GRAPH_VERIFIER_BUFFERSTATES_H

#include "mlir/IR/Operation.h"

#include <map>
#include <vector>

namespace mlir::graph::verifier {

struct Contents {
  /// The op that freed the buffer, or wrote another buffer over its bytes.
  Operation *spoiler = nullptr;
  bool isFreed = false;
  /// Whether it was the last to be written at its place in the frame.
  bool isResident = false;
  int64_t coveredBytes = 0;
  /// When it was last written as a whole.
  int64_t coveredAt = 0;
};

struct Buffer {
  Value value;
  /// The buffer of which it is a range of bytes, or its own number.
  size_t frame;
  int64_t offset;
  /// 1 if the size is dynamic.
  int64_t bytes;
  Contents contents;
};

/// Keeps a log of changes, so that a branch costs only what it touches.
/// Resident buffers never overlap.
class BufferStates {
public:
  struct Checkpoint {
    size_t numChanges, numBuffers;
  };
  /// How one path of control leaves the older buffers that it touches.
  using Outcome = std::map<size_t, Contents>;

  size_t add(Value value, int64_t bytes, std::optional<size_t> frame = {},
             int64_t offset = 0);
  const Buffer &operator[](size_t number) const { return buffers[number]; }

  /// Spoils the other buffers that overlap this one, if it is resident.
  void set(size_t number, const Contents &contents, Operation *writer);

  Checkpoint getCheckpoint() const { return {log.size(), buffers.size()}; }
  Outcome rollBack(Checkpoint checkpoint);
  /// Keeps what holds on both paths.
  void join(Outcome a, Outcome b, Operation *branch);

private:
  void assign(size_t number, const Contents &contents);

  std::vector<Buffer> buffers;
  /// By frame and offset.
  std::map<std::pair<size_t, int64_t>, size_t> residents;
  std::vector<std::pair<size_t, Contents>> log;
};

} // namespace mlir::graph::verifier

#endif // GRAPH_VERIFIER_BUFFERSTATES_H
