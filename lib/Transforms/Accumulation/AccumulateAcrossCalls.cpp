// --accumulate-across-calls: hands running sums to closed calls.
//
// The addends of a tree of sums are put in program order. One that comes from
// a call can take all that are ready before the call as its accumulator. A
// function takes an accumulator for a result if at least half of its calls have
// one to give; the others pass zeros. No op with an effect moves.

#include "CalleeFamilies.h"
#include "RoundedOnce.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Transforms/Accumulation/Passes.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/IR/Matchers.h"

#include <map>

namespace mlir::graph {

#define GEN_PASS_DEF_ACCUMULATEACROSSCALLS
#include "graph/Transforms/Accumulation/Passes.h.inc"

namespace {

/// Each round reaches one level of calls further down.
constexpr int maxCallLevels = 8;

/// A result's number, and its element's if it is a tuple, or else -1.
using Slot = std::pair<unsigned, int64_t>;

struct Addend {
  Value value;
  /// The op of the sum's block after which it is known, or null.
  Operation *source = nullptr;
  /// Set if `source` is a call that could take the sum so far.
  std::optional<Slot> slot;
  /// Orders the addends of one source.
  size_t position = 0;
};

struct CallSum {
  /// The root comes first, and each sum before its operands.
  SmallVector<Operation *> sums;
  /// Those that only the tree reads, in program order, and the others.
  SmallVector<Addend> owned;
  SmallVector<Value> shared;
};

struct Accumulator {
  Type type;
  size_t votes = 0;
  /// What each call passes.
  DenseMap<Operation *, Value> passed;
};

bool isPlainSum(Operation *op) {
  if (!op || !op->hasTrait<Sum>() || isRoundedOnce(op) ||
      !op->getDiscardableAttrs().empty())
    return false;
  auto type = cast<ShapedType>(op->getResult(0).getType());
  return type.hasStaticShape() &&
         llvm::all_of(op->getOperandTypes(),
                      [&](Type own) { return own == type; });
}

bool isPartOfSum(Operation *op) {
  return isPlainSum(op) && op->hasOneUse() && isPlainSum(*op->user_begin()) &&
         op->user_begin()->getBlock() == op->getBlock();
}

Value createTotal(OpBuilder &builder, Location loc, ArrayRef<Value> terms) {
  Type type = terms.front().getType();
  if (terms.size() == 1)
    return terms.front();
  if (terms.size() == 2)
    return AddOp::create(builder, loc, type, terms[0], terms[1]);
  return AddNOp::create(builder, loc, type, terms);
}

Value sumBefore(Operation *op, Location loc, ArrayRef<Addend> addends) {
  SmallVector<Value> terms;
  for (const Addend &addend : addends) {
    // An element may be taken from a call's tuple long after the call.
    if (addend.source && addend.source != addend.value.getDefiningOp())
      addend.value.getDefiningOp()->moveAfter(addend.source);
    terms.push_back(addend.value);
  }
  OpBuilder builder(op);
  return createTotal(builder, loc, terms);
}

/// Adding -0.0 changes no float, not even -0.0.
Value createZeros(OpBuilder &builder, Location loc, Type type) {
  Type element = getElementTypeOrSelf(type);
  Attribute zero = isa<FloatType>(element) ? builder.getFloatAttr(element, -0.0)
                                           : builder.getZeroAttr(element);
  return ConstantOp::create(
      builder, loc, DenseElementsAttr::get(cast<ShapedType>(type), zero));
}

/// The add follows the value at once, so that the value dies early.
Value addTo(Value accumulator, Value value) {
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  return createTotal(builder, value.getLoc(), {accumulator, value});
}

/// Adds the function's last arguments to its results, one to each slot.
void addToResults(FunctionOpInterface function, ArrayRef<Slot> slots) {
  Operation *exit = &function.front().back();
  OpBuilder builder(exit);
  std::map<unsigned, SmallVector<Value>> tuples;
  for (auto [slot, accumulator] : llvm::zip_equal(
           slots, function.getArguments().take_back(slots.size()))) {
    auto [result, element] = slot;
    Value whole = exit->getOperand(result);
    if (element < 0) {
      exit->setOperand(result, addTo(accumulator, whole));
      continue;
    }
    SmallVector<Value> &elements = tuples[result];
    auto made = whole.getDefiningOp<MakeTupleOp>();
    while (elements.size() < cast<TupleType>(whole.getType()).size())
      elements.push_back(made ? made.getElements()[elements.size()]
                              : TupleGetItemOp::create(builder, exit->getLoc(),
                                                       whole, elements.size()));
    elements[element] = addTo(accumulator, elements[element]);
  }
  for (auto &[result, elements] : tuples) {
    auto made = exit->getOperand(result).getDefiningOp<MakeTupleOp>();
    exit->setOperand(result,
                     MakeTupleOp::create(builder, exit->getLoc(), elements));
    if (made && made->use_empty())
      made.erase();
  }
}

class AccumulationRound {
public:
  AccumulationRound(ModuleOp module, StringRef pass)
      : module(module), pass(pass) {}

  /// Returns whether anything changed.
  bool run();
  void reportDeclined() const;

private:
  Addend describe(Value value, Block *block);
  bool isReadByElement(Value tuple);
  void plan(Operation *root);
  StringRef findObstacle(CalleeFamily &family, const Accumulator &sum) const;
  void rewrite(CallSum &tree);
  void extend(CalleeFamily &family, std::map<Slot, Accumulator> &sums);
  Remarks getRemarks(Operation *op) const {
    return {pass, op->getParentOfType<FunctionOpInterface>()};
  }

  ModuleOp module;
  StringRef pass;
  std::optional<CalleeFamilies> families;
  std::vector<CallSum> trees;
  /// The roots of rewritten trees, whose one operand is now their total.
  SmallVector<Operation *> finished;
  DenseMap<Value, bool> readByElement;
  llvm::MapVector<CalleeFamily *, std::map<Slot, Accumulator>> accumulators;
  llvm::MapVector<Operation *, StringRef> declined;
};

/// Whether the tuple's only readers take elements, and each another one.
bool AccumulationRound::isReadByElement(Value tuple) {
  auto [entry, isNew] = readByElement.try_emplace(tuple);
  DenseSet<uint64_t> taken;
  if (isNew)
    entry->second = llvm::all_of(tuple.getUsers(), [&](Operation *user) {
      auto item = dyn_cast<TupleGetItemOp>(user);
      return item && taken.insert(item.getIndex()).second;
    });
  return entry->second;
}

Addend AccumulationRound::describe(Value value, Block *block) {
  Operation *source = value.getDefiningOp();
  if (!source || source->getBlock() != block)
    return {value};
  if (isa<CallOpInterface>(source))
    return {value, source, Slot(cast<OpResult>(value).getResultNumber(), -1)};
  auto item = dyn_cast<TupleGetItemOp>(source);
  auto tuple = item ? dyn_cast<OpResult>(Value(item.getTuple())) : nullptr;
  if (tuple && isa<CallOpInterface>(tuple.getOwner()) &&
      tuple.getParentBlock() == block && isReadByElement(tuple))
    return {value, tuple.getOwner(),
            Slot(tuple.getResultNumber(), item.getIndex())};
  return {value, source};
}

void AccumulationRound::plan(Operation *root) {
  CallSum tree{{root}};
  for (size_t next = 0; next < tree.sums.size(); ++next)
    for (Value value : tree.sums[next]->getOperands()) {
      if (isPartOfSum(value.getDefiningOp()))
        tree.sums.push_back(value.getDefiningOp());
      else if (value.hasOneUse() && !matchPattern(value, m_Constant()))
        tree.owned.push_back(describe(value, root->getBlock()));
      else
        tree.shared.push_back(value);
    }
  for (auto [position, addend] : llvm::enumerate(tree.owned))
    addend.position = position;
  llvm::sort(tree.owned, [](const Addend &a, const Addend &b) {
    if (a.source == b.source)
      return a.position < b.position;
    return b.source && (!a.source || a.source->isBeforeInBlock(b.source));
  });

  bool hasCandidate = false;
  for (auto [index, addend] : llvm::enumerate(tree.owned)) {
    if (index == 0 || tree.owned[index - 1].source == addend.source)
      addend.slot.reset();
    if (!addend.slot)
      continue;
    if (!families)
      families.emplace(module);
    CalleeFamily *family = families->lookup(addend.source);
    if (!family) {
      addend.slot.reset();
      continue;
    }
    Accumulator &accumulator = accumulators[family][*addend.slot];
    accumulator.type = addend.value.getType();
    ++accumulator.votes;
    hasCandidate = true;
  }
  if (hasCandidate)
    trees.push_back(std::move(tree));
}

StringRef AccumulationRound::findObstacle(CalleeFamily &family,
                                          const Accumulator &sum) const {
  if (family.obstacle.empty() && 2 * sum.votes < family.sites.size())
    return "most calls of the callee have no sum to pass";
  return family.obstacle;
}

void AccumulationRound::rewrite(CallSum &tree) {
  Operation *root = tree.sums.front();
  SmallVector<Addend> ready;
  int64_t calls = 0;
  for (const Addend &addend : tree.owned) {
    auto [value, source, slot, position] = addend;
    if (slot) {
      CalleeFamily *family = families->lookup(source);
      Accumulator &accumulator = accumulators[family][*slot];
      if (StringRef reason = findObstacle(*family, accumulator);
          !reason.empty()) {
        declined.try_emplace(source, reason);
      } else {
        accumulator.passed[source] = sumBefore(source, root->getLoc(), ready);
        ready.clear();
        ++calls;
      }
    }
    ready.push_back(addend);
  }
  if (calls == 0)
    return;
  getRemarks(root).saved(root->getLoc(), "Accumulator",
                         "the sum so far passes through " + Twine(calls) +
                             (calls == 1 ? " call" : " calls"),
                         calls * countBytes(root->getResult(0).getType()));
  for (Value value : tree.shared)
    ready.push_back({value});
  // The root stands in for the total until every tree has been read.
  root->setOperands(sumBefore(root, root->getLoc(), ready));
  finished.push_back(root);
  for (Operation *sum : llvm::drop_begin(tree.sums))
    sum->erase();
}

void AccumulationRound::extend(CalleeFamily &family,
                               std::map<Slot, Accumulator> &sums) {
  std::erase_if(sums, [](auto &entry) { return entry.second.passed.empty(); });
  if (sums.empty())
    return;
  for (CallOpInterface site : family.sites) {
    OpBuilder builder(site);
    SmallVector<Value> operands;
    for (Accumulator &sum : llvm::make_second_range(sums)) {
      Value passed = sum.passed.lookup(site);
      operands.push_back(
          passed ? passed : createZeros(builder, site.getLoc(), sum.type));
    }
    site.getArgOperandsMutable().append(operands);
  }
  families->appendArguments(family,
                            llvm::map_to_vector(sums, [](auto &entry) -> Type {
                              return entry.second.type;
                            }));
  SmallVector<Slot> slots(llvm::make_first_range(sums));
  for (FunctionOpInterface function : family.functions)
    addToResults(function, slots);
}

bool AccumulationRound::run() {
  for (auto function : module.getOps<FunctionOpInterface>())
    function.walk([&](Operation *op) {
      if (isPlainSum(op) && !isPartOfSum(op))
        plan(op);
    });
  for (CallSum &tree : trees)
    rewrite(tree);
  if (finished.empty())
    return false;
  for (auto &[family, sums] : accumulators)
    extend(*family, sums);
  for (Operation *root : finished) {
    root->replaceAllUsesWith(root->getOperands());
    root->erase();
  }
  families->retypeClosures();
  return true;
}

void AccumulationRound::reportDeclined() const {
  for (auto [site, reason] : declined)
    getRemarks(site).declined(site->getLoc(), "Accumulator", reason);
}

struct AccumulateAcrossCalls
    : impl::AccumulateAcrossCallsBase<AccumulateAcrossCalls> {
  void runOnUnlinked() override {
    for (ModuleOp module : listModules(getOperation()))
      for (int count = 0; count < maxCallLevels; ++count) {
        AccumulationRound round(module, getArgument());
        if (round.run())
          continue;
        round.reportDeclined();
        break;
      }
  }
};

} // namespace
} // namespace mlir::graph
