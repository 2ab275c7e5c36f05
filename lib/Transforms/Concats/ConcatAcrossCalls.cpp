// Moves concats through calls, to the functions that slice them.

#include "ConcatAcrossCalls.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/Gradients.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Remarks.h"

using namespace mlir;
using namespace mlir::graph;

static bool isSlice(OpOperand &use) {
  return isa<StridedSliceOp>(use.getOwner()) && use.getOperandNumber() == 0;
}

static bool isOnlySliced(Value value) {
  return llvm::all_of(value.getUses(), isSlice);
}

/// The values that a slice reads, also after calls have passed them on.
static DenseSet<Value> findSliced(ModuleOp module,
                                  const FunctionGraph &functions) {
  SmallVector<Value> pending;
  module.walk([&](StridedSliceOp slice) {
    if (slice->getParentOfType<ModuleOp>() == module)
      pending.push_back(slice.getX());
  });
  DenseSet<Value> sliced;
  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (!sliced.insert(value).second)
      continue;
    if (auto call = value.getDefiningOp<CallOpInterface>()) {
      if (Operation *exit = getOnlyReturn(functions.getCallee(call)))
        pending.push_back(
            exit->getOperand(cast<OpResult>(value).getResultNumber()));
    } else if (auto argument = dyn_cast<BlockArgument>(value)) {
      auto function =
          dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
      if (getOnlyReturn(function) && function->getParentOp() == module)
        for (CallOpInterface caller : functions.getCalls(function))
          pending.push_back(caller.getArgOperands()[argument.getArgNumber()]);
    }
  }
  return sliced;
}

namespace {

/// Pieces are added at the end of a signature, and the whole is then removed.
class ConcatMover {
public:
  ConcatMover(ModuleOp module, StringRef passName, int64_t &budget)
      : functions(module), sliced(findSliced(module, functions)),
        passName(passName), budget(budget) {}

  void splitAllResults() {
    for (FunctionOpInterface function : functions.getBottomUp())
      if (getOnlyReturn(function))
        splitResults(function);
  }
  void splitAllArguments() {
    for (FunctionOpInterface function : llvm::reverse(functions.getBottomUp()))
      if (getOnlyReturn(function))
        splitArguments(function);
  }

private:
  void splitResults(FunctionOpInterface function);
  void splitArguments(FunctionOpInterface function);
  /// Decides, and says so. `wouldRemain` is whether both sides of the call
  /// would need the whole.
  bool maySplit(FunctionOpInterface function, const Twine &edge,
                ConcatOp concat, bool isMarked, bool wouldRemain);

  FunctionGraph functions;
  DenseSet<Value> sliced;
  StringRef passName;
  int64_t &budget;
};

} // namespace

bool ConcatMover::maySplit(FunctionOpInterface function, const Twine &edge,
                           ConcatOp concat, bool isMarked, bool wouldRemain) {
  Remarks remarks(passName, function);
  auto decline = [&](const Twine &reason) {
    remarks.declined(concat.getLoc(), "Call",
                     edge + " stays whole, as " + reason);
    return false;
  };
  ArrayRef<CallOpInterface> calls = functions.getCalls(function);
  if (!functions.isOnlyCalled(function))
    return decline("the function is public or is used other than by calls");
  if (functions.isRecursive(function))
    return decline("the function is recursive");
  if (isMarked || !concat->getDiscardableAttrDictionary().empty() ||
      llvm::any_of(calls, describesSignature))
    return decline("it carries attributes");
  if (wouldRemain)
    return decline("both sides of the call need all of it");
  int64_t cost = concat->getNumOperands() * std::ssize(calls);
  if (cost > budget)
    return decline("its pieces would make the module too large");
  budget -= cost;
  remarks.moved(concat.getLoc(), "Call",
                edge + " is passed as " + Twine(concat->getNumOperands()) +
                    " pieces",
                countBytes(concat.getType()));
  return true;
}

static Value join(OpBuilder &builder, ConcatOp like, ValueRange pieces) {
  return ConcatOp::create(builder, like.getLoc(), like.getType(), pieces,
                          like.getAxis());
}

/// The elements that `removed`, which may be shorter, does not mark.
static SmallVector<Value> without(ValueRange values, const BitVector &removed) {
  SmallVector<Value> kept;
  for (auto [index, value] : llvm::enumerate(values))
    if (index >= removed.size() || !removed[index])
      kept.push_back(value);
  return kept;
}

static void eraseUnused(ArrayRef<ConcatOp> concats) {
  for (ConcatOp concat : SetVector<ConcatOp>(concats.begin(), concats.end()))
    if (concat->use_empty())
      concat.erase();
}

void ConcatMover::splitResults(FunctionOpInterface function) {
  Operation *exit = getOnlyReturn(function);
  ArrayRef<CallOpInterface> calls = functions.getCalls(function);
  BitVector split(exit->getNumOperands());
  SmallVector<ConcatOp> concats;
  SmallVector<Value> pieces;
  for (unsigned index = 0; index < split.size(); ++index) {
    auto concat = exit->getOperand(index).getDefiningOp<ConcatOp>();
    if (!concat || llvm::none_of(calls, [&](CallOpInterface call) {
          return sliced.contains(call->getResult(index));
        }))
      continue;
    bool wouldRemain =
        !concat->hasOneUse() && !llvm::all_of(calls, [&](CallOpInterface call) {
          return isOnlySliced(call->getResult(index));
        });
    if (!maySplit(function, "result " + Twine(index), concat,
                  !function.getResultAttrs(index).empty(), wouldRemain))
      continue;
    split.set(index);
    concats.push_back(concat);
    llvm::append_range(pieces, concat.getValues());
  }
  if (concats.empty())
    return;

  exit->setOperands(llvm::to_vector(
      llvm::concat<Value>(without(exit->getOperands(), split), pieces)));
  (void)function.eraseResults(split);
  (void)function.insertResults(
      SmallVector<unsigned>(pieces.size(), function.getNumResults()),
      TypeRange(ValueRange(pieces)), {});
  for (CallOpInterface call : calls) {
    OpBuilder builder(call);
    Operation *wider = builder.insert(Operation::create(
        call.getLoc(), call->getName(), function.getResultTypes(),
        call->getOperands(), call->getDiscardableAttrDictionary(),
        call->getPropertiesStorage(), {}, 0));
    ValueRange rest = wider->getResults().take_back(pieces.size());
    unsigned kept = 0, joined = 0;
    for (OpResult result : call->getResults()) {
      if (!split[result.getResultNumber()]) {
        result.replaceAllUsesWith(wider->getResult(kept++));
        continue;
      }
      ConcatOp concat = concats[joined++];
      unsigned count = concat->getNumOperands();
      result.replaceAllUsesWith(join(builder, concat, rest.take_front(count)));
      rest = rest.drop_front(count);
    }
    call->erase();
  }
  eraseUnused(concats);
}

void ConcatMover::splitArguments(FunctionOpInterface function) {
  ArrayRef<CallOpInterface> calls = functions.getCalls(function);
  auto getConcat = [](CallOpInterface call, unsigned index) {
    return call.getArgOperands()[index].getDefiningOp<ConcatOp>();
  };
  bool marksGradients = GradientMarks::read(function).isMarked();
  BitVector split(function.getNumArguments());
  SmallVector<Type> types;
  for (unsigned index = 0; index < split.size(); ++index) {
    if (!sliced.contains(function.getArgument(index)))
      continue;
    SmallVector<ConcatOp> passed = llvm::map_to_vector(
        calls, [&](CallOpInterface call) { return getConcat(call, index); });
    auto *found = llvm::find_if(passed, [](ConcatOp op) { return !!op; });
    if (found == passed.end())
      continue;
    ConcatOp first = *found;
    std::string edge = "argument " + std::to_string(index);
    if (!llvm::all_of(passed, [&](ConcatOp other) {
          return other && other.getAxis() == first.getAxis() &&
                 llvm::equal(other->getOperandTypes(),
                             first->getOperandTypes());
        })) {
      Remarks(passName, function)
          .declined(
              first.getLoc(), "Call",
              edge + " stays whole, as its calls do not all join like pieces");
      continue;
    }
    bool wouldRemain =
        !isOnlySliced(function.getArgument(index)) &&
        !llvm::all_of(passed, [](ConcatOp op) { return op->hasOneUse(); });
    // The marks of gradients count arguments.
    bool isMarked = !function.getArgAttrs(index).empty() || marksGradients;
    if (!maySplit(function, edge, first, isMarked, wouldRemain))
      continue;
    split.set(index);
    llvm::append_range(types, first->getOperandTypes());
  }
  if (types.empty())
    return;

  (void)function.insertArguments(
      SmallVector<unsigned>(types.size(), split.size()), types, {},
      SmallVector<Location>(types.size(), function.getLoc()));
  auto builder = OpBuilder::atBlockBegin(&function.front());
  ValueRange rest = function.getArguments().take_back(types.size());
  for (unsigned index : split.set_bits()) {
    ConcatOp concat = getConcat(calls.front(), index);
    unsigned count = concat->getNumOperands();
    function.getArgument(index).replaceAllUsesWith(
        join(builder, concat, rest.take_front(count)));
    rest = rest.drop_front(count);
  }
  SmallVector<ConcatOp> concats;
  for (CallOpInterface call : calls) {
    SmallVector<Value> arguments = without(call.getArgOperands(), split);
    for (unsigned index : split.set_bits())
      llvm::append_range(
          arguments, concats.emplace_back(getConcat(call, index)).getValues());
    call.getArgOperandsMutable().assign(arguments);
  }
  split.resize(function.getNumArguments());
  (void)function.eraseArguments(split);
  eraseUnused(concats);
}

void graph::moveConcatsAcrossCalls(ModuleOp module, StringRef passName) {
  // Many pieces through many calls would take quadratic time and space.
  constexpr int64_t growth = 8;
  int64_t budget = 0;
  module.walk(
      [&](Operation *op) { budget += growth * (1 + op->getNumOperands()); });
  // The first replaces calls, so the second needs a graph of its own.
  ConcatMover(module, passName, budget).splitAllResults();
  ConcatMover(module, passName, budget).splitAllArguments();
}
