// A compiled image together with its device and all that it keeps between runs.

#ifndef GRAPH_RUNTIME_CORE_PROGRAM_H
#define GRAPH_RUNTIME_CORE_PROGRAM_H

#include "core/Faults.h"
#include "core/Membership.h"
#include "core/Memory.h"
#include "core/RoutineCache.h"
#include "core/UpdatedInputs.h"

#include <exception>
#include <list>
#include <map>
#include <mutex>
#include <optional>

struct GraphProgram {
public:
  GraphProgram(const GraphImage &image,
               std::unique_ptr<graph::runtime::Membership> membership);

  /// The program that this thread is running, or null.
  static GraphProgram *getRunning();

  const graph::runtime::Descriptor &getSignature() const { return signature; }
  int64_t getUpdatedInput(int64_t output) const { return updated.get(output); }
  int64_t getArenaBytes() const { return memory.getArenaBytes(); }
  int64_t getPeakBytes() const;
  uint64_t getSeed() const;
  void setSeed(uint64_t seed);
  int getGpu() const { return device->getGpu(); }
  int getConfiguration() const { return device->getConfiguration(); }
  /// Prepares the routine for that alone.
  int64_t measureScratch(const char *descriptor);
  /// No run may be queued.
  void releaseMemory();
  void allowTf32(bool products, bool convolutions);
  void setAllocator(const GraphGpuAllocator &allocator);

  void run(std::span<const GraphTensor> inputs,
           std::span<const GraphTensor> outputs, void *stream,
           GraphAllocator allocate, void *context);
  void wait();

  // The rest is for use during a run.

  /// Does `action` unless the run has failed, and keeps what it throws.
  /// Returns whether the run is still sound.
  template <typename Action>
  bool attempt(Action &&action) noexcept {
    try {
      if (!error)
        action();
    } catch (...) {
      error = std::current_exception();
    }
    return !error;
  }

  GraphDevice &getDevice() { return *device; }
  graph::runtime::WorkingMemory &getMemory() { return memory; }
  graph::runtime::Faults &getFaults() { return faults; }
  GraphCommunicator &getCommunicator() { return membership->getCommunicator(); }
  graph::runtime::ForeignHost &getHost() { return host; }

  /// Only prepares the routine if `buffers` is null.
  void call(const char *descriptor, void **buffers,
            std::span<const int64_t> sizes = {});
  const GraphTensor &getInput(int64_t index) const {
    return current.inputs[index];
  }
  /// Gets and checks the memory of an output of dynamic shape.
  void reserve(int64_t index, const int64_t *sizes);
  void deliver(int64_t index, void *buffer, const int64_t *sizes);
  void *getConstant(const void *data, int64_t bytes);

  /// Whether the run only prepares routines, allocates and checks sizes.
  bool isRehearsing() const { return memory.isRehearsing(); }

  /// The number of recursive calls that have not returned.
  int64_t callDepth = 0;
  /// Whether the host takes part in a run, beyond queueing the same work.
  bool needsHost = false;

private:
  void *placeOnDevice(const GraphTensor &tensor, size_t index, int64_t bytes);
  void followConfiguration();
  void checkCapturable() const;
  void execute();
  void rehearse();
  void callEntry();
  std::unique_ptr<graph::runtime::Routine> prepare(const char *text,
                                                   const int64_t *sizes);

  void (*entry)(void **buffers);
  graph::runtime::Descriptor signature;
  graph::runtime::UpdatedInputs updated{signature};
  // Declared before everything that holds its memory, so as to outlive that.
  std::unique_ptr<GraphDevice> device;
  graph::runtime::ForeignHost host{*device};
  graph::runtime::Faults faults{*device};
  graph::runtime::WorkingMemory memory;
  std::unique_ptr<graph::runtime::Membership> membership;

  struct {
    std::span<const GraphTensor> inputs, outputs;
    GraphAllocator allocate;
    void *context;
    /// Whether the host reads or frees a tensor once the run returns.
    bool mustWait;
    /// Whether some output has its input's memory.
    bool isInPlace;
  } current{};
  /// The outputs of dynamic shape that have their memory in this run.
  std::map<int64_t, GraphTensor> reserved;
  /// The inputs' sizes in the last rehearsal, while what that prepared holds.
  std::optional<std::vector<int64_t>> rehearsedSizes;

  graph::runtime::RoutineCache routines;
  int routinesConfiguration = 0;
  /// Whether a graph of the caller's may run what the routines own.
  bool areRoutinesCaptured = false;
  /// Such routines of earlier configurations.
  std::list<graph::runtime::RoutineCache> retiredRoutines;
  std::map<std::pair<const void *, int64_t>, graph::runtime::Block> constants;
  /// The device's copies of those inputs and outputs that it cannot use as they
  /// are.
  std::vector<graph::runtime::Block> staging;
  /// The entry's buffers, and then the scratch buffer, which a recording of a
  /// run depends on too.
  std::vector<void *> arguments;

  bool hasRunWhole = false;
  std::exception_ptr error;
  mutable std::mutex turn;
};

#endif // GRAPH_RUNTIME_CORE_PROGRAM_H
