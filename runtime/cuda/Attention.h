// Fused attention, as the rest of the runtime sees cuDNN's graph API.

#ifndef GRAPH_RUNTIME_CUDA_ATTENTION_H
#define GRAPH_RUNTIME_CUDA_ATTENTION_H

#include "cuda/Routines.h"

#include <optional>

namespace graph::runtime {

struct AttentionProblem {
  AttentionProblem(const Descriptor &descriptor, bool isGradient);

  /// The places in `tensors`.
  struct Forward {
    enum Buffer { Q, K, V, Y, LogSumExp };
  };
  struct Backward {
    enum Buffer { Dy, Q, K, V, Y, LogSumExp, Dq, Dk, Dv };
  };
  /// In the order batch, head, position, feature, whatever the memory order.
  struct Tensor {
    int buffer;
    GraphElementType element;
    std::vector<int64_t> sizes, strides;
  };

  bool isGradient, isCausal;
  double scale, dropout = 0;
  std::vector<Tensor> tensors;
  /// For each score, a 1 if dropout keeps its weight; and what is added to it.
  std::optional<Tensor> kept, bias;
};

/// The kernels that cuDNN has built for one problem and one GPU.
class GRAPH_API AttentionPlan {
public:
  virtual ~AttentionPlan() = default;
  virtual int64_t getWorkspaceBytes() const = 0;
  virtual void run(cudnnHandle_t cudnn, void **buffers, void *workspace) = 0;
};

/// Throws if the graph API refuses the problem. It needs no device.
void validateAttention(const AttentionProblem &problem);
/// Exported, so that a test without a GPU can put its own in its place.
GRAPH_API std::unique_ptr<AttentionPlan>
planAttention(const AttentionProblem &problem, cudnnHandle_t cudnn);

} // namespace graph::runtime

#endif // GRAPH_RUNTIME_CUDA_ATTENTION_H
