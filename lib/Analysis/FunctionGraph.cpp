// Which functions call which.

#include "graph/Analysis/FunctionGraph.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::graph;

template <>
struct llvm::GraphTraits<FunctionGraph::Node *> {
  using NodeRef = FunctionGraph::Node *;
  using ChildIteratorType = NodeRef *;
  static NodeRef getEntryNode(NodeRef node) { return node; }
  // NOLINTBEGIN(readability-identifier-naming): GraphTraits sets these names.
  static NodeRef *child_begin(NodeRef node) { return node->callees.begin(); }
  static NodeRef *child_end(NodeRef node) { return node->callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

SmallVector<ModuleOp> graph::listModules(ModuleOp module) {
  SmallVector<ModuleOp> modules{module};
  for (size_t i = 0; i < modules.size(); ++i)
    llvm::append_range(modules, modules[i].getOps<ModuleOp>());
  return modules;
}

Operation *graph::getOnlyReturn(FunctionOpInterface function) {
  if (!function || !function.getFunctionBody().hasOneBlock() ||
      function.front().empty())
    return nullptr;
  Operation *last = &function.front().back();
  return last->hasTrait<OpTrait::ReturnLike>() &&
                 last->getNumOperands() == function.getNumResults()
             ? last
             : nullptr;
}

bool graph::describesSignature(CallOpInterface call) {
  return call.getArgAttrsAttr() || call.getResAttrsAttr() ||
         call->hasAttr(marks::strategy) || call->hasAttr(marks::inLayouts) ||
         call->hasAttr(marks::outLayouts);
}

FunctionGraph::FunctionGraph(ModuleOp module) {
  for (auto function : module.getOps<FunctionOpInterface>())
    nodes.push_back({function});
  Node root;
  for (Node &node : nodes) {
    byName[node.function.getNameAttr()] = &node;
    root.callees.push_back(&node);
  }

  recordUses(module, nullptr);
  for (Operation &member : *module.getBody()) {
    auto function = dyn_cast<FunctionOpInterface>(member);
    Node *caller = function ? &getNode(function) : nullptr;
    member.walk<WalkOrder::PreOrder>([&](Operation *op) {
      recordUses(op, caller);
      // Names inside another symbol table are its own.
      return op->getNumRegions() && op->hasTrait<OpTrait::SymbolTable>()
                 ? WalkResult::skip()
                 : WalkResult::advance();
    });
  }

  for (auto group = llvm::scc_begin(&root); !group.isAtEnd(); ++group) {
    bool isCycle = group.hasCycle();
    for (Node *node : *group) {
      node->isRecursive = isCycle;
      if (node != &root)
        bottomUp.push_back(node->function);
    }
  }
}

void FunctionGraph::recordUses(Operation *op, Node *caller) {
  SymbolRefAttr called;
  if (auto call = dyn_cast<CallOpInterface>(op); call && caller) {
    called = dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee());
    if (Node *callee = find(called)) {
      caller->callees.push_back(callee);
      callee->calls.push_back(call);
    }
  }
  auto recordOthers = [&](Attribute attribute) {
    attribute.walk([&](SymbolRefAttr symbol) {
      if (Node *node = find(symbol))
        node->hasOtherUses = true;
    });
  };
  for (NamedAttribute mark : op->getRawDictionaryAttrs())
    if (mark.getValue() != called || op->getPropertiesStorageSize())
      recordOthers(mark.getValue());

  // Listing properties is slow, and those of our tensor ops name no symbols.
  if (!op->getPropertiesStorageSize() ||
      (isa_and_nonnull<GraphDialect>(op->getDialect()) &&
       !isa<FuncOp, CallOp, PartialOp, PrimOp>(op)))
    return;
  NamedAttrList inherent;
  op->getName().populateInherentAttrs(op, inherent);
  for (NamedAttribute attribute : inherent) {
    if (attribute.getValue() == called)
      called = nullptr;
    else
      recordOthers(attribute.getValue());
  }
}

FunctionGraph::Node *FunctionGraph::find(SymbolRefAttr symbol) const {
  auto flat = dyn_cast_if_present<FlatSymbolRefAttr>(symbol);
  return flat ? byName.lookup(flat.getAttr()) : nullptr;
}

FunctionGraph::Node &
FunctionGraph::getNode(FunctionOpInterface function) const {
  return *byName.at(function.getNameAttr());
}

FunctionOpInterface FunctionGraph::lookup(SymbolRefAttr symbol) const {
  Node *node = find(symbol);
  return node ? node->function : FunctionOpInterface();
}

FunctionOpInterface FunctionGraph::getCallee(CallOpInterface call) const {
  return lookup(
      dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee()));
}

bool FunctionGraph::isRecursive(FunctionOpInterface function) const {
  return getNode(function).isRecursive;
}

bool FunctionGraph::isOnlyCalled(FunctionOpInterface function) const {
  return function.isPrivate() && !getNode(function).hasOtherUses;
}

ArrayRef<CallOpInterface>
FunctionGraph::getCalls(FunctionOpInterface function) const {
  return getNode(function).calls;
}
