// A compiled module that runs on DLPack tensors.

#include "Program.h"

#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph_runtime_foreign.h"
#include "graph_runtime_gpu.h"
#include "graph_runtime_state.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using graph::python::Error;
using graph::python::Program;
namespace nb = nanobind;

static SmallVector<unsigned> countTensors(ArrayRef<Type> types) {
  return llvm::map_to_vector(types, [](Type type) -> unsigned {
    SmallVector<Type> leaves;
    TupleType::get(type.getContext(), type).getFlattenedTypes(leaves);
    return leaves.size();
  });
}

Program::Program(Module &module, const std::string &target,
                 const std::string &pipeline, int64_t ranks, bool perRank,
                 const std::string &cachePlace,
                 std::optional<int64_t> memoryLimit,
                 Communicator *communicator) {
  std::optional<Target> parsed = parseTarget(target);
  if (!parsed)
    throw Error("unknown target '" + target +
                "'; expected cpu, cuda or reference");
  llvm::Expected<CompileCache> cache =
      CompileCache::open(cachePlace, [&](const std::string &warning) {
        warnings.push_back(toMessage(warning));
      });
  if (!cache)
    throw Error(llvm::toString(cache.takeError()));
  CompileOptions options{
      .target = *parsed, .cache = &*cache, .memoryLimit = memoryLimit};
  Module::Notes notes =
      module.compile(pipeline, *cache, [&](ModuleOp optimized) {
        optimized.walk([&](Operation *op) {
          auto call = dyn_cast<rt::CallOp>(op);
          hasDraws |= isa<NextSeedOp>(op) ||
                      (call && call.getRoutine() == rt::Routine::next_seed);
          hasTorchDraws |= op->hasAttr(marks::torchGenerator);
        });
        if (ranks != 1 || perRank)
          launcher = Launcher::compile(optimized, options,
                                       {.ranks = ranks, .perRank = perRank});
        else
          executable = Executable::compile(
              optimized, options, communicator ? communicator->get() : nullptr);
        if (!launcher && !executable)
          return failure();
        auto entry = optimized.lookupSymbol<FunctionOpInterface>(options.entry);
        gradients = GradientMarks::read(entry).flatten(
            countTensors(entry.getArgumentTypes()),
            countTensors(entry.getResultTypes()));
        return success();
      });
  remarks = std::move(notes.remarks);
  if (!notes.warnings.empty())
    warnings.push_back(std::move(notes.warnings));
  fromCache = cache->hasHit();
}

std::vector<Program::ShapeAndElement> Program::getOutputTypes() const {
  std::vector<ShapeAndElement> types;
  auto add = [&](GraphTensorType type) {
    types.emplace_back(std::vector(type.shape, type.shape + type.rank),
                       graphElementTypeName(type.elementType));
  };
  if (launcher) {
    llvm::for_each(launcher->getOutputTypes(), add);
    return types;
  }
  GraphProgram *program = executable->getProgram();
  for (int64_t index : llvm::seq(graphProgramNumOutputs(program)))
    add(graphProgramOutputType(program, index));
  return types;
}

bool Program::canShareMemory(size_t output) const {
  if (output >= gradients.updates.size() || !gradients.updates[output])
    return false;
  // A launcher fills the outputs only once all ranks have succeeded.
  return launcher ||
         graphProgramUpdatedInput(executable->getProgram(),
                                  static_cast<int64_t>(output)) >= 0;
}

std::vector<bool> Program::listSharingOutputs() const {
  std::vector<bool> shares;
  for (auto [index, type] : llvm::enumerate(getOutputTypes()))
    shares.push_back(canShareMemory(index) &&
                     !llvm::is_contained(type.first, GRAPH_DYNAMIC));
  return shares;
}

std::vector<graph::Traffic> Program::getTraffic() const {
  return launcher ? launcher->getTraffic() : std::vector<Traffic>();
}

int64_t Program::getPeakBytes() const {
  if (launcher)
    return launcher->getPeakBytes();
  return graphProgramPeakBytes(executable->getProgram());
}

void Program::wait() {
  // A launcher's runs have waited already.
  if (!launcher && graphProgramWait(executable->getProgram()) != 0)
    throw Error(graphLastError());
}

void Program::releaseMemory() {
  for (GraphProgram *program : getPrograms())
    if (graphProgramReleaseMemory(program) != 0)
      throw Error(graphLastError());
}

uint64_t Program::getSeedState() const {
  return graphProgramSeedState(getPrograms().front());
}

void Program::seed(uint64_t seed) {
  if (launcher)
    return launcher->seed(seed);
  graphProgramSeed(executable->getProgram(), seed);
}

std::vector<GraphProgram *> Program::getPrograms() const {
  return launcher ? launcher->getPrograms()
                  : std::vector{executable->getProgram()};
}

void Program::setForeignHandler(uintptr_t address) {
  for (GraphProgram *program : getPrograms())
    graphProgramSetForeignHandler(
        program, reinterpret_cast<GraphForeignHandler>(address));
}

void Program::allowTf32(bool products, bool convolutions) {
  for (GraphProgram *program : getPrograms())
    graphProgramAllowTf32(program, products, convolutions);
}

void Program::setGpuAllocator(uintptr_t allocate, uintptr_t release,
                              bool lendsPerRun) {
  GraphGpuAllocator allocator{
      reinterpret_cast<decltype(allocator.allocate)>(allocate),
      reinterpret_cast<decltype(allocator.release)>(release), lendsPerRun};
  if (!launcher)
    graphProgramSetGpuAllocator(executable->getProgram(), &allocator);
}

/// A kernel that reads another GPU's memory ruins the process's CUDA context.
static void checkGpu(const std::vector<Program::Input> &inputs, int32_t gpu) {
  for (auto [index, input] : llvm::enumerate(inputs))
    if (gpu >= 0 && input.device_type() == nb::device::cuda::value &&
        input.device_id() != gpu)
      throw Error(llvm::formatv("input {0} is on GPU {1}, but the program was "
                                "compiled while GPU {2} was current",
                                index, input.device_id(), gpu)
                      .str());
}

static std::optional<GraphElementType> getElementType(nb::dlpack::dtype type) {
  using enum nb::dlpack::dtype_code;
  static constexpr std::pair<GraphElementType, nb::dlpack::dtype_code> kinds[] =
      {{GraphF16, Float}, {GraphBF16, Bfloat}, {GraphF32, Float},
       {GraphF64, Float}, {GraphI1, Bool},     {GraphI8, Int},
       {GraphI16, Int},   {GraphI32, Int},     {GraphI64, Int}};
  for (auto [element, code] : kinds)
    if (type.code == static_cast<uint8_t>(code) && type.lanes == 1 &&
        type.bits == 8 * graphElementTypeBytes(element))
      return element;
  return std::nullopt;
}

template <typename Array>
static GraphTensor describe(const Array &array, size_t index) {
  std::optional<GraphElementType> element = getElementType(array.dtype());
  if (!element)
    throw Error(llvm::formatv("input {0} is not f16, bf16, f32, f64, bool or "
                              "a signed integer",
                              index)
                    .str());
  return {
      .data = const_cast<void *>(static_cast<const void *>(array.data())),
      .type = {*element, static_cast<int32_t>(array.ndim()), array.shape_ptr()},
      .onDevice = array.device_type() == nb::device::cuda::value};
}

void Program::run(const std::vector<Input> &inputs,
                  const std::vector<std::optional<Output>> &outputs,
                  uintptr_t stream, const Allocate &allocate) {
  struct Request {
    const Allocate &allocate;
    std::exception_ptr error;
  } request{allocate};
  GraphAllocator provide = [](void *context, int64_t index,
                              GraphTensor *tensor) {
    auto &[allocate, error] = *static_cast<Request *>(context);
    try {
      const GraphTensorType &type = tensor->type;
      Output array = allocate(index, {type.shape, type.shape + type.rank});
      tensor->data = array.data();
      tensor->onDevice = array.device_type() == nb::device::cuda::value;
    } catch (...) {
      error = std::current_exception();
    }
    return error ? 1 : 0;
  };

  std::vector<GraphTensor> in, out;
  for (auto [index, input] : llvm::enumerate(inputs))
    in.push_back(describe(input, index));
  for (auto [index, output] : llvm::enumerate(outputs)) {
    if (!output &&
        (!canShareMemory(index) || *gradients.updates[index] >= in.size()))
      throw Error(llvm::formatv("output {0} has no memory", index).str());
    out.push_back(output ? describe(*output, index)
                         : in[*gradients.updates[index]]);
  }
  GraphAllocator allocator = allocate ? provide : nullptr;
  std::optional<std::string> failure;
  if (!launcher) {
    checkGpu(inputs, graphProgramGpu(executable->getProgram()));
    if (graphProgramRunAllocating(executable->getProgram(), in.data(),
                                  llvm::size(in), out.data(), llvm::size(out),
                                  reinterpret_cast<void *>(stream), allocator,
                                  &request) != 0)
      failure = graphLastError();
  } else if (llvm::Error error = launcher->run(in, out, allocator, &request)) {
    failure = llvm::toString(std::move(error));
  }
  if (request.error)
    std::rethrow_exception(request.error);
  if (failure)
    throw Error(*failure);
}
