// What --profile measures and prints.

#include "Profiling.h"

#include "graph_runtime_state.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/FormatVariadic.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::graph;

constexpr const char *productProbe = R"mlir(
!matrix = tensor<{0}x{0}x{1}>
graph.func @main(%a: !matrix) -> !matrix {{
  %product = graph.matmul %a, %a : (!matrix, !matrix) -> !matrix
  graph.return %product : !matrix
})mlir";

constexpr const char *streamProbe = R"mlir(
!vector = tensor<{0}xf32>
graph.func @main(%v: !vector) -> !vector {{
  %larger = graph.relu %v : !vector
  graph.return %larger : !vector
})mlir";

/// Null unless a program of the cpu target has been loaded.
template <typename Function>
static Function *findInCpuRuntime(const char *name) {
  void *library = dlopen("libgraph_runtime_cpu.so", RTLD_NOW | RTLD_NOLOAD);
  return library ? reinterpret_cast<Function *>(dlsym(library, name)) : nullptr;
}

/// A processor's loops of bare instructions beat any program, unless it has
/// matrix units. For those, and on a GPU, a large op stands in for the limit.
FailureOr<Profile::Limits> graph::measureLimits(MLIRContext &context,
                                                Target target,
                                                ArrayRef<std::string> elements,
                                                TracedRun run) {
  auto measure = [&](const std::string &text, double work, double &rate) {
    auto module = parseSourceString<ModuleOp>(text, &context);
    Tracer tracer(*module);
    FailureOr<std::vector<RankTimes>> times = run(tracer);
    if (succeeded(times)) {
      Tracer::Work seconds = tracer.getWork(*times);
      rate = std::max(rate, work / (seconds.products + seconds.others));
    }
    return LogicalResult(times);
  };
  int64_t side = target == Target::Cuda ? 8192 : 1024, length = 32 << 20;
  Profile::Limits limits;
  if (auto *loop =
          findInCpuRuntime<decltype(graphCpuBandwidth)>("graphCpuBandwidth"))
    limits.bandwidth = loop();
  else if (failed(measure(llvm::formatv(streamProbe, length),
                          8.0 * double(length), limits.bandwidth)))
    return failure();
  for (const std::string &element : elements) {
    double &peak = limits.peaks[element];
    if (auto *loop = findInCpuRuntime<decltype(graphCpuPeak)>("graphCpuPeak"))
      peak = loop(element == "bf16"  ? GraphBF16
                  : element == "f64" ? GraphF64
                                     : GraphF32);
    if (failed(measure(llvm::formatv(productProbe, side, element),
                       2 * std::pow(side, 3), peak)))
      return failure();
  }
  return limits;
}

static void printTable(raw_ostream &os, const Profile &profile,
                       std::string Profile::Row::*key, StringRef title) {
  constexpr size_t maxRows = 20;
  constexpr const char *columns = "{0,10} {1,10} {2,10} {3,7}  {4}\n";
  os << "\n"
     << llvm::formatv(columns, "lost ms", "ms", "bound ms", "calls", title);
  auto print = [&](const Profile::Row &row, const Twine &name) {
    auto inMilliseconds = [](double seconds) {
      return llvm::formatv("{0:f3}", seconds * 1e3).str();
    };
    os << llvm::formatv(columns, inMilliseconds(row.getLoss()),
                        inMilliseconds(row.seconds), inMilliseconds(row.bound),
                        row.calls, name.str());
  };
  std::vector<Profile::Row> groups = profile.groupBy(key);
  for (const Profile::Row &group : ArrayRef(groups).take_front(maxRows))
    print(group, (group.*key).empty() ? "(none)" : group.*key);
  if (groups.size() > maxRows)
    print(Profile{{}, {groups.begin() + maxRows, groups.end()}}.getTotal(),
          Twine(groups.size() - maxRows) + " more");
}

void graph::printProfile(raw_ostream &os, const Profile &profile) {
  os << "limits: ";
  for (const auto &[element, peak] : profile.limits.peaks)
    os << llvm::formatv("{0} {1:f0} GFLOP/s, ", element, peak / 1e9);
  os << llvm::formatv("memory {0:f1} GB/s\n", profile.limits.bandwidth / 1e9);
  Profile::Row total = profile.getTotal();
  os << llvm::formatv("ops: {0:f3} ms", total.seconds * 1e3);
  if (double bounded = total.seconds - total.unbounded; bounded > 0)
    os << llvm::formatv(", roofline {0:f3} ms: {1:p1} of the roofline, {2:p1} "
                        "of peak",
                        total.bound * 1e3, total.bound / bounded,
                        total.arithmetic / bounded);
  if (total.unbounded > 0)
    os << llvm::formatv("; {0:f3} ms in collectives, Python primitives and ops "
                        "of dynamic shape have no bound",
                        total.unbounded * 1e3);
  os << "\n";
  printTable(os, profile, &Profile::Row::op, "op");
  printTable(os, profile, &Profile::Row::layer, "layer");
}
