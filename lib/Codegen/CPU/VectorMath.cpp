// Replaces calls of the math library by arithmetic that vectorizes.

#include "graph/Codegen/CPU/VectorMath.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

using namespace mlir;

/// Upstream's polynomials lose a NaN, and its logarithm reads a subnormal as
/// the least normal number.
static void guardEdges(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  auto constant = [&](float value) -> Value {
    return arith::ConstantOp::create(builder, builder.getF32FloatAttr(value));
  };
  Value x = op->getOperand(0);
  Operation *plain = builder.clone(*op);
  Value result = plain->getResult(0);
  if (isa<math::LogOp>(op)) {
    constexpr int shift = std::numeric_limits<float>::digits;
    builder.setInsertionPoint(plain);
    Value isTiny =
        arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, x,
                              constant(std::numeric_limits<float>::min()));
    auto ifTiny = [&](float then, float otherwise) -> Value {
      return arith::SelectOp::create(builder, isTiny, constant(then),
                                     constant(otherwise));
    };
    plain->setOperand(0,
                      arith::MulFOp::create(builder, x, ifTiny(1 << shift, 1)));
    builder.setInsertionPoint(op);
    result = arith::SubFOp::create(builder, result,
                                   ifTiny(shift * llvm::numbers::ln2f, 0));
  }
  Value isNan = arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, x, x);
  op->replaceAllUsesWith(arith::SelectOp::create(builder, isNan, x, result));
  op->erase();
}

static void approximate(ModuleOp module, ArrayRef<StringRef> names) {
  RewritePatternSet patterns(module.getContext());
  populateMathPolynomialApproximationPatterns(patterns, [&](StringRef name) {
    return llvm::is_contained(names, name.rsplit('.').second) ||
           llvm::is_contained(names, name);
  });
  walkAndApplyPatterns(module, std::move(patterns));
}

void graph::approximateMath(ModuleOp module) {
  module.walk([](Operation *op) {
    if (isa<math::ErfOp, math::ErfcOp, math::ExpOp, math::LogOp, math::TanhOp>(
            op) &&
        op->getResult(0).getType().isF32())
      guardEdges(op);
  });
  // The form of erfc holds an exp.
  approximate(module, {"erfc"});
  approximate(module, {"erf", "exp", "log", "tanh"});
}
