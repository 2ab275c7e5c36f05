// Checks the form of the marks with which users steer --step-parallel.

#include "graph/Dialect/Sharding/Marks.h"

#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Sharding/ShardingRule.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::graph;

static bool isListOf(Attribute value, bool (*isElement)(Attribute)) {
  auto list = dyn_cast<ArrayAttr>(value);
  return list && llvm::all_of(list, isElement);
}

static bool isPairOf(Attribute value, bool (*isFirst)(Attribute),
                     bool (*isSecond)(Attribute)) {
  auto list = dyn_cast<ArrayAttr>(value);
  return list && list.size() == 2 && isFirst(list[0]) && isSecond(list[1]);
}

template <int64_t least>
static bool isAtLeast(Attribute value) {
  auto integer = dyn_cast<IntegerAttr>(value);
  return integer && integer.getType().isSignlessInteger(64) &&
         integer.getInt() >= least;
}

static bool isName(Attribute value) { return isa<StringAttr>(value); }

static bool isNamedAxis(Attribute value) {
  return isPairOf(value, isName, isAtLeast<1>);
}

static bool isLayout(Attribute value) {
  return isListOf(value, [](Attribute dim) {
    return isName(dim) || isListOf(dim, isName);
  });
}

static bool isDivisor(Attribute value) {
  return isAtLeast<1>(value) || isPairOf(value, isAtLeast<1>, isAtLeast<0>);
}

std::optional<LogicalResult> graph::verifyShardingMark(Operation *op,
                                                       NamedAttribute mark) {
  StringRef name = mark.getName();
  Attribute value = mark.getValue();
  auto error = [&] { return op->emitOpError() << "mark '" << name << "' "; };
  auto require = [&](bool holds, StringRef rule) -> LogicalResult {
    if (holds)
      return success();
    return error() << "must be " << rule << ", but is " << value;
  };

  if (name == marks::mesh)
    return require(isListOf(value, isNamedAxis),
                   "a list of [name, positive size] pairs");
  if (name == marks::inLayouts || name == marks::outLayouts)
    return require(isListOf(value, isLayout),
                   "a list that names axes for each dimension of each tensor");
  if (name == marks::stages || name == marks::pipeline)
    return require(isa<ModuleOp>(op) && isAtLeast<1>(value),
                   "a positive i64 on a module");
  if (name == marks::stage || name == marks::pipelineRank)
    return require(!isa<ModuleOp>(op) && isAtLeast<0>(value),
                   "a non-negative i64 on a function or an op in one");
  if (name == marks::cut)
    return require(isa<ModuleOp>(op) &&
                       (isAtLeast<1>(value) || isListOf(value, isName)),
                   "a positive i64 or a list of names on a module");
  if (name == marks::schedule)
    return require(isa<ModuleOp>(op) && isName(value), "a string on a module");
  if (name == marks::holders || name == marks::foreign)
    return require(isa<FunctionOpInterface>(op) &&
                       isa<DenseI64ArrayAttr>(value),
                   "an array<i64> on a function");
  if (name == marks::partitioned)
    return require(isa<ModuleOp>(op) && isa<UnitAttr>(value),
                   "a unit attribute on a module");
  if (name == marks::synchronized)
    return require(isa<UnitAttr>(value), "a unit attribute");
  if (name == marks::brief)
    return require(isa<CollectiveOpInterface>(op) && isa<UnitAttr>(value),
                   "a unit attribute on a collective");
  if (name == marks::shardOptimizer || name == marks::ownStatistics ||
      name == marks::sequenceParallel)
    return require(isa<ModuleOp>(op) && isa<BoolAttr>(value),
                   "true or false on a module");
  if (name == marks::shardThreshold || name == marks::shardSize)
    return require(isa<ModuleOp>(op) && isAtLeast<0>(value),
                   "a non-negative i64 on a module");
  if (name == marks::interleave)
    return require(isa<ModuleOp>(op) && isAtLeast<1>(value),
                   "a positive i64 on a module");
  if (name == marks::fusion)
    return require(isa<CollectiveOpInterface>(op) && isAtLeast<0>(value),
                   "a non-negative i64 on a collective or an argument");
  if (name != marks::shardingRule)
    return std::nullopt;
  if (failed(require(isa<PrimOp>(op) && isName(value), "a string on a prim")))
    return failure();
  ShardingRule rule(op->getOperandTypes(), op->getResultTypes());
  return parseShardingRule(cast<StringAttr>(value), rule, error);
}

std::optional<LogicalResult> graph::verifyShardingMark(Operation *function,
                                                       StringRef edge,
                                                       unsigned index,
                                                       NamedAttribute mark) {
  StringRef name = mark.getName();
  Attribute value = mark.getValue();
  auto require = [&](bool holds, StringRef rule) -> LogicalResult {
    if (holds)
      return success();
    return function->emitOpError()
           << "mark '" << name << "' of " << edge << " " << index << " must be "
           << rule << ", but is " << value;
  };

  if (name == marks::sharding)
    return require(isLayout(value),
                   "a list that names axes for each dimension");
  if (edge != "argument")
    return std::nullopt;
  if (name == marks::batch)
    return require(isa<UnitAttr>(value), "a unit attribute");
  if (name == marks::fusion)
    return require(isAtLeast<0>(value), "a non-negative i64");
  if (name == marks::divisors)
    return require(isListOf(value, isDivisor),
                   "a list of positive divisors or [divisor, remainder] pairs");
  return std::nullopt;
}
