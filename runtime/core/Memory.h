// Owns and counts a program's device memory.

#ifndef GRAPH_RUNTIME_CORE_MEMORY_H
#define GRAPH_RUNTIME_CORE_MEMORY_H

#include "core/Foreign.h"
#include "core/FreeList.h"

#include <unordered_map>
#include <unordered_set>

namespace graph::runtime {

/// Device memory that is released with its owner.
class Block {
public:
  Block() = default;
  /// `purpose` names the block if there is no room for it.
  Block(GraphDevice &device, int64_t bytes, const char *purpose);

  std::byte *getData() const { return data.get(); }
  int64_t getBytes() const { return data ? data.get_deleter().bytes : 0; }

private:
  struct Release {
    GraphDevice *device;
    int64_t bytes;
    void operator()(std::byte *block) const {
      device->host->release(block, bytes);
    }
  };
  std::unique_ptr<std::byte, Release> data;
};

/// The arena, the scratch buffer and the pool of frames. Where the device keeps
/// them between runs, a run like the last one allocates nothing.
class WorkingMemory {
public:
  WorkingMemory(GraphDevice &device, int64_t arenaBytes)
      : device(device), arenaBytes(arenaBytes) {}

  std::byte *getArena();
  /// Grows the scratch buffer if need be, which loses its contents.
  std::byte *getScratch(int64_t bytes);

  void *allocateFrame(int64_t bytes);
  /// Lets a part of the arena or of a frame be freed as if it were a frame.
  void lend(void *room) { lent.insert(room); }
  void freeFrame(void *frame);
  /// In a rehearsal frames get no memory, but the pool's next size holds them.
  void beginRehearsal() { rehearses = true; }
  void endRehearsal() { forgetFrames(); }
  bool isRehearsing() const { return rehearses; }
  /// To the size that would have held all runs so far. No frame may be out.
  void growPool();
  /// Takes back every frame. Releases the pool if the run failed, and all three
  /// if the device keeps no memory.
  void endRun(bool failed);
  void release();

  int64_t getArenaBytes() const { return arenaBytes; }
  int64_t getPeakBytes() const { return peakBytes; }

private:
  /// A part of the pool, or a block of its own where the pool ends too early.
  struct Frame {
    int64_t offset, bytes;
    Block overflow;
  };

  void notePeak();
  void forgetFrames();

  GraphDevice &device;
  int64_t arenaBytes, overflowBytes = 0, peakBytes = 0;
  Block arena, scratch, pool;
  FreeList gaps;
  /// The size of a pool that would have held every run so far.
  int64_t wantedPoolBytes = 0;
  /// The largest that the scratch buffer has been.
  int64_t wantedScratchBytes = 0;
  std::unordered_map<void *, Frame> frames;
  bool rehearses = false;
  std::unordered_multiset<void *> lent;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CORE_MEMORY_H
