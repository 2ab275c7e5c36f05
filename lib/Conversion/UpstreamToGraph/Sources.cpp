// Looks through the ops with which linalg prepares a convolution's operands.

#include "Sources.h"

#include "Raiser.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

/// The spread that the op which defines `tensor` makes by itself.
static std::optional<Spread> matchSpread(Value tensor) {
  size_t rank = getTensorType(tensor).getRank();
  if (auto pad = tensor.getDefiningOp<tensor::PadOp>()) {
    Value filler = pad.getConstantPaddingValue();
    auto low = getConstantIntValues(pad.getMixedLowPad());
    if (filler && matchPattern(filler, m_AnyZeroFloat()) && low &&
        getConstantIntValues(pad.getMixedHighPad()))
      return Spread{pad.getSource(), *low, SmallVector<int64_t>(rank, 1)};
  } else if (auto insert = tensor.getDefiningOp<tensor::InsertSliceOp>()) {
    auto offsets = getConstantIntValues(insert.getMixedOffsets()),
         steps = getConstantIntValues(insert.getMixedStrides());
    if (isZeroTensor(insert.getDest()) && offsets && steps &&
        insert.getSourceType().getShape().size() == rank &&
        insert.getType().hasStaticShape())
      return Spread{insert.getSource(), *offsets, *steps};
  }
  return std::nullopt;
}

/// Whether the spread keeps all of its source, and grows it only along `axes`.
static bool growsOnlyAlong(const Spread &spread, Value tensor,
                           ArrayRef<int64_t> axes) {
  ArrayRef<int64_t> inner = getTensorType(spread.source).getShape(),
                    outer = getTensorType(tensor).getShape();
  auto pad = tensor.getDefiningOp<tensor::PadOp>();
  return llvm::all_of(llvm::seq<int64_t>(outer.size()), [&](int64_t dim) {
    int64_t offset = spread.offsets[dim], step = spread.steps[dim];
    if (!llvm::is_contained(axes, dim))
      return inner[dim] == outer[dim] && offset == 0 && step == 1 &&
             (!pad || isZeroInteger(pad.getMixedHighPad()[dim]));
    return inner[dim] > 0 && offset >= 0 && offset <= INT32_MAX && step > 0 &&
           step <= INT32_MAX && offset + (inner[dim] - 1) * step < outer[dim];
  });
}

Spread Spread::find(Value tensor, ArrayRef<int64_t> axes) {
  size_t rank = getTensorType(tensor).getRank();
  Spread whole{tensor, SmallVector<int64_t>(rank, 0),
               SmallVector<int64_t>(rank, 1)};
  // One op for the zeros in between, and one for those around.
  for (int layer = 0; layer < 2; ++layer) {
    std::optional<Spread> inner = matchSpread(whole.source);
    if (!inner || !growsOnlyAlong(*inner, whole.source, axes))
      break;
    for (int64_t dim : axes) {
      whole.offsets[dim] += inner->offsets[dim] * whole.steps[dim];
      whole.steps[dim] *= inner->steps[dim];
    }
    whole.source = inner->source;
  }
  return whole;
}

/// The position that a body computes from its loops: a loop, or a number less
/// a loop. Null for anything else.
static AffineExpr matchPosition(Value index) {
  MLIRContext *context = index.getContext();
  if (auto loop = index.getDefiningOp<linalg::IndexOp>())
    return getAffineDimExpr(loop.getDim(), context);
  auto difference = index.getDefiningOp<arith::SubIOp>();
  if (!difference)
    return {};
  auto loop = difference.getRhs().getDefiningOp<linalg::IndexOp>();
  std::optional<int64_t> last = getConstantIntValue(difference.getLhs());
  return loop && last ? *last - getAffineDimExpr(loop.getDim(), context)
                      : AffineExpr();
}

/// The rearrangement that the op which defines `tensor` makes by itself.
static std::optional<Rearranged> matchRearranged(Value tensor) {
  auto op = tensor.getDefiningOp<linalg::LinalgOp>();
  RankedTensorType type = getTensorType(tensor);
  if (!op || op->getNumResults() != 1 || !type.hasStaticShape() ||
      !op.getIndexingMapsArray().back().isPermutation())
    return std::nullopt;
  Value element = op.getBlock()->back().getOperand(0), source;
  SmallVector<AffineExpr> position;
  if (auto read = element.getDefiningOp<tensor::ExtractOp>();
      read && read->getBlock() == op.getBlock() &&
      read.getTensor().getParentBlock() != op.getBlock()) {
    source = read.getTensor();
    position = llvm::map_to_vector(read.getIndices(), matchPosition);
  } else if (auto argument = dyn_cast<BlockArgument>(element);
             argument && argument.getOwner() == op.getBlock()) {
    OpOperand *input = op.getMatchingOpOperand(argument);
    source = input->get();
    llvm::append_range(position, op.getMatchingIndexingMap(input).getResults());
  }
  if (!source || !haveOneFloatType({source, tensor}) ||
      std::ssize(position) != type.getRank())
    return std::nullopt;

  Rearranged found{source, {}, {}};
  for (auto [loop, size] : llvm::zip_equal(
           op.getIndexingMapsArray().back().getResults(), type.getShape())) {
    const AffineExpr *forward = llvm::find(position, loop),
                     *backward = llvm::find(position, size - 1 - loop),
                     *at = std::min(forward, backward);
    int64_t dim = at - position.begin();
    if (at == position.end() || getTensorType(source).getDimSize(dim) != size)
      return std::nullopt;
    found.dims.push_back(dim);
    found.isReversed.push_back(at != forward);
  }
  return found;
}

Rearranged Rearranged::find(Value tensor) {
  int64_t rank = getTensorType(tensor).getRank();
  Rearranged whole{tensor, llvm::to_vector(llvm::seq(rank)),
                   SmallVector<bool>(rank, false)};
  // A transpose, and an op for each reversed axis, with room to spare.
  for (int layer = 0; layer < 8; ++layer) {
    std::optional<Rearranged> inner = matchRearranged(whole.source);
    if (!inner)
      break;
    for (auto [dim, isReversed] : llvm::zip(whole.dims, whole.isReversed)) {
      isReversed ^= inner->isReversed[dim];
      dim = inner->dims[dim];
    }
    whole.source = inner->source;
  }
  return whole;
}
