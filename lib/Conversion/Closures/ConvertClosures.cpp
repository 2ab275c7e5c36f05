// Flattens tuples and closures into plain values and calls.

#include "ForwardResults.h"
#include "Layouts.h"
#include "graph/Analysis/ValueMap.h"
#include "graph/Conversion/Closures/Passes.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::graph {
#define GEN_PASS_DEF_CONVERTCLOSURES
#include "graph/Conversion/Closures/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

namespace {

using Values = SmallVector<Value>;

/// Builds flat ops beside the old ones. Layouts are keyed by the old values, so
/// those stay until every function is done.
class Flattener {
public:
  explicit Flattener(ModuleOp module)
      : module(module), symbols(module), layouts(module, symbols),
        builder(module.getLoc(), module.getContext()) {}

  LogicalResult run();

private:
  LogicalResult checkLayouts(FunctionOpInterface function);
  func::FuncOp flattenFunction(FunctionOpInterface function);
  LogicalResult flattenRegion(Region &region);
  LogicalResult flattenOp(Operation *op);
  LogicalResult flattenPartial(PartialOp partial);
  LogicalResult flattenApply(ApplyOp apply);
  LogicalResult flattenControlFlow(Operation *op);
  LogicalResult call(Operation *op, FlatSymbolRefAttr callee);

  Values getParts(ValueRange values);
  SmallVector<Type> getPartTypes(ValueRange values);
  void replaceValues(ValueRange values, ValueRange flat);
  LogicalResult replace(Operation *op, ValueRange flat);

  ModuleOp module;
  SymbolTable symbols;
  Layouts layouts;
  ImplicitLocOpBuilder builder;
  ValueMap<Values> parts;
  SmallVector<Operation *> replaced;
  SmallVector<std::pair<Block *, unsigned>> replacedArguments;
};

/// Canonicalization turns an scf.if that only picks a value into a select,
/// which the lowering knows only for scalars.
void restoreBranch(arith::SelectOp select) {
  if (select.getType().isIntOrIndexOrFloat() ||
      !select.getCondition().getType().isInteger(1))
    return;
  auto yielding = [](Value value) {
    return [value](OpBuilder &builder, Location loc) {
      scf::YieldOp::create(builder, loc, value);
    };
  };
  OpBuilder builder(select);
  select->replaceAllUsesWith(scf::IfOp::create(
      builder, select.getLoc(), select.getCondition(),
      yielding(select.getTrueValue()), yielding(select.getFalseValue())));
  select.erase();
}

struct ConvertClosuresPass
    : graph::impl::ConvertClosuresBase<ConvertClosuresPass> {
  void runOnOperation() override {
    // The lowering derives the phases again, as code for the host.
    unlinkPhases(getOperation());
    getOperation().walk(restoreBranch);
    if (failed(Flattener(getOperation()).run()))
      return signalPassFailure();
    forwardResults(getOperation());
  }
};

} // namespace

static bool hasAggregate(TypeRange types) {
  return llvm::any_of(types, isAggregate);
}

Values Flattener::getParts(ValueRange values) {
  Values flat;
  for (Value value : values) {
    if (isAggregate(value.getType()))
      llvm::append_range(flat, parts[value]);
    else
      flat.push_back(value);
  }
  return flat;
}

SmallVector<Type> Flattener::getPartTypes(ValueRange values) {
  SmallVector<Type> types;
  for (Value value : values) {
    if (isAggregate(value.getType()))
      llvm::append_range(types, layouts.get(value)->types);
    else
      types.push_back(value.getType());
  }
  return types;
}

void Flattener::replaceValues(ValueRange values, ValueRange flat) {
  for (Value value : values) {
    size_t count = 1;
    if (isAggregate(value.getType())) {
      count = layouts.get(value)->types.size();
      parts[value] = Values(flat.take_front(count));
    } else {
      value.replaceAllUsesWith(flat.front());
    }
    flat = flat.drop_front(count);
  }
}

LogicalResult Flattener::replace(Operation *op, ValueRange flat) {
  replaceValues(op->getResults(), flat);
  replaced.push_back(op);
  return success();
}

LogicalResult Flattener::call(Operation *op, FlatSymbolRefAttr callee) {
  if (!isa<FuncOp, func::FuncOp>(symbols.lookup(callee.getAttr())))
    return op->emitOpError() << "cannot be lowered: " << callee
                             << " is neither a graph.func nor a func.func";
  return replace(op, func::CallOp::create(builder, callee,
                                          getPartTypes(op->getResults()),
                                          getParts(op->getOperands()))
                         .getResults());
}

LogicalResult Flattener::flattenPartial(PartialOp partial) {
  const Layout &layout = *layouts.get(partial);
  ClosureTarget own{symbols.lookup(partial.getCalleeAttr().getAttr()),
                    partial.getCaptures().size()};
  Values flat;
  if (layout.targets.size() > 1)
    flat.push_back(arith::ConstantIntOp::create(
        builder, llvm::find(layout.targets, own) - layout.targets.begin(), 32));
  for (auto [index, target] : llvm::enumerate(layout.targets)) {
    if (target == own)
      llvm::append_range(flat, getParts(partial.getCaptures()));
    // The other targets' captures are never read.
    while (flat.size() < layout.starts[index + 1]) {
      Type type = layout.types[flat.size()];
      auto tensor = dyn_cast<RankedTensorType>(type);
      if (tensor)
        flat.push_back(tensor::EmptyOp::create(
            builder, tensor,
            Values(tensor.getNumDynamicDims(),
                   arith::ConstantIndexOp::create(builder, 0))));
      else if (type.isIntOrIndexOrFloat())
        flat.push_back(
            arith::ConstantOp::create(builder, builder.getZeroAttr(type)));
      else
        return partial.emitOpError()
               << "cannot share a value with a closure that captures " << type;
    }
  }
  return replace(partial, flat);
}

LogicalResult Flattener::flattenApply(ApplyOp apply) {
  const Layout &layout = *layouts.get(apply.getClosure());
  if (layout.targets.empty())
    return apply.emitOpError(
        "cannot be lowered: no graph.partial of this module makes its closure");
  Values closure = parts[apply.getClosure()];
  SmallVector<Type> types = getPartTypes(apply.getResults());
  auto callTarget = [&](unsigned index) {
    Values arguments(layout.getPart(closure, index));
    llvm::append_range(arguments, getParts(apply.getArgOperands()));
    StringAttr name = SymbolTable::getSymbolName(layout.targets[index].first);
    return func::CallOp::create(builder, name, types, arguments).getResults();
  };
  // Halving keeps the nesting shallow however many targets there are.
  std::function<ValueRange(unsigned, unsigned)> dispatch =
      [&](unsigned first, unsigned end) -> ValueRange {
    if (end - first == 1)
      return callTarget(first);
    unsigned middle = (first + end) / 2;
    Value isLow = arith::CmpIOp::create(
        builder, arith::CmpIPredicate::ult, closure.front(),
        arith::ConstantIntOp::create(builder, middle, 32));
    auto branch = scf::IfOp::create(builder, types, isLow, true, true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(branch.thenBlock());
    scf::YieldOp::create(builder, dispatch(first, middle));
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, dispatch(middle, end));
    return branch.getResults();
  };
  return replace(apply, dispatch(0, layout.targets.size()));
}

LogicalResult Flattener::flattenControlFlow(Operation *op) {
  OperationState state(op->getLoc(), op->getName(), getParts(op->getOperands()),
                       getPartTypes(op->getResults()), op->getAttrs());
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *flat = builder.create(state);
  for (Region &region : flat->getRegions())
    if (failed(flattenRegion(region)))
      return failure();
  return replace(op, flat->getResults());
}

LogicalResult Flattener::flattenOp(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  bool isPlain = !hasAggregate(op->getOperandTypes()) &&
                 !hasAggregate(op->getResultTypes());
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case(
          [&](MakeTupleOp) { return replace(op, getParts(op->getOperands())); })
      .Case([&](TupleGetItemOp item) {
        Value tuple = item.getTuple();
        return replace(op, Values(layouts.get(tuple)->getPart(
                               parts[tuple], item.getIndex())));
      })
      .Case([&](DependOp depend) {
        if (!isRecomputeBarrier(depend))
          return replace(op, getParts(depend.getValue()));
        depend.getAfterMutable().assign(getParts(depend.getAfter()));
        return success();
      })
      .Case([&](PartialOp partial) { return flattenPartial(partial); })
      .Case([&](ApplyOp apply) { return flattenApply(apply); })
      .Case<CallOp, func::CallOp>(
          [&](auto direct) { return call(op, direct.getCalleeAttr()); })
      .Case<ReturnOp, func::ReturnOp>([&](auto) {
        func::ReturnOp::create(builder, getParts(op->getOperands()));
        return replace(op, {});
      })
      .Default([&](Operation *) -> LogicalResult {
        if (isPlain)
          return success(llvm::all_of(op->getRegions(), [&](Region &region) {
            return succeeded(flattenRegion(region));
          }));
        if (isa<PrimOp, scf::IfOp, scf::ForOp, scf::YieldOp>(op))
          return flattenControlFlow(op);
        return op->emitOpError(
            "cannot be lowered with a tuple or closure as operand or result");
      });
}

LogicalResult Flattener::flattenRegion(Region &region) {
  for (Block &block : region) {
    if (hasAggregate(block.getArgumentTypes())) {
      Values old(block.getArguments());
      for (Value argument : old)
        for (Type type : getPartTypes(argument))
          block.addArgument(type, argument.getLoc());
      replaceValues(old, block.getArguments().drop_front(old.size()));
      replacedArguments.emplace_back(&block, old.size());
    }
    for (Operation &op : block)
      if (failed(flattenOp(&op)))
        return failure();
  }
  return success();
}

LogicalResult Flattener::checkLayouts(FunctionOpInterface function) {
  for (unsigned i = 0; i < function.getNumArguments(); ++i)
    if (!layouts.getArgument(function, i))
      return failure();
  for (unsigned i = 0; i < function.getNumResults(); ++i)
    if (!layouts.getResult(function, i))
      return failure();
  bool hasBranches = function.getFunctionBody().getBlocks().size() > 1;
  auto check = [&](Operation *op) {
    if (hasBranches && hasAggregate(op->getResultTypes()))
      return WalkResult(op->emitOpError(
          "makes a tuple or closure in a function of several blocks, which "
          "cannot be lowered; use scf.if and scf.for"));
    for (Value result : op->getResults())
      if (isAggregate(result.getType()) && !layouts.get(result))
        return WalkResult::interrupt();
    return WalkResult::advance();
  };
  return failure(function.walk(check).wasInterrupted());
}

func::FuncOp Flattener::flattenFunction(FunctionOpInterface function) {
  struct Side {
    /// A tuple's or a closure's marks are not those of its parts.
    void add(Type type, const Layout &layout, DictionaryAttr own) {
      llvm::append_range(types, layout.types);
      widths.push_back(layout.types.size());
      marks.resize(types.size(), isAggregate(type) ? nullptr : own);
    }

    SmallVector<Type> types;
    SmallVector<unsigned> widths;
    SmallVector<DictionaryAttr> marks;
  } arguments, results;
  for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
    arguments.add(type, *layouts.getArgument(function, i),
                  function.getArgAttrDict(i));
  for (auto [i, type] : llvm::enumerate(function.getResultTypes()))
    results.add(type, *layouts.getResult(function, i),
                function.getResultAttrDict(i));

  builder.setInsertionPoint(function);
  auto flat = func::FuncOp::create(
      builder, function.getLoc(), function.getName(),
      builder.getFunctionType(arguments.types, results.types));
  flat.setVisibility(function.getVisibility());
  flat.setNoInline(isLazyCell(function));
  flat->setDiscardableAttrs(function->getDiscardableAttrDictionary());
  flat.setAllArgAttrs(arguments.marks);
  flat.setAllResultAttrs(results.marks);
  GradientMarks::read(function)
      .flatten(arguments.widths, results.widths)
      .write(flat);
  flat.getBody().takeBody(function.getFunctionBody());
  replaced.push_back(function);
  return flat;
}

LogicalResult Flattener::run() {
  SmallVector<FunctionOpInterface> functions;
  for (auto function : module.getOps<FunctionOpInterface>())
    if (isa<FuncOp, func::FuncOp>(function))
      functions.push_back(function);
  for (FunctionOpInterface function : functions)
    if (failed(checkLayouts(function)))
      return failure();
  for (FunctionOpInterface function : functions)
    if (failed(flattenRegion(flattenFunction(function).getBody())))
      return failure();

  for (Operation *op : replaced)
    op->dropAllReferences();
  for (Operation *op : replaced)
    op->erase();
  for (auto [block, count] : replacedArguments)
    block->eraseArguments(0, count);
  return success();
}
