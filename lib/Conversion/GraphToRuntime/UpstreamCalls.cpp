// Lets upstream's bufferization turn graph_rt.call into a plain call of the
// CPU runtime, so that a module needs none of our later passes.

#include "Models/Models.h"
#include "graph/Dialect/Runtime/Descriptor.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Bufferization/IR/DstBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using namespace mlir::graph;

constexpr StringLiteral cpuCallName = "graphCpuCall";

static Value takeAddress(ImplicitLocOpBuilder &builder, Value buffer) {
  return memref::ExtractAlignedPointerAsIndexOp::create(builder, buffer);
}

/// The address of an array on the stack.
static Value storeWords(ImplicitLocOpBuilder &builder, ValueRange words) {
  Value array = memref::AllocaOp::create(
      builder, MemRefType::get(words.size(), builder.getIndexType()));
  for (auto [index, word] : llvm::enumerate(words))
    memref::StoreOp::create(
        builder, word, array,
        ValueRange{arith::ConstantIndexOp::create(builder, index)});
  return takeAddress(builder, array);
}

/// A function for each descriptor, which takes the buffers. Upstream's analyses
/// then see them used, and its arrays leave the stack at each return.
static func::FuncOp createCaller(rt::CallOp call, TypeRange buffers,
                                 StringRef descriptor, SymbolTable &symbols) {
  ImplicitLocOpBuilder builder(call.getLoc(), call.getContext());

  auto declare = [&](StringRef name, TypeRange arguments) {
    auto function = func::FuncOp::create(
        builder.getLoc(), name, builder.getFunctionType(arguments, {}));
    function.setPrivate();
    symbols.insert(function);
    return function;
  };
  Type word = builder.getIndexType();
  if (!symbols.lookup(cpuCallName))
    declare(cpuCallName, {word, word, word});

  std::string name = (stringifyRoutine(call.getRoutine()) + "_" +
                      llvm::utohexstr(llvm::xxh3_64bits(descriptor), true))
                         .str();
  if (auto known = symbols.lookup<func::FuncOp>(name))
    return known;
  func::FuncOp caller = declare(name, buffers);
  caller.setNoInline(true);

  std::string text = descriptor.str() + '\0';
  auto textType = MemRefType::get(text.size(), builder.getI8Type());
  StringAttr textName = symbols.insert(memref::GlobalOp::create(
      builder, (caller.getName() + "_descriptor").str(),
      builder.getStringAttr("private"), textType,
      DenseElementsAttr::get(
          RankedTensorType::get(text.size(), builder.getI8Type()),
          ArrayRef(text.data(), text.size())),
      /*constant=*/true, IntegerAttr()));

  builder.setInsertionPointToStart(caller.addEntryBlock());
  SmallVector<Value> addresses, sizes;
  for (Value buffer : caller.getArguments()) {
    addresses.push_back(takeAddress(builder, buffer));
    auto type = cast<MemRefType>(buffer.getType());
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(memref::DimOp::create(builder, buffer, dim));
  }
  Value textAddress = takeAddress(
      builder, memref::GetGlobalOp::create(builder, textType, textName));
  func::CallOp::create(builder, cpuCallName, TypeRange(),
                       ValueRange{textAddress, storeWords(builder, addresses),
                                  storeWords(builder, sizes)});
  func::ReturnOp::create(builder);
  return caller;
}

namespace {

struct BufferizableCall
    : bufferization::DstBufferizableOpInterfaceExternalModel<BufferizableCall,
                                                             rt::CallOp> {
  static bool reads(OpOperand &operand) {
    auto call = cast<rt::CallOp>(operand.getOwner());
    return call.isDpsInput(&operand) || call.accumulates();
  }

  bool bufferizesToMemoryRead(Operation *, OpOperand &operand,
                              const bufferization::AnalysisState &) const {
    return reads(operand);
  }

  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const bufferization::BufferizationOptions &options,
                          bufferization::BufferizationState &state) const;
};

} // namespace

/// The runtime takes dense buffers, so any other goes through a copy.
static FailureOr<Value>
makeDense(Value buffer, bool isRead, RewriterBase &rewriter,
          const bufferization::BufferizationOptions &options) {
  auto type = cast<MemRefType>(buffer.getType());
  if (type.getLayout().isIdentity())
    return buffer;
  Location loc = buffer.getLoc();
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(type.getRank()))
    if (type.isDynamicDim(dim))
      sizes.push_back(memref::DimOp::create(rewriter, loc, buffer, dim));
  FailureOr<Value> dense = options.createAlloc(
      rewriter, loc, MemRefType::get(type.getShape(), type.getElementType()),
      sizes);
  if (failed(dense) ||
      (isRead && failed(options.createMemCpy(rewriter, loc, buffer, *dense))))
    return failure();
  return dense;
}

LogicalResult
BufferizableCall::bufferize(Operation *op, RewriterBase &rewriter,
                            const bufferization::BufferizationOptions &options,
                            bufferization::BufferizationState &state) const {
  auto call = cast<rt::CallOp>(op);
  SmallVector<Value> given, dense;
  for (OpOperand &operand : op->getOpOperands()) {
    FailureOr<Value> buffer =
        bufferization::getBuffer(rewriter, operand.get(), options, state);
    if (failed(buffer))
      return failure();
    given.push_back(*buffer);
    if (failed(buffer = makeDense(*buffer, reads(operand), rewriter, options)))
      return failure();
    dense.push_back(*buffer);
  }
  size_t numInputs = call.getInputs().size();
  auto types = llvm::to_vector(ValueRange(dense).getTypes());
  FailureOr<std::string> descriptor = writeDescriptor(
      op, call.getRoutine(), TypeRange(types).take_front(numInputs),
      TypeRange(types).drop_front(numInputs), call.getOptions());
  if (failed(descriptor))
    return failure();
  SymbolTable &symbols =
      state.getSymbolTables().getSymbolTable(op->getParentOfType<ModuleOp>());
  func::CallOp::create(rewriter, op->getLoc(),
                       createCaller(call, types, *descriptor, symbols), dense);
  for (auto [to, from] : llvm::drop_begin(llvm::zip(given, dense), numInputs))
    if (to != from &&
        failed(options.createMemCpy(rewriter, op->getLoc(), from, to)))
      return failure();
  bufferization::replaceOpWithBufferizedValues(
      rewriter, op, ArrayRef(given).drop_front(numInputs));
  return success();
}

void graph::attachBufferization(MLIRContext &context) {
  context.loadDialect<arith::ArithDialect, func::FuncDialect,
                      memref::MemRefDialect>();
  rt::CallOp::attachInterface<BufferizableCall>(context);
}
