// Verifies the dialect's discardable attributes.

#include "graph/Dialect/Marks.h"

#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/EdgeLayout.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/PhaseOps.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::isLazyCell(Operation *function) {
  Attribute mark = function->getAttr("no_inline");
  if (auto flag = dyn_cast_or_null<BoolAttr>(mark))
    return flag.getValue();
  return isa_and_nonnull<UnitAttr>(mark);
}

static bool isI64Within(Attribute value, int64_t low, int64_t high) {
  auto integer = dyn_cast<IntegerAttr>(value);
  return integer && integer.getType().isSignlessInteger(64) &&
         integer.getInt() >= low && integer.getInt() <= high;
}

static bool isListOfSplits(Attribute value) {
  auto list = dyn_cast<ArrayAttr>(value);
  return list && llvm::all_of(list, [](Attribute split) {
           return isI64Within(split, 1, INT64_MAX);
         });
}

/// Each operand has a list of splits, or a list of those if it is a tuple.
static bool isStrategy(Attribute value) {
  auto operands = dyn_cast<ArrayAttr>(value);
  return operands && llvm::all_of(operands, [](Attribute operand) {
           auto list = dyn_cast<ArrayAttr>(operand);
           return isListOfSplits(operand) ||
                  (list && llvm::all_of(list, isListOfSplits));
         });
}

LogicalResult GraphDialect::verifyOperationAttribute(Operation *op,
                                                     NamedAttribute mark) {
  StringRef name = mark.getName();
  Attribute value = mark.getValue();
  auto require = [&](bool holds, const Twine &rule) -> LogicalResult {
    if (holds)
      return success();
    return op->emitOpError()
           << "mark '" << name << "' must be " << rule << ", but is " << value;
  };
  auto requireIndex = [&](int64_t count, StringRef what) {
    return require(isI64Within(value, 0, count - 1),
                   "the i64 index of one of the op's " + Twine(count) + " " +
                       what);
  };

  if (name == marks::devices && !isa<ModuleOp>(op))
    return op->emitOpError() << "mark '" << name << "' belongs on a module";
  if ((name == marks::micro || name == marks::keepClosed) &&
      !isa<CallOpInterface>(op))
    return op->emitOpError()
           << "mark '" << name << "' belongs on a call or an apply";

  if (name == marks::devices)
    return require(isI64Within(value, 1, maxDevices),
                   "a positive i64 of at most " + Twine(maxDevices));
  if (name == marks::strategy)
    return require(isStrategy(value),
                   "a list of positive split counts for each operand");
  if (name == marks::micro || name == marks::inplaceGroup)
    return require(isI64Within(value, 0, INT64_MAX), "a non-negative i64");
  if (name == marks::keepClosed || name == marks::skip ||
      name == marks::aggregate)
    return require(isa<UnitAttr>(value), "a unit attribute");
  if (name == marks::microBatches)
    return require(isa<UnitAttr>(value) &&
                       op->getName().getStringRef() == "scf.for",
                   "a unit attribute on an scf.for");
  if (name == marks::bound)
    return require(isa<UnitAttr>(value) && isa<PrimOp>(op),
                   "a unit attribute on a prim");
  if (name == marks::recompute)
    return require(
        isa<UnitAttr>(value) && isa<DependOp>(op) &&
            llvm::all_of(op->getResultTypes(), llvm::IsaPred<RankedTensorType>),
        "a unit attribute on a depend of a tensor");
  if (name == marks::torchGenerator)
    return require(isa<UnitAttr>(value) && isa<NextSeedOp>(op),
                   "a unit attribute on a next_seed");
  if (name == marks::inplaceAlgo) {
    auto algo = dyn_cast<StringAttr>(value);
    return require(algo && (algo == "cover" || algo == "accumulation"),
                   R"("cover" or "accumulation")");
  }
  if (name == marks::shapeFromValues || name == marks::shapeAfterLaunch)
    return verifyShapeMark(op, mark);
  if (name == marks::parameters)
    return verifyParametersMark(op, value);
  if (name == marks::inplaceOutputIndex)
    return requireIndex(op->getNumResults(), "results");
  if (name == marks::aggregateInputIndex)
    return requireIndex(op->getNumOperands(), "operands");
  if (auto verdict = verifyShardingMark(op, mark))
    return *verdict;
  return op->emitOpError() << "has unknown mark '" << name << "'";
}

LogicalResult GraphDialect::verifyRegionArgAttribute(Operation *op, unsigned,
                                                     unsigned index,
                                                     NamedAttribute mark) {
  if (mark.getName() == marks::layout)
    return EdgeLayout::ofArgument(cast<FunctionOpInterface>(op), index);
  if (mark.getName() == marks::planned)
    return verifyPlannedMark(cast<FunctionOpInterface>(op), index,
                             mark.getValue());
  if (auto verdict = verifyShardingMark(op, "argument", index, mark))
    return *verdict;
  if (mark.getName() != marks::dims)
    return op->emitOpError() << "argument " << index << " has unknown mark '"
                             << mark.getName().getValue() << "'";
  auto type = dyn_cast<RankedTensorType>(
      cast<FunctionOpInterface>(op).getArgumentTypes()[index]);
  auto names = dyn_cast<ArrayAttr>(mark.getValue());
  if (type && names && std::ssize(names) == type.getRank() &&
      llvm::all_of(names, llvm::IsaPred<StringAttr>))
    return success();
  return op->emitOpError()
         << "mark '" << marks::dims << "' of argument " << index
         << " must hold a string for each dimension of a tensor, but is "
         << mark.getValue();
}

LogicalResult GraphDialect::verifyRegionResultAttribute(Operation *op, unsigned,
                                                        unsigned index,
                                                        NamedAttribute mark) {
  if (mark.getName() == marks::layout)
    return EdgeLayout::ofResult(cast<FunctionOpInterface>(op), index);
  if (mark.getName() == marks::gradientOf)
    return verifyGradientMark(cast<FunctionOpInterface>(op), index,
                              mark.getValue());
  if (mark.getName() == marks::updates)
    return verifyUpdateMark(cast<FunctionOpInterface>(op), index,
                            mark.getValue());
  if (auto verdict = verifyShardingMark(op, "result", index, mark))
    return *verdict;
  return op->emitOpError() << "result " << index << " has unknown mark '"
                           << mark.getName().getValue() << "'";
}
