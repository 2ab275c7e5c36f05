// What a target provides: memory, kernel launches and library routines.

#ifndef GRAPH_RUNTIME_CORE_DEVICE_H
#define GRAPH_RUNTIME_CORE_DEVICE_H

#include "core/Descriptor.h"
#include "graph_runtime_calls.h"
#include "graph_runtime_gpu.h"

#include <functional>
#include <memory>
#include <span>

namespace graph::runtime {

class ForeignHost;

/// Of every block of device memory, and of every part of the scratch buffer.
constexpr int64_t alignment = 256;

constexpr int64_t roundUp(int64_t bytes, int64_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// A library call that is prepared once and run many times.
class GRAPH_API Routine {
public:
  virtual ~Routine();

  /// `scratch` has getScratchBytes() bytes, and keeps nothing between calls.
  virtual void run(void **buffers, std::byte *scratch) = 0;
  /// Whether `run` only queues work on the run's stream, and the same each
  /// time.
  virtual bool isReplayable() const { return false; }
  int64_t getScratchBytes() const { return scratchBytes; }

protected:
  /// Claims a part of the scratch buffer and returns its offset.
  int64_t reserveScratch(int64_t bytes) {
    int64_t offset = scratchBytes;
    scratchBytes += roundUp(bytes, alignment);
    return offset;
  }

private:
  int64_t scratchBytes = 0;
};

/// A row of a device's table of routines.
template <typename Prepare>
struct RoutineEntry {
  std::string_view name;
  Prepare *prepare;
};

/// The function that prepares `descriptor`'s routine, or null.
template <typename Prepare, size_t Size>
Prepare *findRoutine(const RoutineEntry<Prepare> (&table)[Size],
                     const Descriptor &descriptor) {
  for (const RoutineEntry<Prepare> &entry : table)
    if (entry.name == descriptor.getRoutine())
      return entry.prepare;
  return nullptr;
}

} // namespace graph::runtime

/// Each program owns one, and uses it from one thread at a time. Members throw
/// on failure. Work may be queued, but takes effect in order.
struct GRAPH_API GraphDevice {
  GraphDevice() = default;
  GraphDevice(const GraphDevice &) = delete;
  virtual ~GraphDevice();

  /// Whether kernels work on the host's memory.
  virtual bool isHost() const = 0;
  /// Whether a freed block may be handed out again as it is.
  virtual bool recyclesMemory() const { return true; }
  /// Whether working memory stays with the program between runs.
  virtual bool keepsMemory() const { return true; }
  /// Prepared routines hold only while this number stays the same.
  virtual int getConfiguration() const { return 0; }

  /// As in graph_runtime_gpu.h.
  virtual int getGpu() const { return -1; }
  virtual void allowTf32(bool products, bool convolutions) {}
  virtual void setAllocator(const GraphGpuAllocator &allocator) {}

  /// Returns null if there is not enough memory.
  virtual void *allocate(int64_t bytes) = 0;
  virtual void release(void *block, int64_t bytes) noexcept = 0;
  /// Host memory that kernels can write too, so that the host can read it
  /// without a copy or a wait.
  virtual std::shared_ptr<void> allocateShared(int64_t bytes);
  /// Either side may be host memory. A host source can be reused at once.
  virtual void copy(void *to, const void *from, int64_t bytes) = 0;

  /// Keeps the calling thread's later runs to this many cores.
  virtual void limitCores(int64_t cores) {}
  /// The cudaStream_t of the current run.
  virtual void *getStream() const { return nullptr; }

  /// Bracket one run of the program. The end follows a failed beginning too.
  virtual void beginRun(void *stream) {}
  virtual void endRun() {}
  /// Returns once all queued work is done.
  virtual void wait() {}
  /// Whether the caller is recording this run's work, which then never waits.
  virtual bool isCaptured() const { return false; }

  /// The sequence of graph.next_seed. It may be set outside a run.
  virtual void setSeed(uint64_t seed) { seedState = seed; }
  virtual uint64_t getSeed() { return seedState; }
  virtual void drawSeed(void *result);

  /// Queues a recording of an earlier run with these arguments, or returns
  /// false and queues nothing. To record one it may call `queue`, which says
  /// whether the program's calls succeeded.
  virtual bool replay(std::span<void *const> arguments,
                      const std::function<bool()> &queue) {
    return false;
  }

  /// By default, on the calling thread.
  virtual void launch(GraphKernel kernel, void **buffers,
                      const int64_t *parameters, int64_t tasks, int64_t work);
  /// With no tasks it only loads the kernel.
  virtual void launchPtx(const char *ptx, const char *name,
                         std::span<void *> buffers,
                         std::span<const int64_t> parameters, int64_t tasks);

  /// Returns null if the device has no routine of that name.
  virtual std::unique_ptr<graph::runtime::Routine>
  prepare(const graph::runtime::Descriptor &descriptor);

  /// Blocks are released through it, since the host may still be reading one.
  graph::runtime::ForeignHost *host = nullptr;

private:
  uint64_t seedState = 0;
};

#endif // GRAPH_RUNTIME_CORE_DEVICE_H
