// The routines of attention and its gradient.

#include "Models.h"
#include "graph/Dialect/Composites/AttentionOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

static bool hasCudnnTypes(AttentionOpInterface op) {
  Type half = getElementTypeOrSelf(op.getQ());
  auto isPlain = [&](Value tensor) {
    RankedTensorType type = getTensorType(tensor);
    Type element = type.getElementType();
    bool fits = tensor == op.getLogSumExp() ? element.isF32()
                : tensor == op.getMask()    ? element.isInteger(1)
                : tensor == op.getSeeds()   ? true
                                            : element == half;
    return fits && type.hasStaticShape() && type.getNumElements() > 0 &&
           type.getNumElements() <= INT32_MAX;
  };
  return isa<BFloat16Type, Float16Type>(half) &&
         llvm::all_of(op->getOperands(), isPlain) &&
         llvm::all_of(op->getResults(), isPlain);
}

/// Whether cuDNN takes the op on every GPU that has bf16. A refusal at run time
/// would leave no other way.
static bool fitsCudnn(AttentionOpInterface op) {
  if (!GRAPH_HAS_CUDNN_FRONTEND || !hasCudnnTypes(op))
    return false;
  ArrayRef<int64_t> q = getTensorType(op.getQ()).getShape(),
                    k = getTensorType(op.getK()).getShape();
  RankedTensorType queries = getTensorType(op.getLogSumExp());
  if (op.getY().getType() != op.getQ().getType() ||
      queries.getShape() != q.drop_back())
    return false;
  // The rows of a bias and of the kept weights must begin at 16 bytes.
  int64_t keys = k.end()[-2];
  if ((op.getMask() || op.getSeeds()) &&
      (keys % 8 != 0 || queries.getNumElements() * keys > INT32_MAX))
    return false;
  // In rank 5, the query heads along the third axis share a key head.
  bool hasHeads = q.size() == k.size() &&
                  (q.size() == 4 || (q.size() == 5 && k[2] == 1)) &&
                  q.take_front(2) == k.take_front(2);
  constexpr int64_t minLength = 64, maxFeatures = 128;
  return hasHeads && op.getV().getType() == op.getK().getType() &&
         std::min(q.end()[-2], keys) >= minLength && q.back() % 8 == 0 &&
         q.back() <= maxFeatures &&
         (!op.getScaleAttr() || op.getScaleAttr().getValueAsDouble() > 0);
}

/// The expansion holds all the scores, which is as fast on a CPU if they are
/// sure to be few, and stay in the cache.
static bool hasFewScores(AttentionOpInterface op) {
  constexpr int64_t minScores = 64 * 64;
  int64_t queries = getTensorType(op.getQ()).getShape().end()[-2],
          keys = getTensorType(op.getK()).getShape().end()[-2];
  return ShapedType::isStaticShape({queries, keys}) &&
         llvm::SaturatingMultiply<uint64_t>(queries, keys) < minScores;
}

static std::optional<Routine> chooseAttention(AttentionOpInterface op,
                                              Target target) {
  using enum Routine;
  if (target == Target::Cpu && !hasFewScores(op))
    return op.isGradient() ? attention_backward : attention_forward;
  if (target == Target::Cuda && fitsCudnn(op))
    return op.isGradient() ? cudnnAttentionBackward : cudnnAttentionForward;
  return std::nullopt;
}

static Attribute getAttentionOptions(AttentionOpInterface op, Routine routine) {
  Builder builder(op);
  FloatAttr scale = op.getScaleAttr();
  std::optional<FloatAttr> dropout;
  if (op.getSeeds())
    dropout = op.getRateAttr();
  if (routine == Routine::attention_forward ||
      routine == Routine::attention_backward)
    return builder.getAttr<rt::AttentionOptionsAttr>(op.getCausal(), scale,
                                                     dropout);
  if (!scale)
    scale = builder.getF64FloatAttr(
        1 / std::sqrt(getTensorType(op.getQ()).getShape().back()));
  SmallVector<int64_t> noneSwapped(op->getNumOperands() + op->getNumResults());
  return builder.getAttr<rt::FusedAttentionOptionsAttr>(
      op.getCausal(), scale, builder.getDenseI64ArrayAttr(noneSwapped),
      dropout);
}

namespace {

template <typename Op>
struct AttentionModel : LibraryModel<AttentionModel<Op>, Op> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    return chooseAttention(cast<AttentionOpInterface>(op), target);
  }
  Attribute getRoutineOptions(Operation *op, Routine routine, bool) const {
    return getAttentionOptions(cast<AttentionOpInterface>(op), routine);
  }
};

} // namespace

void graph::attachAttentionModels(MLIRContext &context) {
  [&]<typename... Ops> {
    (Ops::template attachInterface<AttentionModel<Ops>>(context), ...);
  }.operator()<AttentionOp, AttentionGradOp, DropoutAttentionOp,
               DropoutAttentionGradOp>();
}
