// The routines of pooling, batch norm and softmax.

#include "Models.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

/// Generated kernels take channels-last images, in fewer passes than cuDNN:
/// they fuse with their neighbours, and keep the places of maxima.
static bool isCudnnLayer(Operation *op, Target target) {
  RankedTensorType x = getTensorType(op->getResult(0));
  // Its batch norm also refuses more than 880,801 samples.
  return target == Target::Cuda && fitsLibrary(op, target) &&
         cast<FormattedOpInterface>(op).getFormat() == "NCHW" &&
         x.getRank() == 4 && x.getDimSize(0) <= 880'801;
}

namespace {

template <typename Op, Routine Chosen, size_t NumInputs>
struct PoolingModel : LibraryModel<PoolingModel<Op, Chosen, NumInputs>, Op> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    // cuDNN has one pad for both ends of an axis.
    ArrayRef<int64_t> pads = cast<Op>(op).getPads();
    if (!isCudnnLayer(op, target) || pads[0] != pads[1] || pads[2] != pads[3])
      return std::nullopt;
    return Chosen;
  }
  ValueRange getRoutineInputs(Operation *op) const {
    return op->getOperands().take_front(NumInputs);
  }
  Attribute getRoutineOptions(Operation *any, Routine, bool accumulates) const {
    auto op = cast<Op>(any);
    Builder builder(op);
    return builder.getAttr<rt::PoolingOptionsAttr>(
        accumulates, getLibraryFormat(op), op.getKernelAttr(),
        builder.getDenseI64ArrayAttr(op.getStrides()),
        builder.getDenseI64ArrayAttr(op.getPads()));
  }
};

struct BatchNormModel : LibraryModel<BatchNormModel, BatchNormOp> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    if (!isCudnnLayer(op, target))
      return std::nullopt;
    return Routine::cudnnBatchNormalizationForwardTraining;
  }
  Attribute getRoutineOptions(Operation *any, Routine, bool) const {
    auto op = cast<BatchNormOp>(any);
    return rt::BatchNormOptionsAttr::get(op.getContext(), getLibraryFormat(op),
                                         op.getEpsilonAttr(),
                                         op.getMomentumAttr());
  }
};

struct BatchNormGradModel : LibraryModel<BatchNormGradModel, BatchNormGradOp> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    if (!isCudnnLayer(op, target))
      return std::nullopt;
    return Routine::cudnnBatchNormalizationBackward;
  }
  Attribute getRoutineOptions(Operation *op, Routine, bool) const {
    return rt::BatchNormGradOptionsAttr::get(
        op->getContext(), getLibraryFormat(cast<BatchNormGradOp>(op)));
  }
};

template <typename Op, bool IsLog>
struct SoftmaxModel : LibraryModel<SoftmaxModel<Op, IsLog>, Op> {
  static int64_t getAxis(Operation *op) {
    return normalizeAxis(cast<Op>(op).getAxis(),
                         getTensorType(op->getOperand(0)).getRank());
  }

  /// Static shapes only, since later passes may learn a dynamic size.
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    RankedTensorType x = getTensorType(op->getOperand(0));
    if (!x.hasStaticShape() || x != op->getResult(0).getType() ||
        !fitsLibrary(op, target))
      return std::nullopt;
    bool isAlongRows = getAxis(op) == x.getRank() - 1;
    // Along rows the expansion is one kernel, which takes in its neighbours.
    if (target == Target::Cuda && !isAlongRows)
      return Routine::cudnnSoftmaxForward;
    // oneDNN's log-softmax is off by 4e-6, ten times as much as the expansion.
    if (target == Target::Cpu && isAlongRows && !IsLog &&
        x.getElementType().isF32())
      return Routine::dnnl_softmax_forward;
    return std::nullopt;
  }
  Attribute getRoutineOptions(Operation *op, Routine, bool) const {
    return rt::SoftmaxOptionsAttr::get(op->getContext(), getAxis(op), IsLog);
  }
};

} // namespace

void graph::attachLayerModels(MLIRContext &context) {
  MaxPoolOp::attachInterface<
      PoolingModel<MaxPoolOp, Routine::cudnnPoolingForward, 1>>(context);
  MaxPoolGradOp::attachInterface<
      PoolingModel<MaxPoolGradOp, Routine::cudnnPoolingBackward, 3>>(context);
  BatchNormOp::attachInterface<BatchNormModel>(context);
  BatchNormGradOp::attachInterface<BatchNormGradModel>(context);
  SoftmaxOp::attachInterface<SoftmaxModel<SoftmaxOp, false>>(context);
  LogSoftmaxOp::attachInterface<SoftmaxModel<LogSoftmaxOp, true>>(context);
}
