// One rank of this process: its program, and its blocks of the whole tensors.

#ifndef GRAPH_LIB_EXECUTION_RANK_H
#define GRAPH_LIB_EXECUTION_RANK_H

#include "Edge.h"
#include "graph/Execution/HostTensor.h"
#include "graph_runtime_ranks.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/ThreadPool.h"

namespace mlir::graph {

/// The runtime's last error, unless `status` is 0.
llvm::Error checkStatus(int status);

class Rank {
public:
  explicit Rank(GraphCommunicator *communicator) : communicator(communicator) {}
  ~Rank() { forgetInheritedThread(); }

  /// The same from run to run, as its GPU and its OpenMP team belong to it. The
  /// child of a fork gets a new one.
  llvm::ThreadPoolInterface &getThread();

  int64_t getNumber() const { return graphCommunicatorRank(communicator); }

  /// Runs a step together with the other ranks, and keeps its results.
  llvm::Error run(ArrayRef<Edge> inputEdges, ArrayRef<GraphTensor> wholeInputs,
                  ArrayRef<Edge> outputEdges);
  char *getResult(size_t index) const {
    return static_cast<char *>(outputs[index].data);
  }
  ArrayRef<int64_t> getResultShape(size_t index) const { return shapes[index]; }

  GraphCommunicator *communicator;
  /// When its program last began and ended, on the clock of GraphSpan.
  double begin = 0, end = 0;
  GraphProgram *program = nullptr;

private:
  void forgetInheritedThread();
  llvm::Error runAlone(ArrayRef<Edge> inputEdges,
                       ArrayRef<GraphTensor> wholeInputs,
                       ArrayRef<Edge> outputEdges);
  /// Points `tensor` at memory that is zero at first, and that later runs use
  /// again. Returns whether there is enough.
  bool place(GraphTensor &tensor, size_t slot);
  bool placeOutput(size_t index, GraphTensor &tensor);

  std::unique_ptr<llvm::StdThreadPool> thread;
  llvm::sys::Process::Pid processOfThread = 0;
  std::vector<GraphTensor> inputs, outputs;
  std::vector<SmallVector<int64_t>> shapes;
  std::vector<std::optional<HostTensor>> blocks;
};

} // namespace mlir::graph

#endif // GRAPH_LIB_EXECUTION_RANK_H
