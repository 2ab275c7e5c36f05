// Finds accesses to one byte that nothing puts in order, whichever ran first.

#ifndef GRAPH_TEST_CUDA_STANDIN_PTX_RACES_H
#define GRAPH_TEST_CUDA_STANDIN_PTX_RACES_H

#include "Kernel.h"

namespace standin::ptx {

/// Who made an access, and between which barriers.
struct Accessor {
  static constexpr uint32_t nobody = 0, severalBlocks = ~0u;
  static constexpr uint32_t severalThreads = 2047;

  bool isUnorderedWith(Accessor later) const {
    return blockNumber != nobody &&
           (blockNumber != later.blockNumber ||
            (phase == later.phase && thread != later.thread));
  }

  /// Counts from 1.
  uint32_t blockNumber = nobody;
  uint32_t phase : 21 = 0;
  uint32_t thread : 11 = 0;
};

/// The latest accesses to one byte.
struct History {
  void noteRead(Accessor now) {
    if (writer.isUnorderedWith(now))
      reportRace(now, "reads", writer, "wrote");
    if (reader.isUnorderedWith(now)) {
      now.thread = Accessor::severalThreads;
      if (reader.blockNumber != now.blockNumber)
        now.blockNumber = Accessor::severalBlocks;
    }
    reader = now;
  }

  void noteWrite(Accessor now) {
    if (writer.isUnorderedWith(now))
      reportRace(now, "overwrites", writer, "wrote");
    if (reader.isUnorderedWith(now))
      reportRace(now, "overwrites", reader, "read");
    writer = now;
  }

  [[noreturn]] static void reportRace(Accessor now, const char *action,
                                      Accessor earlier,
                                      const char *earlierAction) {
    std::string other = earlier.thread == Accessor::severalThreads
                            ? "other threads"
                            : "thread " + std::to_string(earlier.thread);
    if (earlier.blockNumber != now.blockNumber)
      other = "another block";
    fail("race: thread ", unsigned{now.thread}, " ", action, " what ", other,
         " ", earlierAction, ", with no barrier between");
  }

  Accessor writer, reader;
};

} // namespace standin::ptx

#endif // GRAPH_TEST_CUDA_STANDIN_PTX_RACES_H
