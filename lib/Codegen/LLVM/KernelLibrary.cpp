// Collects a program's distinct kernels behind the runtime's calling
// convention.

#include "KernelLibrary.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::graph;

static llvm::hash_code hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

/// A GraphKernel: it gets arrays of the buffers and the parameters.
static void fillHostEntry(func::FuncOp entry, func::FuncOp body, size_t buffers,
                          ImplicitLocOpBuilder &builder) {
  SmallVector<Value> arguments;
  for (auto [i, type] : llvm::enumerate(body.getArgumentTypes().drop_back(2))) {
    bool isBuffer = i < buffers;
    int32_t slot = isBuffer ? i : i - buffers;
    arguments.push_back(loadElement(
        builder,
        getAddress(builder, entry.getArgument(isBuffer ? 0 : 1), type, slot),
        type));
  }
  llvm::append_range(arguments, entry.getArguments().take_back(2));
  func::CallOp::create(builder, body, arguments);
}

void KernelLibrary::declareSharedMemory(int64_t bytes) {
  if (bytes == 0 || !sharedSizes.insert(bytes).second)
    return;
  auto builder = OpBuilder::atBlockBegin(module.getBody());
  LLVM::GlobalOp::create(builder, module.getLoc(),
                         LLVM::LLVMArrayType::get(builder.getI8Type(), bytes),
                         /*isConstant=*/false, LLVM::Linkage::Internal,
                         getSharedSymbol(bytes), Attribute(), /*alignment=*/16,
                         static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared));
}

StringAttr KernelLibrary::createEntry(func::FuncOp body, const Kernel &kernel) {
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(body.getLoc(), module.getBody());
  std::string name = "kernel" + std::to_string(count++);
  body.setName(isPtx ? name : name + "_body");
  builder.insert(body);
  if (isPtx) {
    declareSharedMemory(kernel.sharedBytes);
    return body.getSymNameAttr();
  }
  if (kernel.updatesInPlace)
    inPlaceBodies.push_back(body);
  // Inlined, the body would only be optimized twice.
  body.setNoInline(true);
  Type pointer = builder.getType<LLVM::LLVMPointerType>(),
       i64 = builder.getI64Type();
  auto entry = func::FuncOp::create(
      builder, name, builder.getFunctionType({pointer, pointer, i64, i64}, {}));
  builder.setInsertionPointToEnd(entry.addEntryBlock());
  fillHostEntry(entry, body, kernel.buffers.size(), builder);
  func::ReturnOp::create(builder);
  for (func::FuncOp function : {body, entry})
    function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                          LLVM::Linkage::Internal));
  return entry.getSymNameAttr();
}

StringAttr KernelLibrary::add(Kernel &kernel) {
  auto &similar = known[hashBody(*kernel.function)];
  for (auto [body, name] : similar)
    if (body.getArgAttrsAttr() == kernel.function->getArgAttrsAttr() &&
        OperationEquivalence::isRegionEquivalentTo(
            &body.getBody(), &kernel.function->getBody(),
            OperationEquivalence::IgnoreLocations))
      return name;
  func::FuncOp body = kernel.function.release();
  return similar.emplace_back(body, createEntry(body, kernel)).second;
}

void KernelLibrary::finish() {
  // Any earlier, the marks would make equal kernels differ.
  llvm::for_each(inPlaceBodies, markIterationsIndependent);
}
