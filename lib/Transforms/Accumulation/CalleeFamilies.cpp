// Groups the functions whose signatures can only change together.

#include "CalleeFamilies.h"

#include "graph/Analysis/FunctionGraph.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::graph;

static bool mayHoldClosure(Type type) {
  return isa<TupleType, ClosureType>(type);
}

/// Walks the ops that name the module's own symbols.
static void walkOwnOps(ModuleOp module, function_ref<void(Operation *)> visit) {
  module.getBody()->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasTrait<OpTrait::SymbolTable>())
      return WalkResult::skip();
    visit(op);
    return WalkResult::advance();
  });
}

static bool hasOneReturningBlock(FunctionOpInterface function) {
  Operation *end = getOnlyReturn(function);
  return end && llvm::equal(end->getOperandTypes(), function.getResultTypes());
}

/// Whether the op does nothing with a closure but make, call or pass it on.
static bool isPlumbing(Operation *op) {
  return op->hasTrait<Bundling>() || op->hasTrait<Forwarding>() ||
         isa<CallOpInterface, RegionBranchOpInterface, arith::SelectOp>(op) ||
         op->hasTrait<OpTrait::IsTerminator>();
}

CalleeFamilies::CalleeFamilies(ModuleOp module) : module(module) {
  // A key is a function's name or a closure's type.
  using Key = const void *;
  llvm::EquivalenceClasses<Key> classes;
  SmallVector<std::pair<Key, CallOpInterface>> sites;
  SetVector<ClosureType> closures;
  DenseMap<Key, StringRef> obstacles;

  AttrTypeWalker exposer;
  exposer.addWalk([&](ClosureType type) {
    obstacles[type.getAsOpaquePointer()] =
        "closures of its type cross a public function or an unknown op";
  });
  auto expose = [&](TypeRange types) {
    for (Type type : llvm::make_filter_range(types, mayHoldClosure))
      exposer.walk(type);
  };
  walkOwnOps(module, [&](Operation *op) {
    if (auto function = dyn_cast<FunctionOpInterface>(op)) {
      if (!function.isPrivate() || function.isExternal())
        exposer.walk(function.getFunctionType());
    } else if (auto partial = dyn_cast<PartialOp>(op)) {
      closures.insert(partial.getType());
      classes.unionSets(partial.getType().getAsOpaquePointer(),
                        partial.getCalleeAttr().getAttr().getAsOpaquePointer());
    } else if (auto apply = dyn_cast<ApplyOp>(op)) {
      sites.emplace_back(apply.getClosure().getType().getAsOpaquePointer(),
                         apply);
    } else if (!isPlumbing(op)) {
      expose(op->getOperandTypes());
      expose(op->getResultTypes());
    }
  });
  auto uses = SymbolTable::getSymbolUses(&module.getBodyRegion());
  if (!uses)
    return;
  for (const SymbolTable::SymbolUse &use : *uses) {
    Key name = use.getSymbolRef().getRootReference().getAsOpaquePointer();
    auto call = dyn_cast<CallOpInterface>(use.getUser());
    auto partial = dyn_cast<PartialOp>(use.getUser());
    if (call && call.getCallableForCallee() ==
                    CallInterfaceCallable(use.getSymbolRef()))
      sites.emplace_back(name, call);
    else if (!partial || partial.getCalleeAttr() != use.getSymbolRef())
      obstacles[name] = "the callee has uses other than calls and closures";
  }

  DenseMap<Key, CalleeFamily *> byLeader;
  auto join = [&](Key key) -> CalleeFamily & {
    CalleeFamily *&family = byLeader[classes.getOrInsertLeaderValue(key)];
    if (!family)
      family = &families.emplace_back();
    if (StringRef obstacle = obstacles.lookup(key); !obstacle.empty())
      family->obstacle = obstacle;
    return *family;
  };
  for (auto function : module.getOps<FunctionOpInterface>()) {
    CalleeFamily &family = join(function.getNameAttr().getAsOpaquePointer());
    family.functions.push_back(function);
    if (!function.isPrivate())
      family.obstacle = "the callee is public";
    else if (!hasOneReturningBlock(function))
      family.obstacle = "the callee is not one block that ends in a return";
  }
  for (ClosureType type : closures)
    join(type.getAsOpaquePointer()).closures.push_back(type);
  for (auto [key, site] : sites) {
    CalleeFamily &family = join(key);
    if (!bySite.try_emplace(site, &family).second)
      continue;
    family.sites.push_back(site);
    if (family.functions.empty())
      family.obstacle = "the callee is unknown";
    else if (describesSignature(site))
      family.obstacle = "a call has an attribute for each of its operands";
  }
}

void CalleeFamilies::appendArguments(CalleeFamily &family,
                                     ArrayRef<Type> types) {
  for (FunctionOpInterface function : family.functions)
    (void)function.insertArguments(
        SmallVector<unsigned>(types.size(), function.getNumArguments()), types,
        {}, SmallVector<Location>(types.size(), function.getLoc()));
  for (ClosureType closure : family.closures) {
    FunctionType signature = closure.getSignature();
    SmallVector<Type> inputs(signature.getInputs());
    llvm::append_range(inputs, types);
    extended[closure] = ClosureType::get(
        module.getContext(), signature.clone(inputs, signature.getResults()));
  }
}

void CalleeFamilies::retypeClosures() {
  if (extended.empty())
    return;
  AttrTypeReplacer replacer;
  replacer.addReplacement(
      [&](ClosureType type) { return extended.lookup_or(type, type); });
  auto retype = [&](ValueRange values) {
    for (Value value : values)
      if (mayHoldClosure(value.getType()))
        value.setType(replacer.replace(value.getType()));
  };
  walkOwnOps(module, [&](Operation *op) {
    retype(op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        retype(block.getArguments());
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      function.setType(replacer.replace(function.getFunctionType()));
  });
}
