// --import-stablehlo: converts each function, and the marks on its signature.

#include "Importer.h"
#include "graph/Conversion/StablehloToGraph/Passes.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/Inlining/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::graph {

#define GEN_PASS_DEF_IMPORTSTABLEHLO
#include "graph/Conversion/StablehloToGraph/Passes.h.inc"

namespace {

/// A caller that has unsigned tensors needs to know where they belong.
void listUnsigned(func::FuncOp function, StringRef mark, TypeRange types) {
  hlo::Numbers places;
  for (auto [place, type] : llvm::enumerate(types))
    if (getElementTypeOrSelf(type).isUnsignedInteger())
      places.push_back(static_cast<int64_t>(place));
  if (function.isPublic() && !places.empty())
    function->setAttr(mark, Builder(function).getDenseI64ArrayAttr(places));
}

/// A donation only permits sharing, so one that does not fit is dropped.
void importDonations(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    unsigned number = argument.getArgNumber();
    auto result = dyn_cast_or_null<IntegerAttr>(
        function.removeArgAttr(number, "tf.aliasing_output"));
    if (function.isPublic() && result &&
        result.getValue().ult(function.getNumResults()) &&
        function.getResultTypes()[result.getValue().getZExtValue()] ==
            argument.getType())
      function.setResultAttr(result.getValue().getZExtValue(), marks::updates,
                             Builder(function).getI64IntegerAttr(number));
  }
}

struct ImportStablehlo : impl::ImportStablehloBase<ImportStablehlo> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (!holdsStablehlo(module))
      return markAllAnalysesPreserved();
    LogicalResult shardings = hlo::importShardings(module);
    hlo::Importer importer(module);
    if (failed(importer.check()) || failed(shardings))
      return signalPassFailure();

    // The old blocks stay until the end: a region may call any function.
    auto functions = llvm::to_vector(module.getOps<func::FuncOp>());
    for (func::FuncOp function : functions) {
      Block &old = function.front(), *body = &function.getBody().emplaceBlock();
      for (BlockArgument argument : old.getArguments())
        body->addArgument(hlo::dropSign(argument.getType()), argument.getLoc());
      auto builder = OpBuilder::atBlockEnd(body);
      func::ReturnOp::create(
          builder, old.back().getLoc(),
          importer.convert(old, body->getArguments(), builder));
    }
    for (func::FuncOp function : functions) {
      function.front().erase();
      listUnsigned(function, "stablehlo.unsigned_arguments",
                   function.getArgumentTypes());
      listUnsigned(function, "stablehlo.unsigned_results",
                   function.getResultTypes());
      function.setType(FunctionType::get(
          &getContext(), function.front().getArgumentTypes(),
          llvm::map_to_vector(function.getResultTypes(), hlo::dropSign)));
      importDonations(function);
    }
    if (importer.hasFailed)
      return signalPassFailure();
    module->removeAttr(partitionsMark);
    eraseDeadOps(module);

    OpPassManager raising(ModuleOp::getOperationName());
    raising.addPass(createGraphInline());
    raising.addPass(createCSEPass());
    raising.addPass(createRecoverComposites());
    if (failed(runPipeline(raising, module)))
      return signalPassFailure();
    hlo::markMicroBatchLoops(module);
  }
};

} // namespace
} // namespace mlir::graph
