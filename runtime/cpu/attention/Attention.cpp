// Attention and its gradients, a few queries at a time. Their scores stay in
// the cache, and those that causality hides are never computed.

#include "core/BFloat16.h"
#include "core/Error.h"
#include "cpu/Routines.h"
#include "cpu/SharedRoutine.h"
#include "cpu/attention/Arithmetic.h"
#include "cpu/attention/Problem.h"
#include "cpu/simd/RoutineSet.h"

#include <atomic>
#include <cmath>

using namespace graph::runtime;
using namespace graph::runtime::attention;

constexpr int64_t queryBlock = 64;

namespace {

/// Computes in f64, or in f32 for all narrower types.
template <typename Real>
class Attention final : public SharedRoutine {
public:
  explicit Attention(const Problem &problem);
  void run(void **buffers, std::byte *scratch) override;

private:
  /// A tensor whose matrices pass through scratch space if they have another
  /// type, or if they are results that several heads write.
  struct Staged : Matrices {
    Space room;
    bool isDirect = true, hasRoomForEachHead = false;
  };
  /// What one thread works on.
  struct Turn {
    void **buffers;
    std::byte *scratch;
    int64_t part, head;
  };

  Space reserveReals(int64_t size, int64_t count) {
    return reserve(std::is_same_v<Real, double> ? 2 * size : size, count);
  }
  static Real *getReals(Space space, std::byte *scratch, int64_t index) {
    return reinterpret_cast<Real *>(space.get(scratch, index));
  }
  Staged stage(const Matrices &matrices, bool isResult);
  Real *locate(const Staged &tensor, Turn turn) const;
  const Real *read(const Staged &tensor, Turn turn) const;
  void write(const Staged &result, Turn turn, Range elements) const;
  void finish(const Staged &result, Turn turn) const;
  void combineHeads(const Staged &result, Turn turn) const;

  void multiply(const ScaledProduct<Real> &product,
                bool isOfInputs = false) const;
  void applyMask(Turn turn, int64_t query, std::span<Real> scores) const;
  std::optional<RowDropout> getDropout(Turn turn, int64_t query) const;
  /// Fills `scores`, and returns how many keys the last of the queries sees.
  int64_t score(Turn turn, const Real *q, const Real *k, Range some,
                Real *scores) const;
  void attend(Turn turn) const;
  void differentiate(Turn turn) const;

  Problem problem;
  /// Weights and slopes are not rounded, so they go to those for floats.
  const RoutineSet *forInputs = findOwnRoutines(problem.q.element),
                   *forFloats = findOwnRoutines(GraphF32);
  Real scale;
  /// Between rows of scores.
  int64_t pitch;
  Space blocks;
  struct {
    Staged q, k, v, y, logSumExp, dy, dq, dk, dv;
  } staged;
  std::vector<const Staged *> results;
  /// The threads must not throw.
  mutable std::atomic<bool> hasFailed = false;
};

} // namespace

/// Calls `visit` with a pointer to the floats of a head's matrix.
template <typename Real, typename Visit>
static void visitFloats(const Matrices &tensor, void **buffers, int64_t head,
                        Visit visit) {
  void *data = buffers[tensor.buffer];
  int64_t start = tensor.locate(head);
  if constexpr (std::is_same_v<Real, float>) {
    if (tensor.element == GraphF16)
      return visit(static_cast<_Float16 *>(data) + start);
    if (tensor.element == GraphBF16)
      return visit(static_cast<BFloat16 *>(data) + start);
  }
  visit(static_cast<Real *>(data) + start);
}

template <typename Real>
Attention<Real>::Attention(const Problem &problem)
    : problem(problem), scale(static_cast<Real>(problem.scale)),
      pitch(roundUp(problem.keys, rowLanes) | rowLanes),
      blocks(reserveReals(std::min(queryBlock, problem.queries) * pitch,
                          2 * parts)) {

  staged.q = stage(problem.q, /*isResult=*/false);
  staged.k = stage(problem.k, /*isResult=*/false);
  staged.v = stage(problem.v, /*isResult=*/false);
  staged.y = stage(problem.y, !problem.isGradient);
  staged.logSumExp = stage(problem.logSumExp, !problem.isGradient);
  results = {&staged.y, &staged.logSumExp};
  if (!problem.isGradient)
    return;
  staged.dy = stage(problem.dy, /*isResult=*/false);
  staged.dq = stage(problem.dq, /*isResult=*/true);
  staged.dk = stage(problem.dk, /*isResult=*/true);
  staged.dv = stage(problem.dv, /*isResult=*/true);
  results = {&staged.dq, &staged.dk, &staged.dv};
}

template <typename Real>
auto Attention<Real>::stage(const Matrices &matrices, bool isResult) -> Staged {
  Staged tensor{matrices};
  tensor.hasRoomForEachHead = isResult && matrices.isShared();
  tensor.isDirect = graphElementTypeBytes(matrices.element) == sizeof(Real) &&
                    !tensor.hasRoomForEachHead;
  if (tensor.isDirect)
    return tensor;
  int64_t count = tensor.hasRoomForEachHead ? problem.heads : parts;
  TensorType room = TensorType::get(GraphI8, {count, matrices.countElements()});
  tensor.room = reserveReals(room.shape[1], count);
  return tensor;
}

template <typename Real>
Real *Attention<Real>::locate(const Staged &tensor, Turn turn) const {
  if (tensor.isDirect)
    return static_cast<Real *>(turn.buffers[tensor.buffer]) +
           tensor.locate(turn.head);
  return getReals(tensor.room, turn.scratch,
                  tensor.hasRoomForEachHead ? turn.head : turn.part);
}

template <typename Real>
const Real *Attention<Real>::read(const Staged &tensor, Turn turn) const {
  Real *to = locate(tensor, turn);
  if (!tensor.isDirect)
    visitFloats<Real>(tensor, turn.buffers, turn.head, [&](auto *from) {
      convert(from, to, tensor.countElements());
    });
  return to;
}

template <typename Real>
void Attention<Real>::write(const Staged &result, Turn turn,
                            Range elements) const {
  const Real *from = locate(result, turn);
  visitFloats<Real>(result, turn.buffers, turn.head, [&](auto *to) {
    convert(from + elements.begin, to + elements.begin, elements.size());
  });
}

template <typename Real>
void Attention<Real>::finish(const Staged &result, Turn turn) const {
  if (!result.isDirect && !result.hasRoomForEachHead)
    write(result, turn, {0, result.countElements()});
}

/// Heads that share a matrix have equal results, and gradients that add up.
template <typename Real>
void Attention<Real>::combineHeads(const Staged &result, Turn turn) const {
  Range share = getShare(result.countElements(), turn.part, parts, lineFloats);
  for (turn.head = problem.heads; turn.head-- > 0;) {
    int64_t first = result.findFirstSharer(turn.head);
    Real *own = locate(result, turn),
         *total = getReals(result.room, turn.scratch, first);
    if (first == turn.head)
      write(result, turn, share);
    else if (problem.isGradient)
      for (int64_t i = share.begin; i < share.end; ++i)
        total[i] += own[i];
  }
}

template <typename Real>
void Attention<Real>::multiply(const ScaledProduct<Real> &product,
                               bool isOfInputs) const {
  if (product.k == 0 && !product.accumulate)
    for (int64_t row = 0; row < product.m; ++row)
      std::fill_n(product.c + row * product.stride, product.n, 0);
  if (std::min({product.m, product.n, product.k}) == 0)
    return;
  if constexpr (std::is_same_v<Real, float>)
    if (const RoutineSet *own = isOfInputs && forInputs ? forInputs : forFloats)
      return own->computeSmall(product);
  if (!compute(product))
    hasFailed = true;
}

template <typename Real>
void Attention<Real>::applyMask(Turn turn, int64_t query,
                                std::span<Real> scores) const {
  const Matrices &mask = *problem.mask;
  int64_t start = mask.rows == 1 ? 0 : query * mask.columns;
  if (mask.element == GraphI1) {
    const uint8_t *isSeen = static_cast<uint8_t *>(turn.buffers[mask.buffer]) +
                            mask.locate(turn.head) + start;
    if (mask.columns != 1)
      hideInRow(scores.data(), std::ssize(scores), isSeen);
    else if (!(*isSeen & 1))
      std::ranges::fill(scores, -INFINITY);
    return;
  }
  visitFloats<Real>(mask, turn.buffers, turn.head, [&](auto *added) {
    added += start;
    if (mask.columns == 1)
      for (Real &score : scores)
        score += static_cast<Real>(*added);
    else
      for (Real &score : scores)
        score += static_cast<Real>(*added++);
  });
}

template <typename Real>
std::optional<RowDropout> Attention<Real>::getDropout(Turn turn,
                                                      int64_t query) const {
  if (!problem.seeds)
    return std::nullopt;
  auto *seeds = static_cast<uint64_t *>(turn.buffers[problem.seeds->buffer]);
  return RowDropout(seeds[problem.seeds->locate(turn.head)], query,
                    problem.dropout);
}

template <typename Real>
int64_t Attention<Real>::score(Turn turn, const Real *q, const Real *k,
                               Range some, Real *scores) const {
  int64_t features = problem.features;
  int64_t seen =
      problem.isCausal ? std::min(problem.keys, some.end) : problem.keys;
  multiply({some.size(), seen, features,
            Factor<Real>{q + some.begin * features, features},
            Factor<Real>{k, features, true}, scores, pitch, scale},
           /*isOfInputs=*/true);
  for (int64_t query = some.begin; query < some.end; ++query, scores += pitch) {
    Real *end = scores + (problem.isCausal ? std::min(seen, query + 1) : seen);
    if (problem.mask)
      applyMask(turn, query, {scores, end});
    std::fill(end, scores + roundUp(seen, rowLanes), -INFINITY);
  }
  return seen;
}

template <typename Real>
void Attention<Real>::attend(Turn turn) const {
  using Matrix = Factor<Real>;
  int64_t values = problem.values;
  const Real *q = read(staged.q, turn), *k = read(staged.k, turn),
             *v = read(staged.v, turn);
  Real *y = locate(staged.y, turn), *logs = locate(staged.logSumExp, turn),
       *scores = getReals(blocks, turn.scratch, 2 * turn.part);
  for (int64_t first = 0; first < problem.queries; first += queryBlock) {
    Range some = Range{0, problem.queries}.take(first, queryBlock);
    int64_t seen = score(turn, q, k, some, scores);
    Real totals[queryBlock];
    for (int64_t i = 0; i < some.size(); ++i) {
      auto [top, total] = weighRow(scores + i * pitch, roundUp(seen, rowLanes));
      logs[first + i] = top + std::log(totals[i] = total);
      if (std::optional<RowDropout> dropout = getDropout(turn, first + i))
        dropFromRow(scores + i * pitch, roundUp(seen, rowLanes), *dropout);
    }
    multiply({some.size(), values, seen, Matrix{scores, pitch},
              Matrix{v, values}, y + first * values, values});
    for (int64_t i = 0; i < some.size(); ++i)
      divideRow(y + (first + i) * values, values, totals[i]);
  }
}

template <typename Real>
void Attention<Real>::differentiate(Turn turn) const {
  using Matrix = Factor<Real>;
  int64_t features = problem.features, values = problem.values;
  const Real *dy = read(staged.dy, turn), *q = read(staged.q, turn),
             *k = read(staged.k, turn), *v = read(staged.v, turn),
             *y = read(staged.y, turn), *logs = read(staged.logSumExp, turn);
  Real *dq = locate(staged.dq, turn), *dk = locate(staged.dk, turn),
       *dv = locate(staged.dv, turn),
       *scores = getReals(blocks, turn.scratch, 2 * turn.part),
       *slopes = getReals(blocks, turn.scratch, 2 * turn.part + 1);
  std::fill_n(dk, problem.keys * features, 0);
  std::fill_n(dv, problem.keys * values, 0);
  for (int64_t first = 0; first < problem.queries; first += queryBlock) {
    Range some = Range{0, problem.queries}.take(first, queryBlock);
    int64_t seen = score(turn, q, k, some, scores), count = some.size();
    Matrix someDy{dy + first * values, values};
    multiply(
        {count, seen, values, someDy, Matrix{v, values, true}, slopes, pitch},
        /*isOfInputs=*/true);
    for (int64_t i = 0, at = first * values; i < count; ++i, at += values)
      slopeRow(scores + i * pitch, slopes + i * pitch, seen, logs[first + i],
               sumProducts(dy + at, y + at, values),
               getDropout(turn, first + i));
    multiply({count, features, seen, Matrix{slopes, pitch}, Matrix{k, features},
              dq + first * features, features, scale});
    // The last block sees the most keys, and so can scale the whole sum.
    multiply({seen, features, count, Matrix{slopes, pitch, true},
              Matrix{q + first * features, features}, dk, features,
              some.end == problem.queries ? scale : 1, /*accumulate=*/true});
    multiply({seen, values, count, Matrix{scores, pitch, true}, someDy, dv,
              values, 1, /*accumulate=*/true});
  }
}

template <typename Real>
void Attention<Real>::run(void **buffers, std::byte *scratch) {
  // An empty batch may share a matrix that is not empty.
  if (problem.heads == 0)
    for (const Staged *result : results)
      std::fill_n(static_cast<char *>(buffers[result->buffer]), result->bytes,
                  0);
  forEachPart([&](int64_t part) {
    Range share = getShare(problem.heads, part, parts);
    for (int64_t head = share.begin; head < share.end; ++head) {
      Turn turn{buffers, scratch, part, head};
      problem.isGradient ? differentiate(turn) : attend(turn);
      for (const Staged *result : results)
        finish(*result, turn);
    }
  });
  for (const Staged *result : results)
    if (result->hasRoomForEachHead)
      forEachPart([&](int64_t part) {
        combineHeads(*result, {buffers, scratch, part});
      });
  if (hasFailed.exchange(false))
    fail("oneDNN could not compute a product");
}

std::unique_ptr<Routine>
graph::runtime::prepareAttention(const Descriptor &descriptor,
                                 bool isGradient) {
  Problem problem(descriptor, isGradient);
  if (problem.q.element == GraphF64)
    return std::make_unique<Attention<double>>(problem);
  return std::make_unique<Attention<float>>(problem);
}
