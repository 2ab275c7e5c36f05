// Adds up the arena, the pool and the scratch space of a lowered module.

#include "PeakMeter.h"

#include "graph/Codegen/Buffers/PlannedRun.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "graph/Dialect/Runtime/Descriptor.h"
#include "graph_runtime_state.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::graph;

std::unique_ptr<PeakMeter> PeakMeter::open(Target target, StringRef runtime,
                                           Location loc) {
  std::string factory =
      "graph" + llvm::convertToCamelFromSnakeCase(getTargetName(target), true) +
      "Device";
  void *library =
      dlopen(runtime.str().c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void *createDevice = library ? dlsym(library, factory.c_str()) : nullptr;
  if (!createDevice) {
    emitError(loc, dlerror());
    return nullptr;
  }
  std::unique_ptr<PeakMeter> meter(new PeakMeter(target));
  meter->image = {GRAPH_ABI_VERSION,
                  reinterpret_cast<GraphDevice *(*)()>(createDevice),
                  "main arena=0", nullptr};
  meter->program = graphProgramCreate(&meter->image);
  if (meter->program)
    return meter;
  emitError(loc, graphLastError());
  return nullptr;
}

PeakMeter::~PeakMeter() { graphProgramDestroy(program); }

int64_t PeakMeter::getConfiguration() const {
  return graphProgramConfiguration(program);
}

/// A collective cannot be prepared without the other ranks. At most it stages
/// its input twice, or once beside its output, in padded parts.
static int64_t boundCollectiveScratch(rt::CallOp call, FunctionType types) {
  constexpr int64_t padding = 64 << 10;
  auto sum = [](TypeRange buffers) {
    int64_t bytes = 0;
    for (Type buffer : buffers)
      bytes += getBytes(cast<ShapedType>(buffer));
    return bytes;
  };
  int64_t in = sum(types.getInputs());
  // Those of weights are worth a closer bound: blocks in one piece are not
  // staged.
  auto options = cast<rt::CollectiveOptionsAttr>(call.getOptions());
  auto isInOnePiece = [&] {
    ArrayRef<int64_t> shape = cast<ShapedType>(types.getInput(0)).getShape();
    return llvm::product_of(shape.take_front(options.getAxis().value_or(0))) ==
           1;
  };
  if (options.getReduction() && isInOnePiece())
    return in - (in / options.getGroupSize()) + padding;
  if (call.getRoutine() == rt::Routine::all_gather && isInOnePiece())
    return padding;
  return in + std::max(in, sum(types.getResults())) + padding;
}

int64_t PeakMeter::getScratchBytes(rt::CallOp call, FunctionType types) {
  if (call.isWait())
    return 0;
  if (call.getCollectiveNumber())
    return boundCollectiveScratch(call, types);
  FailureOr<std::string> descriptor =
      writeDescriptor(call, call.getRoutine(), types.getInputs(),
                      types.getResults(), call.getOptions());
  if (failed(descriptor))
    return 0;
  auto [entry, isNew] = scratchByDescriptor.try_emplace(*descriptor);
  // A routine that refuses these sizes ends a run before it takes any.
  if (isNew)
    entry->second = std::max<int64_t>(
        graphProgramScratchBytes(program, descriptor->c_str()), 0);
  return entry->second;
}

PeakMeter::Peak PeakMeter::measure(ModuleOp lowered, StringRef entry) {
  PlannedRun run(lowered);
  int64_t arena = 0, scratch = 0, started = 0;
  auto function = lowered.lookupSymbol<FunctionOpInterface>(entry);
  for (auto [number, type] : llvm::enumerate(function.getArgumentTypes()))
    if (function.getArgAttr(number, rt::frameMark))
      arena = getBytes(cast<ShapedType>(type));
  for (auto [op, types] : run.calls) {
    auto call = cast<rt::CallOp>(op);
    int64_t &most = call.isStart() ? started : scratch;
    most = std::max(most, getScratchBytes(call, types));
  }
  // Started collectives stage in the pool. A device that recycles memory keeps
  // the pool of earlier runs, with its gaps, beside what does not fit into it.
  int64_t pool = run.poolBytes + started;
  return {arena + scratch +
              (target == Target::Reference && !started ? pool : 2 * pool),
          run.guessed};
}
