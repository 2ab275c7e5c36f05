// Evaluates the symbolic shapes of each function at the planned sizes.

#include "graph/Analysis/PlannedSizes.h"

#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/Callees.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Analysis/SymbolicShapes.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Planning.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t largestPlannedSize = int64_t(1) << 40;

static int64_t multiplyPlanned(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * b);
}

static PlannedShape withOnes(ArrayRef<int64_t> declared) {
  return llvm::map_to_vector<4>(declared, [](int64_t size) {
    return ShapedType::isStatic(size) ? size : 1;
  });
}

/// The planned sizes of the dynamic dimensions.
static PlannedShape listDynamicSizes(ArrayRef<int64_t> declared,
                                     ArrayRef<int64_t> planned) {
  PlannedShape sizes;
  for (auto [own, size] : llvm::zip_equal(declared, planned))
    if (ShapedType::isDynamic(own))
      sizes.push_back(size);
  return sizes;
}

/// The last dynamic dimension takes all the `sizes` that are left.
static PlannedShape fillDynamicSizes(ArrayRef<int64_t> declared,
                                     ArrayRef<int64_t> sizes) {
  PlannedShape shape = withOnes(declared);
  int64_t *last = nullptr;
  for (auto [own, size] : llvm::zip_equal(declared, shape))
    if (ShapedType::isDynamic(own) && !sizes.empty())
      *(last = &size) = sizes.consume_front();
  while (last && !sizes.empty())
    *last = std::min<uint64_t>(
        llvm::SaturatingMultiply<uint64_t>(*last, sizes.consume_front()),
        largestPlannedSize);
  return shape;
}

PlannedShape graph::guessShape(ArrayRef<int64_t> declared,
                               ArrayRef<ShapePair> operands, bool selects) {
  PlannedShape largest = withOnes(declared);
  auto countElements = [](ArrayRef<int64_t> shape) {
    return llvm::product_of(shape, 1.0);
  };
  for (const auto &[own, planned] : operands) {
    if (!selects && own == declared)
      return planned;
    PlannedShape shape = fillDynamicSizes(
        declared, selects ? planned : listDynamicSizes(own, planned));
    if (countElements(shape) > countElements(largest))
      largest = shape;
  }
  return largest;
}

namespace {

/// A tensor's shape if that is dynamic, or the elements of a list of sizes.
using Numbers = PlannedShape;
/// Numbers for a value, or for each element of a tuple. Empty ones are unknown.
using Fact = SmallVector<Numbers, 1>;

/// Returns whether `known` has grown.
bool joinFacts(Fact &known, const Fact &other) {
  Fact before = known;
  known.resize(std::max(known.size(), other.size()));
  for (auto [own, numbers] : llvm::zip(known, other))
    if (own.empty())
      own = numbers;
    else
      for (auto [number, next] : llvm::zip(own, numbers))
        number = std::max(number, next);
  return known != before;
}

RankedTensorType getDynamicType(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.hasStaticShape() ? type : nullptr;
}

} // namespace

class PlannedSizes::Planner {
public:
  explicit Planner(ModuleOp module) : callees(module) {}

  void run(DenseMap<Value, Entry> &types);

private:
  /// Bound the time and the stack that a tangle of calls can take.
  static constexpr unsigned mostVisits = 16, deepestCall = 64;

  struct Function {
    std::vector<Operation *> ops;
    std::unique_ptr<SymbolicShapes> shapes;
    SmallVector<Fact> arguments, results;
    DenseMap<unsigned, int64_t> atoms;
    unsigned visits = 0;
    bool isStale = true, isActive = false;
  };

  Function *find(Operation *function);
  void pass(Function &callee, unsigned first, ValueRange values);
  void visit(Function &function, Block &entry);
  void visit(Function &function, Operation *op);
  void visitCall(CallOpInterface call);
  void visitRegions(Function &function, Operation *op);
  void settle(Function &function, Value value, Fact given);
  Fact guess(Value result);
  int64_t evaluate(Function &function, Size size);
  int64_t evaluate(Function &function, const Atom &atom);

  Callees callees;
  DenseMap<Operation *, std::unique_ptr<Function>> functions;
  DenseMap<Value, Fact> facts;
  unsigned depth = 0;
};

PlannedSizes::Planner::Function *
PlannedSizes::Planner::find(Operation *function) {
  auto found = functions.find(function);
  return found == functions.end() ? nullptr : found->second.get();
}

int64_t PlannedSizes::Planner::evaluate(Function &function, const Atom &atom) {
  if (atom.source) {
    auto found = facts.find(atom.source);
    bool isKnown = found != facts.end() && !found->second.empty() &&
                   atom.index < std::ssize(found->second.front());
    return isKnown ? found->second.front()[atom.index] : 1;
  }
  auto in = llvm::map_to_vector(
      atom.operands, [&](Size size) { return evaluate(function, size); });
  if (atom.kind == Atom::Quotient)
    return llvm::divideFloorSigned(in[0], std::max<int64_t>(in[1], 1));
  if (atom.kind == Atom::Choice)
    return in[0] < 0 ? in[1] : in[2];
  return *llvm::max_element(in);
}

int64_t PlannedSizes::Planner::evaluate(Function &function, Size size) {
  uint64_t sum = 0;
  for (const auto &[atoms, coefficient] : size.getTerms()) {
    int64_t product = coefficient;
    for (unsigned number : atoms) {
      if (!function.atoms.contains(number)) {
        int64_t value = evaluate(function, size.getContext().getAtom(number));
        function.atoms[number] = value;
      }
      product = multiplyPlanned(product, function.atoms.at(number));
    }
    sum += product;
  }
  return static_cast<int64_t>(sum);
}

/// `given` counts only for the sizes that no rule explains.
void PlannedSizes::Planner::settle(Function &function, Value value,
                                   Fact given) {
  bool isDynamic = getDynamicType(value) != nullptr;
  if (!isDynamic && !isSizeList(value) && !isa<TupleType>(value.getType()))
    return;
  facts[value] = std::move(given);
  if (isa<TupleType>(value.getType()))
    return;
  Numbers numbers;
  for (Size size : isDynamic ? function.shapes->getShape(value)
                             : function.shapes->getElements(value)) {
    int64_t number = evaluate(function, size);
    numbers.push_back(isDynamic
                          ? std::clamp<int64_t>(number, 0, largestPlannedSize)
                          : number);
  }
  facts[value] = {numbers};
}

Fact PlannedSizes::Planner::guess(Value result) {
  Operation *op = result.getDefiningOp();
  SmallVector<ShapePair> operands;
  for (Value operand : op->getOperands())
    if (auto type = dyn_cast<RankedTensorType>(operand.getType())) {
      Fact fact = type.hasStaticShape() ? Fact() : facts.lookup(operand);
      operands.emplace_back(type.getShape(), fact.empty()
                                                 ? withOnes(type.getShape())
                                                 : fact.front());
    }
  return {guessShape(getDynamicType(result).getShape(), operands,
                     op->hasTrait<ShapeAfterLaunch>())};
}

void PlannedSizes::Planner::pass(Function &callee, unsigned first,
                                 ValueRange values) {
  for (auto [known, value] :
       llvm::zip(MutableArrayRef(callee.arguments).drop_front(first), values)) {
    Fact fact = facts.lookup(value);
    callee.isStale |= joinFacts(known, fact);
  }
}

void PlannedSizes::Planner::visitCall(CallOpInterface call) {
  SmallVector<Fact> results(call->getNumResults());
  for (Operation *target : callees.lookup(call)) {
    Function *callee = find(target);
    if (!callee)
      continue;
    // The captures of a closure come first.
    ValueRange values = call.getArgOperands();
    pass(*callee, callee->arguments.size() - values.size(), values);
    visit(*callee, cast<FunctionOpInterface>(target).front());
    for (auto [known, fact] : llvm::zip(results, callee->results))
      joinFacts(known, fact);
  }
  for (auto [result, fact] : llvm::zip_equal(call->getResults(), results))
    facts[result] = std::move(fact);
}

void PlannedSizes::Planner::visitRegions(Function &function, Operation *op) {
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    for (auto [argument, init] :
         llvm::zip(loop.getRegionIterArgs(), loop.getInits()))
      settle(function, argument, facts.lookup(init));
  SmallVector<Fact> results(op->getNumResults());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      for (Operation &inner : block)
        visit(function, &inner);
      if (block.mightHaveTerminator() &&
          llvm::equal(block.back().getOperandTypes(), op->getResultTypes()))
        for (auto [known, value] :
             llvm::zip_equal(results, block.back().getOperands()))
          joinFacts(known, facts.lookup(value));
    }
  for (auto [result, fact] : llvm::zip_equal(op->getResults(), results))
    facts[result] = std::move(fact);
}

void PlannedSizes::Planner::visit(Function &function, Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    visitCall(call);
  } else if (isa<RegionBranchOpInterface>(op)) {
    visitRegions(function, op);
  } else if (auto partial = dyn_cast<PartialOp>(op)) {
    if (Function *callee = find(callees.lookupTarget(partial)))
      pass(*callee, 0, partial.getCaptures());
  } else if (isa<MakeTupleOp>(op)) {
    Fact elements;
    for (Value element : op->getOperands()) {
      Fact fact = facts.lookup(element);
      elements.push_back(fact.empty() || isa<TupleType>(element.getType())
                             ? Numbers()
                             : fact.front());
    }
    facts[op->getResult(0)] = std::move(elements);
  } else if (auto item = dyn_cast<TupleGetItemOp>(op)) {
    auto tuple = facts.find(item.getTuple());
    Fact fact;
    if (tuple != facts.end() && item.getIndex() < tuple->second.size())
      fact.push_back(tuple->second[item.getIndex()]);
    facts[item] = std::move(fact);
  } else if (op->hasTrait<Forwarding>()) {
    Fact fact = facts.lookup(op->getOperand(0));
    facts[op->getResult(0)] = std::move(fact);
  } else {
    for (Value result : op->getResults())
      if (getDynamicType(result)) {
        Fact fact = guess(result);
        facts[result] = std::move(fact);
      }
  }
  for (Value result : op->getResults())
    settle(function, result, facts.lookup(result));
}

void PlannedSizes::Planner::visit(Function &function, Block &entry) {
  if (!function.isStale || function.isActive || depth == deepestCall ||
      function.visits == mostVisits)
    return;
  function.isStale = false;
  function.isActive = true;
  ++function.visits;
  ++depth;
  if (!function.shapes) {
    function.shapes = std::make_unique<SymbolicShapes>();
    for (Operation *op : function.ops)
      function.shapes->infer(op);
  }

  // Of the dimensions that share a name, any one may have the mark.
  function.atoms.clear();
  for (auto [argument, fact] :
       llvm::zip_equal(entry.getArguments(), function.arguments))
    if (getDynamicType(argument) && !fact.empty())
      for (auto [size, number] :
           llvm::zip(function.shapes->getShape(argument), fact.front()))
        if (!size.getConstant()) {
          int64_t &known = function.atoms[size.getTerms().begin()->first[0]];
          known = std::max(known, number);
        }
  for (auto [argument, fact] :
       llvm::zip_equal(entry.getArguments(), function.arguments))
    settle(function, argument, fact);
  for (Operation &op : entry)
    visit(function, &op);
  if (entry.mightHaveTerminator())
    for (auto [known, value] :
         llvm::zip(function.results, entry.back().getOperands()))
      joinFacts(known, facts.lookup(value));
  --depth;
  function.isActive = false;
}

void PlannedSizes::Planner::run(DenseMap<Value, Entry> &types) {
  for (FunctionOpInterface op : callees.getBottomUp()) {
    std::optional<std::vector<Operation *>> ops = listInProgramOrder(op);
    if (!ops || !op.getFunctionBody().hasOneBlock())
      continue;
    Function &function = *(functions[op] = std::make_unique<Function>());
    function.ops = std::move(*ops);
    function.results.resize(op.getNumResults());
    for (unsigned number : llvm::seq(op.getNumArguments())) {
      Fact &fact = function.arguments.emplace_back();
      if (DenseI64ArrayAttr mark = getPlannedMark(op, number);
          mark && getDynamicType(op.getArgument(number)))
        fact.emplace_back(mark.asArrayRef());
    }
  }
  for (FunctionOpInterface op : llvm::reverse(callees.getBottomUp()))
    if (Function *function = find(op))
      visit(*function, op.front());
  for (const auto &[value, fact] : facts)
    if (RankedTensorType type = getDynamicType(value))
      types[value] = {type, value.getLoc(), type.clone(fact.front())};
}

PlannedSizes::PlannedSizes(ModuleOp module) {
  auto hasMark = [](FunctionOpInterface function) {
    return llvm::any_of(llvm::seq(function.getNumArguments()),
                        [&](unsigned number) {
                          return getPlannedMark(function, number) != nullptr;
                        });
  };
  if (llvm::any_of(module.getOps<FunctionOpInterface>(), hasMark))
    Planner(module).run(types);
}

Type PlannedSizes::getType(Value value) const {
  constexpr unsigned mostSteps = 8;
  RankedTensorType type = getDynamicType(value);
  if (!type)
    return value.getType();
  Value source = value;
  for (unsigned step = 0; step < mostSteps && !empty(); ++step) {
    auto found = types.find(source);
    if (found != types.end() && found->second.location == source.getLoc() &&
        found->second.declared == source.getType())
      return type.clone(fillDynamicSizes(
          type.getShape(), listDynamicSizes(getTensorType(source).getShape(),
                                            found->second.planned.getShape())));
    Operation *op = source.getDefiningOp();
    if (!op)
      break;
    auto operand = llvm::find_if(op->getOperands(), getDynamicType);
    if (operand == op->operand_end())
      break;
    source = *operand;
  }
  return type.clone(withOnes(type.getShape()));
}

int64_t PlannedSizes::countBytes(Value value) const {
  return graph::countBytes(empty() ? value.getType() : getType(value));
}
