// The routines of attention and its gradient.

#include "Models.h"
#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/GraphOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

/// Whether cuDNN takes the op on every GPU that has bf16. A refusal at run time
/// would leave no other way.
template <typename Op>
static bool fitsCudnn(Op op) {
  auto isPlain = [&](Value tensor) {
    RankedTensorType type = getTensorType(tensor);
    Type element = type.getElementType();
    return (tensor == op.getLogSumExp() ? element.isF32() : element.isBF16()) &&
           type.hasStaticShape() && type.getNumElements() > 0 &&
           type.getNumElements() <= INT32_MAX;
  };
  if (!GRAPH_HAS_CUDNN_FRONTEND || op.getMask() ||
      !llvm::all_of(op->getOperands(), isPlain) ||
      !llvm::all_of(op->getResults(), isPlain))
    return false;
  if constexpr (std::is_same_v<Op, AttentionGradOp>)
    if (op.getY().getType() != op.getQ().getType() ||
        op.getLogSumExp().getType().getShape() !=
            op.getQ().getType().getShape().drop_back())
      return false;
  ArrayRef<int64_t> q = op.getQ().getType().getShape(),
                    k = op.getK().getType().getShape();
  // In rank 5, the query heads along the third axis share a key head.
  bool hasHeads = q.size() == k.size() &&
                  (q.size() == 4 || (q.size() == 5 && k[2] == 1)) &&
                  q.take_front(2) == k.take_front(2);
  constexpr int64_t minLength = 64, maxFeatures = 128;
  return hasHeads && op.getV().getType() == op.getK().getType() &&
         std::min(q.end()[-2], k.end()[-2]) >= minLength && q.back() % 8 == 0 &&
         q.back() <= maxFeatures &&
         (!op.getScale() || op.getScale()->convertToDouble() > 0);
}

/// The expansion holds all the scores, which is as fast on a CPU if they are
/// sure to be few, and stay in the cache.
template <typename Op>
static bool hasFewScores(Op op) {
  constexpr int64_t minScores = 64 * 64;
  int64_t queries = op.getQ().getType().getShape().end()[-2],
          keys = op.getK().getType().getShape().end()[-2];
  return ShapedType::isStaticShape({queries, keys}) &&
         llvm::SaturatingMultiply<uint64_t>(queries, keys) < minScores;
}

namespace {

template <typename Op, Routine OnCpu, Routine OnCuda>
struct AttentionModel : LibraryModel<AttentionModel<Op, OnCpu, OnCuda>, Op> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    if (target == Target::Cpu && !hasFewScores(cast<Op>(op)))
      return OnCpu;
    if (target == Target::Cuda && fitsCudnn(cast<Op>(op)))
      return OnCuda;
    return std::nullopt;
  }
  Attribute getRoutineOptions(Operation *any, Routine routine, bool) const {
    auto op = cast<Op>(any);
    Builder builder(op);
    FloatAttr scale = op.getScaleAttr();
    if (routine == OnCpu)
      return builder.getAttr<rt::AttentionOptionsAttr>(op.getCausal(), scale);
    if (!scale)
      scale = builder.getF64FloatAttr(
          1 / std::sqrt(op.getQ().getType().getShape().back()));
    SmallVector<int64_t> noneSwapped(any->getNumOperands() +
                                     any->getNumResults());
    return builder.getAttr<rt::FusedAttentionOptionsAttr>(
        op.getCausal(), scale, builder.getDenseI64ArrayAttr(noneSwapped));
  }
};

} // namespace

void graph::attachAttentionModels(MLIRContext &context) {
  using enum Routine;
  AttentionOp::attachInterface<
      AttentionModel<AttentionOp, attention_forward, cudnnAttentionForward>>(
      context);
  AttentionGradOp::attachInterface<AttentionModel<
      AttentionGradOp, attention_backward, cudnnAttentionBackward>>(context);
}
