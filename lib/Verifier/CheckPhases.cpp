// Checks the order of infer, init and launch in a linked function.

#include "Checks.h"
#include "ShapePrerequisites.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

namespace {

/// What an infer follows by a path of operands. The search goes breadth first,
/// and no further than the questions ask; a direct edge ends it at once.
class Predecessors {
public:
  explicit Predecessors(InferOp infer) { addOperands(infer); }

  /// `b` may be null.
  bool containsEither(Value a, Value b) {
    while (!found.contains(getKey(a)) && !(b && found.contains(getKey(b)))) {
      if (next == found.size())
        return false;
      if (Operation *op = found[next++].getDefiningOp())
        addOperands(op);
    }
    return true;
  }

private:
  /// An op's results are all ready at once.
  static Value getKey(Value value) {
    Operation *op = value.getDefiningOp();
    return op ? op->getResult(0) : value;
  }
  void addOperands(Operation *op) {
    for (Value operand : op->getOperands())
      found.insert(getKey(operand));
  }

  llvm::SmallSetVector<Value, 8> found;
  size_t next = 0;
};

} // namespace

static InferOp getInfer(InitOp init) {
  return init.getSizes().getDefiningOp<InferOp>();
}

/// The infer behind the init that the launch follows. The edge is on a `depend`
/// that gives an operand or, if there are none, that takes a result.
static InferOp findInfer(Operation *kernel) {
  SmallVector<Operation *> carriers;
  for (Value operand : kernel->getOperands())
    carriers.push_back(operand.getDefiningOp());
  if (carriers.empty())
    llvm::append_range(carriers, kernel->getUsers());
  for (Operation *carrier : carriers)
    if (auto depend = dyn_cast_or_null<DependOp>(carrier))
      for (Value earlier : depend.getAfter())
        if (auto init = earlier.getDefiningOp<InitOp>())
          if (InferOp infer = getInfer(init);
              infer && infer.getKernel() == kernel->getName().getStringRef())
            return infer;
  return {};
}

static LogicalResult reportMissingInit(Operation *kernel,
                                       ArrayRef<InitOp> inits) {
  InFlightDiagnostic error = kernel->emitOpError(
      "has dynamic shapes, but is launched without its 'graph.init'");
  for (InitOp init : inits)
    if (init->use_empty() &&
        getInfer(init).getKernel() == kernel->getName().getStringRef()) {
      error.attachNote(init.getLoc()) << "no launch follows this 'graph.init'";
      return error;
    }
  error.attachNote(inits.empty() ? kernel->getParentOp()->getLoc()
                                 : inits.front()->getLoc())
      << "the function is linked";
  return error;
}

static LogicalResult reportEarlyInfer(InferOp infer, unsigned operand,
                                      const ShapePrerequisite &need,
                                      bool needsLaunch) {
  InFlightDiagnostic error = infer.emitOpError();
  error << "of '" << infer.getKernel() << "' needs the "
        << (need.isValue ? "value" : "shape") << " behind operand " << operand
        << ", but does not follow ";
  if (Operation *producer = need.source.getDefiningOp()) {
    error << "the " << (needsLaunch ? "launch" : "infer") << " of '"
          << producer->getName() << "'";
    error.attachNote(producer->getLoc())
        << "'" << producer->getName() << "' is here";
  } else {
    error << "parameter " << cast<BlockArgument>(need.source).getArgNumber();
    error.attachNote(need.source.getLoc()) << "the parameter is here";
  }
  return error;
}

static LogicalResult checkInfer(Operation *kernel, InferOp infer,
                                PrerequisiteFinder &finder) {
  Predecessors earlier(infer);
  auto own = dyn_cast<ShapeDependenceOpInterface>(kernel);
  for (auto [number, operand] : llvm::enumerate(kernel->getOperands()))
    for (const ShapePrerequisite &need :
         finder.find(operand, own && own.shapeNeedsValueOf(number))) {
      Operation *producer = need.source.getDefiningOp();
      auto theirs = dyn_cast_or_null<ShapeDependenceOpInterface>(producer);
      Value sizes;
      if (!need.isValue && producer && isKernel(producer) &&
          !(theirs && theirs.isShapeKnownAfterLaunch()))
        if (InferOp producersInfer = findInfer(producer))
          sizes = producersInfer.getSizes();
      if (!earlier.containsEither(need.source, sizes))
        return reportEarlyInfer(infer, number, need, !sizes);
    }
  return success();
}

LogicalResult verifier::checkPhases(FunctionOpInterface function,
                                    SymbolTableCollection &symbols) {
  DynamicTypes dynamicTypes;
  SmallVector<Operation *> kernels;
  SmallVector<InitOp> inits;
  bool isLinked = false;
  size_t numOps = 0;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != function && isa<FunctionOpInterface>(op))
      return WalkResult::skip();
    ++numOps;
    isLinked |= op->hasTrait<HostPhase>();
    if (auto init = dyn_cast<InitOp>(op))
      inits.push_back(init);
    else if (dynamicTypes.isDynamicKernel(op))
      kernels.push_back(op);
    return WalkResult::advance();
  });
  if (!isLinked)
    return success();

  for (InitOp init : inits)
    if (!getInfer(init)) {
      InFlightDiagnostic error =
          init.emitOpError("does not take its sizes from a 'graph.infer'");
      error.attachNote(init.getSizes().getLoc()) << "they come from here";
      return error;
    }
  PrerequisiteFinder finder(symbols, numOps);
  for (Operation *kernel : kernels) {
    // Nothing can carry an edge to such a launch.
    if (kernel->getNumOperands() == 0 && kernel->use_empty())
      continue;
    InferOp infer = findInfer(kernel);
    if (failed(infer ? checkInfer(kernel, infer, finder)
                     : reportMissingInit(kernel, inits)))
      return failure();
  }
  if (finder.wasCutShort())
    emitWarning(function.getLoc())
        << "some infers of @" << function.getName()
        << " are not fully checked: their producers lie behind too many "
           "tuples, calls or depends";
  return success();
}
