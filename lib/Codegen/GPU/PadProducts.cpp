// Pads the matrices of large half-precision products.

#include "graph/Codegen/GPU/Passes.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t elementsInVector = 8;
/// A smaller product would spend more on the copies than it gains.
constexpr int64_t minPaddedSide = 64, minPaddedProduct = 1 << 28;

static rt::MatmulOptionsAttr getMatmulOptions(rt::CallOp call) {
  return cast<rt::MatmulOptionsAttr>(call.getOptions());
}

static ArrayRef<int64_t> getSizes(Value buffer) {
  return cast<MemRefType>(buffer.getType()).getShape();
}

static bool needsPadding(rt::CallOp call) {
  if (call.getRoutine() != rt::Routine::cublasLtMatmul ||
      getElementTypeOrSelf(call.getOperand(0)).getIntOrFloatBitWidth() != 16)
    return false;
  Value a = call.getInputs()[0], b = call.getInputs()[1],
        c = call.getOutputs()[0];
  bool hasOddRows = false;
  for (Value matrix : {a, b, c}) {
    ArrayRef<int64_t> sizes = getSizes(matrix);
    if (sizes.size() != 2 || std::min(sizes[0], sizes[1]) < minPaddedSide)
      return false;
    hasOddRows |= sizes[1] % elementsInVector != 0;
  }
  int64_t terms = getSizes(a)[getMatmulOptions(call).getTransposeA() ? 0 : 1];
  return hasOddRows &&
         getSizes(c)[0] * getSizes(c)[1] >= minPaddedProduct / terms;
}

static Value allocatePadded(Value like, ImplicitLocOpBuilder &builder) {
  auto sizes = llvm::map_to_vector(getSizes(like), [](int64_t size) -> int64_t {
    return llvm::alignTo(size, elementsInVector);
  });
  return memref::AllocOp::create(
      builder, MemRefType::get(sizes, getElementTypeOrSelf(like)));
}

static Value getBox(Value buffer, ArrayRef<int64_t> corner,
                    ArrayRef<int64_t> sizes, ImplicitLocOpBuilder &builder) {
  return memref::SubViewOp::create(builder, buffer, corner, sizes,
                                   SmallVector<int64_t>(sizes.size(), 1));
}

static Value getUnpadded(Value padded, Value like,
                         ImplicitLocOpBuilder &builder) {
  ArrayRef<int64_t> sizes = getSizes(like);
  return getBox(padded, SmallVector<int64_t>(sizes.size()), sizes, builder);
}

/// Only the padding of the summed axis reaches the result.
static void clearPadding(Value padded, int axis, int64_t size,
                         ImplicitLocOpBuilder &builder) {
  SmallVector<int64_t> corner(2), sizes(getSizes(padded));
  corner[axis] = size;
  sizes[axis] -= size;
  if (sizes[axis] == 0)
    return;
  linalg::GenericOp::create(
      builder, ValueRange(), getBox(padded, corner, sizes, builder),
      builder.getMultiDimIdentityMap(2),
      SmallVector<utils::IteratorType>(2, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange old) {
        Value zero = arith::ConstantOp::create(
            builder, builder.getZeroAttr(old.front().getType()));
        linalg::YieldOp::create(builder, zero);
      });
}

static bool isPadded(Value buffer) {
  return llvm::all_of(getSizes(buffer), [](int64_t size) {
    return size % elementsInVector == 0;
  });
}

/// Gives the products a larger allocation, and the kernels a box in it.
static void widenAllocation(Value buffer,
                            const SetVector<Operation *> &products) {
  auto alloc = buffer.getDefiningOp<memref::AllocOp>();
  auto isProduct = [&](OpOperand &use) {
    return products.contains(use.getOwner());
  };
  if (!alloc || isPadded(buffer) ||
      !llvm::all_of(buffer.getUses(), [&](OpOperand &use) {
        return isProduct(use) ||
               isa<linalg::GenericOp, memref::LoadOp, memref::StoreOp>(
                   use.getOwner());
      }))
    return;
  ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
  Value padded = allocatePadded(buffer, builder);
  buffer.replaceUsesWithIf(padded, isProduct);
  buffer.replaceAllUsesWith(getUnpadded(padded, buffer, builder));
  alloc.erase();
}

static void stage(rt::CallOp call, OpOperand &operand) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  Value own = operand.get(), padded = allocatePadded(own, builder);
  Value box = getUnpadded(padded, own, builder);
  operand.set(padded);
  if (!call.isDpsInit(&operand) || call.accumulates())
    linalg::makeMemRefCopyOp(builder, call.getLoc(), own, box);
  builder.setInsertionPointAfter(call);
  if (call.isDpsInit(&operand))
    linalg::makeMemRefCopyOp(builder, call.getLoc(), box, own);
}

static void padProducts(ModuleOp module) {
  SetVector<Operation *> products;
  SmallVector<int64_t> terms;
  module.walk([&](rt::CallOp call) {
    if (!needsPadding(call))
      return;
    products.insert(call);
    terms.push_back(
        getSizes(call.getOperand(0))[!getMatmulOptions(call).getTransposeA()]);
  });
  for (auto [op, count] : llvm::zip_equal(products, terms)) {
    auto call = cast<rt::CallOp>(op);
    for (OpOperand &operand : call->getOpOperands()) {
      widenAllocation(operand.get(), products);
      if (!isPadded(operand.get()))
        stage(call, operand);
    }
    ImplicitLocOpBuilder builder(call.getLoc(), call);
    clearPadding(call.getOperand(0), !getMatmulOptions(call).getTransposeA(),
                 count, builder);
    clearPadding(call.getOperand(1), getMatmulOptions(call).getTransposeB(),
                 count, builder);
  }
}

namespace mlir::graph {

#define GEN_PASS_DEF_PADPRODUCTS
#include "graph/Codegen/GPU/Passes.h.inc"

namespace {

struct PadProducts : impl::PadProductsBase<PadProducts> {
  void runOnOperation() override {
    if (rt::getTarget(getOperation(), rt::buffersMark))
      return padProducts(getOperation());
    emitError(getOperation().getLoc(), "run --graph-bufferize first");
    signalPassFailure();
  }
};

} // namespace
} // namespace mlir::graph
