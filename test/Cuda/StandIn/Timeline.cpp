// A simulated clock for each thread's work, which events read.

#include "Timeline.h"

#include "Capture.h"
#include "View.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

using namespace standin;

namespace {
struct Stamp {
  Moment moment;
  bool wasAskedFor = false;
};

struct Clocks {
  std::mutex mutex;
  std::map<std::thread::id, double> queued, finished;
  std::map<cudaEvent_t, Stamp> stamps;

  void finish(const Moment &moment) {
    double &known = finished[moment.thread];
    known = std::max(known, moment.milliseconds);
  }
};
} // namespace

/// Never destroyed, because programs may be.
static Clocks &clocks = *new Clocks;

Moment standin::spend(double milliseconds) {
  std::lock_guard lock(clocks.mutex);
  std::thread::id thread = std::this_thread::get_id();
  return {thread, clocks.queued[thread] += milliseconds};
}

void standin::stamp(cudaEvent_t event) {
  Moment now = spend(0);
  std::lock_guard lock(clocks.mutex);
  clocks.stamps[event] = {now};
}

bool standin::isKnownToBePast(const Moment &moment) {
  std::lock_guard lock(clocks.mutex);
  return clocks.finished[moment.thread] >= moment.milliseconds;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  forbidInStrictCapture("wait for an event");
  if (isAsked("waits"))
    trace("wait");
  std::lock_guard lock(clocks.mutex);
  clocks.finish(clocks.stamps[event].moment);
  return cudaSuccess;
}

/// The first answer is always no.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  std::lock_guard lock(clocks.mutex);
  Stamp &known = clocks.stamps[event];
  if (!std::exchange(known.wasAskedFor, true))
    return cudaErrorNotReady;
  clocks.finish(known.moment);
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start,
                                 cudaEvent_t end) {
  trace("search");
  std::unique_lock lock(clocks.mutex);
  Moment first = clocks.stamps[start].moment, last = clocks.stamps[end].moment;
  lock.unlock();
  require(isKnownToBePast(last), "only finished work is timed");
  *milliseconds = static_cast<float>(last.milliseconds - first.milliseconds);
  return cudaSuccess;
}
