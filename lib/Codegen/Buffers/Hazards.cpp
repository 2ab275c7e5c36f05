// How the ops of a module of kernels can make a run fail.

#include "Hazards.h"

#include "UpdateSchedule.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Analysis/InPlaceResults.h"
#include "graph/Analysis/LiveBytes.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

static Hazard getRoutineHazard(rt::CallOp call) {
  if (isa<rt::CollectiveOptionsAttr, rt::WaitOptionsAttr>(call.getOptions()))
    return Hazard::Unpredictable;
  StringRef name = rt::stringifyRoutine(call.getRoutine());
  // Any other routine is taken to judge its operands' values.
  constexpr StringLiteral trusting[] = {
      "argsort", "attention_",     "cublas",   "cudnn",
      "dnnl_",   "grouped_matmul", "next_seed"};
  return llvm::any_of(trusting,
                      [&](StringRef start) { return name.starts_with(start); })
             ? Hazard::Foreseeable
             : Hazard::Data;
}

/// A GPU gets its copy of a constant on first use.
static bool needsAllocation(Value value) {
  auto type = dyn_cast<TensorType>(value.getType());
  return type && (!type.hasStaticShape() ||
                  matchPattern(skipViews(value), m_Constant()));
}

Hazards::Hazards(ModuleOp module) {
  FunctionGraph graph(module);
  for (FunctionOpInterface function : graph.getBottomUp()) {
    Hazard worst =
        graph.isRecursive(function) ? Hazard::Unpredictable : get(function);
    functions[function.getNameAttr()] = worst;
  }
}

Hazard Hazards::getOwn(Operation *op) const {
  bool isInKernel = op->getParentOfType<linalg::GenericOp>() != nullptr;
  if (isa<rt::CheckOp>(op))
    return isInKernel ? Hazard::Data : Hazard::Foreseeable;
  if (isa<rt::ProduceOp>(op) || (isa<tensor::ExtractOp>(op) && !isInKernel))
    return Hazard::Unpredictable;
  if (isa<rt::ReserveOp>(op))
    return Hazard::Data;
  if (auto call = dyn_cast<rt::CallOp>(op))
    return getRoutineHazard(call);
  if (auto call = dyn_cast<func::CallOp>(op))
    return std::max(Hazard::Foreseeable,
                    functions.lookup_or(call.getCalleeAttr().getAttr(),
                                        Hazard::Unpredictable));
  if (isInKernel || isa<linalg::GenericOp>(op))
    return llvm::any_of(op->getOperands(), needsAllocation)
               ? Hazard::Foreseeable
               : Hazard::None;
  return isFreeOfWork(op) || op->hasTrait<OpTrait::IsTerminator>()
             ? Hazard::None
             : Hazard::Foreseeable;
}

Hazard Hazards::get(Operation *op) const {
  Hazard worst = Hazard::None;
  op->walk([&](Operation *inner) { worst = std::max(worst, getOwn(inner)); });
  return worst;
}

static bool worksOnIndices(Operation *op) {
  auto isFloat = [](Value value) {
    return isa<FloatType>(getElementTypeOrSelf(value));
  };
  return (isa<linalg::GenericOp, tensor::FromElementsOp>(op) ||
          isFreeOfWork(op)) &&
         llvm::none_of(listReadValues(op), isFloat) &&
         llvm::none_of(op->getResults(), isFloat);
}

void graph::hoistIndexChecks(Block &block, const Hazards &hazards) {
  // An op that has moved has the place of the one that it was put behind.
  DenseMap<Operation *, int64_t> places;
  Operation *anchor = nullptr;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    int64_t place = std::ssize(places) + 1;
    places[&op] = place;
    // A kernel may rely on the checks of sizes before it.
    if (hazards.get(&op) < Hazard::Data && !isa<rt::CheckOp>(op))
      continue;
    if (!anchor || !worksOnIndices(&op)) {
      anchor = &op;
      continue;
    }
    SetVector<Operation *> slice;
    slice.insert(&op);
    for (size_t next = 0; next < slice.size(); ++next)
      for (Value value : listReadValues(slice[next])) {
        Operation *source = value.getDefiningOp();
        if (places.lookup(source) <= places[anchor])
          continue;
        if (worksOnIndices(source))
          slice.insert(source);
        else
          anchor = source;
      }
    auto moved = slice.takeVector();
    llvm::erase_if(moved, [&](Operation *member) {
      return places[member] < places[anchor];
    });
    llvm::sort(moved, [&](Operation *a, Operation *b) {
      return places[a] < places[b];
    });
    for (Operation *member : moved) {
      member->moveAfter(anchor);
      places[member] = places[anchor];
      anchor = member;
    }
  }
}
