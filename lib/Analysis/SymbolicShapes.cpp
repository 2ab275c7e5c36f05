// The shape of each tensor of a function, in terms of the sizes that come in.

#include "graph/Analysis/SymbolicShapes.h"

#include "Rules/Families.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Sizes.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

static bool isDynamic(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

bool graph::hasRunTimeShapes(Operation *op) {
  if (llvm::any_of(op->getOperandTypes(), isDynamic) ||
      llvm::any_of(op->getResultTypes(), isDynamic))
    return true;
  auto dependence = dyn_cast<ShapeDependenceOpInterface>(op);
  return dependence &&
         llvm::any_of(op->getOpOperands(), [&](OpOperand &operand) {
           return dependence.shapeNeedsValueOf(operand.getOperandNumber()) &&
                  !matchSizes(operand.get());
         });
}

SymbolicShapes::SymbolicShapes(ArrayRef<Operation *> ops) {
  if (llvm::any_of(ops, hasRunTimeShapes))
    for (Operation *op : ops)
      infer(op);
}

Size SymbolicShapes::getOwnSize(Value tensor, int64_t dim) {
  int64_t size = getTensorType(tensor).getDimSize(dim);
  if (ShapedType::isStatic(size))
    return context.get(size);
  return context.get(Atom{.kind = Atom::Dimension,
                          .source = tensor,
                          .index = dim,
                          .isNonNegative = true});
}

void SymbolicShapes::nameArguments(Block &entry) {
  auto function = dyn_cast_or_null<FunctionOpInterface>(entry.getParentOp());
  if (!function || !entry.isEntryBlock())
    return;
  DenseMap<Attribute, Size> named;
  for (BlockArgument argument : entry.getArguments()) {
    auto names = function.getArgAttrOfType<ArrayAttr>(argument.getArgNumber(),
                                                      marks::dims);
    if (!names)
      continue;
    SymbolicShape &shape = shapes[argument];
    for (auto [dim, name] : llvm::enumerate(names.getAsRange<StringAttr>())) {
      Size own = getOwnSize(argument, dim);
      shape.push_back(name.empty() || own.getConstant()
                          ? own
                          : named.try_emplace(name, own).first->second);
    }
  }
}

SymbolicShape SymbolicShapes::getShape(Value tensor) {
  if (isDynamic(tensor.getType())) {
    if (auto argument = dyn_cast<BlockArgument>(tensor);
        argument && namedBlocks.insert(argument.getOwner()).second)
      nameArguments(*argument.getOwner());
    if (auto known = shapes.find(tensor); known != shapes.end())
      return known->second;
  }
  return llvm::map_to_vector<4>(
      llvm::seq(getTensorType(tensor).getRank()),
      [&](int64_t dim) { return getOwnSize(tensor, dim); });
}

SymbolicShape SymbolicShapes::getElements(Value list) {
  if (auto known = elements.find(list); known != elements.end())
    return known->second;
  if (auto constant = matchSizes(list))
    return llvm::map_to_vector<4>(
        *constant, [&](int64_t number) { return context.get(number); });
  return llvm::map_to_vector<4>(
      llvm::seq(getTensorType(list).getNumElements()), [&](int64_t index) {
        return context.get(
            Atom{.kind = Atom::Element, .source = list, .index = index});
      });
}

/// Python's `slice(begin, end, step).indices(extent)`.
static SymbolicRange getRange(Size begin, Size end, Size step, Size extent) {
  SizeContext &context = extent.getContext();
  // No tensor is this long; such a position means the end.
  constexpr int64_t far = int64_t(1) << 41;
  Size zero = context.get(0), one = context.get(1);
  Size first = ifNegative(step, zero - 1, zero), last = first + extent;
  auto clamp = [&](Size position) {
    if (std::optional<int64_t> known = position.getConstant();
        known && (*known > far || *known < -far))
      return *known > 0 ? last : first;
    if (position == 0 && first == 0)
      return zero;
    return ifNegative(position, max(position + extent, first),
                      min(position, last));
  };
  Size start = clamp(begin), stop = clamp(end);
  if (start == 0 && stop == extent && step == 1)
    return {start, step, extent};
  Size distance = max(ifNegative(step, start - stop, stop - start), zero);
  Size stride = ifNegative(step, max(step, context.get(-far)) * -1,
                           min(step, context.get(far)));
  return {start, step, floorDiv(distance - one, stride) + one};
}

SmallVector<SymbolicRange> SymbolicShapes::getRanges(Operation *op) {
  auto slice = cast<StridedSliceOp>(op);
  SymbolicShape begin = getElements(slice.getBegin()),
                end = getElements(slice.getEnd()),
                strides = getElements(slice.getStrides());
  SmallVector<SymbolicRange> ranges;
  for (auto [i, extent] : llvm::enumerate(getShape(slice.getX())))
    ranges.push_back(
        i < begin.size()
            ? getRange(begin[i], end[i], strides[i], extent)
            : SymbolicRange{context.get(0), context.get(1), extent});
  return ranges;
}

/// Follows the arithmetic by which programs make lists of sizes, so that such a
/// list need not be computed before the shapes that depend on it.
std::optional<SymbolicShape> SymbolicShapes::evaluate(Operation *op) {
  if (auto shape = dyn_cast<ShapeOp>(op))
    return getShape(shape.getX());
  if (auto depend = dyn_cast<DependOp>(op))
    return getElements(depend.getValue());
  if (op->getNumOperands() == 0 || !llvm::all_of(op->getOperands(), isSizeList))
    return std::nullopt;
  SymbolicShape x = getElements(op->getOperand(0)),
                y = getElements(op->getOperands().back());
  int64_t count = getTensorType(op->getResult(0)).getNumElements();
  auto each = [&](auto compute) -> std::optional<SymbolicShape> {
    SymbolicShape result;
    for (int64_t i = 0; i < count; ++i) {
      std::optional<Size> element = compute(i);
      if (!element)
        return std::nullopt;
      result.push_back(*element);
    }
    return result;
  };
  auto pairwise = [&](auto combine) {
    return each(
        [&](int64_t i) { return combine(x[i % x.size()], y[i % y.size()]); });
  };
  auto at = [&](std::optional<int64_t> i) -> std::optional<Size> {
    return i && *i >= 0 && *i < std::ssize(x) ? std::optional(x[*i])
                                              : std::nullopt;
  };
  return llvm::TypeSwitch<Operation *, std::optional<SymbolicShape>>(op)
      .Case([&](AddOp) { return pairwise(std::plus<>()); })
      .Case([&](SubOp) { return pairwise(std::minus<>()); })
      .Case([&](MulOp) { return pairwise(std::multiplies<>()); })
      .Case([&](MaximumOp) {
        return pairwise([](Size a, Size b) { return max(a, b); });
      })
      .Case([&](MinimumOp) {
        return pairwise([](Size a, Size b) { return min(a, b); });
      })
      .Case(
          [&](NegOp) { return pairwise([](Size a, Size) { return a * -1; }); })
      .Case([&](DivOp) {
        return pairwise([](Size a, Size b) -> std::optional<Size> {
          if (!b.isNonNegative())
            return std::nullopt;
          Size quotient =
              ifNegative(a, floorDiv(a * -1, b) * -1, floorDiv(a, b));
          return ifNegative(b - 1, a * 0, quotient);
        });
      })
      .Case<ReshapeOp, BroadcastToOp>([&](auto) {
        return each([&](int64_t i) { return at(x.size() == 1 ? 0 : i); });
      })
      .Case([&](ConcatOp) {
        for (Value next : op->getOperands().drop_front())
          x.append(getElements(next));
        return x;
      })
      .Case([&](GatherOp) {
        return each([&](int64_t i) {
          return at(ifNegative(y[i], y[i] + x.size(), y[i]).getConstant());
        });
      })
      .Case([&](StridedSliceOp) {
        SmallVector<SymbolicRange> ranges = getRanges(op);
        return each([&](int64_t i) {
          return ranges.empty()
                     ? at(0)
                     : at((ranges[0].start + ranges[0].step * i).getConstant());
        });
      })
      .Default(std::nullopt);
}

SmallVector<Requirement, 0> SymbolicShapes::infer(Operation *op) {
  SmallVector<Requirement, 0> requirements;
  if (op->getNumResults() == 1 && isSizeList(op->getResult(0)))
    if (std::optional<SymbolicShape> known = evaluate(op))
      elements[op->getResult(0)] = *known;
  auto rule =
      hasRunTimeShapes(op) ? findRule<ShapeRuleOpInterface>(op) : nullptr;
  if (!rule)
    return requirements;

  ShapeRules rules(*this, requirements);
  for (auto [result, shape] :
       llvm::zip(op->getResults(), rule.inferShapes(rules))) {
    RankedTensorType type = getTensorType(result);
    SymbolicType inferred{shape, type.getElementType()}, declared = inferred;
    for (auto [size, number] : llvm::zip_equal(declared.shape, type.getShape()))
      if (ShapedType::isStatic(number))
        size = context.get(number);
    rules.requireSame(inferred, declared,
                      "gives another type than it declares");
    if (auto sum = dyn_cast<AccumulatingOpInterface>(op); sum && sum.getAcc())
      rules.requireSame(rules.getType(sum.getAcc()), declared,
                        "has an accumulator unlike its result");
    if (!type.hasStaticShape())
      shapes[result] = std::move(declared.shape);
  }
  return requirements;
}

bool SymbolicShapes::areEqual(Value a, Value b) {
  return a.getType() == b.getType() &&
         (!isDynamic(a.getType()) || getShape(a) == getShape(b));
}

void SymbolicShapes::notifyCreated(Value tensor, Value sameShape) {
  if (!isDynamic(tensor.getType()))
    return;
  SymbolicShape shape = getShape(sameShape);
  shapes[tensor] = std::move(shape);
}
