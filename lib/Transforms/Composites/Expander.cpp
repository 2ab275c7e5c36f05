// Builds and caches the bodies of composites.

#include "Expander.h"

#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Composites/Diagnosis.h"
#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/DeadOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::graph;

/// The first bounds the stack. The second bounds a library in which each level
/// uses the next one twice.
constexpr size_t maxNesting = 64;
constexpr size_t maxBodyOps = 100'000;

static FunctionType getSignature(Operation *op) {
  return FunctionType::get(op->getContext(), op->getOperandTypes(),
                           op->getResultTypes());
}

FailureOr<Body *> Expander::getBody(Operation *op,
                                    FunctionOpInterface definition) {
  if (auto *first = llvm::find(open, definition); first != open.end()) {
    InFlightDiagnostic error = emitError(op->getLoc(), "recursive composite: ");
    for (FunctionOpInterface function : llvm::make_range(first, open.end()))
      error << "'" << function.getName() << "' uses ";
    return error << "'" << definition.getName() << "'";
  }
  if (open.size() > maxNesting)
    return emitError(op->getLoc())
           << "composites are nested more than " << maxNesting << " deep";

  // A library's function cannot read the attributes.
  std::tuple<const void *, Attribute, Type> key(
      definition ? definition.getOperation()
                 : op->getName().getAsOpaquePointer(),
      definition ? Attribute() : getCompositeAttributes(op), getSignature(op));
  if (Body *known = cache.lookup(key))
    return known;
  Body &body = bodies.emplace_back();
  cache[key] = &body;
  if (definition)
    open.push_back(definition);
  LogicalResult built = build(op, definition, body);
  if (definition)
    open.pop_back();
  if (failed(built))
    return failure();
  return &body;
}

static FailureOr<SmallVector<Value>> instantiate(Operation *op,
                                                 FunctionOpInterface definition,
                                                 ValueRange arguments,
                                                 OpBuilder &builder) {
  if (!definition) {
    Operation *copy = builder.clone(*op);
    copy->setOperands(arguments);
    SmallVector<Value> results =
        cast<CompositeOpInterface>(copy).expand(builder);
    copy->erase();
    return results;
  }
  auto results = UserLibrary::instantiate(definition, arguments, builder);
  if (failed(results))
    return failure();
  TypeRange types = ValueRange(*results);
  if (!areCompatible(types, op->getResultTypes()))
    return definition.emitOpError()
           << "gives " << types << " in place of " << op->getResultTypes();
  for (auto [result, type] : llvm::zip_equal(*results, op->getResultTypes()))
    result = expr::convertShape(builder, op->getLoc(), result, type);
  return results;
}

LogicalResult Expander::build(Operation *op, FunctionOpInterface definition,
                              Body &body) {
  if (definition && failed(growth.spend(countOpsIn(definition), op->getLoc())))
    return failure();
  OpBuilder builder(op->getContext());
  OwningOpRef<FuncOp> function =
      FuncOp::create(builder, definition ? definition.getLoc() : op->getLoc(),
                     "body", getSignature(op));
  function->setPrivate();
  builder.setInsertionPointToEnd(function->addEntryBlock());
  {
    Diagnosis diagnosis(op->getContext(), body.reason);
    auto results =
        instantiate(op, definition, function->getArguments(), builder);
    if (failed(results))
      return success();
    ReturnOp::create(builder, function->getLoc(), *results);
  }
  eraseDeadOps(*function);
  body.isFromLibrary = bool(definition);
  if (failed(expandWithin(*function, body)))
    return failure();
  if (body.reason.empty())
    body.function = std::move(function);
  return success();
}

LogicalResult Expander::expandWithin(FuncOp function, Body &body) {
  SmallVector<Operation *> ops;
  function.getBody().walk([&](Operation *op) { ops.push_back(op); });
  body.numOps = ops.size();
  for (Operation *op : ops) {
    if (isBound(op))
      continue;
    std::string subject = "'" + getCompositeName(op).str() + "' in its body: ";
    FunctionOpInterface callee = library.findCallee(op), definition = callee;
    if (auto prim = dyn_cast<PrimOp>(op)) {
      definition = library.findDefinition(op);
      std::string reason = "no function of the library fits";
      if (!definition && spellings.lookup(prim.getName()))
        op = spellings.replace(prim, reason);
      else if (!definition && library.defines(prim.getName()))
        op = nullptr;
      if (!op) {
        body.reason = subject + reason;
        return success();
      }
    }
    bool isComposite = isa<CompositeOpInterface>(op);
    if (!callee && ((!isComposite && !definition) || isKept(op)))
      continue;
    FailureOr<Body *> inner =
        getBody(op, isComposite ? library.findDefinition(op) : definition);
    if (failed(inner))
      return failure();
    body.numOps += (*inner)->numOps;
    if (!(*inner)->function)
      body.reason = subject + (*inner)->reason;
    else if (body.numOps > maxBodyOps)
      body.reason = "it has more than " + std::to_string(maxBodyOps) + " ops";
    if (!body.reason.empty())
      return success();
    if (failed(inlineBody(op, **inner)))
      return failure();
  }
  eraseDeadOps(function);
  return success();
}

/// Gives `reader` the composite's splits, if they cover all of its operands.
static void inheritStrategy(Operation *reader, Operation *original,
                            ArrayAttr strategy) {
  SmallVector<Attribute> splits;
  bool readsAnOperand = false;
  for (Value operand : original->getOperands()) {
    auto argument = dyn_cast<BlockArgument>(operand);
    auto type = dyn_cast<RankedTensorType>(operand.getType());
    if (argument) {
      splits.push_back(strategy[argument.getArgNumber()]);
      readsAnOperand = true;
    } else if (type && type.getRank() == 0) {
      splits.push_back(ArrayAttr::get(strategy.getContext(), {}));
    } else {
      return;
    }
  }
  if (readsAnOperand)
    reader->setAttr(marks::strategy,
                    ArrayAttr::get(strategy.getContext(), splits));
}

LogicalResult Expander::inlineBody(Operation *op, const Body &body) {
  if (body.isFromLibrary &&
      failed(growth.spend(countOpsIn(body.function.get()), op->getLoc())))
    return failure();
  Block &block = body.function.get().front();
  OpBuilder builder(op);
  IRMapping mapping;
  mapping.map(block.getArguments(), op->getOperands());
  auto strategy = op->getAttrOfType<ArrayAttr>(marks::strategy);
  for (Operation &original : block.without_terminator()) {
    Operation *copy = builder.clone(original, mapping);
    copy->walk([&](Operation *inner) {
      inner->setLoc(body.isFromLibrary
                        ? CallSiteLoc::get(inner->getLoc(), op->getLoc())
                        : op->getLoc());
    });
    if (strategy && strategy.size() == op->getNumOperands())
      inheritStrategy(copy, &original, strategy);
  }
  for (auto [result, returned] :
       llvm::zip_equal(op->getResults(), block.back().getOperands())) {
    result.replaceAllUsesWith(mapping.lookup(returned));
    if (isa<BlockArgument>(returned))
      continue;
    // The dialect's marks speak of one op's operands and results.
    for (NamedAttribute mark : op->getDiscardableAttrs())
      if (!isa_and_nonnull<GraphDialect>(mark.getNameDialect()))
        mapping.lookup(returned).getDefiningOp()->setDiscardableAttr(
            mark.getName(), mark.getValue());
  }
  op->erase();
  return success();
}
