// The function of a GPU kernel while it is built.

#include "KernelFrame.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::graph;

KernelFrame::KernelFrame(linalg::GenericOp op, const LoopNest &nest,
                         const Buffers &buffers)
    : op(op), nest(nest), buffers(buffers),
      plan(ThreadPlan::get(op, nest, buffers)),
      builder(UnknownLoc::get(op.getContext()), op.getContext()) {
  outside = kernel.declare(op, builder);
  entry = &kernel.function->front();
  threadCount = entry->addArgument(builder.getI64Type(), builder.getLoc());
}

Value KernelFrame::addParameter() {
  return entry->insertArgument(entry->getNumArguments() - 1,
                               builder.getI64Type(), builder.getLoc());
}

Scalar KernelFrame::toPosition(Value integer) {
  return Scalar(builder, integer)
      .to(builder.getIntegerType(plan.isNarrow ? 32 : 64));
}

Scalar KernelFrame::getNumber(const Product &number) {
  if (number.isStatic())
    return {builder, arith::ConstantIntOp::create(builder, number.factor,
                                                  plan.isNarrow ? 32 : 64)};
  size_t place = llvm::find(kernel.numbers, number) - kernel.numbers.begin();
  if (place == numbers.size()) {
    kernel.numbers.push_back(number);
    numbers.push_back(addParameter());
  }
  return toPosition(numbers[place]);
}

Scalar KernelFrame::divide(Scalar a, Scalar b) {
  return a.apply<arith::DivUIOp>(b);
}

Scalar KernelFrame::getRemainder(Scalar a, Scalar b) {
  return a.apply<arith::RemUIOp>(b);
}

Value KernelFrame::allocateShared(int64_t bytes) {
  // The name is set once the size is known.
  Value base = LLVM::AddressOfOp::create(
      builder,
      builder.getType<LLVM::LLVMPointerType>(
          static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared)),
      getSharedSymbol(0));
  int64_t offset = kernel.sharedBytes;
  kernel.sharedBytes += llvm::alignTo(bytes, vectorBytes);
  return getAddress(builder, base, builder.getI8Type(),
                    getNumber(offset).get());
}

void KernelFrame::emitIf(Scalar condition, function_ref<void()> body,
                         function_ref<void()> otherwise) {
  auto branch = scf::IfOp::create(builder, condition.get(),
                                  /*withElseRegion=*/bool(otherwise));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(branch.thenYield());
  body();
  if (otherwise) {
    builder.setInsertionPoint(branch.elseYield());
    otherwise();
  }
}

SmallVector<Value> KernelFrame::emitLoop(
    Scalar begin, Scalar end, int64_t step, ValueRange initial,
    int64_t unrolled,
    function_ref<SmallVector<Value>(Scalar, ValueRange)> body) {
  auto loop = scf::ForOp::create(
      builder, begin.get(), end.get(), getNumber(step).get(), initial,
      [&](OpBuilder &, Location, Value index, ValueRange carried) {
        scf::YieldOp::create(builder, body({builder, index}, carried));
      });
  MLIRContext *context = builder.getContext();
  auto unroll = LLVM::LoopUnrollAttr::get(
      context, {}, builder.getI32IntegerAttr(static_cast<int32_t>(unrolled)),
      {}, {}, {}, {}, {});
  loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                       context, {}, {}, {}, unroll, {}, {}, {},
                                       {}, {}, {}, {}, {}, {}, {}, {}));
  return loop.getResults();
}

Kernel KernelFrame::finish() {
  builder.setInsertionPointToEnd(entry);
  func::ReturnOp::create(builder);
  kernel.seal();
  kernel.function->walk([&](LLVM::AddressOfOp shared) {
    shared.setGlobalName(getSharedSymbol(kernel.sharedBytes));
  });
  (*kernel.function)
      ->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                builder.getUnitAttr());
  // The runtime reads the block's size from this.
  (*kernel.function)
      ->setAttr(NVVM::NVVMDialect::getReqntidAttrName(),
                builder.getDenseI32ArrayAttr(
                    {static_cast<int32_t>(plan.blockSize), 1, 1}));
  // Or ptxas would spill registers to fit more blocks on a multiprocessor.
  (*kernel.function)
      ->setAttr(NVVM::NVVMDialect::getMinctasmAttrName(),
                builder.getI32IntegerAttr(1));
  return std::move(kernel);
}
