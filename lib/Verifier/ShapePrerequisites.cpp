// What must be known before a kernel's shapes can be inferred.

#include "ShapePrerequisites.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

/// Each walk may take this many steps before it draws on the spare ones.
constexpr size_t ownSteps = 256;

/// A closure that cannot be opened leaves the need at its application.
void PrerequisiteFinder::stop(const Item &item) {
  Value source = item.frame ? item.frame->outermost : item.value;
  for (const Access *access = item.access; access; access = access->next)
    if (isa<ApplyOp>(access->result.getOwner()))
      source = access->frame ? access->frame->outermost : access->result;
  needs.push_back({source, item.isValue});
}

void PrerequisiteFinder::stepOut(Item item, BlockArgument parameter) {
  const Frame *frame = item.frame;
  if (!frame)
    return stop(item);
  size_t number = parameter.getArgNumber(), captured = frame->captures.size();
  bool isCapture = number < captured;
  item.value =
      isCapture ? frame->captures[number] : frame->arguments[number - captured];
  item.frame = isCapture ? frame->capturer : frame->caller;
  pending.push_back(item);
}

bool PrerequisiteFinder::stepInto(Item item, OpResult result, Operation *namer,
                                  SymbolRefAttr callee, const Frame &frame) {
  auto function =
      symbols.lookupNearestSymbolFrom<FunctionOpInterface>(namer, callee);
  if (!function || !function.getFunctionBody().hasOneBlock() ||
      function.getNumArguments() !=
          frame.captures.size() + frame.arguments.size() ||
      function.front().empty())
    return false;
  Operation &end = function.front().back();
  if (!end.hasTrait<OpTrait::ReturnLike>() ||
      !llvm::equal(end.getOperandTypes(), result.getOwner()->getResultTypes()))
    return false;
  Frame &entered = frames.emplace_back(frame);
  entered.outermost = frame.caller ? frame.caller->outermost : result;
  item.value = end.getOperand(result.getResultNumber());
  item.frame = &entered;
  pending.push_back(item);
  return true;
}

void PrerequisiteFinder::step(Item item) {
  if (!item.isValue && !item.access &&
      !dynamicTypes.contains(item.value.getType()))
    return;
  if (auto parameter = dyn_cast<BlockArgument>(item.value))
    return stepOut(item, parameter);

  auto result = cast<OpResult>(item.value);
  Operation *op = result.getOwner();
  const Access *access = item.access;
  auto visit = [&](Value value, const Access *remaining) {
    pending.push_back({value, item.frame, remaining, item.isValue});
  };
  if (auto depend = dyn_cast<DependOp>(op)) {
    for (Value earlier : depend.getAfter())
      if (item.isValue && !earlier.getDefiningOp<InitOp>())
        visit(earlier, nullptr);
    return visit(depend.getValue(), access);
  }
  if (isa<TupleGetItemOp, ApplyOp>(op))
    return visit(op->getOperand(0),
                 &accesses.emplace_back(Access{result, item.frame, access}));
  if (isa<MakeTupleOp>(op) && access) {
    auto element = cast<TupleGetItemOp>(access->result.getOwner());
    return visit(op->getOperand(element.getIndex()), access->next);
  }
  if (auto partial = dyn_cast<PartialOp>(op); partial && access) {
    auto apply = cast<ApplyOp>(access->result.getOwner());
    if (stepInto({{}, {}, access->next, item.isValue}, access->result, op,
                 partial.getCalleeAttr(),
                 {{},
                  apply.getArgOperands(),
                  access->frame,
                  partial.getCaptures(),
                  item.frame}))
      return;
    return stop(item);
  }
  if (op->hasTrait<Bundling>() || isSizeArithmetic(op)) {
    for (Value operand : op->getOperands())
      visit(operand, nullptr);
    return;
  }
  if (auto shape = dyn_cast<ShapeOp>(op))
    return pending.push_back({shape.getX(), item.frame, nullptr, false});
  if (auto call = dyn_cast<CallOpInterface>(op))
    if (auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
        callee && stepInto(item, result, op, callee,
                           {{}, call.getArgOperands(), item.frame, {}, {}}))
      return;
  if (!op->hasTrait<OpTrait::ConstantLike>())
    stop(item);
}

SmallVector<ShapePrerequisite> PrerequisiteFinder::find(Value operand,
                                                        bool isValue) {
  frames.clear();
  accesses.clear();
  pending.assign({{operand, nullptr, nullptr, isValue}});
  llvm::SmallDenseSet<std::tuple<Value, const Frame *, unsigned>> seen;
  for (size_t steps = 0; !pending.empty(); ++steps) {
    if (steps >= ownSteps && spareSteps == 0) {
      isCutShort = true;
      break;
    }
    spareSteps -= steps >= ownSteps;
    Item item = pending.pop_back_val();
    if (item.access ||
        seen.insert({item.value, item.frame, item.isValue}).second)
      step(item);
  }
  return std::exchange(needs, {});
}
