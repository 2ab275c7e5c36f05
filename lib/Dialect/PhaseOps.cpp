// The infer and init ops, and which ops have such phases.

#include "graph/Dialect/PhaseOps.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sizes.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

struct PrimShapeDependence
    : ShapeDependenceOpInterface::ExternalModel<PrimShapeDependence, PrimOp> {
  static bool shapeNeedsValueOf(Operation *op, unsigned operand) {
    auto listed = op->getAttrOfType<DenseI64ArrayAttr>(marks::shapeFromValues);
    return listed && llvm::is_contained(listed.asArrayRef(), operand);
  }
  static bool isShapeKnownAfterLaunch(Operation *op) {
    if (auto stated = op->getAttrOfType<BoolAttr>(marks::shapeAfterLaunch))
      return stated.getValue();
    DynamicTypes dynamicTypes;
    return !op->hasAttr(marks::shapeFromValues) &&
           llvm::any_of(op->getResultTypes(),
                        [&](Type type) { return dynamicTypes.contains(type); });
  }
};

} // namespace

LogicalResult graph::verifyShapeMark(Operation *op, NamedAttribute mark) {
  auto error = [&] {
    return op->emitOpError() << "mark '" << mark.getName().getValue() << "' ";
  };
  if (!isa<PrimOp>(op))
    return error() << "belongs on a graph.prim";
  if (mark.getName() == marks::shapeAfterLaunch)
    return isa<BoolAttr>(mark.getValue()) ? success()
                                          : error() << "must be true or false";
  auto operands = dyn_cast<DenseI64ArrayAttr>(mark.getValue());
  if (!operands)
    return error() << "must be an array<i64> of operand numbers";
  for (int64_t operand : operands.asArrayRef())
    if (operand < 0 || operand >= op->getNumOperands())
      return error() << "names operand " << operand << ", but the op has "
                     << op->getNumOperands();
  return success();
}

bool graph::isKernel(Operation *op) {
  return isa_and_nonnull<GraphDialect>(op->getDialect()) &&
         !isa<FuncOp, ReturnOp, CallOp, PartialOp, ApplyOp, MakeTupleOp,
              TupleGetItemOp, DependOp, ConstantOp, ShapeOp, InferOp, InitOp,
              WaitOp>(op);
}

bool graph::isSizeArithmetic(Operation *op) {
  return isa<AddOp, SubOp, MulOp, DivOp, NegOp, MaximumOp, MinimumOp, ReshapeOp,
             BroadcastToOp, ConcatOp, GatherOp, StridedSliceOp>(op) &&
         llvm::all_of(op->getResults(), isSizeList) &&
         llvm::all_of(op->getOperands(), isSizeList);
}

static bool isDynamicTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

bool DynamicTypes::contains(Type type) {
  auto root = dyn_cast<TupleType>(type);
  if (!root)
    return isDynamicTensor(type);
  SmallVector<TupleType> pending{root};
  while (!pending.empty()) {
    TupleType tuple = pending.back();
    size_t depth = pending.size();
    if (!tuples.contains(tuple)) {
      bool isDynamic = false;
      for (Type element : tuple) {
        isDynamic |= isDynamicTensor(element) || tuples.lookup(element);
        if (isa<TupleType>(element) && !tuples.contains(element))
          pending.push_back(cast<TupleType>(element));
      }
      if (pending.size() > depth)
        continue;
      tuples[tuple] = isDynamic;
    }
    pending.pop_back();
  }
  return tuples.lookup(root);
}

bool DynamicTypes::isDynamicKernel(Operation *op) {
  auto isDynamic = [&](Type type) { return contains(type); };
  return (llvm::any_of(op->getResultTypes(), isDynamic) ||
          llvm::any_of(op->getOperandTypes(), isDynamic)) &&
         isKernel(op);
}

void graph::registerPhaseOps(GraphDialect &dialect) {
  RegisteredOperationName::insert<InferOp>(dialect);
  RegisteredOperationName::insert<InitOp>(dialect);
  PrimOp::attachInterface<PrimShapeDependence>(*dialect.getContext());
}

#define GET_OP_CLASSES
#include "graph/Dialect/PhaseOps.cpp.inc"
