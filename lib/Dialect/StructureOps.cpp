// Functions, calls, closures, tuples and ordering.

#include "Folding.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/ImportMarks.h"
#include "graph/Dialect/Marks.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/FunctionImplementation.h"

using namespace mlir;
using namespace mlir::graph;

static LogicalResult verifyTypes(Operation *op, StringRef what,
                                 TypeRange actual, TypeRange expected,
                                 const Twine &owner) {
  if (actual.size() != expected.size())
    return op->emitOpError()
           << "has " << actual.size() << " " << what << "s, but " << owner
           << " has " << expected.size();
  for (auto [index, have, want] : llvm::enumerate(actual, expected))
    if (have != want)
      return op->emitOpError() << what << " " << index << " has type " << have
                               << ", but " << owner << " has " << want;
  return success();
}

static LogicalResult verifySignature(Operation *op, TypeRange arguments,
                                     TypeRange results, FunctionType expected,
                                     const Twine &owner) {
  return success(succeeded(verifyTypes(op, "argument", arguments,
                                       expected.getInputs(), owner)) &&
                 succeeded(verifyTypes(op, "result", results,
                                       expected.getResults(), owner)));
}

static LogicalResult verifyCallee(Operation *op, FlatSymbolRefAttr name,
                                  TypeRange arguments, TypeRange results,
                                  SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, name);
  if (!callee)
    return op->emitOpError() << "callee " << name << " is not a function";
  return verifySignature(op, arguments, results,
                         FunctionType::get(op->getContext(),
                                           callee.getArgumentTypes(),
                                           callee.getResultTypes()),
                         "@" + name.getValue());
}

ParseResult FuncOp::parse(OpAsmParser &parser, OperationState &state) {
  auto buildType = [](Builder &builder, ArrayRef<Type> arguments,
                      ArrayRef<Type> results,
                      function_interface_impl::VariadicFlag, std::string &) {
    return builder.getFunctionType(arguments, results);
  };
  return function_interface_impl::parseFunctionOp(
      parser, state, /*allowVariadic=*/false,
      getFunctionTypeAttrName(state.name), buildType,
      getArgAttrsAttrName(state.name), getResAttrsAttrName(state.name));
}

void FuncOp::print(OpAsmPrinter &printer) {
  function_interface_impl::printFunctionOp(
      printer, *this, /*isVariadic=*/false, getFunctionTypeAttrName(),
      getArgAttrsAttrName(), getResAttrsAttrName());
}

LogicalResult FuncOp::verifyRegions() {
  if (isExternal() || isa<ReturnOp>(getBody().front().back()))
    return success();
  return emitOpError("body must end with graph.return");
}

LogicalResult ReturnOp::verify() {
  FuncOp function = getParentOp();
  return verifyTypes(*this, "result", getValues().getTypes(),
                     function.getResultTypes(), "@" + function.getSymName());
}

LogicalResult CallOp::verifySymbolUses(SymbolTableCollection &symbols) {
  return verifyCallee(*this, getCalleeAttr(), getArgOperands().getTypes(),
                      getResultTypes(), symbols);
}

LogicalResult PartialOp::verifySymbolUses(SymbolTableCollection &symbols) {
  FunctionType rest = getType().getSignature();
  SmallVector<Type> arguments(getCaptures().getTypes());
  llvm::append_range(arguments, rest.getInputs());
  return verifyCallee(*this, getCalleeAttr(), arguments, rest.getResults(),
                      symbols);
}

LogicalResult ApplyOp::verify() {
  return verifySignature(*this, getArgOperands().getTypes(), getResultTypes(),
                         getClosure().getType().getSignature(), "the closure");
}

LogicalResult ApplyOp::canonicalize(ApplyOp op, PatternRewriter &rewriter) {
  auto partial = op.getClosure().getDefiningOp<PartialOp>();
  if (!partial || (describesOperands(op) && !partial.getCaptures().empty()))
    return failure();
  SmallVector<Value> arguments(partial.getCaptures());
  llvm::append_range(arguments, op.getArgOperands());
  auto call = CallOp::create(rewriter, op.getLoc(), op.getResultTypes(),
                             partial.getCalleeAttr(), arguments);
  // Of the other marks, only this one counts operands.
  NamedAttrList kept(op->getDiscardableAttrDictionary());
  if (auto index =
          dyn_cast_or_null<IntegerAttr>(kept.get(marks::aggregateInputIndex)))
    kept.set(marks::aggregateInputIndex,
             rewriter.getI64IntegerAttr(index.getInt() - 1 +
                                        partial.getCaptures().size()));
  call->setDiscardableAttrs(kept.getDictionary(op.getContext()));
  rewriter.replaceOp(op, call);
  return success();
}

static ParseResult parseClosureSignature(OpAsmParser &parser, Type &closure,
                                         SmallVectorImpl<Type> &arguments,
                                         SmallVectorImpl<Type> &results) {
  FunctionType signature;
  if (parser.parseType(signature))
    return failure();
  closure = ClosureType::get(parser.getContext(), signature);
  llvm::append_range(arguments, signature.getInputs());
  llvm::append_range(results, signature.getResults());
  return success();
}

static void printClosureSignature(OpAsmPrinter &printer, Operation *,
                                  Type closure, TypeRange, TypeRange) {
  printer << cast<ClosureType>(closure).getSignature();
}

LogicalResult MakeTupleOp::infer(Adaptor op, TypeInference &types) {
  return types.yield(
      TupleType::get(types.getContext(), op.getElements().getTypes()));
}

/// make_tuple(t[0], t[1], ...) is t.
OpFoldResult MakeTupleOp::fold(FoldAdaptor) {
  Value tuple;
  for (auto [index, element] : llvm::enumerate(getElements())) {
    auto item = element.getDefiningOp<TupleGetItemOp>();
    if (!item || item.getIndex() != index ||
        (tuple && item.getTuple() != tuple))
      return {};
    tuple = item.getTuple();
  }
  return tuple ? ifTyped(tuple, getType()) : OpFoldResult();
}

static ParseResult parseTupleOf(OpAsmParser &parser,
                                SmallVectorImpl<Type> &elements, Type &result) {
  TupleType tuple;
  if (parser.parseType(tuple))
    return failure();
  llvm::append_range(elements, tuple.getTypes());
  result = tuple;
  return success();
}

static void printTupleOf(OpAsmPrinter &printer, Operation *, TypeRange,
                         Type result) {
  printer << result;
}

LogicalResult TupleGetItemOp::infer(Adaptor op, TypeInference &types) {
  auto tuple = cast<TupleType>(op.getTuple().getType());
  if (op.getIndex() >= tuple.size())
    return types.error() << "index " << op.getIndexAttr().getInt()
                         << " is out of range for a tuple of " << tuple.size();
  return types.yieldExactly(tuple.getType(op.getIndex()));
}

OpFoldResult TupleGetItemOp::fold(FoldAdaptor) {
  if (auto tuple = getTuple().getDefiningOp<MakeTupleOp>())
    return tuple.getElements()[getIndex()];
  return {};
}

static ParseResult parseTupleItem(OpAsmParser &parser, IntegerAttr index,
                                  Type &operand, Type &result) {
  SMLoc loc = parser.getCurrentLocation();
  TupleType tuple;
  if (parser.parseType(tuple))
    return failure();
  if (index.getValue().uge(tuple.size()))
    return parser.emitError(loc)
           << "index " << index.getInt() << " is out of range for a tuple of "
           << tuple.size();
  operand = tuple;
  result = tuple.getType(index.getInt());
  return success();
}

static void printTupleItem(OpAsmPrinter &printer, Operation *, IntegerAttr,
                           Type operand, Type) {
  printer << operand;
}

/// Drops the edges that say nothing: repeated ones, and those to the value.
OpFoldResult DependOp::fold(FoldAdaptor) {
  SetVector<Value> needed(llvm::from_range, getAfter());
  needed.remove(getValue());
  if (needed.empty() && !isRecomputeBarrier(*this))
    return getValue();
  if (needed.size() == getAfter().size())
    return {};
  getAfterMutable().assign(needed.getArrayRef());
  return getResult();
}

void PrimOp::getEffects(
    SmallVectorImpl<MemoryEffects::EffectInstance> &effects) {
  if (!getSideEffects())
    return;
  effects.emplace_back(MemoryEffects::Read::get());
  effects.emplace_back(MemoryEffects::Write::get());
}

#define GET_OP_CLASSES
#include "graph/Dialect/StructureOps.cpp.inc"
