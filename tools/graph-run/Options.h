// graph-run's command line, and how it reports a failure.

#ifndef GRAPH_RUN_OPTIONS_H
#define GRAPH_RUN_OPTIONS_H

#include "graph/Execution/Launcher.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::graph {

namespace cl = llvm::cl;

inline cl::ValuesClass listTargets() {
  return cl::values(
      clEnumValN(Target::Cpu, "cpu", "oneDNN and generated host code"),
      clEnumValN(Target::Cuda, "cuda", "cuDNN, cuBLAS and generated PTX"),
      clEnumValN(Target::Reference, "reference", "Plain loops, no library"));
}

enum class Tf32Use { Products, Convolutions };

struct Options {
  using Text = cl::opt<std::string>;

  cl::OptionCategory category{"graph-run options"};
  cl::cat ours{category};

  Text file{cl::Positional, cl::desc("FILE"), ours};
  Text entry{"entry", cl::init("main"), cl::value_desc("name"),
             cl::desc("The function to run (default: main)"), ours};
  cl::opt<Target> target{"target", cl::init(Target::Cpu), listTargets(),
                         cl::desc("Where to run (default: cpu)"), ours};
  cl::list<Tf32Use> tf32{
      "tf32", cl::CommaSeparated,
      cl::desc("Where the CUDA target may round f32 operands to TF32 (default: "
               "nowhere)"),
      cl::values(clEnumValN(Tf32Use::Products, "products", "Matrix products"),
                 clEnumValN(Tf32Use::Convolutions, "convolutions",
                            "Convolutions and their gradients")),
      ours};
  Text inputs{"inputs", cl::value_desc("file.safetensors"),
              cl::desc("The inputs, named by position: 0, 1, ..."), ours};
  Text weights{"weights", cl::value_desc("file.safetensors"),
               cl::desc("The first inputs; --inputs then has only the others"),
               ours};
  Text outputs{"outputs", cl::value_desc("file.safetensors"),
               cl::desc("Write the results, named 0, 1, ..."), ours};
  cl::opt<uint64_t> seed{
      "seed", cl::desc("Seeds drawn inputs and graph.next_seed (default: 0)"),
      ours};
  cl::opt<unsigned> dynamicSize{
      "dynamic-size", cl::init(8), cl::value_desc("N"),
      cl::desc(
          "The size of each dynamic dimension of drawn inputs (default: 8)"),
      ours};
  Text passes{"passes", cl::value_desc("pipeline"),
              cl::desc("Run these passes before anything else"), ours};
  Text check{"check", cl::value_desc("pipeline"),
             cl::desc("Compare the results before and after these passes"),
             ours};
  cl::opt<Target> checkTarget{
      "check-target", listTargets(),
      cl::desc("Where a check runs the program before (default: --target)"),
      ours};
  cl::opt<double> rtol{
      "rtol",
      cl::desc(
          "The largest relative L2 difference of a result that passes a check "
          "(default: by the least precise float type, or what rounding "
          "explains)"),
      ours};
  Text library{"emit-library", cl::value_desc("file.so"),
               cl::desc("Compile to a shared library"), ours};
  cl::opt<unsigned> repeat{"repeat", cl::value_desc("N"),
                           cl::desc("Print the median time of N warm runs"),
                           ours};
  cl::opt<bool> print{"print", cl::desc("Print every element of the results"),
                      ours};
  cl::opt<int64_t> ranks{
      "ranks", cl::value_desc("N"),
      cl::desc("Run N ranks as threads (default: the module's graph.devices)"),
      ours};
  cl::opt<bool> perRank{
      "per-rank",
      cl::desc("Stack every rank's own results, in place of joining them"),
      ours};
  cl::opt<bool> traffic{
      "traffic",
      cl::desc("Print the bytes that each collective brought each rank"), ours};
  Text trace{"trace", cl::value_desc("file.json"),
             cl::desc("Write a Perfetto trace of the step"), ours};
  Text profile{"profile", cl::ValueOptional, cl::value_desc("file.json"),
               cl::desc("Print the time of each op and layer beside its bound; "
                        "a file gets each kernel's"),
               ours};
  cl::opt<bool> simulate{
      "simulate", cl::desc("Run nothing; print the cost model's times"), ours};
  Text machine{"machine", cl::value_desc("file.json"),
               cl::desc("The machine to simulate"), ours};
  Text measureMachine{
      "measure-machine", cl::value_desc("file.json"),
      cl::desc(
          "Measure the ranks' speed and link, with FILE's kernels if given"),
      ours};
  Text cachePlace{"cache", cl::value_desc("folder|off"),
                  cl::desc("Where compiled code is kept (default: "
                           "$GRAPH_CACHE, or else ~/.cache/graph-opt)"),
                  ours};

  CompileCache *cache = nullptr;
  /// Under mpirun, this process's rank.
  std::unique_ptr<GraphCommunicator, void (*)(GraphCommunicator *)> process{
      nullptr, graphCommunicatorDestroy};

  /// Whether this process is the one that prints results and writes files.
  bool leads() const {
    return !process || graphCommunicatorRank(process.get()) == 0;
  }
  LaunchOptions launch() const {
    return {ranks.getNumOccurrences() ? std::optional<int64_t>(ranks)
                                      : std::nullopt,
            process.get(), perRank};
  }
  bool checks() const {
    return check.getNumOccurrences() || checkTarget.getNumOccurrences();
  }
  /// A library can be built on a machine that cannot run it.
  bool onlyCompiles() const {
    return !library.empty() && !checks() && inputs.empty() && weights.empty() &&
           outputs.empty() && !print && !traffic && repeat == 0 && !traces();
  }
  bool profiles() const { return profile.getNumOccurrences(); }
  bool traces() const {
    return !trace.empty() || profiles() || !measureMachine.empty();
  }
  /// The files that it may write.
  std::array<const Text *, 5> getWritten() const {
    return {&outputs, &library, &trace, &profile, &measureMachine};
  }
  CompileOptions compileFor(Target where) const {
    return {where, entry, cache};
  }
  /// The report makes way for a file on standard output.
  raw_ostream &console() const {
    auto isStandardOutput = [](const Text *path) { return *path == "-"; };
    return llvm::any_of(getWritten(), isStandardOutput) ? llvm::errs()
                                                        : llvm::outs();
  }
  raw_ostream &report() const { return leads() ? console() : llvm::nulls(); }
};

/// Each prints an error, and returns failure.
LogicalResult fail(const Twine &message);
LogicalResult fail(llvm::Error error);

LogicalResult validate(const Options &options);

} // namespace mlir::graph

#endif // GRAPH_RUN_OPTIONS_H
