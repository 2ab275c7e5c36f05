// The routines of convolutions and matrix products.

#include "Models.h"
#include "graph/Dialect/ExpertOps.h"
#include "graph/Dialect/VolumeOps.h"

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

namespace {

/// The factors are the first two operands.
template <typename Model, typename Op, Routine OnCpu, Routine OnCuda>
struct ProductModel : LibraryModel<Model, Op> {
  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    if (!fitsLibrary(op, target))
      return std::nullopt;
    return target == Target::Cuda ? OnCuda : OnCpu;
  }
  ValueRange getRoutineInputs(Operation *op) const {
    return op->getOperands().take_front(2);
  }
};

/// Over any count of axes.
template <typename Op, Routine OnCpu, Routine OnCuda>
struct ConvolutionModel
    : ProductModel<ConvolutionModel<Op, OnCpu, OnCuda>, Op, OnCpu, OnCuda> {
  Attribute getRoutineOptions(Operation *any, Routine, bool accumulates) const {
    auto op = cast<Op>(any);
    Builder builder(op);
    return builder.getAttr<rt::ConvolutionOptionsAttr>(
        accumulates, getLibraryFormat(op),
        builder.getDenseI64ArrayAttr(op.getStrides()),
        builder.getDenseI64ArrayAttr(op.getPads()),
        builder.getDenseI64ArrayAttr(op.getDilations()), op.getGroups());
  }
};

struct MatmulModel : ProductModel<MatmulModel, MatmulOp, Routine::dnnl_matmul,
                                  Routine::cublasLtMatmul> {
  Attribute getRoutineOptions(Operation *any, Routine, bool accumulates) const {
    auto op = cast<MatmulOp>(any);
    return rt::MatmulOptionsAttr::get(op.getContext(), accumulates,
                                      op.getTransposeA(), op.getTransposeB());
  }
};

template <typename Op, Routine OnCpu>
struct GroupedModel : LibraryModel<GroupedModel<Op, OnCpu>, Op> {
  static constexpr bool isGradient = OnCpu == Routine::grouped_matmul_grad;

  std::optional<Routine> chooseRoutine(Operation *op, Target target) const {
    // The routine rounds a gradient after each tile of rows.
    if (target != Target::Cpu || !fitsLibrary(op, target) ||
        (isGradient && !cast<Op>(op).getType().getElementType().isF32()))
      return std::nullopt;
    return OnCpu;
  }
  ValueRange getRoutineInputs(Operation *op) const {
    return op->getOperands().take_front(3);
  }
  Attribute getRoutineOptions(Operation *op, Routine, bool accumulates) const {
    bool transposesB = false;
    if constexpr (!isGradient)
      transposesB = cast<Op>(op).getTransposeB();
    return rt::MatmulOptionsAttr::get(op->getContext(), accumulates,
                                      /*transpose_a=*/false, transposesB);
  }
};

} // namespace

template <typename Forward, typename InputGrad, typename FilterGrad>
static void attachConvolutionModels(MLIRContext &context) {
  using enum Routine;
  Forward::template attachInterface<ConvolutionModel<
      Forward, dnnl_convolution_forward, cudnnConvolutionForward>>(context);
  InputGrad::template attachInterface<ConvolutionModel<
      InputGrad, dnnl_convolution_backward_data, cudnnConvolutionBackwardData>>(
      context);
  FilterGrad::template attachInterface<
      ConvolutionModel<FilterGrad, dnnl_convolution_backward_weights,
                       cudnnConvolutionBackwardFilter>>(context);
}

void graph::attachProductModels(MLIRContext &context) {
  attachConvolutionModels<Conv2DOp, Conv2DBackpropInputOp,
                          Conv2DBackpropFilterOp>(context);
  attachConvolutionModels<Conv3DOp, Conv3DBackpropInputOp,
                          Conv3DBackpropFilterOp>(context);
  MatmulOp::attachInterface<MatmulModel>(context);
  GroupedMatmulOp::attachInterface<
      GroupedModel<GroupedMatmulOp, Routine::grouped_matmul>>(context);
  GroupedMatmulGradOp::attachInterface<
      GroupedModel<GroupedMatmulGradOp, Routine::grouped_matmul_grad>>(context);
}
