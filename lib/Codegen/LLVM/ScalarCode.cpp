// Lowers loops, arithmetic and functions to the LLVM dialect.

#include "ScalarCode.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/IndexToLLVM/IndexToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;
using namespace mlir::graph;

/// Upstream would compute expm1 and log1p from exp and log, losing digits, and
/// would leave the others to intrinsics that PTX does not have.
static void callMathLibrary(ModuleOp module, Externals &externals,
                            StringRef prefix) {
  module.walk([&](Operation *op) {
    if (!isa<arith::RemFOp, math::Atan2Op, math::CosOp, math::ErfOp,
             math::ErfcOp, math::ExpM1Op, math::ExpOp, math::Log1pOp,
             math::LogOp, math::PowFOp, math::SinOp, math::TanhOp>(op))
      return;
    Type type = op->getResult(0).getType();
    if (!type.isF32() && !type.isF64())
      return;
    StringRef name = isa<math::PowFOp>(op)    ? "pow"
                     : isa<arith::RemFOp>(op) ? "fmod"
                                              : op->getName().stripDialect();
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    op->getResult(0).replaceAllUsesWith(externals.call(
        builder, (prefix + name + (type.isF32() ? "f" : "")).str(),
        op->getOperands(), type));
    op->erase();
  });
}

void graph::expandBf16Casts(ModuleOp module) {
  RewritePatternSet expansions(module.getContext());
  arith::populateExpandBFloat16Patterns(expansions);
  walkAndApplyPatterns(module, std::move(expansions));
}

LogicalResult graph::lowerScalarCode(ModuleOp module, Externals &externals,
                                     StringRef mathPrefix) {
  MLIRContext *context = module.getContext();
  callMathLibrary(module, externals, mathPrefix);
  RewritePatternSet expansions(context);
  arith::populateCeilFloorDivExpandOpsPatterns(expansions);
  walkAndApplyPatterns(module, std::move(expansions));

  RewritePatternSet loops(context);
  populateSCFToControlFlowConversionPatterns(loops);
  ConversionTarget branches(*context);
  branches.addIllegalDialect<scf::SCFDialect>();
  branches.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  if (failed(applyPartialConversion(module, branches, std::move(loops))))
    return failure();

  LLVMTypeConverter types(context);
  SymbolTableCollection symbols;
  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  index::populateIndexToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns, &symbols);
  populateMathToLLVMConversionPatterns(types, patterns);
  LLVMConversionTarget target(*context);
  target.addLegalDialect<NVVM::NVVMDialect>();
  target.addLegalOp<ModuleOp>();
  return applyFullConversion(module, target, std::move(patterns));
}
