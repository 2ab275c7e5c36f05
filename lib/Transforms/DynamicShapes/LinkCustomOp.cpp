// --link-custom-op: gives each dynamic kernel an infer and an init, in order.
//
// The phases are a function of the unlinked program alone, so a second run,
// which starts by unlinking, makes the same ones.

#include "ValueOrigins.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "graph/Transforms/DynamicShapes/Passes.h"
#include "graph/Transforms/Remarks.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

#define GEN_PASS_DEF_LINKCUSTOMOP
#include "graph/Transforms/DynamicShapes/Passes.h.inc"

namespace {

constexpr StringLiteral passName = "link-custom-op";

/// The operands of one infer: one for each producer or parameter.
class InferEdges {
public:
  /// Replaces the edge from the producer's infer.
  void addLaunch(Value root) {
    Value &edge = edges[getKey(root)];
    if (!edge || edge.getDefiningOp<InferOp>())
      edge = root;
  }
  void addInfer(Value root, InferOp infer) {
    edges.try_emplace(getKey(root), infer.getSizes());
  }
  SmallVector<Value> list() const {
    return llvm::to_vector(llvm::make_second_range(edges));
  }

private:
  static Value getKey(Value root) {
    Operation *producer = root.getDefiningOp();
    return producer ? producer->getResult(0) : root;
  }

  llvm::SmallMapVector<Value, Value, 4> edges;
};

class FunctionLinker {
public:
  FunctionLinker(FunctionOpInterface function, const ValueOrigins &origins,
                 DynamicTypes &dynamicTypes)
      : function(function), origins(origins), dynamicTypes(dynamicTypes),
        builder(function.getContext()), remarks(passName, function) {}

  void run(ArrayRef<Operation *> ops, int64_t &nextId);

private:
  void addShape(Value root, bool isDynamic, InferEdges &edges);
  void addOperand(Value operand, bool needsValue, InferEdges &edges);
  InitOp createPhases(Operation *kernel, int64_t id);
  void orderLaunch(Operation *kernel, InitOp init);

  /// An op of the program, with the phases that wait for no later op.
  struct Stage {
    Operation *last;
    /// The infer of that op.
    InferOp infer;
  };

  FunctionOpInterface function;
  const ValueOrigins &origins;
  DynamicTypes &dynamicTypes;
  OpBuilder builder;
  Remarks remarks;
  /// In program order. Each block starts with a stage that has no op.
  std::vector<Stage> stages;
  DenseMap<Operation *, size_t> stageOf;
  DenseMap<Block *, size_t> firstStages;
};

struct LinkCustomOp : impl::LinkCustomOpBase<LinkCustomOp> {
  void runOnOperation() override { linkPhases(getOperation()); }
};

} // namespace

void FunctionLinker::addShape(Value root, bool isDynamic, InferEdges &edges) {
  Operation *producer = root.getDefiningOp();
  InferOp infer = producer ? stages[stageOf.at(producer)].infer : InferOp();
  if (!infer) {
    if (isDynamic)
      edges.addLaunch(root);
    return;
  }
  auto dependence = dyn_cast<ShapeDependenceOpInterface>(producer);
  if (dependence && dependence.isShapeKnownAfterLaunch())
    edges.addLaunch(root);
  else
    edges.addInfer(root, infer);
}

void FunctionLinker::addOperand(Value operand, bool needsValue,
                                InferEdges &edges) {
  Origin first = origins.lookup(operand);
  SmallVector<const Origin *> pending{&first};
  SmallPtrSet<const Origin *, 4> opened;
  while (!pending.empty()) {
    const Origin &origin = *pending.pop_back_val();
    if (origin.kind == Origin::Computed && needsValue)
      edges.addLaunch(origin.root);
    else if (origin.kind == Origin::Computed)
      addShape(origin.root, dynamicTypes.contains(origin.type), edges);
    if (!origin.parts.empty() && opened.insert(origin.parts.data()).second)
      for (const Origin &part : llvm::reverse(origin.parts))
        pending.push_back(&part);
    if (!needsValue)
      continue;
    for (Value root : origin.measured)
      addShape(root, /*isDynamic=*/true, edges);
    for (Value earlier : origin.after)
      edges.addLaunch(earlier);
  }
}

static int64_t countSizes(TypeRange results) {
  int64_t count = 0;
  for (Type type : results) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor)
      return ShapedType::kDynamic;
    count += tensor.getRank();
  }
  return count;
}

InitOp FunctionLinker::createPhases(Operation *kernel, int64_t id) {
  InferEdges edges;
  auto dependence = dyn_cast<ShapeDependenceOpInterface>(kernel);
  for (auto [number, operand] : llvm::enumerate(kernel->getOperands()))
    addOperand(operand, dependence && dependence.shapeNeedsValueOf(number),
               edges);
  SmallVector<Value> after = edges.list();

  Location loc = kernel->getLoc();
  StringRef name = kernel->getName().getStringRef();
  remarks.saved(loc, "Link", name + " gets an infer and an init", 0);
  size_t stage = firstStages.at(kernel->getBlock());
  for (Value edge : after) {
    Operation *earlier = edge.getDefiningOp();
    if (earlier && earlier->getBlock() == kernel->getBlock())
      stage = std::max(stage, stageOf.at(earlier));
    if (earlier && !isa<InferOp>(earlier))
      remarks.declined(loc, "RunAhead",
                       "the infer of " + name + " waits for the launch of " +
                           earlier->getName().getStringRef());
  }

  if (Operation *last = stages[stage].last)
    builder.setInsertionPointAfter(last);
  else
    builder.setInsertionPointToStart(kernel->getBlock());
  auto sizes = RankedTensorType::get({countSizes(kernel->getResultTypes())},
                                     builder.getI64Type());
  auto infer = InferOp::create(builder, loc, sizes, name, id, after);
  auto init = InitOp::create(builder, loc,
                             RankedTensorType::get({}, builder.getI1Type()),
                             infer.getSizes());
  stageOf[infer] = stage;
  stages[stage].last = init;
  stages[stageOf.at(kernel)].infer = infer;
  return init;
}

void FunctionLinker::orderLaunch(Operation *kernel, InitOp init) {
  auto follow = [&](Value value) {
    return DependOp::create(builder, kernel->getLoc(), value,
                            ValueRange{init.getReady()});
  };
  if (kernel->getNumOperands() > 0) {
    builder.setInsertionPoint(kernel);
    return kernel->setOperand(0, follow(kernel->getOperand(0)));
  }
  // With no operand to carry the edge, the results carry it.
  builder.setInsertionPointAfter(kernel);
  for (Value result : kernel->getResults()) {
    DependOp later = follow(result);
    result.replaceAllUsesExcept(later, later);
  }
}

void FunctionLinker::run(ArrayRef<Operation *> ops, int64_t &nextId) {
  SmallVector<std::pair<Operation *, InitOp>> launches;
  stageOf.reserve(2 * ops.size());
  for (Operation *op : ops) {
    auto [first, isNew] =
        firstStages.try_emplace(op->getBlock(), stages.size());
    if (isNew)
      stages.push_back({nullptr, {}});
    // Leading constants stay in front, where --canonicalize puts them.
    if (op->hasTrait<OpTrait::ConstantLike>() &&
        stages[first->second].last == op->getPrevNode()) {
      stageOf[op] = first->second;
      stages[first->second].last = op;
      continue;
    }
    stageOf[op] = stages.size();
    stages.push_back({op, {}});
    if (dynamicTypes.isDynamicKernel(op) &&
        op->getParentOfType<FunctionOpInterface>() == function)
      launches.emplace_back(op, InitOp());
  }
  for (auto &[kernel, init] : launches)
    init = createPhases(kernel, nextId++);
  for (auto [kernel, init] : launches)
    orderLaunch(kernel, init);
}

void linkPhases(ModuleOp module) {
  unlinkPhases(module);
  DynamicTypes dynamicTypes;
  auto findKernel = [&](Operation *op) {
    return dynamicTypes.isDynamicKernel(op) ? WalkResult::interrupt()
                                            : WalkResult::advance();
  };
  if (!module.walk(findKernel).wasInterrupted())
    return;

  // Ids are unique in the whole module, since --inline mixes its functions.
  int64_t nextId = 0;
  for (ModuleOp inner : listModules(module)) {
    FunctionGraph functions(inner);
    ValueOrigins origins(functions, dynamicTypes);
    // A closure's function may come anywhere, so all are analyzed beforehand.
    DenseMap<Operation *, std::vector<Operation *>> bodies;
    for (FunctionOpInterface function : functions.getBottomUp()) {
      if (auto ops = listInProgramOrder(function))
        origins.analyze(function, bodies[function] = std::move(*ops));
      else
        Remarks(passName, function).declinedUnordered(function.getLoc());
    }
    for (auto function : inner.getOps<FunctionOpInterface>()) {
      ArrayRef<Operation *> ops = bodies[function];
      origins.analyze(function, ops);
      FunctionLinker(function, origins, dynamicTypes).run(ops, nextId);
    }
  }
}

} // namespace mlir::graph
