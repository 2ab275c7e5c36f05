// What --trace, --profile, --simulate and --measure-machine do.

#include "Timing.h"

#include "Calibration.h"
#include "Launching.h"
#include "Profiling.h"
#include "RankRunner.h"
#include "SeededInputs.h"
#include "graph/Analysis/Simulation.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::graph;

static void printMachine(raw_ostream &os, const Machine &machine,
                         bool hasLink) {
  os << llvm::format("machine: %.3g FLOP/s, memory %.3g bytes/s, ",
                     machine.computeRate, machine.memoryBandwidth);
  if (hasLink)
    os << llvm::format("link %.3g bytes/s and %.3g s a round\n",
                       machine.linkBandwidth, machine.linkLatency);
  else
    os << "no link to measure\n";
}

static void printSimulated(raw_ostream &os, const Timeline &timeline) {
  const Totals &totals = timeline.totals;
  os << "simulated on " << timeline.devices
     << (timeline.devices == 1 ? " device: " : " devices: ")
     << llvm::format("step %.3f ms, compute %.3f ms, exposed communication "
                     "%.3f of %.3f ms\n",
                     totals.time * 1e3, totals.compute * 1e3,
                     totals.exposed.getTotal() * 1e3,
                     totals.communication.getTotal() * 1e3);
  if (!timeline.ranks.empty())
    os << llvm::format("bubble %.1f%%\n", timeline.getBubble() * 100);
  for (const auto &[rank, own] : timeline.ranks)
    os << "rank " << rank
       << llvm::format(": compute %.3f ms, exposed %.3f ms, peak %.1f MiB\n",
                       own.compute * 1e3, own.exposed.getTotal() * 1e3,
                       double(own.peakBytes) / (1 << 20));
}

static FailureOr<std::vector<RankTimes>> runProbe(Tracer &tracer,
                                                  const Options &options) {
  constexpr unsigned warmRuns = 5;
  auto instrument = [&](ModuleOp lowered) { tracer.instrument(lowered); };
  std::unique_ptr<Launcher> launcher = Launcher::compile(
      tracer.getModule(), {options.target, "main", nullptr, instrument},
      {.process = options.process.get()});
  if (!launcher)
    return failure();
  llvm::Expected<HostTensors> inputs =
      drawInputs(getInputTypes(*launcher), /*seed=*/0, /*dynamicSize=*/1);
  if (!inputs)
    return fail(inputs.takeError());
  llvm::Expected<Run> run = runRanks(*launcher, *inputs, /*seed=*/0, warmRuns);
  if (!run)
    return fail(run.takeError());
  return std::move(run->ranks);
}

/// Takes a machine whose kernels are measured.
static LogicalResult measureLinkAndWrite(Machine machine, MLIRContext &context,
                                         int64_t ranks,
                                         const Options &options) {
  auto run = [&](Tracer &tracer) { return runProbe(tracer, options); };
  if (failed(measureLink(machine, context, ranks, run)))
    return failure();
  printMachine(options.report(), machine, /*hasLink=*/ranks > 1);
  if (options.leads())
    if (llvm::Error error = writeMachine(machine, options.measureMachine))
      return fail(std::move(error));
  return success();
}

LogicalResult graph::measureWithoutProgram(MLIRContext &context,
                                           const Options &options) {
  int64_t ranks = options.process ? graphCommunicatorSize(options.process.get())
                                  : options.launch().ranks.value_or(1);
  if (!options.process && ranks > GRAPH_MAX_THREAD_RANKS)
    return fail("threads can be at most " + Twine(GRAPH_MAX_THREAD_RANKS) +
                " ranks");
  Machine machine;
  auto run = [&](Tracer &tracer) { return runProbe(tracer, options); };
  if (failed(measureKernels(machine, context, ranks, run)))
    return failure();
  return measureLinkAndWrite(machine, context, ranks, options);
}

static LogicalResult saveTrace(const Timeline &timeline,
                               const Options &options) {
  if (options.leads())
    if (llvm::Error error = writeTrace(timeline, options.trace))
      return fail(std::move(error));
  return success();
}

static LogicalResult showProfile(const Tracer &tracer, const Run &run,
                                 const Options &options) {
  FailureOr<Profile::Limits> limits =
      measureLimits(*tracer.getModule().getContext(), options.target,
                    tracer.listFactorTypes(),
                    [&](Tracer &probe) { return runProbe(probe, options); });
  if (failed(limits))
    return failure();
  Profile profile = tracer.getProfile(run.ranks, std::move(*limits));
  printProfile(options.report(), profile);
  if (options.leads() && !options.profile.empty())
    if (llvm::Error error = writeProfile(profile, options.profile))
      return fail(std::move(error));
  return success();
}

FailureOr<Run> graph::runTraced(ModuleOp module, const Options &options) {
  std::optional<HostTensors> inputs;
  Tracer tracer(module);
  FailureOr<Run> run =
      launchRanks(module, options.target, inputs, options, &tracer);
  if (failed(run))
    return failure();
  if (!options.trace.empty()) {
    Timeline timeline = tracer.getTimeline(run->ranks);
    timeline.totals.peakBytes = run->peakBytes;
    if (failed(saveTrace(timeline, options)))
      return failure();
  }
  if (options.profiles() && failed(showProfile(tracer, *run, options)))
    return failure();
  Machine machine;
  if (!options.measureMachine.empty() &&
      (failed(fitKernels(machine, module, options.entry,
                         tracer.getWork(run->ranks))) ||
       failed(measureLinkAndWrite(machine, *module.getContext(),
                                  std::ssize(run->ranks), options))))
    return failure();
  return run;
}

LogicalResult graph::simulateAndPrint(ModuleOp module, const Options &options) {
  llvm::Expected<Machine> machine =
      options.machine.empty() ? Machine() : readMachine(options.machine);
  if (!machine)
    return fail(machine.takeError());
  FailureOr<Timeline> timeline = simulate(module, options.entry, *machine);
  if (failed(timeline))
    return failure();
  printSimulated(options.report(), *timeline);
  return options.trace.empty() ? success() : saveTrace(*timeline, options);
}
