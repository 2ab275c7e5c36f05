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

static frontend::DataType_t getDataType(GraphElementType element) {
  using enum frontend::DataType_t;
  return element == GraphF32 ? FLOAT : element == GraphF16 ? HALF : BFLOAT16;
}

/// A tensor's number in the graph is one more than its buffer's.
static void describe(Tensor_attributes &attributes,
                     const AttentionProblem::Tensor &tensor) {
  attributes.set_uid(tensor.buffer + 1)
      .set_name("tensor" + std::to_string(tensor.buffer))
      .set_dim(tensor.sizes)
      .set_stride(tensor.strides)
      .set_data_type(getDataType(tensor.element));
}

static void spellAttention(Graph &graph, const AttentionProblem &problem,
                           bool isDeterministic) {
  graph.set_io_data_type(getDataType(problem.tensors.front().element))
      .set_intermediate_data_type(frontend::DataType_t::FLOAT)
      .set_compute_data_type(frontend::DataType_t::FLOAT);
  auto add = [&](const AttentionProblem::Tensor &tensor) {
    Tensor_attributes attributes;
    describe(attributes, tensor);
    return graph.tensor(attributes);
  };
  auto input = [&](int place) { return add(problem.tensors[place]); };
  auto outputs = [&](const auto &results, int place) {
    for (const auto &result : results)
      describe(result->set_output(true), problem.tensors[place++]);
  };
  auto number = [](double value) {
    return std::make_shared<Tensor_attributes>(static_cast<float>(value));
  };
  auto configure = [&](auto options) {
    if (problem.bias)
      options.set_bias(add(*problem.bias));
    return options.set_attn_scale(static_cast<float>(problem.scale))
        .set_causal_mask(problem.isCausal);
  };
  double share = 1 - problem.dropout;
  if (!problem.isGradient) {
    using enum AttentionProblem::Forward::Buffer;
    auto options = configure(frontend::graph::SDPA_attributes());
    if (problem.kept)
      options.set_dropout(add(*problem.kept), number(1 / share));
    return outputs(graph.sdpa(input(Q), input(K), input(V),
                              options.set_generate_stats(true)),
                   Y);
  }
  using enum AttentionProblem::Backward::Buffer;
  auto options = configure(frontend::graph::SDPA_backward_attributes());
  if (problem.kept)
    options.set_dropout(add(*problem.kept), number(1 / share), number(share));
  // By default dq is summed with atomics, in another order on each run.
  outputs(
      graph.sdpa_backward(input(Q), input(K), input(V), input(Y), input(Dy),
                          input(LogSumExp),
                          options.set_deterministic_algorithm(isDeterministic)),
      Dq);
}

/// On Blackwell, cuDNN has no deterministic gradient with dropout.
static bool canBeDeterministic(const AttentionProblem &problem) {
  int device = 0, major = 0;
  GRAPH_CHECKED(cudaGetDevice, &device);
  GRAPH_CHECKED(cudaDeviceGetAttribute, &major,
                cudaDevAttrComputeCapabilityMajor, device);
  return !problem.kept || major != 10;
}

namespace {
class GraphPlan final : public AttentionPlan {
public:
  GraphPlan(const AttentionProblem &problem, cudnnHandle_t cudnn)
      : count(std::ssize(problem.tensors) + problem.kept.has_value() +
              problem.bias.has_value()) {
    spellAttention(graph, problem, canBeDeterministic(problem));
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
  spellAttention(graph, problem, /*isDeterministic=*/true);
  require(graph.validate(), "accept");
}

std::unique_ptr<AttentionPlan>
graph::runtime::planAttention(const AttentionProblem &problem,
                              cudnnHandle_t cudnn) {
  return std::make_unique<GraphPlan>(problem, cudnn);
}
