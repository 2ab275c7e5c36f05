// Lets the targets run the tensor dialect's pads and slices.

#include "Moves.h"

#include "Raiser.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The positions of a slice, with its last element + 1 as each end.
struct StaticSlice {
  static std::optional<StaticSlice> match(OffsetSizeAndStrideOpInterface op);

  SmallVector<int64_t> begin, end, steps, sizes;
};

} // namespace

std::optional<StaticSlice>
StaticSlice::match(OffsetSizeAndStrideOpInterface op) {
  auto begin = getConstantIntValues(op.getMixedOffsets()),
       steps = getConstantIntValues(op.getMixedStrides()),
       sizes = getConstantIntValues(op.getMixedSizes());
  if (!begin || !steps || !sizes)
    return std::nullopt;
  StaticSlice slice{*begin, {}, *steps, *sizes};
  for (auto [first, step, size] : llvm::zip_equal(*begin, *steps, *sizes)) {
    if (first < 0 || step < 1 || size < 1)
      return std::nullopt;
    slice.end.push_back(first + (size - 1) * step + 1);
  }
  return slice;
}

static bool holdsSlice(RankedTensorType type, const StaticSlice &slice) {
  return type.hasStaticShape() &&
         llvm::equal(slice.end, type.getShape(), std::less_equal());
}

static Value raiseMove(tensor::PadOp op, Raiser &raiser) {
  auto low = getConstantIntValues(op.getMixedLowPad()),
       high = getConstantIntValues(op.getMixedHighPad());
  Value filler = op.getConstantPaddingValue();
  FloatAttr value;
  if (!low || !high || !filler || !matchPattern(filler, m_Constant(&value)))
    return {};
  return PadOp::create(raiser, op.getType(), op.getSource(), raiser.list(*low),
                       raiser.list(*high), DenseI64ArrayAttr(),
                       raiser.getF64FloatAttr(value.getValueAsDouble()));
}

static Value raiseMove(tensor::ExtractSliceOp op, Raiser &raiser) {
  std::optional<StaticSlice> slice = StaticSlice::match(op);
  if (!slice || !holdsSlice(op.getSourceType(), *slice) ||
      !op.getType().hasStaticShape())
    return {};
  Value part = StridedSliceOp::create(
      raiser, op.getSource(), raiser.list(slice->begin),
      raiser.list(slice->end), raiser.list(slice->steps));
  return raiser.reshape(part, op.getType().getShape());
}

/// Pads the part to the whole, and selects it where a mask padded alike is set.
static Value raiseMove(tensor::InsertSliceOp op, Raiser &raiser) {
  std::optional<StaticSlice> slice = StaticSlice::match(op);
  if (!slice || !holdsSlice(op.getType(), *slice) ||
      !op.getSourceType().hasStaticShape())
    return {};
  SmallVector<int64_t> high, between;
  for (auto [size, end, step] :
       llvm::zip_equal(op.getType().getShape(), slice->end, slice->steps)) {
    high.push_back(size - end);
    between.push_back(step - 1);
  }
  auto spread = [&](Value part) {
    return PadOp::create(
        raiser, part, raiser.list(slice->begin), raiser.list(high),
        raiser.getDenseI64ArrayAttr(between), raiser.getF64FloatAttr(0));
  };
  Value mask = ConstantOp::create(
      raiser,
      DenseElementsAttr::get(
          RankedTensorType::get(slice->sizes, raiser.getI1Type()), true));
  return SelectOp::create(raiser, spread(mask),
                          spread(raiser.reshape(op.getSource(), slice->sizes)),
                          op.getDest());
}

void graph::raiseMoves(ModuleOp module) {
  module.walk([](Operation *any) {
    llvm::TypeSwitch<Operation *>(any)
        .Case<tensor::PadOp, tensor::ExtractSliceOp, tensor::InsertSliceOp>(
            [](auto op) {
              Raiser raiser(op);
              if (!haveOneFloatType(op->getResults()))
                return;
              if (Value raised = raiseMove(op, raiser)) {
                op.replaceAllUsesWith(raised);
                op.erase();
              }
            });
  });
}
