// --expand-composites: chooses the ops to expand, and installs their bodies.

#include "Expander.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/Runtime/LibraryInterfaces.h"
#include "graph/Support/Output.h"
#include "graph/Transforms/Composites/Passes.h"
#include "graph/Transforms/Composites/PrimBinder.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace mlir::graph {
#define GEN_PASS_DEF_EXPANDCOMPOSITES
#include "graph/Transforms/Composites/Passes.h.inc"
} // namespace mlir::graph

using namespace mlir;
using namespace mlir::graph;

/// Leaves room for a number and a suffix in any file system's names.
constexpr size_t maxNameLength = 64;

namespace {

/// One run of the pass.
class ModuleExpander {
public:
  ModuleExpander(ModuleOp module, const ExpandCompositesOptions &options)
      : module(module), options(options), spellings(module.getContext()),
        growth(module, "expanding the library's composites"),
        expander(spellings, library, growth,
                 [this](Operation *op) { return isKept(op); }) {}

  LogicalResult run();

private:
  LogicalResult readOptions();
  LogicalResult readNames(ArrayRef<std::string> given,
                          llvm::StringSet<> &names);
  bool isKept(Operation *op) const;
  LogicalResult visit(Operation *op, Operation *scope, const Remarks &remarks);
  LogicalResult expand(Operation *op, FunctionOpInterface definition,
                       Operation *scope, const Remarks &remarks);
  void chooseName(FuncOp function, StringRef composite, SymbolTable &table);
  LogicalResult dump(FuncOp function);

  ModuleOp module;
  const ExpandCompositesOptions &options;
  Spellings spellings;
  UserLibrary library;
  GrowthBudget growth;
  Expander expander;
  llvm::StringSet<> chosen, skipped;
  SmallVector<Target> targets;
  std::optional<PrimBinder> binder;

  SymbolTableCollection symbols;
  llvm::StringMap<unsigned> nextNumber;
  DenseSet<Body *> named;
  /// The function that holds a body in a symbol table.
  DenseMap<std::pair<Body *, Operation *>, StringAttr> installed;
};

} // namespace

LogicalResult ModuleExpander::readNames(ArrayRef<std::string> given,
                                        llvm::StringSet<> &names) {
  for (StringRef name : given) {
    StringRef mnemonic = name;
    mnemonic.consume_front("graph.");
    std::optional<OperationName> op = spellings.lookup(name);
    if (!op)
      op = RegisteredOperationName::lookup(("graph." + mnemonic).str(),
                                           module.getContext());
    if (!op && !library.defines(name))
      return emitError(module.getLoc())
             << "no op or composite is named '" << name << "'";
    names.insert(name);
    if (op)
      names.insert(op->stripDialect());
  }
  return success();
}

LogicalResult ModuleExpander::readOptions() {
  for (StringRef name : options.targets) {
    std::optional<Target> target = parseTarget(name);
    if (!target)
      return emitError(module.getLoc())
             << "target must be cpu, cuda or reference, but is '" << name
             << "'";
    targets.push_back(*target);
  }
  if (options.bind) {
    binder = PrimBinder::create(module.getLoc(), options.registry);
    if (!binder)
      return failure();
  }
  return success((options.library.empty() ||
                  succeeded(library.load(options.library, module.getLoc()))) &&
                 succeeded(readNames(options.ops, chosen)) &&
                 succeeded(readNames(options.skip, skipped)));
}

bool ModuleExpander::isKept(Operation *op) const {
  return skipped.contains(getCompositeName(op)) ||
         llvm::any_of(targets, [&](Target target) {
           // Every target runs this one in chunks.
           return isa<LinearCrossEntropyOp>(op) ||
                  rt::chooseRoutine(op, target).has_value();
         });
}

/// The name is also a file's, and a library's composite may be called anything.
void ModuleExpander::chooseName(FuncOp function, StringRef composite,
                                SymbolTable &table) {
  std::string stem = composite.take_front(maxNameLength).lower();
  for (char &c : stem)
    c = llvm::isAlnum(c) ? c : '_';
  do
    function.setSymName(stem + "_" + std::to_string(nextNumber[stem]++));
  while (table.lookup(function.getSymNameAttr()));
}

LogicalResult ModuleExpander::dump(FuncOp function) {
  SmallString<128> path(options.dumpDir);
  llvm::sys::path::append(path, function.getSymName() + ".mlir");
  llvm::Error error = llvm::errorCodeToError(
      llvm::sys::fs::create_directories(options.dumpDir));
  if (!error)
    error = writeOutput(path, [&](raw_ostream &out) {
      function.print(out, OpPrintingFlags().useLocalScope());
      out << '\n';
      return llvm::Error::success();
    });
  if (!error)
    return success();
  return emitError(function.getLoc())
         << "cannot write '" << path << "': " << toString(std::move(error));
}

static int64_t countResultBytes(Operation *op) {
  int64_t bytes = 0;
  for (Type type : op->getResultTypes())
    bytes += countBytes(type);
  return bytes;
}

LogicalResult ModuleExpander::expand(Operation *op,
                                     FunctionOpInterface definition,
                                     Operation *scope, const Remarks &remarks) {
  StringRef name = getCompositeName(op);
  if (isKept(op) || (!chosen.empty() && !chosen.contains(name))) {
    remarks.declined(op->getLoc(), name,
                     isKept(op) && !skipped.contains(name)
                         ? "the target has a kernel for it"
                         : "the options leave it out");
    return success();
  }
  FailureOr<Body *> found = expander.getBody(op, definition);
  if (failed(found))
    return failure();
  Body &body = **found;
  if (body.function && binder && !named.contains(&body))
    if (llvm::Error error = binder->bind(*body.function)) {
      body.reason = toString(std::move(error));
      body.function = nullptr;
    }
  if (!body.function) {
    remarks.declined(op->getLoc(), name, body.reason);
    return success();
  }
  SymbolTable &table = symbols.getSymbolTable(scope);
  if (named.insert(&body).second) {
    chooseName(*body.function, name, table);
    if (!options.dumpDir.empty() && failed(dump(*body.function)))
      return failure();
  }
  remarks.moved(op->getLoc(), name,
                "expanded as " + body.function->getSymName(),
                countResultBytes(op));
  if (options.inlineBodies)
    return expander.inlineBody(op, body);
  StringAttr &callee = installed[{&body, scope}];
  if (!callee)
    callee = table.insert(body.function.get()->clone());
  OpBuilder builder(op);
  auto call = CallOp::create(builder, op->getLoc(), op->getResultTypes(),
                             FlatSymbolRefAttr::get(callee), op->getOperands());
  call->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  op->replaceAllUsesWith(call);
  op->erase();
  return success();
}

LogicalResult ModuleExpander::visit(Operation *op, Operation *scope,
                                    const Remarks &remarks) {
  if (auto prim = dyn_cast<PrimOp>(op)) {
    if (FunctionOpInterface definition = library.findDefinition(op))
      return expand(op, definition, scope, remarks);
    StringRef name = prim.getName();
    bool isSpelled = spellings.lookup(name).has_value();
    if (!isSpelled && !library.defines(name))
      return success();
    std::string reason =
        "no function of the library fits its types and attributes";
    op = isSpelled ? spellings.replace(prim, reason) : nullptr;
    if (!op) {
      remarks.declined(prim.getLoc(), name, reason);
      return success();
    }
    remarks.saved(op->getLoc(), name, "it is " + op->getName().getStringRef(),
                  0);
  }
  return isa<CompositeOpInterface>(op)
             ? expand(op, library.findDefinition(op), scope, remarks)
             : success();
}

LogicalResult ModuleExpander::run() {
  if (failed(readOptions()))
    return failure();
  SmallVector<Operation *> ops;
  module.walk([&](Operation *op) {
    if (isa<PrimOp, CompositeOpInterface>(op) && !isBound(op))
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    auto function = op->getParentOfType<FunctionOpInterface>();
    Operation *scope = SymbolTable::getNearestSymbolTable(op);
    if (function && scope &&
        failed(visit(op, scope, Remarks("expand-composites", function))))
      return failure();
  }
  return success();
}

namespace {

struct ExpandComposites : graph::impl::ExpandCompositesBase<ExpandComposites> {
  using Base::Base;

  void runOnUnlinked() override {
    ExpandCompositesOptions options;
    options.inlineBodies = inlineBodies;
    options.ops.assign(ops.begin(), ops.end());
    options.skip.assign(skip.begin(), skip.end());
    options.targets.assign(targets.begin(), targets.end());
    options.library = library;
    options.dumpDir = dumpDir;
    options.bind = bind;
    options.registry = registry;
    OpPassManager binding(ModuleOp::getOperationName());
    binding.addPass(createBindPythonPrims({.registry = registry}));
    if (failed(ModuleExpander(getOperation(), options).run()) ||
        (bind && failed(runPipeline(binding, getOperation()))))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> graph::createInlineComposites(ArrayRef<Target> targets) {
  ExpandCompositesOptions options;
  options.inlineBodies = true;
  for (Target target : targets)
    options.targets.push_back(getTargetName(target).str());
  return createExpandComposites(options);
}
