// Spells attention in cuDNN's graph API. Its headers take long to compile, so
// only this file includes them.

#include "cuda/Attention.h"

#include <cudnn_frontend.h>

using namespace graph::runtime;
namespace frontend = cudnn_frontend;
using frontend::graph::Graph;
using frontend::graph::Tensor_attributes;

static void require(frontend::error_t status, const char *step) {
  if (status.is_bad())
    fail("cuDNN cannot ", step, " the attention: ", status.get_message());
}

/// A tensor's number in the graph is one more than its buffer's.
static void describe(Tensor_attributes &attributes,
                     const AttentionProblem &problem, int buffer) {
  const AttentionProblem::Tensor &tensor = problem.tensors[buffer];
  attributes.set_uid(buffer + 1)
      .set_name("tensor" + std::to_string(buffer))
      .set_dim(tensor.sizes)
      .set_stride(tensor.strides)
      .set_data_type(tensor.element == GraphF32
                         ? frontend::DataType_t::FLOAT
                         : frontend::DataType_t::BFLOAT16);
}

static void spellAttention(Graph &graph, const AttentionProblem &problem) {
  graph.set_io_data_type(frontend::DataType_t::BFLOAT16)
      .set_intermediate_data_type(frontend::DataType_t::FLOAT)
      .set_compute_data_type(frontend::DataType_t::FLOAT);
  auto input = [&](int buffer) {
    Tensor_attributes attributes;
    describe(attributes, problem, buffer);
    return graph.tensor(attributes);
  };
  auto outputs = [&](const auto &results, int buffer) {
    for (const auto &result : results)
      describe(result->set_output(true), problem, buffer++);
  };
  auto configure = [&](auto options) {
    return options.set_attn_scale(static_cast<float>(problem.scale))
        .set_causal_mask(problem.isCausal);
  };
  if (!problem.isGradient) {
    using enum AttentionProblem::Forward::Buffer;
    return outputs(graph.sdpa(input(Q), input(K), input(V),
                              configure(frontend::graph::SDPA_attributes())
                                  .set_generate_stats(true)),
                   Y);
  }
  // By default dq is summed with atomics, in another order on each run.
  using enum AttentionProblem::Backward::Buffer;
  outputs(
      graph.sdpa_backward(input(Q), input(K), input(V), input(Y), input(Dy),
                          input(LogSumExp),
                          configure(frontend::graph::SDPA_backward_attributes())
                              .set_deterministic_algorithm(true)),
      Dq);
}

namespace {
class GraphPlan final : public AttentionPlan {
public:
  GraphPlan(const AttentionProblem &problem, cudnnHandle_t cudnn)
      : count(std::ssize(problem.tensors)) {
    spellAttention(graph, problem);
    require(graph.build(cudnn, {frontend::HeurMode_t::A}), "build");
    require(graph.get_workspace_size(workspaceBytes), "size");
  }

  int64_t getWorkspaceBytes() const override { return workspaceBytes; }

  void run(cudnnHandle_t cudnn, void **buffers, void *workspace) override {
    std::unordered_map<int64_t, void *> addresses;
    for (int64_t buffer = 0; buffer < count; ++buffer)
      addresses[buffer + 1] = buffers[buffer];
    require(graph.execute(cudnn, addresses, workspace), "run");
  }

private:
  Graph graph;
  int64_t count, workspaceBytes = 0;
};
} // namespace

void graph::runtime::validateAttention(const AttentionProblem &problem) {
  Graph graph;
  // The oldest that has bf16 takes the fewest problems.
  graph.set_sm_version(80);
  spellAttention(graph, problem);
  require(graph.validate(), "accept");
}

std::unique_ptr<AttentionPlan>
graph::runtime::planAttention(const AttentionProblem &problem,
                              cudnnHandle_t cudnn) {
  return std::make_unique<GraphPlan>(problem, cudnn);
}
