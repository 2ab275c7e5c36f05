// StableHLO's calls, branches, loops and barrier.

#include "Site.h"
#include "graph/Dialect/ImportMarks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::graph::hlo {

static SmallVector<Value> listValues(ArrayRef<Expr> tensors) {
  return llvm::map_to_vector(tensors, [](Expr x) { return x.value; });
}

static SmallVector<Type> listResultTypes(Site &site) {
  return llvm::map_to_vector(site.op->getResultTypes(), dropSign);
}

static Results importCall(Site &site, StringRef attribute) {
  auto name = site.op->getAttrOfType<FlatSymbolRefAttr>(attribute);
  auto callee = name
                    ? site.importer.symbols.lookup<func::FuncOp>(name.getAttr())
                    : nullptr;
  if (!site.require(callee &&
                        callee.getArgumentTypes() == site.op->getOperandTypes(),
                    "must name a function that takes its operands"))
    return {};
  ImplicitLocOpBuilder &builder = site.e.getBuilder();
  if (site.isSpread)
    return site.e.read(ValueRange(site.importer.convert(
        callee.front(), listValues(site.inputs), builder, true)));
  return site.e.read(func::CallOp::create(builder, name, listResultTypes(site),
                                          listValues(site.inputs))
                         .getResults());
}

static Value extractScalar(Expr x) {
  return tensor::ExtractOp::create(x.expansion->getBuilder(), x.value,
                                   ValueRange());
}

/// Fills the empty `block` from a region that returns the op's results.
static void fillBlock(Site &site, Region &region, Block *block,
                      ValueRange arguments) {
  auto builder = OpBuilder::atBlockEnd(block);
  SmallVector<Value> results;
  if (site.require(region.getNumArguments() == arguments.size() &&
                       region.front().back().getOperandTypes() ==
                           site.op->getResultTypes(),
                   "has a region whose types are not its own"))
    results = site.importer.convert(region.front(), arguments, builder);
  scf::YieldOp::create(builder, site.op->getLoc(), results);
}

/// Takes the first region whose test holds, and otherwise the last.
static Results branch(Site &site, function_ref<Expr(unsigned)> test) {
  ImplicitLocOpBuilder &builder = site.e.getBuilder();
  if (!site.require(site.inputs[0].getRank() == 0,
                    "needs a scalar to choose by"))
    return {};
  unsigned last = site.op->getNumRegions() - 1;
  if (last == 0)
    return site.e.read(ValueRange(
        site.importer.convert(site.op->getRegion(0).front(), {}, builder)));
  OpBuilder::InsertionGuard guard(builder);
  scf::IfOp outermost, inner;
  for (unsigned number : llvm::seq(last)) {
    Value holds = extractScalar(test(number));
    inner = scf::IfOp::create(builder, listResultTypes(site), holds,
                              /*addThenBlock=*/true, /*addElseBlock=*/true);
    if (outermost)
      scf::YieldOp::create(builder, inner.getResults());
    else
      outermost = inner;
    fillBlock(site, site.op->getRegion(number), inner.thenBlock(), {});
    builder.setInsertionPointToEnd(inner.elseBlock());
  }
  fillBlock(site, site.op->getRegion(last), inner.elseBlock(), {});
  return site.e.read(outermost.getResults());
}

/// What a value of a loop's region is in every trip, or null.
static Expr findInvariant(Site &site, Value value) {
  Block &body = site.op->getRegion(1).front();
  if (value.getParentBlock()->getParentOp() != site.op)
    return site.read(value);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    unsigned number = argument.getArgNumber();
    return body.back().getOperand(number) == body.getArgument(number)
               ? site.inputs[number]
               : Expr();
  }
  auto number =
      value.getDefiningOp()->getAttrOfType<SplatElementsAttr>("value");
  if (!number || !isa<IntegerType>(number.getElementType()) ||
      value.getDefiningOp()->getName().stripDialect() != "constant")
    return {};
  return site.e.read(ConstantOp::create(site.e.getBuilder(),
                                        number.bitcast(getElementTypeOrSelf(
                                            dropSign(number.getType()))))
                         .getResult());
}

static bool isNamed(Operation *op, StringRef name, size_t operands) {
  return op && op->getName().stripDialect() == name &&
         op->getNumOperands() == operands;
}

/// The first and the last bound of a loop `for (i = a; i < b; ++i)`, or
/// nothing.
static Results findBounds(Site &site) {
  Block &test = site.op->getRegion(0).front(),
        &body = site.op->getRegion(1).front();
  Operation *less = test.back().getOperand(0).getDefiningOp();
  if (!isNamed(less, "compare", 2) ||
      !StringRef(site.getText("comparison_direction", less)).ends_with("LT>"))
    return {};
  auto counter = dyn_cast<BlockArgument>(less->getOperand(0));
  if (!counter || counter.getOwner() != &test ||
      getTensorType(counter).getRank() != 0 ||
      !isa<IntegerType>(getElementTypeOrSelf(counter)) ||
      getElementTypeOrSelf(counter).isUnsignedInteger(64))
    return {};
  unsigned number = counter.getArgNumber();
  Operation *next = body.back().getOperand(number).getDefiningOp();
  if (!isNamed(next, "add", 2) ||
      next->getOperand(0) != body.getArgument(number))
    return {};
  Expr step = findInvariant(site, next->getOperand(1)),
       end = findInvariant(site, less->getOperand(1));
  if (!step || matchNumber(step) != 1 || !end || end.getRank() != 0)
    return {};
  auto widen = [&](Expr bound) {
    return site.isUnsigned(number)
               ? convertElements(bound, true, site.e.getIndexType())
               : bound;
  };
  return {widen(site.inputs[number]), widen(end)};
}

static Results importWhile(Site &site) {
  Region &test = site.op->getRegion(0), &body = site.op->getRegion(1);
  ImplicitLocOpBuilder &builder = site.e.getBuilder();
  SmallVector<Type> types(site.op->getOperandTypes());
  Type flag = RankedTensorType::get({}, builder.getI1Type());
  if (!site.require(
          llvm::equal(types, test.getArgumentTypes()) &&
              llvm::equal(types, body.getArgumentTypes()) &&
              llvm::equal(types, body.front().back().getOperandTypes()) &&
              llvm::equal(ArrayRef(flag),
                          test.front().back().getOperandTypes()),
          "has a region whose types are not its own"))
    return {};
  SmallVector<Value> initial = listValues(site.inputs);
  if (Results bounds = findBounds(site); !bounds.empty()) {
    auto toIndex = [&](Expr bound) -> Value {
      if (std::optional<double> number = matchNumber(bound))
        return arith::ConstantIndexOp::create(builder, int64_t(*number));
      return arith::IndexCastOp::create(builder, builder.getIndexType(),
                                        extractScalar(bound));
    };
    Value begin = toIndex(bounds[0]), end = toIndex(bounds[1]);
    auto loop =
        scf::ForOp::create(builder, begin, end,
                           arith::ConstantIndexOp::create(builder, 1), initial);
    fillBlock(site, body, loop.getBody(), loop.getRegionIterArgs());
    return site.e.read(loop.getResults());
  }
  auto loop = scf::WhileOp::create(builder, ValueRange(initial).getTypes(),
                                   initial, nullptr, nullptr);
  auto inside = OpBuilder::atBlockEnd(loop.getBeforeBody());
  Value goesOn =
      site.importer.convert(test.front(), loop.getBeforeArguments(), inside)[0];
  scf::ConditionOp::create(
      inside, loop.getLoc(),
      tensor::ExtractOp::create(inside, loop.getLoc(), goesOn, ValueRange()),
      loop.getBeforeArguments());
  fillBlock(site, body, loop.getAfterBody(), loop.getAfterArguments());
  return site.e.read(loop.getResults());
}

Results repeat(expr::Expansion &e, int64_t trips, ArrayRef<Expr> initial,
               function_ref<Results(Expr, Results)> body) {
  ImplicitLocOpBuilder &builder = e.getBuilder();
  auto index = [&](int64_t n) {
    return arith::ConstantIndexOp::create(builder, n);
  };
  Value zero = index(0), count = index(trips), one = index(1);
  auto loop =
      scf::ForOp::create(builder, zero, count, one, listValues(initial));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Value number = arith::IndexCastOp::create(builder, e.getIndexType(),
                                            loop.getInductionVar());
  Value trip = tensor::FromElementsOp::create(
      builder, RankedTensorType::get({}, e.getIndexType()), number);
  scf::YieldOp::create(
      builder, listValues(body(e.read(trip),
                               e.read(ValueRange(loop.getRegionIterArgs())))));
  return e.read(loop.getResults());
}

/// What reads a result is computed again, once all operands are there.
static Results importBarrier(Site &site) {
  ImplicitLocOpBuilder &builder = site.e.getBuilder();
  SmallVector<Value> values = listValues(site.inputs);
  Results results;
  for (Value value : values) {
    auto late =
        DependOp::create(builder, value,
                         results.empty() ? ValueRange(values).drop_front()
                                         : ValueRange(results[0].value));
    late->setAttr(marks::recompute, builder.getUnitAttr());
    results.push_back(site.e.read(late.getResult()));
  }
  return results;
}

void addControlFlowRules(Rules &rules) {
  rules["func.call"] = {[](Site &site) { return importCall(site, "callee"); },
                        0, 0, /*isElementwise=*/true};
  rules["stablehlo.composite"] = {
      [](Site &site) { return importCall(site, "decomposition"); }, 0, 0,
      /*isElementwise=*/true};
  rules["stablehlo.case"] = {
      [](Site &site) {
        return branch(site, [&](unsigned n) { return site.inputs[0] == n; });
      },
      1, 1};
  rules["stablehlo.if"] = {
      [](Site &site) {
        return branch(site, [&](unsigned) { return site.inputs[0]; });
      },
      1, 2};
  rules["stablehlo.while"] = {importWhile, 1, 2};
  rules["stablehlo.optimization_barrier"] = {importBarrier, 0};
}

} // namespace mlir::graph::hlo
