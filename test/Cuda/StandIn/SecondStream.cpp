// Stands in for the stream of started collectives, and for events.

#include "SecondStream.h"

#include "View.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

using namespace standin;

namespace {
struct Withheld {
  /// The number of the first event that follows it.
  int64_t event;
  char *place;
  std::string bytes;
};

struct SecondStream {
  /// Whether it has waited for another stream since its last event.
  bool hasWaited = false;
  int64_t events = 0;
  /// The first event after its last NCCL op, and the last one that was awaited.
  int64_t afterCollectives = 0, awaited = 0;
  std::vector<std::span<char>> written;
  std::deque<Withheld> withheld;
  /// The number of each of its events, or 0 for one of another stream.
  std::map<cudaEvent_t, int64_t> recorded;

  void release(int64_t event) {
    awaited = std::max(awaited, event);
    for (; !withheld.empty() && withheld.front().event <= event;
         withheld.pop_front())
      withheld.front().bytes.copy(withheld.front().place, std::string::npos);
  }
};
} // namespace

static char handle;
static const auto secondStream = reinterpret_cast<cudaStream_t>(&handle);
/// Each rank has a thread.
static thread_local SecondStream state;

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags,
                                         int) {
  require(flags == cudaStreamNonBlocking,
          "a second stream does not wait for the default one");
  *stream = secondStream;
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
  static std::atomic<uintptr_t> count = 0;
  *event = reinterpret_cast<cudaEvent_t>(++count);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

void second::noteWork(cudaStream_t stream, void *written, size_t bytes) {
  if (stream != secondStream)
    return;
  require(state.hasWaited, "a started collective waits for its operand");
  state.written.emplace_back(static_cast<char *>(written), bytes);
}

void second::noteCollective(cudaStream_t stream) {
  if (stream == secondStream)
    state.afterCollectives = state.events + 1;
  else
    require(state.awaited >= state.afterCollectives,
            "a GPU runs NCCL's ops in one order");
}

void second::record(cudaEvent_t event, cudaStream_t stream) {
  state.recorded[event] = stream == secondStream ? ++state.events : 0;
  if (stream != secondStream)
    return;
  for (std::span<char> place : state.written)
    state.withheld.push_back(
        {state.events, place.data(), {place.begin(), place.end()}});
  for (std::span<char> place : state.written)
    std::fill(place.begin(), place.end(), '\xFF');
  state.written.clear();
  state.hasWaited = false;
}

void second::wait(cudaStream_t stream, cudaEvent_t event) {
  // Taken out, so that a record from an earlier start counts for nothing.
  auto found = state.recorded.extract(event);
  if (found && stream == secondStream)
    state.hasWaited |= found.mapped() == 0;
  else if (found)
    state.release(found.mapped());
}

void second::synchronize(cudaStream_t stream) {
  if (stream == secondStream)
    state.release(state.events);
}
