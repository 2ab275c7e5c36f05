// Which op or parameter is behind each value.

#include "ValueOrigins.h"

using namespace mlir;
using namespace mlir::graph;

/// The most values in one list of an origin.
constexpr size_t maxListed = 16;
/// How far tuples and closures are followed out of one result of a call.
constexpr int maxDepth = 8, maxParts = 4096;

using ValueSet = llvm::SmallSetVector<Value, maxListed>;

static Origin getComputed(Value root, Type type) {
  Origin origin;
  origin.root = root;
  origin.type = type;
  return origin;
}

Origin ValueOrigins::lookup(Value value) const {
  const Origin *known = origins.lookup(value);
  return known ? *known : getComputed(value, value.getType());
}

ArrayRef<Origin> ValueOrigins::lookupAll(ValueRange values) {
  SmallVector<Origin, 4> list;
  for (Value value : values)
    list.push_back(lookup(value));
  return ArrayRef(list).copy(allocator);
}

ArrayRef<Value> ValueOrigins::keep(ArrayRef<Value> values) {
  return values.empty() ? ArrayRef<Value>() : values.copy(allocator);
}

/// `self` is the value described, which follows all that the origin does.
Origin ValueOrigins::follow(Origin origin, ArrayRef<Value> after, Value self) {
  if (after.empty())
    return origin;
  ValueSet all(llvm::from_range, origin.after);
  all.insert_range(after);
  origin.after =
      keep(all.size() > maxListed ? ArrayRef(self) : all.getArrayRef());
  return origin;
}

Origin ValueOrigins::getElement(const Origin &tuple, unsigned index,
                                Value self) {
  if (tuple.kind == Origin::Aggregate)
    return follow(tuple.parts[index], tuple.after, self);
  Origin element =
      getComputed(tuple.root, cast<TupleType>(tuple.type).getType(index));
  element.whole = new (allocator) Origin(tuple);
  element.index = index;
  element.after = tuple.after;
  return element;
}

Origin ValueOrigins::translate(const Origin &inner, CallSite &site, int depth) {
  Origin outer = getComputed(site.result, inner.type);
  if (depth > maxDepth || std::ssize(inner.parts) >= site.budget)
    return outer;
  if (inner.kind == Origin::Aggregate) {
    site.budget -= static_cast<int>(inner.parts.size());
    SmallVector<Origin, 4> parts;
    for (const Origin &part : inner.parts)
      parts.push_back(translate(part, site, depth + 1));
    outer.kind = Origin::Aggregate;
    outer.parts = ArrayRef(parts).copy(allocator);
    outer.target = inner.target;
  } else if (auto parameter = dyn_cast<BlockArgument>(inner.root); !parameter) {
    return outer;
  } else if (inner.whole) {
    outer = getElement(translate(*inner.whole, site, depth + 1), inner.index,
                       site.result);
  } else if (size_t number = parameter.getArgNumber();
             number < site.captures.size()) {
    outer = site.captures[number];
  } else {
    outer = lookup(site.arguments[number - site.captures.size()]);
  }
  return inner.after.empty() ? outer : follow(outer, site.result, site.result);
}

void ValueOrigins::visitCall(CallOpInterface call) {
  Origin closure;
  if (auto apply = dyn_cast<ApplyOp>(*call))
    closure = lookup(apply.getClosure());
  else
    closure.target = functions.getCallee(call);
  auto results = returned.find(closure.target);
  if (results == returned.end() ||
      !llvm::equal(closure.target.getResultTypes(), call->getResultTypes()) ||
      closure.target.getNumArguments() !=
          closure.parts.size() + call.getArgOperands().size())
    return;
  for (auto [result, inner] : llvm::zip(call->getResults(), results->second)) {
    CallSite site{result, closure.parts, call.getArgOperands(), maxParts};
    origins[result] = new (allocator)
        Origin(follow(translate(inner, site, 0), closure.after, result));
  }
}

void ValueOrigins::visitDepend(DependOp depend) {
  SmallVector<Value> after;
  for (Value earlier : depend.getAfter()) {
    Origin origin = lookup(earlier);
    bool isPlain = origin.kind == Origin::Computed && origin.after.empty();
    after.push_back(isPlain ? origin.root : earlier);
  }
  Origin later = follow(lookup(depend.getValue()), after, depend);
  origins[depend] = new (allocator) Origin(later);
}

void ValueOrigins::visitArithmetic(Operation *op) {
  ValueSet measured, after;
  bool readsSizes = false;
  for (Value operand : op->getOperands()) {
    Origin origin = lookup(operand);
    if (origin.kind == Origin::Computed)
      return;
    readsSizes |= origin.kind == Origin::Sizes;
    measured.insert_range(origin.measured);
    after.insert_range(origin.after);
  }
  if (!readsSizes || measured.size() > maxListed)
    return;
  Value result = op->getResult(0);
  Origin list = getComputed(result, result.getType());
  list.kind = Origin::Sizes;
  list.measured = keep(measured.getArrayRef());
  origins[result] =
      new (allocator) Origin(follow(list, after.getArrayRef(), result));
}

void ValueOrigins::visit(Operation *op) {
  if (auto call = dyn_cast<CallOpInterface>(op))
    return visitCall(call);
  if (auto depend = dyn_cast<DependOp>(op))
    return visitDepend(depend);
  if (isSizeArithmetic(op))
    return visitArithmetic(op);
  if (op->getNumResults() != 1)
    return;

  Value result = op->getResult(0);
  Origin origin = getComputed(result, result.getType());
  if (auto item = dyn_cast<TupleGetItemOp>(op)) {
    origin = getElement(lookup(item.getTuple()), item.getIndex(), result);
  } else if (op->hasTrait<Bundling>()) {
    origin.kind = Origin::Aggregate;
    origin.parts = lookupAll(op->getOperands());
    if (auto partial = dyn_cast<PartialOp>(op))
      origin.target = functions.lookup(partial.getCalleeAttr());
  } else if (auto shape = dyn_cast<ShapeOp>(op)) {
    origin.kind = Origin::Sizes;
    if (dynamicTypes.contains(shape.getX().getType()))
      origin.measured = keep(lookup(shape.getX()).root);
  } else if (op->hasTrait<OpTrait::ConstantLike>()) {
    origin.kind = Origin::Constant;
  } else {
    return;
  }
  origins[result] = new (allocator) Origin(origin);
}

void ValueOrigins::analyze(FunctionOpInterface function,
                           ArrayRef<Operation *> ops) {
  origins.shrink_and_clear();
  for (Operation *op : ops)
    visit(op);
  if (Operation *end = getOnlyReturn(function); end && !ops.empty())
    returned[function] = lookupAll(end->getOperands());
}
