// Runs one program on several ranks, and takes and returns whole tensors.

#include "graph/Execution/Launcher.h"

#include "Rank.h"
#include "graph/Dialect/CollectiveOps.h"
#include "llvm/Support/InterleavedRange.h"

using namespace mlir;
using namespace mlir::graph;

using Layouts = SmallVector<std::optional<EdgeLayout>>;

/// One entry for each tensor, with tuples flattened.
static FailureOr<Layouts> readLayouts(FunctionOpInterface function,
                                      bool ofResults) {
  Layouts layouts;
  for (auto [index, type] :
       llvm::enumerate(ofResults ? function.getResultTypes()
                                 : function.getArgumentTypes())) {
    if (ofResults ? function.getResultAttr(index, marks::layout)
                  : function.getArgAttr(index, marks::layout)) {
      FailureOr<EdgeLayout> layout =
          (ofResults ? EdgeLayout::ofResult : EdgeLayout::ofArgument)(function,
                                                                      index);
      if (failed(layout))
        return failure();
      layouts.emplace_back(std::move(*layout));
      continue;
    }
    SmallVector<Type> leaves;
    TupleType::get(type.getContext(), type).getFlattenedTypes(leaves);
    layouts.resize(layouts.size() + leaves.size());
  }
  return layouts;
}

/// One more than the highest rank that `op` names; 0 if it is blind to ranks.
static int64_t countRanksNamed(Operation *op) {
  if (isa<CollectiveOpInterface, LocalSliceOp>(op))
    return 1 +
           *llvm::max_element(op->getAttrOfType<DenseIntElementsAttr>("groups")
                                  .getValues<int64_t>());
  int64_t count = isa<RankOp>(op) ? 1 : 0;
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    for (bool ofResults : {false, true})
      for (const auto &layout :
           readLayouts(function, ofResults).value_or(Layouts()))
        if (layout)
          count = std::max(count, layout->firstRank + layout->getMeshSize());
  return count;
}

FailureOr<int64_t> Launcher::countRanks(ModuleOp module,
                                        const LaunchOptions &options) {
  auto error = [&] { return emitError(module.getLoc()); };
  std::optional<int64_t> given = options.ranks;
  if (given && *given < 1)
    return error() << "the number of ranks must be positive, but is " << *given;
  if (options.process) {
    int64_t processes = graphCommunicatorSize(options.process);
    if (given && given != processes)
      return error() << *given << " ranks are asked for, but mpirun started "
                     << processes << " processes";
    given = processes;
  }

  int64_t named = 0;
  Operation *highest = nullptr;
  module.walk([&](Operation *op) {
    if (int64_t count = countRanksNamed(op); count > named)
      std::tie(named, highest) = std::pair(count, op);
  });
  std::optional<int64_t> devices = getDeviceCount(module);
  int64_t count = given.value_or(devices.value_or(std::max<int64_t>(named, 1)));
  if (named == 0)
    return options.perRank ? count : 1;
  if (devices && devices != count)
    return error() << "the module is written for " << *devices
                   << " devices, but is to run on " << count
                   << (count == 1 ? " rank" : " ranks");
  if (named > count)
    return highest->emitOpError()
           << "names rank " << named - 1 << ", but the module is to run on "
           << count << (count == 1 ? " rank" : " ranks");
  return count;
}

/// The ranks of this process, without their programs.
static llvm::Error connectRanks(int64_t jobSize, GraphCommunicator *process,
                                std::vector<std::unique_ptr<Rank>> &ranks) {
  std::vector<GraphCommunicator *> communicators{process};
  if (!process) {
    communicators.resize(std::min<int64_t>(jobSize, GRAPH_MAX_THREAD_RANKS));
    if (graphCommunicatorCreateThreads(jobSize, communicators.data()) != 0)
      return checkStatus(1);
  }
  for (GraphCommunicator *communicator : communicators)
    ranks.push_back(std::make_unique<Rank>(communicator));
  return llvm::Error::success();
}

Launcher::Launcher() = default;

std::unique_ptr<Launcher>
Launcher::compile(ModuleOp module, const CompileOptions &compileOptions,
                  const LaunchOptions &options) {
  FailureOr<int64_t> count = countRanks(module, options);
  if (failed(count))
    return nullptr;
  std::unique_ptr<Launcher> launcher(new Launcher);
  launcher->jobSize = *count;
  launcher->process = *count > 1 ? options.process : nullptr;
  auto isReported = [&](llvm::Error error) {
    if (!error)
      return false;
    emitError(module.getLoc(), llvm::toString(std::move(error)));
    return true;
  };
  // Too many ranks are refused before the compilation.
  if (isReported(connectRanks(*count, launcher->process, launcher->ranks)))
    return nullptr;
  launcher->executable = Executable::load(module, compileOptions);
  if (!launcher->executable ||
      isReported(launcher->openRanks(compileOptions.target)))
    return nullptr;

  auto entry = module.lookupSymbol<FunctionOpInterface>(compileOptions.entry);
  FailureOr<Layouts> arguments = readLayouts(entry, /*ofResults=*/false),
                     results = readLayouts(entry, /*ofResults=*/true);
  if (failed(arguments) || failed(results))
    return nullptr;
  GraphProgram *program = launcher->ranks.front()->program;
  for (auto [index, layout] : llvm::enumerate(*arguments))
    launcher->inputEdges.emplace_back(graphProgramInputType(program, index),
                                      layout, *count);
  for (auto [index, layout] : llvm::enumerate(*results)) {
    GraphTensorType block = graphProgramOutputType(program, index);
    launcher->outputEdges.push_back(options.perRank
                                        ? Edge::stack(block, *count)
                                        : Edge(block, layout, *count));
  }
  return launcher;
}

llvm::Error Launcher::openRanks(Target target) {
  return forEachRank([&](Rank &rank) {
    if (target == Target::Cuda && jobSize > 1 &&
        graphCommunicatorSelectGpu(rank.communicator) != 0)
      return checkStatus(1);
    rank.program =
        graphProgramCreateRank(executable->getImage(), rank.communicator);
    return checkStatus(!rank.program);
  });
}

Launcher::~Launcher() {
  llvm::cantFail(forEachRank([&](Rank &rank) {
    graphProgramDestroy(rank.program);
    if (!process)
      graphCommunicatorDestroy(rank.communicator);
    return llvm::Error::success();
  }));
}

llvm::Error Launcher::forEachRank(function_ref<llvm::Error(Rank &)> action) {
  if (ranks.size() == 1)
    return action(*ranks.front());
  std::vector<std::optional<std::string>> failures(ranks.size());
  for (size_t index = 0; index < ranks.size(); ++index)
    ranks[index]->getThread().async([&, index] {
      if (llvm::Error error = action(*ranks[index]))
        failures[index] = llvm::toString(std::move(error));
    });
  for (const std::unique_ptr<Rank> &rank : ranks)
    rank->getThread().wait();
  for (const std::optional<std::string> &message : failures)
    if (message)
      return llvm::createStringError(*message);
  return llvm::Error::success();
}

SmallVector<GraphTensorType> Launcher::getInputTypes() const {
  return llvm::map_to_vector(inputEdges, std::mem_fn(&Edge::getWholeType));
}

SmallVector<GraphTensorType> Launcher::getOutputTypes() const {
  return llvm::map_to_vector(outputEdges, std::mem_fn(&Edge::getWholeType));
}

static llvm::Error checkCount(StringRef role, size_t given, size_t expected) {
  if (given == expected)
    return llvm::Error::success();
  return llvm::createStringError("expected " + Twine(expected) + " " + role +
                                 (expected == 1 ? "" : "s") + ", but got " +
                                 Twine(given));
}

llvm::Error Launcher::run(ArrayRef<GraphTensor> inputs,
                          ArrayRef<GraphTensor> outputs,
                          GraphAllocator allocate, void *context) {
  if (llvm::Error error = checkCount("input", inputs.size(), inputEdges.size()))
    return error;
  if (llvm::Error error =
          checkCount("output", outputs.size(), outputEdges.size()))
    return error;
  std::vector<Edge> given;
  for (auto [index, edge] : llvm::enumerate(inputEdges)) {
    llvm::Expected<Edge> sized =
        edge.fitWhole("input " + Twine(index), inputs[index]);
    if (!sized)
      return sized.takeError();
    given.push_back(std::move(*sized));
  }

  std::lock_guard lock(turn);
  if (llvm::Error error = forEachRank(
          [&](Rank &rank) { return rank.run(given, inputs, outputEdges); }))
    return error;

  std::vector<std::pair<Edge, char *>> results;
  for (auto [index, output] : llvm::enumerate(outputs)) {
    llvm::Expected<Edge> sized = fitResult(index);
    if (!sized)
      return sized.takeError();
    GraphTensor whole = output;
    if (outputEdges[index].isDynamic()) {
      whole = {nullptr, sized->getWholeType(), /*onDevice=*/0};
      if (!allocate ||
          allocate(context, static_cast<int64_t>(index), &whole) != 0)
        return llvm::createStringError("no memory was provided for output " +
                                       Twine(index));
    }
    if (llvm::Error error =
            sized->fitWhole("output " + Twine(index), whole).takeError())
      return error;
    results.emplace_back(std::move(*sized), static_cast<char *>(whole.data));
  }
  return forEachRank([&](Rank &rank) -> llvm::Error {
    for (auto [index, result] : llvm::enumerate(results))
      if (llvm::Error error =
              shareResult(rank, index, result.first, result.second))
        return error;
    return llvm::Error::success();
  });
}

llvm::Expected<Edge> Launcher::fitResult(size_t index) {
  const Edge &edge = outputEdges[index];
  if (!edge.isDynamic())
    return edge;
  SmallVector<int64_t> agreed;
  for (int64_t source = 0; source < jobSize; ++source) {
    if (!edge.isSource(source))
      continue;
    SmallVector<int64_t> shape(
        ranks[process ? 0 : source]->getResultShape(index));
    if (process && graphCommunicatorBroadcast(
                       process, source, shape.data(),
                       static_cast<int64_t>(shape.size_in_bytes())) != 0)
      return checkStatus(1);
    if (!agreed.empty() && shape != agreed)
      return llvm::createStringError(
          "the blocks of output " + Twine(index) +
          " differ in shape: " + llvm::interleaved_array(agreed).str() +
          " on rank " + Twine(edge.getLayout().firstRank) + ", and " +
          llvm::interleaved_array(shape).str() + " on rank " + Twine(source));
    agreed = shape;
  }
  return edge.fitBlock(agreed);
}

llvm::Error Launcher::shareResult(Rank &rank, size_t index, const Edge &edge,
                                  char *whole) {
  int64_t own = rank.getNumber();
  if (edge.isSource(own))
    edge.copyIn(rank.getResult(index), own, whole);
  if (!process)
    return llvm::Error::success();
  std::vector<char> arriving(edge.getBlockBytes());
  for (int64_t source = 0; source < jobSize; ++source) {
    if (!edge.isSource(source))
      continue;
    char *block = source == own ? rank.getResult(index) : arriving.data();
    if (graphCommunicatorBroadcast(process, source, block,
                                   edge.getBlockBytes()) != 0)
      return checkStatus(1);
    if (source != own)
      edge.copyIn(block, source, whole);
  }
  return llvm::Error::success();
}

std::vector<GraphProgram *> Launcher::getPrograms() const {
  std::vector<GraphProgram *> programs;
  for (const std::unique_ptr<Rank> &rank : ranks)
    programs.push_back(rank->program);
  return programs;
}

void Launcher::seed(uint64_t seed) {
  std::lock_guard lock(turn);
  for (const std::unique_ptr<Rank> &rank : ranks)
    graphProgramSeed(rank->program, seed);
}

int64_t Launcher::getPeakBytes() const {
  int64_t peak = 0;
  for (const std::unique_ptr<Rank> &rank : ranks)
    peak = std::max(peak, graphProgramPeakBytes(rank->program));
  return peak;
}

std::vector<Traffic> Launcher::getTraffic() const {
  std::lock_guard lock(turn);
  std::vector<Traffic> traffic;
  for (const std::unique_ptr<Rank> &rank : ranks) {
    int64_t count = 0;
    const GraphTraffic *records =
        graphCommunicatorTraffic(rank->communicator, &count);
    for (const GraphTraffic &record : ArrayRef(records, count))
      traffic.push_back({rank->getNumber(), record.op, record.line,
                         record.column,
                         ArrayRef(record.group, record.groupSize), record.calls,
                         record.bytesReceived});
  }
  return traffic;
}

/// Gives every process the times of rank `source`.
static llvm::Error share(GraphCommunicator *process, int64_t source,
                         RankTimes &times) {
  auto broadcast = [&](auto *data, size_t count) {
    return graphCommunicatorBroadcast(
               process, source, data,
               static_cast<int64_t>(count * sizeof *data)) == 0;
  };
  struct {
    double seconds, blockedSeconds;
    size_t numSpans;
  } head{times.seconds, times.blockedSeconds, times.spans.size()};
  if (!broadcast(&head, 1))
    return checkStatus(1);
  times.seconds = head.seconds;
  times.blockedSeconds = head.blockedSeconds;
  times.spans.resize(head.numSpans);
  return checkStatus(!broadcast(times.spans.data(), head.numSpans));
}

llvm::Expected<std::vector<RankTimes>> Launcher::collectTimes() {
  std::lock_guard lock(turn);
  // Processes may have different clocks, so each counts from its own start.
  double origin = (*std::ranges::min_element(ranks, {}, &Rank::begin))->begin;
  std::vector<RankTimes> times(jobSize);
  for (const std::unique_ptr<Rank> &rank : ranks) {
    RankTimes &own = times[rank->getNumber()];
    own.seconds = rank->end - rank->begin;
    own.blockedSeconds = graphCommunicatorBlockedSeconds(rank->communicator);
    int64_t count = 0;
    const GraphSpan *spans = graphCommunicatorSpans(rank->communicator, &count);
    for (const GraphSpan &span : ArrayRef(spans, count))
      own.spans.push_back({span.label, span.isTransfer, span.begin - origin,
                           span.end - origin});
  }
  for (int64_t source = 0; process && source < jobSize; ++source)
    if (llvm::Error error = share(process, source, times[source]))
      return error;
  return times;
}
