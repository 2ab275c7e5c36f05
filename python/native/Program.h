// A compiled module that runs on DLPack tensors.

#ifndef GRAPH_PYTHON_NATIVE_PROGRAM_H
#define GRAPH_PYTHON_NATIVE_PROGRAM_H

#include "Communicator.h"
#include "Module.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Execution/Launcher.h"

#include <nanobind/ndarray.h>

#include <functional>
#include <vector>

namespace mlir::graph::python {

class Program {
public:
  using Input = nanobind::ndarray<nanobind::ro, nanobind::c_contig>;
  using Output = nanobind::ndarray<nanobind::c_contig>;
  using ShapeAndElement = std::pair<std::vector<int64_t>, std::string>;

  /// `cachePlace` is as for CompileCache::open. With a `communicator`, the
  /// program is that one rank, and its caller finishes each step.
  Program(Module &module, const std::string &target,
          const std::string &pipeline, int64_t ranks, bool perRank,
          const std::string &cachePlace, std::optional<int64_t> memoryLimit,
          Communicator *communicator);

  std::vector<ShapeAndElement> getOutputTypes() const;
  /// These count tensors, as `run` does, and not tuples.
  std::vector<std::optional<unsigned>> getGradientOf() const {
    return {gradients.gradientOf.begin(), gradients.gradientOf.end()};
  }
  std::vector<std::optional<unsigned>> getUpdates() const {
    return {gradients.updates.begin(), gradients.updates.end()};
  }
  /// Whether each output may have the memory of the input that it updates.
  std::vector<bool> listSharingOutputs() const;
  std::optional<unsigned> getParameterCount() const {
    return gradients.parameters;
  }
  std::vector<Traffic> getTraffic() const;
  int64_t getPeakBytes() const;
  void seed(uint64_t seed);
  /// The seed that continues the random numbers from here.
  uint64_t getSeedState() const;
  void wait();
  void releaseMemory();
  /// Whether a run reads the seed.
  bool drawsNumbers() const { return hasDraws; }
  /// Whether the module asks for seeds from PyTorch's generator.
  bool followsTorch() const { return hasTorchDraws; }
  const RemarkLog &getRemarks() const { return remarks; }
  const std::vector<std::string> &getWarnings() const { return warnings; }
  bool isFromCache() const { return fromCache; }
  /// `address` is that of a GraphForeignHandler.
  void setForeignHandler(uintptr_t address);
  void allowTf32(bool products, bool convolutions);
  /// The members of a GraphGpuAllocator, or zeros. Ranks run on threads and
  /// streams of their own, and do not use it.
  void setGpuAllocator(uintptr_t allocate, uintptr_t release, bool lendsPerRun);

  /// Gives the memory for an output of dynamic shape, by its number.
  using Allocate = std::function<Output(int64_t, std::vector<int64_t>)>;

  /// `stream` is the address of a CUDA stream, or 0. The entries of `outputs`
  /// that have a dynamic type are ignored if there is an `allocate`. An absent
  /// one has the memory of its input, which must be writable.
  void run(const std::vector<Input> &inputs,
           const std::vector<std::optional<Output>> &outputs, uintptr_t stream,
           const Allocate &allocate);

private:
  std::vector<GraphProgram *> getPrograms() const;
  bool canShareMemory(size_t output) const;

  GradientMarks gradients;
  RemarkLog remarks;
  std::vector<std::string> warnings;
  bool fromCache = false;
  bool hasDraws = false, hasTorchDraws = false;
  /// A program has one of these.
  std::unique_ptr<Executable> executable;
  std::unique_ptr<Launcher> launcher;
};

} // namespace mlir::graph::python

#endif // GRAPH_PYTHON_NATIVE_PROGRAM_H
