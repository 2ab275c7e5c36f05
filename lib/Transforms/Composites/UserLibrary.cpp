// The composites that a user defines as functions in a .mlir file.

#include "UserLibrary.h"

#include "graph/Dialect/Composites/Expression.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Support/Source.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::graph;

/// On a function: the name that it defines, and the attributes that it assumes.
constexpr StringLiteral nameKey = "composite", attributesKey = "attrs";

static SymbolRefAttr getCallee(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  return call ? dyn_cast<SymbolRefAttr>(call.getCallableForCallee())
              : SymbolRefAttr();
}

StringRef graph::getCompositeName(Operation *op) {
  if (auto prim = dyn_cast<PrimOp>(op))
    return prim.getName();
  if (SymbolRefAttr callee = getCallee(op))
    return callee.getRootReference();
  return op->getName().stripDialect();
}

DictionaryAttr graph::getCompositeAttributes(Operation *op) {
  NamedAttrList attributes;
  if (auto prim = dyn_cast<PrimOp>(op))
    attributes = NamedAttrList(prim.getAttrsAttr());
  else
    op->getName().populateInherentAttrs(op, attributes);
  return attributes.getDictionary(op->getContext());
}

static LogicalResult checkFunction(FunctionOpInterface function) {
  if (!function.getFunctionBody().hasOneBlock())
    return function.emitOpError("of a library must have a body of one block");
  Attribute name = function->getAttr(nameKey),
            attributes = function->getAttr(attributesKey);
  if ((name && !isa<StringAttr>(name)) ||
      (attributes && !isa<DictionaryAttr>(attributes)))
    return function.emitOpError()
           << "needs a string as '" << nameKey << "' and a dictionary as '"
           << attributesKey << "'";
  // A body must stand alone once its calls are expanded.
  for (const SymbolTable::SymbolUse &use :
       SymbolTable::getSymbolUses(&function.getFunctionBody())
           .value_or(SymbolTable::UseRange({})))
    if (getCallee(use.getUser()) != use.getSymbolRef())
      return use.getUser()->emitOpError(
          "in a library may name a function only to call it");
  return success();
}

LogicalResult UserLibrary::load(StringRef path, Location loc) {
  std::string error;
  std::unique_ptr<llvm::MemoryBuffer> text = readSource(path, &error);
  if (!text)
    return emitError(loc) << "cannot read the library of composites: " << error;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(std::move(text), SMLoc());
  module = parseSourceFile<ModuleOp>(sources, loc.getContext());
  if (!module)
    return failure();
  for (Operation &op : *module->getBody()) {
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (!function)
      return op.emitOpError("is in a library, which holds only functions");
    if (failed(checkFunction(function)))
      return failure();
    functions[function.getName()] = function;
    auto name = op.getAttrOfType<StringAttr>(nameKey);
    definitions[name ? name.getValue() : function.getName()].push_back(
        function);
  }
  return success();
}

static bool fits(FunctionOpInterface function, Operation *op) {
  DictionaryAttr given = getCompositeAttributes(op);
  auto assumed = function->getAttrOfType<DictionaryAttr>(attributesKey);
  if (given.contains("batch_rank") &&
      !(assumed && assumed.contains("batch_rank")))
    return false;
  return areCompatible(function.getArgumentTypes(), op->getOperandTypes()) &&
         areCompatible(function.getResultTypes(), op->getResultTypes()) &&
         (!assumed || llvm::all_of(assumed, [&](NamedAttribute attribute) {
           return given.get(attribute.getName()) == attribute.getValue();
         }));
}

FunctionOpInterface UserLibrary::findDefinition(Operation *op) const {
  auto found = definitions.find(getCompositeName(op));
  if (found != definitions.end())
    for (FunctionOpInterface function : found->second)
      if (fits(function, op))
        return function;
  return {};
}

FunctionOpInterface UserLibrary::findCallee(Operation *call) const {
  return getCallee(call) ? functions.lookup(getCompositeName(call))
                         : FunctionOpInterface();
}

/// `declared`, with the sizes that only `known` has.
static Type refine(Type declared, Type known) {
  auto a = dyn_cast<RankedTensorType>(declared);
  auto b = dyn_cast<RankedTensorType>(known);
  if (!a || !b || a.getRank() != b.getRank())
    return declared;
  SmallVector<int64_t> shape(a.getShape());
  for (auto [size, other] : llvm::zip_equal(shape, b.getShape()))
    size = ShapedType::isDynamic(size) ? other : size;
  return a.clone(shape);
}

/// Whether the op takes tensors of any static shape for its dynamic ones.
static bool takesRefinedOperands(Operation *op) {
  return isa<PrimOp, CastOp>(op) || getCallee(op) ||
         (isa<InferTypeOpInterface>(op) &&
          isa_and_nonnull<GraphDialect>(op->getDialect()) &&
          !op->hasTrait<Bundling>() && !op->hasTrait<Forwarding>());
}

static LogicalResult refineResults(Operation *op) {
  SmallVector<Type> known;
  if (isa<CastOp>(op))
    known.push_back(op->getOperand(0).getType());
  else if (auto inferred = dyn_cast<InferTypeOpInterface>(op);
           inferred &&
           failed(inferred.inferReturnTypes(
               op->getContext(), op->getLoc(), op->getOperands(),
               op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
               op->getRegions(), known)))
    return failure();
  for (auto [result, type] : llvm::zip(op->getResults(), known))
    result.setType(refine(result.getType(), type));
  return verify(op, /*verifyRecursively=*/false);
}

FailureOr<SmallVector<Value>>
UserLibrary::instantiate(FunctionOpInterface function, ValueRange arguments,
                         OpBuilder &builder) {
  if (!areCompatible(function.getArgumentTypes(), arguments.getTypes()))
    return function.emitOpError()
           << "cannot take arguments of types " << arguments.getTypes();
  // Each value exists in its most static type and in its declared one.
  IRMapping refined, declared;
  auto define = [&](Value original, Value copy) {
    Location loc = original.getLoc();
    refined.map(original,
                expr::convertShape(builder, loc, copy,
                                   refine(original.getType(), copy.getType())));
    declared.map(original,
                 expr::convertShape(builder, loc, copy, original.getType()));
  };
  Block &body = function.front();
  for (auto [original, copy] : llvm::zip_equal(body.getArguments(), arguments))
    define(original, copy);
  for (Operation &op : body.without_terminator()) {
    bool isRefined = takesRefinedOperands(&op);
    Operation *copy = builder.clone(op, isRefined ? refined : declared);
    if (isRefined && failed(refineResults(copy)))
      return failure();
    for (OpResult result : op.getResults())
      define(result, copy->getResult(result.getResultNumber()));
  }
  return llvm::map_to_vector(body.back().getOperands(), [&](Value result) {
    return refined.lookup(result);
  });
}
