// Calls the runtime for kernels and library routines.

#include "HostLowering.h"
#include "graph/Codegen/GPU/GpuKernel.h"
#include "graph/Codegen/Kernels/Elements.h"
#include "graph/Dialect/Runtime/Descriptor.h"

using namespace mlir;
using namespace mlir::graph;

LogicalResult HostLowering::lowerKernel(linalg::GenericOp op) {
  FailureOr<LoopNest> nest = LoopNest::get(op, buffers);
  if (failed(nest))
    return failure();
  if (llvm::any_of(nest->loops,
                   [](const Loop &loop) { return loop.extent.factor == 0; }))
    return success();
  if (!context.launchesPtx && !op.getBody()->getOps<rt::CombineOp>().empty())
    return op.emitOpError("holds a graph_rt.combine, which is for a GPU");
  if (failed(lowerChecksIn(op)))
    return failure();
  Kernel kernel = context.launchesPtx
                      ? buildGpuKernel(op, *nest, buffers)
                      : buildKernel(op, *nest, buffers, context.taskShape);
  if (context.launchesPtx && op->hasAttr(rt::batchedMark) &&
      KernelBatch::canHold(kernel)) {
    if (!batch.admits(kernel, op.getOutputs()))
      launchBatch();
    batch.add(std::move(kernel), op.getOutputs());
    lastInBatch = op;
    return success();
  }
  launchBatch();
  launch(kernel);
  return success();
}

void HostLowering::launchBatch() {
  if (!lastInBatch)
    return;
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(std::exchange(lastInBatch, nullptr));
  Kernel kernel = std::exchange(batch, {}).build();
  launch(kernel);
}

void HostLowering::launch(Kernel &kernel) {
  StringAttr name = context.kernels.add(kernel);
  Values parameters = toNumbers(kernel.scalars);
  for (const Product &number : kernel.numbers)
    parameters.push_back(builder.getNumber(number));
  Value tasks = builder.getNumber(kernel.tasks);
  for (const auto &[length, piece] : kernel.cuts)
    tasks = builder.createOrFold<arith::MulIOp>(
        tasks, length.isStatic()
                   ? builder.getNumber((length.factor + piece - 1) / piece)
                   : countPieces(builder, builder.getNumber(length), piece));
  Value addresses = builder.addresses.fill(
      builder, getAddresses(kernel.buffers.getArrayRef()));
  Value numbers = builder.numbers.fill(builder, parameters);
  if (context.launchesPtx)
    builder.callRuntime("graphRtLaunchPtx",
                        {getSymbolAddress(builder, ptxSymbol),
                         builder.getString(name), addresses,
                         builder.getNumber(kernel.buffers.size()), numbers,
                         builder.getNumber(parameters.size()), tasks});
  else
    builder.callRuntime("graphRtLaunch",
                        {getSymbolAddress(builder, name), addresses, numbers,
                         tasks, builder.getNumber(kernel.work)});
}

template <typename Op>
FailureOr<Value> HostLowering::describe(Op op, TypeRange inputs,
                                        TypeRange outputs) {
  FailureOr<std::string> text =
      writeDescriptor(op, op.getRoutine(), inputs, outputs, op.getOptions());
  if (failed(text))
    return failure();
  return builder.getString(*text);
}

LogicalResult HostLowering::lowerLibraryCall(rt::CallOp call) {
  FailureOr<Value> descriptor =
      describe(call, call.getInputs().getTypes(), call.getOutputs().getTypes());
  if (failed(descriptor))
    return failure();
  Value addresses =
      builder.addresses.fill(builder, getAddresses(call->getOperands()));
  Values sizes = getDynamicSizes(call->getOperands());
  if (sizes.empty())
    builder.callRuntime("graphRtCall", {*descriptor, addresses});
  else
    builder.callRuntime(
        "graphRtCallSized",
        {*descriptor, addresses, builder.numbers.fill(builder, sizes)});
  return success();
}

LogicalResult HostLowering::lowerInit(rt::InitOp init) {
  FailureOr<Value> descriptor = describe(
      init, llvm::to_vector(init.getInputTypes().getAsValueRange<TypeAttr>()),
      llvm::to_vector(init.getOutputTypes().getAsValueRange<TypeAttr>()));
  if (succeeded(descriptor))
    builder.callRuntime(
        "graphRtInit", {*descriptor, builder.numbers.fill(
                                         builder, toNumbers(init.getSizes()))});
  return descriptor;
}

LogicalResult HostLowering::lowerProduce(rt::ProduceOp produce) {
  FailureOr<Value> descriptor = describe(
      produce, produce.getInputs().getTypes(), produce.getResultTypes());
  if (failed(descriptor))
    return failure();
  auto countDynamic = [](Type type) {
    return cast<ShapedType>(type).getNumDynamicDims();
  };
  Values addresses = getAddresses(produce.getInputs()),
         sizes = getDynamicSizes(produce.getInputs());
  size_t nextAddress = addresses.size(), nextSize = sizes.size();
  // The results are written after the inputs, and stay zero if the run fails.
  addresses.append(produce.getNumResults(),
                   LLVM::ZeroOp::create(builder, builder.getPointerType()));
  for (Type type : produce.getResultTypes())
    sizes.append(countDynamic(type), builder.getNumber(0));
  builder.callRuntime("graphRtProduce",
                      {*descriptor, builder.addresses.fill(builder, addresses),
                       builder.numbers.fill(builder, sizes)});
  for (Value result : produce.getResults()) {
    Values own(countDynamic(result.getType()));
    for (Value &size : own)
      size = builder.numbers.read(builder, nextSize++, builder.getI64Type());
    buffers[result] =
        builder.makeBuffer(result.getType(),
                           builder.addresses.read(builder, nextAddress++,
                                                  builder.getPointerType()),
                           own);
  }
  return success();
}
