// The strings and outside functions that generated code refers to.

#include "Externals.h"

using namespace mlir;
using namespace mlir::graph;

Value Externals::call(ImplicitLocOpBuilder &builder, StringRef name,
                      ValueRange arguments, Type result) {
  LLVM::LLVMFuncOp &function = functions[name];
  if (!function) {
    auto top = OpBuilder::atBlockBegin(module.getBody());
    function = LLVM::LLVMFuncOp::create(
        top, module.getLoc(), name,
        LLVM::LLVMFunctionType::get(result ? result
                                           : top.getType<LLVM::LLVMVoidType>(),
                                    llvm::to_vector(arguments.getTypes())));
  }
  return LLVM::CallOp::create(builder, function, arguments).getResult();
}

void Externals::defineString(StringRef name, StringRef text) {
  auto top = OpBuilder::atBlockBegin(module.getBody());
  LLVM::GlobalOp::create(
      top, module.getLoc(),
      LLVM::LLVMArrayType::get(top.getI8Type(), text.size() + 1),
      /*isConstant=*/true, LLVM::Linkage::Internal, name,
      top.getStringAttr(text.str() + '\0'));
}

Value Externals::getString(ImplicitLocOpBuilder &builder, StringRef text) {
  std::string &name = stringNames[text];
  if (name.empty()) {
    name = "text" + std::to_string(stringNames.size());
    defineString(name, text);
  }
  return getSymbolAddress(builder, name);
}
