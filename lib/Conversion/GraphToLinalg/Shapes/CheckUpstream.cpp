// Checks at run time what upstream's ops leave undefined, where that would
// otherwise crash or hang a program.

#include "graph/Conversion/GraphToLinalg/Shapes/Phases.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;
using arith::CmpIPredicate;

namespace {

class Checker {
public:
  Checker(Operation *op, const ShapeTable &shapes)
      : op(op), shapes(shapes), builder(op->getLoc(), op) {}

  void run();

private:
  Value require(CmpIPredicate predicate, Value a, Value b, StringRef complaint,
                ValueRange shown);
  void requireEqual(Extent a, Extent b, StringRef complaint);
  Value getConstant(Value like, int64_t number) {
    return arith::ConstantOp::create(
        builder, builder.getIntegerAttr(like.getType(), number));
  }
  void requireDeclared(ArrayRef<Extent> shape);
  Extent countElements(ArrayRef<Extent> shape);
  void checkReshape();
  void checkLoops(linalg::LinalgOp kernel);
  void checkWindows(linalg::LinalgOp kernel,
                    const DenseMap<AffineExpr, Extent> &extents);

  Operation *op;
  const ShapeTable &shapes;
  ImplicitLocOpBuilder builder;
};

} // namespace

Value Checker::require(CmpIPredicate predicate, Value a, Value b,
                       StringRef complaint, ValueRange shown) {
  Value holds = builder.createOrFold<arith::CmpIOp>(predicate, a, b);
  if (!matchPattern(holds, m_One()))
    rt::CheckOp::create(
        builder, holds,
        ("'" + op->getName().getStringRef() + "' op " + complaint).str(),
        shown);
  return holds;
}

void Checker::requireEqual(Extent a, Extent b, StringRef complaint) {
  if (a == b)
    return;
  Value x = a.materialize(builder), y = b.materialize(builder);
  require(CmpIPredicate::eq, x, y, complaint, {x, y});
}

void Checker::requireDeclared(ArrayRef<Extent> shape) {
  for (auto [have, want] : llvm::zip_equal(
           shape, cast<ShapedType>(op->getResult(0).getType()).getShape()))
    if (ShapedType::isStatic(want))
      requireEqual(have, want, "gives a size of ?, but declares ?");
}

Extent Checker::countElements(ArrayRef<Extent> shape) {
  Value count = Extent(1).materialize(builder);
  for (Extent size : shape)
    count =
        builder.createOrFold<arith::MulIOp>(count, size.materialize(builder));
  return count;
}

void Checker::checkReshape() {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type)
    return;
  Extents shape;
  if (type.hasStaticShape())
    shape = getExtents(type, {});
  else if (auto list =
               isa<tensor::ReshapeOp>(op)
                   ? op->getOperand(1).getDefiningOp<tensor::FromElementsOp>()
                   : nullptr;
           list && list.getType().getElementType().isIndex())
    llvm::append_range(shape, ValueRange(list.getElements()));
  else
    return;
  requireDeclared(shape);
  requireEqual(countElements(shapes.get(op->getOperand(0))),
               countElements(shape), "cannot arrange ? elements as ?");
}

void Checker::checkLoops(linalg::LinalgOp kernel) {
  DenseMap<AffineExpr, Extent> extents;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType()))
      continue;
    for (auto [index, size] :
         llvm::zip_equal(kernel.getMatchingIndexingMap(&operand).getResults(),
                         shapes.get(operand.get())))
      if (isa<AffineDimExpr>(index))
        requireEqual(extents.try_emplace(index, size).first->second, size,
                     "has sizes ? and ? along one loop");
  }
  if (kernel.hasDynamicShape() && kernel.hasPureTensorSemantics())
    checkWindows(kernel, extents);
}

/// As upstream's verifier does for static sizes: at the loops' two ends.
void Checker::checkWindows(linalg::LinalgOp kernel,
                           const DenseMap<AffineExpr, Extent> &extents) {
  Value zero = Extent(0).materialize(builder),
        one = Extent(1).materialize(builder), shortest = one;
  SmallVector<Value> first(kernel.getNumLoops(), zero), last;
  for (unsigned loop : llvm::seq(kernel.getNumLoops())) {
    Value extent = extents.at(getAffineDimExpr(loop, op->getContext()))
                       .materialize(builder);
    last.push_back(builder.createOrFold<arith::SubIOp>(extent, one));
    shortest = builder.createOrFold<arith::MinSIOp>(shortest, extent);
  }
  Value runs =
      builder.createOrFold<arith::CmpIOp>(CmpIPredicate::sgt, shortest, zero);
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<RankedTensorType>(operand.get().getType()))
      continue;
    for (auto [index, size] :
         llvm::zip_equal(kernel.getMatchingIndexingMap(&operand).getResults(),
                         shapes.get(operand.get()))) {
      if (isa<AffineDimExpr>(index))
        continue;
      Value bound = size.materialize(builder);
      for (ValueRange end : {ValueRange(first), ValueRange(last)})
        if (Value at =
                affine::expandAffineExpr(builder, op->getLoc(), index, end, {}))
          require(CmpIPredicate::ult,
                  builder.createOrFold<arith::SelectOp>(runs, at, zero),
                  builder.createOrFold<arith::SelectOp>(runs, bound, one),
                  "reads index ? of a dimension of size ?", {at, bound});
    }
  }
}

void Checker::run() {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](tensor::ExtractOp read) {
        for (auto [index, size] :
             llvm::zip_equal(read.getIndices(), shapes.get(read.getTensor()))) {
          Value bound = size.materialize(builder);
          require(CmpIPredicate::ult, index, bound,
                  "reads index ? of a dimension of size ?", {index, bound});
        }
      })
      .Case([&](tensor::CastOp retype) {
        if (retype.getType().hasRank())
          for (auto [have, want] : llvm::zip_equal(
                   shapes.get(retype.getSource()), retype.getType().getShape()))
            if (ShapedType::isStatic(want))
              requireEqual(have, want, "casts a size of ? to ?");
      })
      .Case<tensor::ReshapeOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp>(
          [&](auto) { checkReshape(); })
      .Case([&](tensor::ConcatOp concat) {
        Extents first = shapes.get(op->getOperand(0));
        Value total = Extent(0).materialize(builder);
        for (Value input : concat.getInputs())
          for (auto [dim, size] : llvm::enumerate(shapes.get(input)))
            if (dim != concat.getDim())
              requireEqual(first[dim], size,
                           "joins sizes ? and ? in another dimension");
            else
              total = builder.createOrFold<arith::AddIOp>(
                  total, size.materialize(builder));
        first[concat.getDim()] = total;
        requireDeclared(first);
      })
      .Case([&](linalg::LinalgOp kernel) { checkLoops(kernel); })
      .Case([&](scf::ForOp loop) {
        // The host runs on after a failed check, so the step must be usable.
        Value step = loop.getStep();
        Value holds = require(
            loop.getUnsignedCmp() ? CmpIPredicate::ugt : CmpIPredicate::sgt,
            step, getConstant(step, 0), "has a step that is not positive", {});
        loop.setStep(builder.createOrFold<arith::SelectOp>(
            holds, step, getConstant(step, 1)));
      });
  if (isScalarDivision(op)) {
    Value divisor = op->getOperand(1);
    require(CmpIPredicate::ne, divisor, getConstant(divisor, 0),
            "divides by zero", {});
    guardDivision(op);
  }
}

void graph::checkUpstreamOp(Operation *op, const ShapeTable &shapes) {
  // `guardKernels` sees to these.
  if (!op->getParentOfType<linalg::LinalgOp>() &&
      llvm::none_of(op->getOperandTypes(), llvm::IsaPred<UnrankedTensorType>))
    Checker(op, shapes).run();
}
