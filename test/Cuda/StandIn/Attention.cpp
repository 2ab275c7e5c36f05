// Stands in for the kernels that cuDNN builds for a fused attention.

#include "cuda/Attention.h"

#include "Capture.h"
#include "View.h"

#include <algorithm>
#include <cmath>
#include <cstring>

using namespace standin;
using graph::runtime::AttentionPlan;
using graph::runtime::AttentionProblem;

namespace {
class SlowAttention final : public AttentionPlan {
public:
  explicit SlowAttention(AttentionProblem problem)
      : problem(std::move(problem)) {}

  int64_t getWorkspaceBytes() const override { return 500; }

  void run(cudnnHandle_t cudnn, void **given, void *workspace) override {
    std::vector<void *> buffers(given, given + problem.tensors.size() +
                                           problem.kept.has_value() +
                                           problem.bias.has_value());
    auto work = [this, buffers, workspace] {
      requireOnDevice(workspace, getWorkspaceBytes());
      std::memset(workspace, 0xFF, getWorkspaceBytes());
      std::vector<View> views;
      views.reserve(problem.tensors.size());
      for (const AttentionProblem::Tensor &tensor : problem.tensors)
        views.push_back(view(tensor, buffers));
      if (problem.kept)
        kept.emplace(view(*problem.kept, buffers));
      if (problem.bias)
        bias.emplace(view(*problem.bias, buffers));
      trace("attention");
      problem.isGradient ? differentiate(views) : attend(views);
    };
    if (!record(getStream(cudnn), work))
      work();
  }

private:
  static View view(const AttentionProblem::Tensor &tensor,
                   const std::vector<void *> &buffers) {
    require(tensor.strides[3] == 1, "features lie side by side");
    Index sizes{}, strides{};
    std::ranges::copy(tensor.sizes, sizes.begin());
    std::ranges::copy(tensor.strides, strides.begin());
    return {tensor.element == GraphF32   ? CUDNN_DATA_FLOAT
            : tensor.element == GraphF16 ? CUDNN_DATA_HALF
                                         : CUDNN_DATA_BFLOAT16,
            sizes, strides, buffers[tensor.buffer]};
  }

  static double getForPair(const View &tensor, Index query, Index key) {
    return tensor.get({query[0] % tensor.sizes[0], query[1] % tensor.sizes[1],
                       query[2], key[2]});
  }

  double score(const View &q, Index query, const View &k, Index key) const {
    return dot(q, query, k, key) * problem.scale +
           (bias ? getForPair(*bias, query, key) : 0);
  }

  double getDropoutFactor(Index query, Index key) const {
    return kept ? getForPair(*kept, query, key) / (1 - problem.dropout) : 1;
  }

  /// The rows of k that the query at `at` sees.
  std::vector<Index> listKeys(const View &q, const View &k, Index at) const {
    require(q.sizes[1] % k.sizes[1] == 0, "key heads divide query heads");
    std::vector<Index> keys;
    for (int key = 0; key < k.sizes[2] && (!problem.isCausal || key <= at[2]);
         ++key)
      keys.push_back({at[0], at[1] / (q.sizes[1] / k.sizes[1]), key, 0});
    return keys;
  }

  static Index feature(Index row, int number) {
    row[3] = number;
    return row;
  }

  static double dot(const View &a, Index aRow, const View &b, Index bRow) {
    double sum = 0;
    for (int i = 0; i < a.sizes[3]; ++i)
      sum += a.get(feature(aRow, i)) * b.get(feature(bRow, i));
    return sum;
  }

  void attend(const std::vector<View> &t) const;
  void differentiate(const std::vector<View> &t) const;

  AttentionProblem problem;
  std::optional<View> kept, bias;
};
} // namespace

void SlowAttention::attend(const std::vector<View> &t) const {
  using enum AttentionProblem::Forward::Buffer;
  forEachIndex(t[LogSumExp].sizes, [&](const Index &query) {
    std::vector<Index> keys = listKeys(t[Q], t[K], query);
    std::vector<double> scores;
    scores.reserve(keys.size());
    for (const Index &key : keys)
      scores.push_back(score(t[Q], query, t[K], key));
    double top = std::ranges::max(scores), total = 0;
    for (double &score : scores)
      total += score = std::exp(score - top);
    t[LogSumExp].set(query, top + std::log(total));
    for (size_t key = 0; key < keys.size(); ++key)
      scores[key] *= getDropoutFactor(query, keys[key]);
    for (int i = 0; i < t[Y].sizes[3]; ++i) {
      double sum = 0;
      for (size_t key = 0; key < keys.size(); ++key)
        sum += scores[key] * t[V].get(feature(keys[key], i));
      t[Y].set(feature(query, i), sum / total);
    }
  });
}

void SlowAttention::differentiate(const std::vector<View> &t) const {
  using enum AttentionProblem::Backward::Buffer;
  std::vector<double> dq(t[Dq].getSpan()), dk(t[Dk].getSpan()),
      dv(t[Dv].getSpan());
  forEachIndex(t[LogSumExp].sizes, [&](const Index &query) {
    double offset = dot(t[Dy], query, t[Y], query);
    for (const Index &key : listKeys(t[Q], t[K], query)) {
      double weight =
          std::exp(score(t[Q], query, t[K], key) - t[LogSumExp].get(query));
      double factor = getDropoutFactor(query, key);
      double slope = weight * (dot(t[Dy], query, t[V], key) * factor - offset) *
                     problem.scale;
      for (int i = 0; i < t[Q].sizes[3]; ++i) {
        Index own = feature(query, i), other = feature(key, i);
        dq[t[Dq].getOffset(own)] += slope * t[K].get(other);
        dk[t[Dk].getOffset(other)] += slope * t[Q].get(own);
        dv[t[Dv].getOffset(other)] += weight * factor * t[Dy].get(own);
      }
    }
  });
  auto store = [](const View &result, const std::vector<double> &sums) {
    forEachIndex(result.sizes, [&](const Index &at) {
      result.set(at, sums[result.getOffset(at)]);
    });
  };
  store(t[Dq], dq);
  store(t[Dk], dk);
  store(t[Dv], dv);
}

std::unique_ptr<AttentionPlan>
graph::runtime::planAttention(const AttentionProblem &problem, cudnnHandle_t) {
  forbidInCapture("build kernels");
  return std::make_unique<SlowAttention>(problem);
}
