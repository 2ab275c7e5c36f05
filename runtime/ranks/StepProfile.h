// What a rank spends a step's time on.

#ifndef GRAPH_RUNTIME_RANKS_STEPPROFILE_H
#define GRAPH_RUNTIME_RANKS_STEPPROFILE_H

#include "graph_runtime_ranks.h"

#include <chrono>
#include <vector>

namespace graph::runtime {

struct StepProfile {
  static constexpr int64_t noLabel = -1;

  static double now() {
    using namespace std::chrono;
    return duration<double>(steady_clock::now().time_since_epoch()).count();
  }

  /// Its lifetime counts as blocked.
  class Blocked {
  public:
    explicit Blocked(StepProfile &profile) : profile(profile) {}
    Blocked(const Blocked &) = delete;
    ~Blocked() { profile.blockedSeconds += now() - begin; }

  private:
    StepProfile &profile;
    double begin = now();
  };

  /// Ends the open span, and opens one for `label`.
  void mark(int64_t label) {
    open.end = now();
    if (open.label != noLabel)
      spans.push_back(open);
    open = {label, /*isTransfer=*/0, open.end};
  }

  double blockedSeconds = 0;
  /// Only a program that is compiled for tracing has any.
  std::vector<GraphSpan> spans;
  GraphSpan open{noLabel};
};

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_RANKS_STEPPROFILE_H
