// What ranks do over a step, measured or simulated, and its trace file.

#ifndef GRAPH_ANALYSIS_TIMELINE_H
#define GRAPH_ANALYSIS_TIMELINE_H

#include "mlir/IR/Location.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace mlir::graph {

/// What a collective carries, as `findRoles` tells it.
enum class Role : uint8_t { Other, Weights, Gradients };
constexpr Role allRoles[] = {Role::Other, Role::Weights, Role::Gradients};
StringRef getRoleName(Role role);

/// Seconds for each role.
struct TimeByRole {
  std::array<double, std::size(allRoles)> seconds{};

  double &operator[](Role role) { return seconds[size_t(role)]; }
  double operator[](Role role) const { return seconds[size_t(role)]; }
  double getTotal() const { return seconds[0] + seconds[1] + seconds[2]; }
};

/// One rank's figures for a step, or for a part of one.
struct Totals {
  double time = 0;
  double compute = 0;
  /// All that collectives take, and the part of it in which no kernel runs.
  TimeByRole communication, exposed;
  /// Without arguments and constants.
  int64_t peakBytes = 0;
  /// For which a pipeline's rank stands at its receives.
  double waiting = 0;
};

struct Timeline {
  enum class Kind : uint8_t {
    Kernel,
    /// A closed call or a region. The events of its body lie within it.
    Call,
    /// A collective during which the rank computes nothing.
    Blocking,
    /// The time for which a rank stands at a `graph.wait`.
    Wait,
    /// A started collective. Only these lie on the communication lane.
    Transfer,
  };

  struct Event {
    Kind kind = Kind::Kernel;
    /// Seconds since the step began.
    double begin = 0, end = 0;
    /// Any bytes; the trace replaces those that are not UTF-8.
    std::string name, location;
    Role role = Role::Other;
    int64_t bytesMoved = 0;
    int64_t rank = 0;
  };

  struct MemorySample {
    double time;
    int64_t bytes;
    int64_t rank = 0;
  };

  /// The share of the step in which a pipeline's ranks have nothing to do.
  double getBubble() const;

  std::vector<Event> events;
  std::vector<MemorySample> memory;
  Totals totals;
  bool isSimulated = false;
  int64_t devices = 1;
  /// Of a pipeline: each rank's first device, and its figures. `totals` is then
  /// of the rank that ends last, but for the highest peak.
  std::vector<std::pair<int64_t, Totals>> ranks;
};

StringRef getKindName(Timeline::Kind kind);

/// The location's outermost name and its place in a file, as far as it has
/// them.
std::string describeLocation(Location loc);

/// Writes the Trace Event Format that Perfetto and Chrome read: a process for
/// each rank, with a thread for each lane. The totals go under "otherData".
llvm::Error writeTrace(const Timeline &timeline, StringRef path);

} // namespace mlir::graph

#endif // GRAPH_ANALYSIS_TIMELINE_H
