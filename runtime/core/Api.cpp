// The C functions that inspect, run and destroy programs.

#include "core/Error.h"
#include "core/Program.h"
#include "graph_runtime_state.h"

using namespace graph::runtime;

void graphProgramDestroy(GraphProgram *program) { delete program; }

int64_t graphProgramNumInputs(const GraphProgram *program) {
  return std::ssize(program->getSignature().getInputs());
}

int64_t graphProgramNumOutputs(const GraphProgram *program) {
  return std::ssize(program->getSignature().getOutputs());
}

static GraphTensorType
getType(const char *role, const std::vector<TensorType> &types, int64_t index) {
  return reportErrors(GraphTensorType{-1, 0, nullptr}, [&] {
    if (index < 0 || index >= std::ssize(types))
      fail("there is no ", role, " ", index, "; the program has ",
           types.size());
    return types[index].getView();
  });
}

GraphTensorType graphProgramInputType(const GraphProgram *program,
                                      int64_t index) {
  return getType("input", program->getSignature().getInputs(), index);
}

GraphTensorType graphProgramOutputType(const GraphProgram *program,
                                       int64_t index) {
  return getType("output", program->getSignature().getOutputs(), index);
}

int64_t graphProgramUpdatedInput(const GraphProgram *program, int64_t output) {
  return program->getUpdatedInput(output);
}

int64_t graphProgramArenaBytes(const GraphProgram *program) {
  return program->getArenaBytes();
}

int64_t graphProgramPeakBytes(const GraphProgram *program) {
  return program->getPeakBytes();
}

void graphProgramSeed(GraphProgram *program, uint64_t seed) {
  program->setSeed(seed);
}

uint64_t graphProgramSeedState(const GraphProgram *program) {
  return reportErrors<uint64_t>(0, [&] { return program->getSeed(); });
}

int graphProgramReleaseMemory(GraphProgram *program) {
  return reportErrors(1, [&] {
    program->wait();
    program->releaseMemory();
    return 0;
  });
}

int64_t graphProgramScratchBytes(GraphProgram *program,
                                 const char *descriptor) {
  return reportErrors<int64_t>(-1, [&] {
    if (std::string_view(descriptor).find('?') != std::string_view::npos)
      fail("the descriptor has a dynamic size");
    return program->measureScratch(descriptor);
  });
}

int64_t graphProgramConfiguration(const GraphProgram *program) {
  return program->getConfiguration();
}

int32_t graphProgramGpu(const GraphProgram *program) {
  return program->getGpu();
}

void graphProgramAllowTf32(GraphProgram *program, int32_t products,
                           int32_t convolutions) {
  program->allowTf32(products != 0, convolutions != 0);
}

void graphProgramSetGpuAllocator(GraphProgram *program,
                                 const GraphGpuAllocator *allocator) {
  program->setAllocator(allocator ? *allocator : GraphGpuAllocator{});
}

int graphProgramRun(GraphProgram *program, const GraphTensor *inputs,
                    int64_t numInputs, const GraphTensor *outputs,
                    int64_t numOutputs, void *stream) {
  return graphProgramRunAllocating(program, inputs, numInputs, outputs,
                                   numOutputs, stream, nullptr, nullptr);
}

int graphProgramWait(GraphProgram *program) {
  return reportErrors(1, [&] {
    program->wait();
    return 0;
  });
}

int graphProgramRunAllocating(GraphProgram *program, const GraphTensor *inputs,
                              int64_t numInputs, const GraphTensor *outputs,
                              int64_t numOutputs, void *stream,
                              GraphAllocator allocate, void *context) {
  return reportErrors(1, [&] {
    if (numInputs < 0 || numOutputs < 0)
      fail("the numbers of inputs and outputs must not be negative");
    program->run({inputs, static_cast<size_t>(numInputs)},
                 {outputs, static_cast<size_t>(numOutputs)}, stream, allocate,
                 context);
    return 0;
  });
}
