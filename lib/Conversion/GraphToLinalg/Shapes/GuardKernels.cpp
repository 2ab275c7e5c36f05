// Checks what upstream leaves undefined in the bodies of a user's linalg ops. A
// kernel runs on after a failed check, so it must not crash either.

#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;
using arith::CmpIPredicate;

static bool isSignedDivision(Operation *op) {
  return isa<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp,
             arith::RemSIOp>(op);
}

bool graph::isScalarDivision(Operation *op) {
  return (isSignedDivision(op) ||
          isa<arith::CeilDivUIOp, arith::DivUIOp, arith::RemUIOp>(op)) &&
         op->getResult(0).getType().isIntOrIndex();
}

void graph::guardDivision(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value divisor = op->getOperand(1);
  Type type = divisor.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto getConstant = [&](const APInt &number) {
    return arith::ConstantOp::create(builder,
                                     builder.getIntegerAttr(type, number));
  };
  auto equals = [&](Value value, const APInt &number) {
    return builder.createOrFold<arith::CmpIOp>(CmpIPredicate::eq, value,
                                               getConstant(number));
  };
  Value traps = equals(divisor, APInt::getZero(width));
  if (isSignedDivision(op)) {
    Value isLeast = equals(op->getOperand(0), APInt::getSignedMinValue(width));
    Value overflows = builder.createOrFold<arith::AndIOp>(
        isLeast, equals(divisor, APInt::getAllOnes(width)));
    traps = builder.createOrFold<arith::OrIOp>(traps, overflows);
  }
  op->setOperand(1, builder.createOrFold<arith::SelectOp>(
                        traps, getConstant(APInt(width, 1)), divisor));
}

static void checkInKernel(Operation *op, Value holds, StringRef complaint,
                          ValueRange shown) {
  if (matchPattern(holds, m_One()))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  rt::CheckOp::create(
      builder, holds,
      ("'" + op->getName().getStringRef() + "' op " + complaint).str(), shown);
}

static void guardRead(tensor::ExtractOp read, const ShapeTable &shapes) {
  ImplicitLocOpBuilder builder(read.getLoc(), read);
  Value isInside = arith::ConstantIntOp::create(builder, 1, /*width=*/1);
  for (auto [index, size] :
       llvm::zip_equal(read.getIndices(), shapes.get(read.getTensor()))) {
    Value bound = size.materialize(builder);
    Value fits =
        builder.createOrFold<arith::CmpIOp>(CmpIPredicate::ult, index, bound);
    checkInKernel(read, fits, "reads index ? of a dimension of size ?",
                  {index, bound});
    isInside = builder.createOrFold<arith::AndIOp>(fits, isInside);
  }
  if (matchPattern(isInside, m_One()))
    return;
  Value zero =
      arith::ConstantOp::create(builder, builder.getZeroAttr(read.getType()));
  auto guarded = scf::IfOp::create(
      builder, isInside,
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, builder.clone(*read)->getResults());
      },
      [&](OpBuilder &, Location) { scf::YieldOp::create(builder, zero); });
  read->replaceAllUsesWith(guarded);
  read.erase();
}

static LogicalResult guardOp(Operation *op, const ShapeTable &shapes) {
  if (isScalarDivision(op)) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    Value divisor = op->getOperand(1);
    Value zero = arith::ConstantOp::create(
        builder, builder.getZeroAttr(divisor.getType()));
    checkInKernel(
        op,
        builder.createOrFold<arith::CmpIOp>(CmpIPredicate::ne, divisor, zero),
        "divides by zero", {});
    guardDivision(op);
  } else if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
    if (read.getType().isIntOrFloat())
      guardRead(read, shapes);
  } else if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    // A kernel has its tensors' elements, and only the host their sizes.
    ShapedType type = dim.getSource().getType();
    int64_t axis = dim.getConstantIndex().value_or(-1);
    if (!type.hasRank() || axis < 0 || axis >= type.getRank())
      return dim.emitOpError("needs a constant dimension inside a linalg op");
    ImplicitLocOpBuilder builder(dim.getLoc(), dim);
    dim.replaceAllUsesWith(
        shapes.get(dim.getSource())[axis].materialize(builder));
    dim.erase();
  }
  return success();
}

LogicalResult graph::guardKernels(ModuleOp module, const ShapeTable &shapes) {
  SmallVector<Operation *> ops;
  module.walk([&](linalg::LinalgOp kernel) {
    kernel.getBlock()->walk([&](Operation *op) { ops.push_back(op); });
  });
  return success(llvm::all_of(
      ops, [&](Operation *op) { return succeeded(guardOp(op, shapes)); }));
}
