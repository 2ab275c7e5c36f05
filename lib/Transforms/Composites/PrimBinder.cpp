// Binds prims to the primitives that are registered in Python.

#include "graph/Transforms/Composites/PrimBinder.h"

#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Support/Source.h"
#include "mlir/Support/DebugStringHelper.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::graph;
using llvm::createStringError;
using llvm::Error;

MLIR_DEFINE_EXPLICIT_TYPE_ID(mlir::graph::LiveRegistry)

static llvm::Expected<std::string> readFile(StringRef path) {
  std::string message;
  if (std::unique_ptr<llvm::MemoryBuffer> file = readSource(path, &message))
    return file->getBuffer().str();
  return createStringError(message);
}

FailureOr<PrimBinder> PrimBinder::create(Location loc, StringRef path,
                                         bool overrideNative) {
  PrimBinder binder;
  if (!overrideNative)
    binder.native.emplace(loc.getContext());
  auto *dialect = loc.getContext()->getLoadedDialect<GraphDialect>();
  if (dialect && path.empty())
    binder.live = dialect->getRegisteredInterface<LiveRegistry>();
  if (path.empty() && !binder.live)
    return binder;

  llvm::Expected<std::string> text =
      binder.live ? binder.live->describe() : readFile(path);
  if (Error error = text ? binder.readRegistry(*text) : text.takeError())
    return (path.empty() ? emitError(loc)
                         : emitFileError(loc.getContext(), path))
           << "cannot read the registry of Python primitives"
           << (path.empty() ? "" : " '" + path.str() + "'") << ": "
           << llvm::toString(std::move(error));
  return binder;
}

Error PrimBinder::readRegistry(StringRef text) {
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(text);
  if (!parsed)
    return parsed.takeError();
  const llvm::json::Object *entries = parsed->getAsObject();
  if (!entries)
    return createStringError("expected an object with a key for each name");
  llvm::json::Path::Root root("registry");
  llvm::json::Path path(root);
  for (const auto &[name, entry] : *entries) {
    Primitive &primitive = primitives[name];
    llvm::json::ObjectMapper fields(entry, path.field(name));
    if (!fields || !fields.map("required", primitive.required) ||
        !fields.map("side_effects", primitive.hasSideEffects))
      return root.getError();
  }
  return Error::success();
}

bool PrimBinder::needsBinding(PrimOp prim) const {
  return !isBound(prim) && !(native && native->hasNativeDefinition(prim));
}

Error PrimBinder::checkAttributes(PrimOp prim,
                                  const Primitive &primitive) const {
  SmallVector<StringRef> missing;
  for (StringRef name : primitive.required)
    if (!prim.getAttrs() || !prim.getAttrs()->contains(name))
      missing.push_back(name);
  if (missing.empty())
    return Error::success();
  return createStringError(Twine("it lacks the required attribute") +
                           (missing.size() > 1 ? "s '" : " '") +
                           llvm::join(missing, "', '") + "'");
}

static bool canCrossToPython(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return false;
  Type element = tensor.getElementType();
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
         llvm::any_of(std::array{1, 8, 16, 32, 64}, [&](unsigned width) {
           return element.isSignlessInteger(width);
         });
}

Error PrimBinder::checkTypes(PrimOp prim) const {
  SmallVector<Type> operands = flattenTuples(prim.getOperandTypes()),
                    results = flattenTuples(prim.getResultTypes());
  bool isStatic = true;
  for (Type type : llvm::concat<Type>(operands, results)) {
    if (!canCrossToPython(type))
      return createStringError(debugString(type) +
                               " is not a tensor of the dialect");
    isStatic &= cast<ShapedType>(type).hasStaticShape();
  }
  llvm::Expected<std::string> attributes = encodeAttributes(prim);
  if (!attributes)
    return attributes.takeError();
  // Otherwise the first run makes this check.
  if (live && isStatic)
    return live->checkTypes(prim.getName(), *attributes, operands, results);
  return Error::success();
}

Error PrimBinder::bind(Operation *root) const {
  SmallVector<PrimOp> prims;
  root->walk([&](PrimOp prim) {
    if (!isBound(prim))
      prims.push_back(prim);
  });

  SmallVector<std::pair<PrimOp, const Primitive *>> bindings;
  for (PrimOp prim : prims) {
    std::string subject = "primitive " + debugString(prim.getNameAttr());
    auto found = primitives.find(prim.getName());
    bool isNeeded = needsBinding(prim);
    if (found == primitives.end()) {
      if (isNeeded)
        return createStringError(subject + " is not registered in Python");
      continue;
    }
    Error error = checkAttributes(prim, found->second);
    if (!error && isNeeded)
      error = checkTypes(prim);
    if (error) {
      std::string reason =
          subject + " is not bound: " + llvm::toString(std::move(error));
      emitWarning(prim.getLoc(), reason);
      if (isNeeded)
        return createStringError(reason);
    } else if (isNeeded) {
      bindings.emplace_back(prim, &found->second);
    }
  }

  for (auto [prim, primitive] : bindings) {
    prim->setAttr(marks::bound, UnitAttr::get(prim.getContext()));
    if (primitive->hasSideEffects)
      prim.setSideEffects(true);
  }
  return Error::success();
}
