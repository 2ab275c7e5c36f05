// A simulated clock for each thread's work, which events read.

#ifndef GRAPH_TEST_CUDA_STANDIN_TIMELINE_H
#define GRAPH_TEST_CUDA_STANDIN_TIMELINE_H

#include <cuda_runtime_api.h>

#include <thread>

namespace standin {

struct Moment {
  std::thread::id thread;
  double milliseconds = 0;
};

/// Notes work of that length, and gives its end.
Moment spend(double milliseconds);
/// Ties the event to the end of this thread's work so far.
void stamp(cudaEvent_t event);
/// Whether some host has seen an event finish that follows `moment`.
bool isKnownToBePast(const Moment &moment);

} // namespace standin

#endif // GRAPH_TEST_CUDA_STANDIN_TIMELINE_H
