// Makes a forward and a backward function of each stage, and calls them.

#include "Parts.h"

#include "graph/Analysis/PlannedSizes.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Transforms/FunctionBuilding.h"
#include "graph/Transforms/MicroBatches/BackwardFunction.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::pipeline;

namespace {

struct StagePart {
  /// Null for a backward part without work.
  FuncOp function;
  /// The cell's values that the step passes to it, and takes from it.
  SmallVector<Value> inputs;
  SetVector<Value> outputs;
  /// What a backward part's closure captures.
  SmallVector<Value> saved;
};

/// Parts are numbered as they run: the forward ones up, the backward ones down.
class PartWriter {
public:
  PartWriter(JoinedCell &cell, int64_t stages, SymbolTable &symbols)
      : cell(cell), symbols(symbols), stages(stages), parts(2 * stages) {}

  void separateSums(const StageFlow &flow, Assignment &assignment);
  void makeCopies(const StageFlow &flow, const Assignment &assignment);
  void outline();
  void call();

private:
  int64_t getTwin(int64_t part) const { return (2 * stages) - 1 - part; }
  int64_t getPart(Value value);
  void outline(int64_t number, const PlannedSizes &sizes);
  SmallVector<Value> call(const MicroBatch &micro);

  JoinedCell &cell;
  SymbolTable &symbols;
  int64_t stages;
  std::vector<StagePart> parts;
  DenseMap<Operation *, int64_t> partOfOp;
  /// For each of the cell's results, how many the joined function has for it.
  SmallVector<unsigned> addendCounts;
};

} // namespace

void pipeline::returnClosure(FuncOp function, ValueRange kept, FuncOp target,
                             ValueRange captures) {
  Operation *exit = &function.front().back();
  ImplicitLocOpBuilder builder(target.getLoc(), exit);
  auto type = ClosureType::get(
      builder.getContext(),
      builder.getFunctionType(
          target.getArgumentTypes().drop_front(captures.size()),
          target.getResultTypes()));
  SmallVector<Value> results(kept);
  results.push_back(PartialOp::create(
      builder, type, FlatSymbolRefAttr::get(target.getNameAttr()), captures));
  exit->erase();
  setResults(function, results);
}

/// The stages that share a weight each add up their own gradients of it, so
/// that only one sum travels in a step.
void PartWriter::separateSums(const StageFlow &flow, Assignment &assignment) {
  Operation *exit = &cell.getBody().back();
  SmallVector<Value> results;
  SmallVector<Operation *> needless;
  for (Value result : exit->getOperands()) {
    SmallVector<Value> addends, open{result};
    SmallVector<Operation *> sums;
    while (!open.empty()) {
      Value value = open.pop_back_val();
      Operation *op = value.getDefiningOp();
      if (op && op->hasTrait<Sum>() && value.hasOneUse() &&
          !cell.forward.contains(op) && assignment.stages.contains(op) &&
          getTensorType(value).hasStaticShape() &&
          llvm::count(op->getOperandTypes(), value.getType()) ==
              op->getNumOperands()) {
        sums.push_back(op);
        llvm::append_range(open, op->getOperands());
      } else {
        addends.push_back(value);
      }
    }
    if (llvm::all_equal(llvm::map_to_vector(
            addends, [&](Value x) { return flow.getHome(assignment, x); })))
      addends = {result};
    else
      needless.append(sums);
    results.append(addends);
    addendCounts.push_back(addends.size());
  }
  exit->erase();
  setResults(cell.function, results);
  for (Operation *op : needless)
    op->erase();
}

void PartWriter::makeCopies(const StageFlow &flow,
                            const Assignment &assignment) {
  std::vector<IRMapping> copies(stages);
  SmallVector<Operation *> originals;
  for (Operation &op :
       llvm::make_early_inc_range(cell.getBody().without_terminator())) {
    auto choosePart = [&](int64_t stage) {
      return cell.forward.contains(&op) && assignment.after.at(&op) <= stage
                 ? stage
                 : getTwin(stage);
    };
    op.removeDiscardableAttr(marks::stage);
    if (auto own = assignment.stages.find(&op);
        own != assignment.stages.end()) {
      partOfOp[&op] = choosePart(own->second);
      op.walk([&](Operation *user) {
        for (OpOperand &use : user->getOpOperands())
          use.set(copies[own->second].lookupOrDefault(use.get()));
      });
      continue;
    }
    OpBuilder builder(&op);
    for (int64_t stage : assignment.copies.at(&op))
      partOfOp[builder.clone(op, copies[stage])] = choosePart(stage);
    originals.push_back(&op);
  }
  for (OpOperand &use : cell.getBody().back().getOpOperands())
    use.set(
        copies[flow.getHome(assignment, use.get())].lookupOrDefault(use.get()));
  for (Operation *op : llvm::reverse(originals))
    op->erase();
}

/// An op without a part is an empty tensor that the outliner has made, to carry
/// a size. It goes where the tensor with that size is.
int64_t PartWriter::getPart(Value value) {
  Operation *op = value.getDefiningOp();
  for (SmallVector<Operation *> open{op}; !partOfOp.contains(op);) {
    Operation *next = open.pop_back_val();
    if (auto shape = dyn_cast<ShapeOp>(next))
      partOfOp.try_emplace(op, partOfOp.lookup(shape.getX().getDefiningOp()));
    for (Value operand : next->getOperands())
      open.push_back(operand.getDefiningOp());
  }
  return partOfOp.at(op);
}

/// Puts the function's arguments in that order.
static void reorderArguments(FuncOp function, ArrayRef<unsigned> order) {
  Block &body = function.front();
  SmallVector<DictionaryAttr> marks;
  function.getAllArgAttrs(marks);
  for (unsigned number : order) {
    BlockArgument old = body.getArgument(number);
    old.replaceAllUsesWith(body.addArgument(old.getType(), old.getLoc()));
  }
  body.eraseArguments(0, order.size());
  function.setType(FunctionType::get(function.getContext(),
                                     body.getArgumentTypes(),
                                     function.getResultTypes()));
  function.setAllArgAttrs(
      llvm::map_to_vector(order, [&](unsigned n) { return marks[n]; }));
}

void PartWriter::outline(int64_t number, const PlannedSizes &sizes) {
  StagePart &part = parts[number], &twin = parts[getTwin(number)];
  bool isForward = number < stages, hasEffects = false;
  DenseSet<Operation *> others;
  for (Operation &op : cell.getBody()) {
    if (partOfOp.lookup_or(&op, -1) != number)
      others.insert(&op);
    else
      hasEffects |= !isMemoryEffectFree(&op);
  }
  if (!isForward && !hasEffects && part.outputs.empty())
    return;
  SmallVector<Value> results(part.outputs.getArrayRef()), arguments;
  if (isForward)
    results.append(twin.saved);
  for (Value argument : cell.getBody().getArguments())
    if (!isForward || !cell.isLate(argument))
      arguments.push_back(argument);
  BackwardFunction outlined =
      outlineBackward(cell.function, others, results, arguments);
  part.function = outlined.function.release();
  int64_t stage = std::min(number, getTwin(number));
  part.function.setName(
      (cell.name + (isForward ? "_forward" : "_backward") + Twine(stage))
          .str());
  part.function.setNoInline(isForward);
  symbols.insert(part.function, cell.function->getIterator());

  SmallVector<unsigned> order, passed;
  for (auto [place, value] : llvm::enumerate(outlined.captured)) {
    bool isArgument = isa<BlockArgument>(value);
    if (!isForward &&
        (isArgument ? !cell.isLate(value) : getPart(value) <= stage)) {
      order.push_back(place);
      part.saved.push_back(value);
      continue;
    }
    passed.push_back(place);
    part.inputs.push_back(value);
    if (isArgument)
      continue;
    parts[getPart(value)].outputs.insert(value);
    // A receive will hide where the value comes from.
    if (!sizes.empty())
      setPlannedSizes(part.function, place, sizes.getType(value));
  }
  order.append(passed);
  reorderArguments(part.function, order);
  if (isForward && twin.function) {
    SmallVector<Value> own(part.function.front().back().getOperands());
    returnClosure(part.function, ArrayRef(own).take_front(part.outputs.size()),
                  twin.function, ArrayRef(own).drop_front(part.outputs.size()));
  }
}

/// From the last part to the first, as each tells the earlier ones their
/// results.
void PartWriter::outline() {
  PlannedSizes sizes(cast<ModuleOp>(symbols.getOp()));
  for (Value result : cell.getBody().back().getOperands())
    if (result.getDefiningOp())
      parts[getPart(result)].outputs.insert(result);
  for (int64_t number : llvm::reverse(llvm::seq(2 * stages)))
    outline(number, sizes);
}

/// Returns the step's value for each result of the joined function.
SmallVector<Value> PartWriter::call(const MicroBatch &micro) {
  IRMapping values;
  values.map(cell.getBody().getArguments(), micro.getOperands());
  auto lookUp = [&](Value value) { return values.lookup(value); };
  SmallVector<Value> closures(stages);
  for (auto [number, part] : llvm::enumerate(parts)) {
    if (!part.function)
      continue;
    int64_t stage = std::min<int64_t>(number, getTwin(number));
    bool isForward = std::cmp_less(number, stages);
    Operation *old = isForward || !micro.apply
                         ? CallOp(micro.call).getOperation()
                         : ApplyOp(micro.apply);
    ImplicitLocOpBuilder builder(old->getLoc(), old);
    SmallVector<Value> operands = llvm::map_to_vector(part.inputs, lookUp);
    Operation *op =
        isForward ? CallOp::create(builder, part.function.getResultTypes(),
                                   SymbolRefAttr::get(part.function), operands)
                        .getOperation()
                  : ApplyOp::create(builder, closures[stage], operands);
    op->setDiscardableAttr(marks::micro, micro.call->getAttr(marks::micro));
    op->setDiscardableAttr(marks::stage, builder.getI64IntegerAttr(stage));
    values.map(part.outputs, op->getResults());
    if (op->getNumResults() > part.outputs.size())
      closures[stage] = op->getResults().back();
  }
  return llvm::map_to_vector(cell.getBody().back().getOperands(), lookUp);
}

static Value addUp(Operation *before, ArrayRef<Value> addends) {
  ImplicitLocOpBuilder builder(before->getLoc(), before);
  return addends.size() == 1
             ? addends.front()
             : AddNOp::create(builder, addends.front().getType(), addends);
}

void PartWriter::call() {
  auto each = llvm::map_to_vector<0>(
      cell.microBatches, [&](const MicroBatch &micro) { return call(micro); });
  // The next micro-batch may read these, so they change in one go.
  IRMapping replaced;
  unsigned first = 0;
  for (auto [number, count] : llvm::enumerate(addendCounts)) {
    auto olds = llvm::map_to_vector(cell.microBatches, [&](MicroBatch &micro) {
      return micro.results[number];
    });
    auto getOnlyUser = [](Value old) {
      return old.hasOneUse() ? *old.user_begin() : nullptr;
    };
    auto total = dyn_cast_or_null<AddNOp>(getOnlyUser(olds.front()));
    if (count > 1 && total &&
        llvm::all_equal(llvm::map_to_vector(olds, getOnlyUser))) {
      SmallVector<Value> addends(total->getOperands());
      llvm::erase_if(addends,
                     [&](Value x) { return llvm::is_contained(olds, x); });
      for (unsigned place : llvm::seq(first, first + count))
        addends.push_back(
            addUp(total, llvm::map_to_vector(each, [&](ArrayRef<Value> own) {
                    return own[place];
                  })));
      total->setOperands(addends);
    } else {
      for (auto [old, own] : llvm::zip_equal(olds, each))
        replaced.map(
            old, addUp(old.getDefiningOp(), ArrayRef(own).slice(first, count)));
    }
    first += count;
  }
  for (auto [old, value] : replaced.getValueMap()) {
    Value last = value;
    // A cell may return an argument, which an earlier call has given.
    while (replaced.contains(last))
      last = replaced.lookup(last);
    Value(old).replaceAllUsesWith(last);
  }
  for (MicroBatch &micro : llvm::reverse(cell.microBatches)) {
    if (micro.apply)
      micro.apply.erase();
    micro.call.erase();
  }
}

void pipeline::callStages(JoinedCell &cell, const StageFlow &flow,
                          Assignment assignment, SymbolTable &symbols) {
  PartWriter writer(cell, assignment.last + 1, symbols);
  writer.separateSums(flow, assignment);
  flow.findCopies(assignment);
  writer.makeCopies(flow, assignment);
  writer.outline();
  writer.call();
  symbols.erase(cell.function);
}
