// Saves a module's strategies as JSON, and puts them on a module again.

#include "graph/Transforms/Partition/StrategyFile.h"

#include "FunctionEdges.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Support/Source.h"
#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/GlobPattern.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::graph;
namespace json = llvm::json;

constexpr int64_t version = 1;

/// In a file, a mark's key is its name without the dialect's prefix.
constexpr StringLiteral moduleMarks[] = {
    marks::devices,        marks::stages,
    marks::mesh,           marks::shardOptimizer,
    marks::shardThreshold, marks::shardSize,
    marks::ownStatistics,  marks::sequenceParallel,
    marks::pipeline,       marks::cut,
    marks::schedule};
constexpr StringLiteral opMarks[] = {marks::strategy, marks::mesh,
                                     marks::inLayouts, marks::outLayouts};

static StringRef getKey(StringRef mark) { return mark.split('.').second; }

static json::Value toJson(Attribute value) {
  if (auto flag = dyn_cast<BoolAttr>(value))
    return flag.getValue();
  if (auto number = dyn_cast<IntegerAttr>(value))
    return number.getInt();
  if (auto text = dyn_cast<StringAttr>(value))
    return json::fixUTF8(text);
  return json::Array(llvm::map_range(cast<ArrayAttr>(value), toJson));
}

/// The verifier refuses what no mark can hold, and shows it.
static Attribute fromJson(const json::Value &value, Builder &builder) {
  if (std::optional<int64_t> number = value.getAsInteger())
    return builder.getI64IntegerAttr(*number);
  if (std::optional<bool> flag = value.getAsBoolean())
    return builder.getBoolAttr(*flag);
  if (std::optional<StringRef> text = value.getAsString())
    return builder.getStringAttr(*text);
  if (std::optional<double> real = value.getAsNumber())
    return builder.getF64FloatAttr(*real);
  if (const json::Object *object = value.getAsObject()) {
    NamedAttrList members;
    for (const auto &[key, member] : *object)
      if (!StringRef(key).empty())
        members.append(StringRef(key), fromJson(member, builder));
    return members.getDictionary(builder.getContext());
  }
  if (!value.getAsArray())
    return builder.getUnitAttr();
  return builder.getArrayAttr(
      llvm::map_to_vector(*value.getAsArray(), [&](const json::Value &element) {
        return fromJson(element, builder);
      }));
}

namespace {

/// An op, or a public function's argument or result, that an entry can name.
struct Annotated {
  Operation *op;
  /// `@main/argument/3`, `@main/result/0` or `@cell/graph.matmul/2`.
  std::string path;
  /// The parameter's or the layer's name, if the importer gave one.
  StringRef name;
  /// Those of an argument or result. Setting one's on the function copies the
  /// list of all, so they are collected here.
  NamedAttrList attributes;
};

struct StrategyTargets {
  explicit StrategyTargets(ModuleOp module);

  std::vector<Annotated> tensors, ops;
};

} // namespace

StrategyTargets::StrategyTargets(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>()) {
    auto getPath = [&](StringRef kind, unsigned index) {
      return json::fixUTF8(
          llvm::formatv("@{0}/{1}/{2}", function.getName(), kind, index).str());
    };
    if (function.isPublic() && !function.isExternal()) {
      for (auto [index, argument] : llvm::enumerate(function.getArguments()))
        tensors.push_back({function, getPath("argument", index),
                           getArgumentName(argument),
                           function.getArgAttrDict(index)});
      for (unsigned index : llvm::seq(function.getNumResults()))
        tensors.push_back({function, getPath("result", index), "",
                           function.getResultAttrDict(index)});
    }
    DenseMap<OperationName, unsigned> counts;
    function.getFunctionBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto named = op->getLoc()->findInstanceOf<NameLoc>();
      ops.push_back(
          {op, getPath(op->getName().getStringRef(), counts[op->getName()]++),
           named ? named.getName().getValue() : ""});
    });
  }
}

static void saveMarks(Operation *op, ArrayRef<StringLiteral> names,
                      json::Object &object) {
  for (StringRef name : names)
    if (Attribute value = op->getAttr(name))
      object[getKey(name)] = toJson(value);
}

std::string graph::saveStrategies(ModuleOp module) {
  StrategyTargets targets(module);
  llvm::StringMap<unsigned> uses;
  for (const Annotated &target : targets.tensors)
    ++uses[target.name];
  json::Array tensors, ops;
  for (const Annotated &target : targets.tensors) {
    bool isNamed = !target.name.empty() && uses[target.name] == 1 &&
                   json::isUTF8(target.name);
    json::Object entry;
    if (Attribute layout = target.attributes.get(marks::sharding))
      entry["layout"] = toJson(layout);
    if (Attribute label = target.attributes.get(marks::fusion))
      entry["fusion"] = toJson(label);
    if (entry.empty())
      continue;
    entry["name"] = isNamed ? target.name.str() : target.path;
    tensors.push_back(std::move(entry));
  }
  for (const Annotated &target : targets.ops) {
    json::Object entry;
    saveMarks(target.op, opMarks, entry);
    if (entry.empty())
      continue;
    entry["name"] = target.path;
    ops.push_back(std::move(entry));
  }
  json::Object file{{"version", version},
                    {"tensors", std::move(tensors)},
                    {"ops", std::move(ops)}};
  saveMarks(module, moduleMarks, file);
  return llvm::formatv("{0:2}\n", json::Value(std::move(file)));
}

namespace {

class TargetIndex {
public:
  explicit TargetIndex(MutableArrayRef<Annotated> targets);

  /// The targets with this path or name; without any, those that it matches as
  /// a glob.
  SmallVector<Annotated *, 1> find(StringRef name) const;

private:
  MutableArrayRef<Annotated> targets;
  DenseMap<StringRef, SmallVector<Annotated *, 1>> byName;
};

class StrategyLoader {
public:
  StrategyLoader(ModuleOp module, StringRef origin)
      : module(module), origin(origin), builder(module.getContext()),
        targets(module), tensors(targets.tensors), ops(targets.ops) {}

  LogicalResult load(const json::Object &file);
  InFlightDiagnostic error() {
    return emitFileError(module.getContext(), origin);
  }

private:
  LogicalResult loadTensor(StringRef name, const json::Object &entry);
  LogicalResult loadOp(StringRef name, const json::Object &entry);
  /// Sets the marks that `object` has; other keys must be among `others`.
  LogicalResult setMarks(Operation *op, const json::Object &object,
                         ArrayRef<StringLiteral> names,
                         ArrayRef<StringRef> others);
  void setTensorMarks();
  LogicalResult verifyMarks();
  LogicalResult failToFind(StringRef kind, StringRef name);

  ModuleOp module;
  StringRef origin;
  Builder builder;
  StrategyTargets targets;
  TargetIndex tensors, ops;
};

} // namespace

TargetIndex::TargetIndex(MutableArrayRef<Annotated> targets)
    : targets(targets) {
  for (Annotated &target : targets) {
    byName[target.path].push_back(&target);
    if (!target.name.empty())
      byName[target.name].push_back(&target);
  }
}

SmallVector<Annotated *, 1> TargetIndex::find(StringRef name) const {
  SmallVector<Annotated *, 1> found = byName.lookup(name);
  if (!found.empty() || name.find_first_of("*?[\\") == StringRef::npos)
    return found;
  if (auto glob = llvm::expectedToOptional(llvm::GlobPattern::create(name)))
    for (Annotated &target : targets)
      if (!target.name.empty() && glob->match(target.name))
        found.push_back(&target);
  return found;
}

LogicalResult StrategyLoader::setMarks(Operation *op,
                                       const json::Object &object,
                                       ArrayRef<StringLiteral> names,
                                       ArrayRef<StringRef> others) {
  for (const auto &[key, value] : object) {
    const StringLiteral *mark =
        llvm::find_if(names, [&key = key](StringRef name) {
          return getKey(name) == StringRef(key);
        });
    if (mark != names.end())
      op->setAttr(*mark, fromJson(value, builder));
    else if (!llvm::is_contained(others, StringRef(key)))
      return error() << "unknown key \"" << key.str() << '"';
  }
  return success();
}

LogicalResult StrategyLoader::failToFind(StringRef kind, StringRef name) {
  auto isNamed = [](const Annotated &target) { return !target.name.empty(); };
  bool lacksNames = !name.starts_with("@") &&
                    llvm::none_of(targets.tensors, isNamed) &&
                    llvm::none_of(targets.ops, isNamed);
  return error() << "no " << kind << " is named \"" << name << '"'
                 << (lacksNames ? "; the module has no names, which its text "
                                  "keeps only if printed with locations"
                                : "");
}

/// The module was valid, so the file is to blame for what is wrong now.
LogicalResult StrategyLoader::verifyMarks() {
  std::string problem;
  {
    ScopedDiagnosticHandler handler(module.getContext(),
                                    [&](Diagnostic &diagnostic) {
                                      if (problem.empty())
                                        problem = diagnostic.str();
                                    });
    if (succeeded(verify(module)))
      return success();
  }
  return error() << problem;
}

LogicalResult StrategyLoader::loadTensor(StringRef name,
                                         const json::Object &entry) {
  const json::Value *layout = entry.get("layout"), *label = entry.get("fusion");
  size_t given = (layout ? 1 : 0) + (label ? 1 : 0);
  if (given == 0 || entry.size() != given + 1)
    return error()
           << "the entry for \"" << name
           << R"(" must have a "name" and a "layout" or "fusion", and no more)";
  // A layer's name stands for its weight.
  SmallVector<Annotated *, 1> found = tensors.find(name);
  if (found.empty())
    found = tensors.find(name.str() + ".weight");
  if (found.empty())
    return failToFind("argument or result", name);
  for (Annotated *target : found) {
    if (layout)
      target->attributes.set(marks::sharding, fromJson(*layout, builder));
    if (label)
      target->attributes.set(marks::fusion, fromJson(*label, builder));
  }
  return success();
}

void StrategyLoader::setTensorMarks() {
  for (ArrayRef<Annotated> rest = targets.tensors; !rest.empty();) {
    auto function = cast<FunctionOpInterface>(rest.front().op);
    auto take = [&](unsigned count) {
      SmallVector<DictionaryAttr> list;
      while (list.size() < count)
        list.push_back(rest.consume_front().attributes.getDictionary(
            builder.getContext()));
      return list;
    };
    function.setAllArgAttrs(take(function.getNumArguments()));
    function.setAllResultAttrs(take(function.getNumResults()));
  }
}

/// Whether the op has operands of the ranks that the entries are for.
static bool fits(Operation *op, ArrayRef<ArrayAttr> entries) {
  return llvm::equal(getAnnotatedOperands(op, entries.size()), entries,
                     [&](unsigned operand, ArrayAttr entry) {
                       return cast<RankedTensorType>(
                                  op->getOperand(operand).getType())
                                  .getShape()
                                  .size() == entry.size();
                     });
}

LogicalResult StrategyLoader::loadOp(StringRef name,
                                     const json::Object &entry) {
  SmallVector<Annotated *, 1> found = ops.find(name);
  if (found.empty())
    return failToFind("op or layer", name);

  // A layer has many ops. Its strategy is for those that it fits, and if a
  // matmul or the like is among them, for no lesser ones.
  const json::Value *given = entry.get(getKey(marks::strategy));
  const json::Value *layouts = entry.get(getKey(marks::inLayouts));
  auto list = dyn_cast_or_null<ArrayAttr>(
      given || layouts ? fromJson(*(given ? given : layouts), builder)
                       : nullptr);
  if (found.front()->path != name) {
    if (list && llvm::all_of(list, llvm::IsaPred<ArrayAttr>)) {
      auto entries = llvm::to_vector(list.getAsRange<ArrayAttr>());
      llvm::erase_if(found, [&](auto *t) { return !fits(t->op, entries); });
    }
    if (found.empty())
      return error() << "no op of \"" << name << "\" has operands that fit "
                     << list;
    auto isLesser = [](auto *target) { return !getRuleOf(target->op).batch; };
    if (!llvm::all_of(found, isLesser))
      llvm::erase_if(found, isLesser);
  }
  for (const Annotated *target : found) {
    for (StringRef mark : opMarks)
      target->op->removeAttr(mark);
    if (failed(setMarks(target->op, entry, opMarks, {"name"})))
      return failure();
  }
  return success();
}

LogicalResult StrategyLoader::load(const json::Object &file) {
  int64_t stored = file.getInteger("version").value_or(0);
  if (stored > version)
    return error() << "the file has version " << stored
                   << ", but this release reads up to " << version;
  if (stored != version)
    return error() << "the file must have \"version\": " << version;
  if (failed(
          setMarks(module, file, moduleMarks, {"version", "tensors", "ops"})))
    return failure();
  for (auto [key, loadEntry] :
       {std::pair("tensors", &StrategyLoader::loadTensor),
        std::pair("ops", &StrategyLoader::loadOp)}) {
    if (!file.get(key))
      continue;
    if (!file.getArray(key))
      return error() << '"' << key << "\" must be a list";
    for (const json::Value &value : *file.getArray(key)) {
      const json::Object *entry = value.getAsObject();
      if (!entry || !entry->getString("name"))
        return error() << "each of the \"" << key << R"(" must have a "name")";
      if (failed((this->*loadEntry)(*entry->getString("name"), *entry)))
        return failure();
    }
  }
  setTensorMarks();
  return verifyMarks();
}

LogicalResult graph::loadStrategies(ModuleOp module, StringRef text,
                                    StringRef origin) {
  StrategyLoader loader(module, origin);
  if (module->hasAttr(marks::partitioned))
    return loader.error() << "the module is already partitioned";
  text.consume_front("\xEF\xBB\xBF");
  // The JSON parser recurses too.
  if (std::optional<std::string> problem = findDeepNesting({text, origin}))
    return loader.error() << *problem;
  llvm::Expected<json::Value> file = json::parse(text);
  if (!file)
    return loader.error() << "invalid JSON: " << toString(file.takeError());
  if (!file->getAsObject())
    return loader.error() << "the file must hold a JSON object";
  return loader.load(*file->getAsObject());
}
