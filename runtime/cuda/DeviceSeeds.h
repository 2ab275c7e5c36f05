// The sequence of graph.next_seed, kept and advanced on the GPU.

#ifndef GRAPH_RUNTIME_CUDA_DEVICESEEDS_H
#define GRAPH_RUNTIME_CUDA_DEVICESEEDS_H

#include "core/Device.h"

#include <optional>

namespace graph::runtime {

/// A draw is one kernel on fixed addresses, so each launch of a graph that
/// holds it gets the next number.
class DeviceSeeds {
public:
  explicit DeviceSeeds(GraphDevice &device) : device(device) {}

  void restart(uint64_t seed) { pending = seed; }

  // The rest is for use during a run.

  /// Queues the last restart, if the GPU has yet to hear of it.
  void flush();
  void draw(void *result);
  /// Waits for the GPU.
  uint64_t read();

private:
  GraphDevice &device;
  /// Made at the first draw, and released with the device.
  void *state = nullptr;
  std::optional<uint64_t> pending = 0;
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_DEVICESEEDS_H
