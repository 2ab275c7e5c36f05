// Checks a run's tensors, moves them to and from the device, and runs it.

#include "core/Program.h"

#include "core/Error.h"

#include <algorithm>
#include <utility>

using namespace graph::runtime;

// Generated code passes no context, so its calls find their program here.
static thread_local GraphProgram *runningProgram = nullptr;

GraphProgram *GraphProgram::getRunning() { return runningProgram; }

static GraphDevice *openDevice(const GraphImage &image) {
  GraphDevice *device = image.createDevice();
  if (!device)
    fail(graphLastError());
  return device;
}

GraphProgram::GraphProgram(const GraphImage &image,
                           std::unique_ptr<Membership> membership)
    : entry(image.entry), signature(image.signature), device(openDevice(image)),
      memory(*device, signature.getInteger("arena")),
      membership(std::move(membership)),
      staging(signature.getInputs().size() + signature.getOutputs().size()),
      arguments(staging.size() + 2) {}

int64_t GraphProgram::getPeakBytes() const {
  std::lock_guard lock(turn);
  return memory.getPeakBytes();
}

/// Does `action` as a run of its own. The last run's stream may be gone, but
/// any run begins after that one.
template <typename Action>
static void afterLastRun(GraphDevice &device, Action action) {
  try {
    device.beginRun(nullptr);
    action();
  } catch (...) {
    device.endRun();
    throw;
  }
  device.endRun();
}

uint64_t GraphProgram::getSeed() const {
  std::lock_guard lock(turn);
  uint64_t seed = 0;
  afterLastRun(*device, [&] { seed = device->getSeed(); });
  return seed;
}

int64_t GraphProgram::measureScratch(const char *descriptor) {
  std::lock_guard lock(turn);
  int64_t bytes = 0;
  afterLastRun(*device, [&] {
    bytes = prepare(descriptor, nullptr)->getScratchBytes();
  });
  return bytes;
}

void GraphProgram::setSeed(uint64_t seed) {
  std::lock_guard lock(turn);
  device->setSeed(seed);
}

void GraphProgram::allowTf32(bool products, bool convolutions) {
  std::lock_guard lock(turn);
  device->allowTf32(products, convolutions);
}

void GraphProgram::setAllocator(const GraphGpuAllocator &allocator) {
  std::lock_guard lock(turn);
  device->setAllocator(allocator);
}

static void checkTensors(const char *role, std::span<const GraphTensor> tensors,
                         const std::vector<TensorType> &types,
                         const GraphDevice &device, bool skipDynamic = false) {
  if (tensors.size() != types.size())
    fail("expected ", types.size(), " ", role, types.size() == 1 ? "" : "s",
         ", but got ", tensors.size());
  for (size_t index = 0; index < types.size(); ++index) {
    const GraphTensor &tensor = tensors[index];
    const TensorType &type = types[index];
    if (skipDynamic && type.countDynamic())
      continue;
    if (!type.admits(tensor.type))
      fail(role, " ", index, " is ", spell(tensor.type),
           ", but the program expects ", spell(type.getView()));
    if (!tensor.data && countBytes(tensor) != 0)
      fail(role, " ", index, " has no data");
    if (tensor.onDevice && device.isHost())
      fail(role, " ", index,
           " is in CUDA memory, but the program runs on the host");
  }
}

void GraphProgram::run(std::span<const GraphTensor> inputs,
                       std::span<const GraphTensor> outputs, void *stream,
                       GraphAllocator allocate, void *context) {
  checkTensors("input", inputs, signature.getInputs(), *device);
  checkTensors("output", outputs, signature.getOutputs(), *device,
               allocate != nullptr);
  bool isInPlace = updated.areWritten(inputs, outputs);

  std::lock_guard lock(turn);
  membership->shareCores(*device);
  followConfiguration();

  host.stream = stream;
  GraphProgram *outer = std::exchange(runningProgram, this);
  callDepth = 0;
  current = {inputs, outputs, allocate, context, false, isInPlace};
  reserved.clear();
  attempt([&] {
    device->beginRun(stream);
    execute();
  });
  runningProgram = outer;

  // The device is wound up even after an error, but the first one is reported.
  std::exception_ptr firstError = std::exchange(error, nullptr);
  if (firstError) {
    rehearsedSizes.reset();
    reportErrors(false, [&] {
      membership->abandonRun(firstError);
      return true;
    });
  }
  attempt([&] {
    memory.endRun(firstError != nullptr);
    if (!device->keepsMemory())
      for (Block &copy : staging)
        copy = Block();
    if (firstError && !device->isCaptured())
      faults.discard();
  });
  std::exception_ptr lateError = std::exchange(error, nullptr);
  if (!attempt([&] { device->endRun(); }))
    lateError = std::exchange(error, nullptr);
  try {
    if (firstError || lateError)
      std::rethrow_exception(firstError ? firstError : lateError);
  } catch (const std::bad_alloc &) {
    fail("out of memory");
  }
}

void GraphProgram::wait() {
  std::lock_guard lock(turn);
  afterLastRun(*device, [&] {
    device->wait();
    faults.raise();
  });
}

void GraphProgram::releaseMemory() {
  std::lock_guard lock(turn);
  if (areRoutinesCaptured || !retiredRoutines.empty())
    return;
  afterLastRun(*device, [&] {
    memory.release();
    for (Block &copy : staging)
      copy = Block();
  });
  hasRunWhole = false;
}

void GraphProgram::followConfiguration() {
  int configuration = device->getConfiguration();
  if (std::exchange(routinesConfiguration, configuration) == configuration)
    return;
  if (std::exchange(areRoutinesCaptured, false))
    retiredRoutines.push_back(std::move(routines));
  routines.clear();
  rehearsedSizes.reset();
  hasRunWhole = false;
}

/// Fails before the run has made a call that would spoil the caller's capture.
void GraphProgram::checkCapturable() const {
  if (needsHost)
    fail("cannot capture a program in whose runs the host takes part, as it "
         "does for dynamic shapes, branches on tensors, recursion, Python "
         "primitives and collectives");
  if (!hasRunWhole)
    fail("cannot capture a program's first run, or its first with other TF32 "
         "settings; run it once outside the capture");
  if (!std::ranges::all_of(current.inputs, &GraphTensor::onDevice) ||
      !std::ranges::all_of(current.outputs, &GraphTensor::onDevice))
    fail("cannot capture a run on tensors in host memory");
}

void *GraphProgram::placeOnDevice(const GraphTensor &tensor, size_t index,
                                  int64_t bytes) {
  // Tensor cores need 16 bytes, which a view into a larger tensor may lack.
  bool aligned = reinterpret_cast<uintptr_t>(tensor.data) % 16 == 0;
  if (device->isHost() || bytes == 0 || (tensor.onDevice && aligned))
    return tensor.data;
  if (staging[index].getBytes() < bytes)
    staging[index] = Block(*device, bytes, "a copy of an input or output");
  return staging[index].getData();
}

/// Meets whatever can fail for want of memory or by the inputs' sizes, while no
/// input has been written yet.
void GraphProgram::rehearse() {
  std::vector<int64_t> sizes;
  for (size_t index = 0; index < current.inputs.size(); ++index)
    if (const GraphTensorType &type = current.inputs[index].type;
        signature.getInputs()[index].countDynamic())
      sizes.insert(sizes.end(), type.shape, type.shape + type.rank);
  if (rehearsedSizes != sizes) {
    memory.beginRehearsal();
    entry(arguments.data());
    if (error)
      return;
    memory.endRehearsal();
    rehearsedSizes = std::move(sizes);
  }
  memory.growPool();
}

/// A run of static shapes in which the host reads nothing takes the path of the
/// first, which has prepared every routine and allocated all memory.
void GraphProgram::callEntry() {
  needsHost |=
      std::ranges::any_of(signature.getInputs(), &TensorType::countDynamic);
  auto record = [&] {
    entry(arguments.data());
    // What only fails under recording is no error of the run.
    return !std::exchange(error, nullptr);
  };
  if (hasRunWhole && !needsHost && device->replay(arguments, record))
    return;
  entry(arguments.data());
  hasRunWhole = !error;
}

void GraphProgram::execute() {
  if (device->isCaptured()) {
    checkCapturable();
    areRoutinesCaptured = true;
  } else {
    faults.raise("in an earlier run: ");
  }
  std::span<const GraphTensor> inputs = current.inputs,
                               outputs = current.outputs;
  for (size_t index = 0; index < inputs.size(); ++index) {
    int64_t bytes = countBytes(inputs[index]);
    arguments[index] = placeOnDevice(inputs[index], index, bytes);
    if (arguments[index] != inputs[index].data)
      device->copy(arguments[index], inputs[index].data, bytes);
    current.mustWait |= !inputs[index].onDevice;
  }
  const std::vector<TensorType> &types = signature.getOutputs();
  void **results = arguments.data() + inputs.size();
  for (size_t index = 0; index < outputs.size(); ++index)
    results[index] = placeOnDevice(outputs[index], inputs.size() + index,
                                   types[index].bytes);
  arguments[staging.size()] = memory.getArena();
  if (current.isInPlace && signature.has("rehearsed"))
    rehearse();
  if (error)
    return;
  arguments.back() = memory.getScratch(0);

  callEntry();
  if (error)
    return;

  for (size_t index = 0; index < outputs.size(); ++index) {
    if (types[index].bytes && results[index] != outputs[index].data)
      device->copy(outputs[index].data, results[index], types[index].bytes);
    current.mustWait |=
        !types[index].countDynamic() && !outputs[index].onDevice;
  }
  if (current.mustWait) {
    device->wait();
    faults.raise();
  }
}

void GraphProgram::reserve(int64_t index, const int64_t *sizes) {
  if (isRehearsing() || reserved.contains(index))
    return;
  if (index >= std::ssize(current.outputs) ||
      !signature.getOutputs()[index].countDynamic())
    fail("the program has no output ", index, " of dynamic shape");
  TensorType type = signature.getOutputs()[index].resolve(sizes);
  GraphTensor output = current.outputs[index];
  if (current.allocate) {
    output = {nullptr, type.getView(), 0};
    if (current.allocate(current.context, index, &output) != 0 ||
        (!output.data && type.bytes))
      fail("cannot allocate output ", index, ", a ", spell(type.getView()));
  } else if (!type.admits(output.type)) {
    fail("output ", index, " is ", spell(output.type),
         ", but the program gives ", spell(type.getView()));
  }
  reserved[index] = {output.data, {}, output.onDevice};
}

void GraphProgram::deliver(int64_t index, void *buffer, const int64_t *sizes) {
  if (isRehearsing())
    return;
  reserve(index, sizes);
  const GraphTensor &output = reserved.at(index);
  if (int64_t bytes = signature.getOutputs()[index].resolve(sizes).bytes)
    device->copy(output.data, buffer, bytes);
  current.mustWait |= !output.onDevice;
  memory.freeFrame(buffer);
}

namespace {
class NextSeed final : public Routine {
public:
  explicit NextSeed(GraphDevice &device) : device(device) {}

  static std::unique_ptr<Routine> prepare(const Descriptor &descriptor,
                                          GraphProgram &program) {
    descriptor.expectTensors(0, 1);
    return std::make_unique<NextSeed>(program.getDevice());
  }

  void run(void **buffers, std::byte *scratch) override {
    device.drawSeed(buffers[0]);
  }
  bool isReplayable() const override { return true; }

private:
  GraphDevice &device;
};

/// The libraries refuse empty tensors. Whatever they would sum is zero.
class EmptySum final : public Routine {
public:
  static bool fits(const Descriptor &descriptor) {
    auto isEmpty = [](const TensorType &type) { return type.bytes == 0; };
    std::string_view routine = descriptor.getRoutine();
    return (routine.starts_with("dnnl") || routine.starts_with("cudnn") ||
            routine.starts_with("cublas")) &&
           (std::ranges::any_of(descriptor.getInputs(), isEmpty) ||
            std::ranges::any_of(descriptor.getOutputs(), isEmpty));
  }

  EmptySum(const Descriptor &descriptor, GraphDevice &device)
      : device(device), numInputs(descriptor.getInputs().size()) {
    if (!descriptor.has("beta") || !descriptor.getFlag("beta"))
      zeroed = descriptor.getOutputs();
  }

  void run(void **buffers, std::byte *scratch) override {
    for (size_t index = 0; index < zeroed.size(); ++index)
      if (int64_t bytes = zeroed[index].bytes)
        device.copy(buffers[numInputs + index], std::vector<char>(bytes).data(),
                    bytes);
  }

private:
  GraphDevice &device;
  size_t numInputs;
  std::vector<TensorType> zeroed;
};
} // namespace

/// The routines that every device has.
static constexpr RoutineEntry<std::unique_ptr<Routine>(const Descriptor &,
                                                       GraphProgram &)>
    commonRoutines[] = {{"foreign", ForeignHost::prepare},
                        {"next_seed", NextSeed::prepare}};

std::unique_ptr<Routine> GraphProgram::prepare(const char *text,
                                               const int64_t *sizes) {
  Descriptor descriptor(text);
  descriptor.resolveOutputs(sizes + descriptor.resolveInputs(sizes));
  if (EmptySum::fits(descriptor))
    return std::make_unique<EmptySum>(descriptor, *device);
  if (auto *prepareCommon = findRoutine(commonRoutines, descriptor))
    return prepareCommon(descriptor, *this);
  std::unique_ptr<Routine> routine = device->prepare(descriptor);
  if (!routine)
    routine = membership->prepare(descriptor, *this);
  if (!routine)
    fail("this device has no routine '", descriptor.getRoutine(), "'");
  return routine;
}

void GraphProgram::call(const char *descriptor, void **buffers,
                        std::span<const int64_t> sizes) {
  try {
    std::unique_ptr<Routine> &routine = routines.find(descriptor, sizes);
    if (!routine)
      routine = prepare(descriptor, sizes.data());
    needsHost |= !routine->isReplayable() || !sizes.empty();
    if (!buffers)
      return;
    std::byte *scratch = memory.getScratch(routine->getScratchBytes());
    if (!isRehearsing())
      routine->run(buffers, scratch);
  } catch (const CollectiveError &) {
    throw;
  } catch (const std::bad_alloc &) {
    fail("out of memory, in '", descriptor, "'");
  } catch (const std::exception &cause) {
    fail(cause.what(), ", in '", descriptor, "'");
  }
}

void *GraphProgram::getConstant(const void *data, int64_t bytes) {
  if (device->isHost() || bytes == 0)
    return const_cast<void *>(data);
  // A linker may give a short constant the address of a longer one.
  Block &constant = constants[{data, bytes}];
  if (!constant.getData()) {
    Block fresh(*device, bytes, "a constant");
    device->copy(fresh.getData(), data, bytes);
    constant = std::move(fresh);
  }
  return constant.getData();
}
