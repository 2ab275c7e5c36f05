// The data of a compiled program: its constants, and what it exports.

#include "Image.h"

#include "HostBuilder.h"
#include "HostCode.h"
#include "graph/Codegen/Kernels/Elements.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "graph/Dialect/Runtime/Descriptor.h"
#include "graph_runtime.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::graph;

static std::optional<std::string> getStoredBytes(Attribute value) {
  if (auto resource = dyn_cast_or_null<DenseResourceElementsAttr>(value)) {
    ArrayRef<char> data = resource.getData();
    if (std::ssize(data) != getBytes(resource.getType()))
      return std::nullopt;
    return std::string(data.begin(), data.end());
  }
  auto dense = dyn_cast_or_null<DenseIntOrFPElementsAttr>(value);
  if (!dense)
    return std::nullopt;
  std::string bytes;
  if (dense.getElementType().isInteger(1)) {
    llvm::append_range(bytes, dense.getValues<bool>());
    return bytes;
  }
  for (int64_t i = dense.isSplat() ? dense.size() : 1; i > 0; --i)
    llvm::append_range(bytes, dense.getRawData());
  return bytes;
}

/// A splat that is no graph.constant is written out in full, and compiling
/// holds several copies of it.
static LogicalResult checkStoredSplats(ModuleOp lowered) {
  constexpr int64_t maxMebibytes = 256;
  double total = 0;
  for (auto global : lowered.getOps<memref::GlobalOp>()) {
    auto splat =
        dyn_cast_or_null<SplatElementsAttr>(global.getConstantInitValue());
    if (!splat)
      continue;
    auto bytes = static_cast<double>(splat.getRawData().size());
    for (int64_t size : splat.getType().getShape())
      bytes *= static_cast<double>(size);
    total += bytes;
    if (total > maxMebibytes << 20)
      return emitError(global.getLoc(), "a splat of ")
             << splat.getType() << " takes the stored splats past the limit of "
             << maxMebibytes << " MiB; graph.constant does not store one";
  }
  return success();
}

LogicalResult graph::lowerConstants(ModuleOp module) {
  if (failed(checkStoredSplats(module)))
    return failure();
  for (auto global :
       llvm::make_early_inc_range(module.getOps<memref::GlobalOp>())) {
    std::optional<std::string> bytes =
        getStoredBytes(global.getConstantInitValue());
    if (!bytes)
      return global.emitError(
          "only dense constants whose data is present can be compiled");
    OpBuilder builder(global);
    // Writable, so that a Python primitive that writes gets an error, no crash.
    LLVM::GlobalOp::create(
        builder, global.getLoc(),
        LLVM::LLVMArrayType::get(builder.getI8Type(), bytes->size()),
        /*isConstant=*/false, LLVM::Linkage::Internal,
        getProgramSymbol(global.getSymName()), builder.getStringAttr(*bytes),
        /*alignment=*/64);
    global.erase();
  }
  return success();
}

namespace {

/// Where the runtime's inputs and outputs are in the entry's signature.
struct Signature {
  SmallVector<Type> inputs, outputs;
  /// For each argument, its place among the inputs, the outputs and the arena.
  SmallVector<int32_t> slots;
  /// For each returned buffer, its number among the outputs.
  SmallVector<int64_t> returned;
  /// For each output, the input whose memory it may have, counted from 1, or
  /// else 0. Empty if none may.
  SmallVector<int64_t> updates;
  int64_t arenaBytes = 0;
};

} // namespace

static FailureOr<Signature> readSignature(func::FuncOp entry) {
  Signature signature;
  std::map<int64_t, Type> returned;
  for (auto [index, type] : llvm::enumerate(entry.getResultTypes())) {
    auto number = entry.getResultAttrOfType<IntegerAttr>(index, rt::resultMark);
    if (!number || !isa<MemRefType>(type))
      return entry.emitError()
             << "the function to run must return only tensors, not " << type;
    returned[signature.returned.emplace_back(number.getInt())] = type;
  }
  auto addReturned = [&] {
    while (returned.contains(signature.outputs.size()))
      signature.outputs.push_back(returned[signature.outputs.size()]);
  };
  addReturned();
  for (auto [index, type] : llvm::enumerate(entry.getArgumentTypes())) {
    bool isOutput = entry.getArgAttr(index, rt::resultMark) != nullptr;
    bool isFrame =
        entry.getArgAttr(index, rt::frameMark) && isa<MemRefType>(type);
    signature.slots.push_back(
        signature.inputs.size() +
        (isOutput || isFrame ? signature.outputs.size() : 0));
    if (auto input = entry.getArgAttrOfType<IntegerAttr>(index, rt::mayBeMark);
        input && isOutput) {
      signature.updates.resize(signature.outputs.size());
      signature.updates.push_back(input.getInt() + 1);
    }
    if (isFrame)
      signature.arenaBytes = getBytes(cast<MemRefType>(type));
    else
      (isOutput ? signature.outputs : signature.inputs).push_back(type);
    addReturned();
  }
  if (!signature.updates.empty())
    signature.updates.resize(signature.outputs.size());
  return signature;
}

static StringRef getDeviceFactory(Target target) {
  switch (target) {
  case Target::Cpu:
    return "graphCpuDevice";
  case Target::Cuda:
    return "graphCudaDevice";
  case Target::Reference:
    return "graphReferenceDevice";
  }
  llvm_unreachable("unknown target");
}

/// GraphImage::entry, which passes an array of buffers on as arguments.
static func::FuncOp createUnpacker(func::FuncOp entry,
                                   const Signature &signature,
                                   Externals &externals) {
  auto outside = OpBuilder::atBlockEnd(entry->getBlock());
  Type pointer = outside.getType<LLVM::LLVMPointerType>();
  auto unpacker = func::FuncOp::create(outside, entry.getLoc(), "entry",
                                       outside.getFunctionType(pointer, {}));
  markAsHostFunction(unpacker);
  HostBuilder builder(*unpacker.addEntryBlock(), externals);
  SmallVector<Value> arguments;
  for (auto [type, slot] :
       llvm::zip_equal(entry.getArgumentTypes(), signature.slots)) {
    SmallVector<Value> sizes;
    for (auto [dim, size] : llvm::enumerate(cast<MemRefType>(type).getShape()))
      if (ShapedType::isDynamic(size))
        sizes.push_back(builder.callRuntime(
            "graphRtInputSize",
            {builder.getNumber(slot), builder.getNumber(dim)},
            builder.getI64Type()));
    Value address = loadElement(
        builder, getAddress(builder, unpacker.getArgument(0), pointer, slot),
        pointer);
    arguments.push_back(
        builder.pack(type, builder.makeBuffer(type, address, sizes)));
  }
  auto call = func::CallOp::create(
      builder, getProgramSymbol(entry.getName()),
      llvm::map_to_vector(entry.getResultTypes(), getPassedType), arguments);
  for (auto [type, passed, number] : llvm::zip_equal(
           entry.getResultTypes(), call.getResults(), signature.returned)) {
    Buffer result = builder.unpack(type, passed);
    builder.callRuntime(
        "graphRtResult",
        {builder.getNumber(number), result.address,
         builder.numbers.fill(builder, builder.getDynamicSizes(type, result))});
  }
  func::ReturnOp::create(builder);
  return unpacker;
}

LogicalResult graph::createImage(func::FuncOp entry, Target target,
                                 Externals &externals) {
  FailureOr<Signature> signature = readSignature(entry);
  if (failed(signature))
    return failure();
  Builder attributes(entry);
  SmallVector<NamedAttribute> options{
      {"arena", attributes.getI64IntegerAttr(signature->arenaBytes)}};
  if (!signature->updates.empty())
    options.emplace_back("updates",
                         attributes.getDenseI64ArrayAttr(signature->updates));
  if (entry->hasAttr(rt::rehearsedMark))
    options.emplace_back("rehearsed", attributes.getI64IntegerAttr(1));
  FailureOr<std::string> descriptor = writeDescriptor(
      entry, "main", signature->inputs, signature->outputs, options);
  if (failed(descriptor))
    return failure();
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(entry.getLoc(), entry->getBlock());
  Type pointer = builder.getType<LLVM::LLVMPointerType>(),
       i64 = builder.getI64Type();
  auto returnsPointer = LLVM::LLVMFunctionType::get(pointer, {});
  func::FuncOp unpacker = createUnpacker(entry, *signature, externals);
  auto factory = LLVM::LLVMFuncOp::create(builder, getDeviceFactory(target),
                                          returnsPointer);
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(), {i64, pointer, pointer, pointer});
  auto image =
      LLVM::GlobalOp::create(builder, type, /*isConstant=*/true,
                             LLVM::Linkage::Internal, "image", Attribute());
  auto getter = LLVM::LLVMFuncOp::create(builder, "graphImage", returnsPointer);

  builder.createBlock(&image.getInitializerRegion());
  Value fields[] = {LLVM::ConstantOp::create(builder, i64, GRAPH_ABI_VERSION),
                    getSymbolAddress(builder, factory.getName()),
                    externals.getString(builder, *descriptor),
                    getSymbolAddress(builder, unpacker.getName())};
  Value value = LLVM::ZeroOp::create(builder, type);
  for (auto [index, field] : llvm::enumerate(fields))
    value = LLVM::InsertValueOp::create(builder, value, field,
                                        static_cast<int64_t>(index));
  LLVM::ReturnOp::create(builder, value);

  builder.setInsertionPointToEnd(getter.addEntryBlock(builder));
  LLVM::ReturnOp::create(builder, getSymbolAddress(builder, image.getName()));
  return success();
}
