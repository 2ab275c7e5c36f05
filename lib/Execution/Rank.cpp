// One rank of this process: its program, and its blocks of the whole tensors.

#include "Rank.h"

#include <chrono>
#include <cstring>

using namespace mlir;
using namespace mlir::graph;

llvm::Error graph::checkStatus(int status) {
  if (status == 0)
    return llvm::Error::success();
  return llvm::createStringError(Twine(graphLastError()));
}

static double now() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

/// A fork does not copy the thread, so its pool can be neither used nor joined.
void Rank::forgetInheritedThread() {
  if (auto own = llvm::sys::Process::getProcessId();
      std::exchange(processOfThread, own) != own)
    std::ignore = thread.release();
}

llvm::ThreadPoolInterface &Rank::getThread() {
  forgetInheritedThread();
  if (!thread)
    thread =
        std::make_unique<llvm::StdThreadPool>(llvm::hardware_concurrency(1));
  return *thread;
}

bool Rank::place(GraphTensor &tensor, size_t slot) {
  HostType type(tensor.type);
  std::optional<HostTensor> &block = blocks[slot];
  if (!block ||
      std::ssize(block->getBytes()) < type.getBytes().value_or(INT64_MAX)) {
    block.reset();
    block = llvm::expectedToOptional(HostTensor::allocate(type));
    if (!block)
      return false;
    std::memset(block->data(), 0, block->getBytes().size());
  }
  tensor.data = block->data();
  tensor.onDevice = 0;
  return true;
}

bool Rank::placeOutput(size_t index, GraphTensor &tensor) {
  if (!place(tensor, inputs.size() + index))
    return false;
  shapes[index].assign(tensor.type.shape, tensor.type.shape + tensor.type.rank);
  outputs[index].data = tensor.data;
  return true;
}

/// An input's block that lies in one piece in its whole tensor is used in
/// place.
llvm::Error Rank::runAlone(ArrayRef<Edge> inputEdges,
                           ArrayRef<GraphTensor> wholeInputs,
                           ArrayRef<Edge> outputEdges) {
  auto lackMemory = [](const Twine &tensor) {
    return llvm::createStringError("not enough memory for a block of " +
                                   tensor);
  };
  int64_t number = getNumber();
  inputs.resize(inputEdges.size());
  outputs.resize(outputEdges.size());
  shapes.resize(outputs.size());
  blocks.resize(inputs.size() + outputs.size());
  for (auto [index, edge, block] : llvm::enumerate(inputEdges, inputs)) {
    auto *whole = static_cast<char *>(wholeInputs[index].data);
    block.type = edge.getBlockType();
    bool isCovered = edge.getLayout().covers(number);
    if (std::optional<int64_t> offset =
            isCovered ? edge.getOffset(number) : std::nullopt)
      block.data = whole + *offset;
    else if (!place(block, index))
      return lackMemory("input " + Twine(index));
    else if (isCovered)
      edge.copyOut(whole, number, static_cast<char *>(block.data));
  }
  for (auto [index, edge, block] : llvm::enumerate(outputEdges, outputs)) {
    block.type = edge.getBlockType();
    if (!edge.isDynamic() && !placeOutput(index, block))
      return lackMemory("output " + Twine(index));
  }
  GraphAllocator allocate = [](void *rank, int64_t index, GraphTensor *tensor) {
    return static_cast<Rank *>(rank)->placeOutput(index, *tensor) ? 0 : 1;
  };
  begin = now();
  int status = graphProgramRunAllocating(
      program, inputs.data(), std::ssize(inputs), outputs.data(),
      std::ssize(outputs), /*stream=*/nullptr, allocate, this);
  end = now();
  return checkStatus(status);
}

llvm::Error Rank::run(ArrayRef<Edge> inputEdges,
                      ArrayRef<GraphTensor> wholeInputs,
                      ArrayRef<Edge> outputEdges) {
  llvm::Error error = runAlone(inputEdges, wholeInputs, outputEdges);
  bool hasFailed = static_cast<bool>(error);
  std::string message = llvm::toString(std::move(error));
  return checkStatus(graphCommunicatorFinish(
      communicator, hasFailed ? message.c_str() : nullptr));
}
