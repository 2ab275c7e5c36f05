// Builds one micro-batch's share of a step that was written for the whole
// batch.
//
// Numbers stay the whole batch's, and only shapes shrink. A value that does not
// depend on the rows, such as zeros or the loss's slope, may still meet them;
// it is then made again at the micro-batch's size, or else cut from the whole.

#include "PartBuilder.h"

#include "FreeRows.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Sizes.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

#include <map>

using namespace mlir;
using namespace mlir::graph;

namespace {

class PartBuilder {
public:
  PartBuilder(BatchFlow &flow, int64_t rows)
      : flow(flow), step(flow.step), rows(rows),
        part{createPrivateFunction(step.function.getLoc(), "cell")},
        builder(ImplicitLocOpBuilder::atBlockEnd(step.function.getLoc(),
                                                 &part.function->front())),
        counts(builder) {}

  Part build(ArrayRef<PartOutput> outputs);

private:
  Value getInput(PartInput input);
  Count countSkipped(Count here);
  Count getRows();
  Count getWholeRows();
  Count shrink(Count whole);
  RankedTensorType getCutType(Value value, BatchAxis axis);

  Value getOwn(Value value);
  Value getWhole(Value value);
  Value getCut(Value value, BatchAxis axis, int depth);
  Value remake(OpResult value, BatchAxis axis, int depth);
  Value drawRows(RandomUniformOp op, BatchAxis axis);
  Value getCutSizes(Value list, Value tensor, BatchAxis axis);
  Value getLocalList(Value list);
  Operation *cloneSplit(Operation *op, const OpAxes &axes, int depth);
  void cloneShape(ShapeOp op);
  void clone(Operation *op);
  SmallVector<Operation *> findOps(ArrayRef<PartOutput> outputs);
  void finish(ValueRange results);

  using Key = std::tuple<int, const void *, int64_t, int64_t>;
  static Key getKey(PartInput input) {
    return {input.kind, input.value.getAsOpaquePointer(), input.axis.dim,
            input.axis.outer};
  }

  BatchFlow &flow;
  TrainingStep &step;
  int64_t rows;
  Part part;
  ImplicitLocOpBuilder builder;
  CountBuilder counts;
  /// Each value as its role says: its rows, its addend, or all of it.
  DenseMap<Value, Value> own;
  DenseMap<Value, Value> localLists;
  std::map<Key, Value> inputs, cuts;
};

} // namespace

Value PartBuilder::getInput(PartInput input) {
  Value &argument = inputs[getKey(input)];
  if (argument)
    return argument;
  Type type = RankedTensorType::get(1, builder.getI64Type());
  if (input.value)
    type = input.kind == PartInput::Rows ? getCutType(input.value, input.axis)
                                         : input.value.getType();
  part.inputs.push_back(input);
  return argument = addArgument(*part.function, type);
}

/// How many the earlier micro-batches have, of what this one has `here`.
Count PartBuilder::countSkipped(Count here) {
  Count perRow = counts.div(here, counts.max(getRows(), 1));
  return counts.mul(Count(getInput({PartInput::FirstRow})), perRow);
}

Count PartBuilder::getRows() {
  auto [argument, dim] = step.batch.front();
  return ShapedType::isStatic(rows) ? rows
                                    : counts.getSize(getOwn(argument), dim);
}

Count PartBuilder::getWholeRows() {
  auto [argument, dim] = step.batch.front();
  return ShapedType::isStatic(rows)
             ? flow.axes.getRows()
             : counts.getSize(getInput({PartInput::Shared, argument}), dim);
}

/// For a multiple of the batch's rows.
Count PartBuilder::shrink(Count whole) {
  Count each = counts.div(whole, counts.max(getWholeRows(), 1));
  return counts.mul(each, getRows());
}

RankedTensorType PartBuilder::getCutType(Value value, BatchAxis axis) {
  RankedTensorType type = getTensorType(value);
  SmallVector<int64_t> shape(type.getShape());
  if (!type.isDynamicDim(axis.dim))
    shape[axis.dim] = shape[axis.dim] / flow.axes.getRows() * rows;
  return type.clone(shape);
}

Value PartBuilder::getOwn(Value value) {
  Role role = flow.getRole(value);
  if (!role.isGiven)
    return own.at(value);
  return getInput(
      {role.kind == Role::Rows ? PartInput::Rows : PartInput::Shared, value,
       role.axis});
}

Value PartBuilder::getWhole(Value value) {
  return flow.getRole(value).kind == Role::Sum
             ? getInput({PartInput::Shared, value})
             : getOwn(value);
}

Value PartBuilder::getCut(Value value, BatchAxis axis, int depth) {
  Role role = flow.getRole(value);
  if (role.kind == Role::Rows)
    return getOwn(value);
  PartInput input{PartInput::Rows, value, axis};
  Value &cut = cuts[getKey(input)];
  if (!cut && !role.isGiven && role.kind != Role::Sum && depth < maxRemadeOps)
    cut = remake(cast<OpResult>(value), axis, depth + 1);
  // A step for one micro-batch has the right sizes already.
  if (!cut)
    cut = step.wholeRows ? getWhole(value) : getInput(input);
  return cut;
}

/// Each micro-batch draws the numbers that follow the last one's.
Value PartBuilder::drawRows(RandomUniformOp op, BatchAxis axis) {
  Value sizes = getCutSizes(op.getShape(), op, axis);
  Count numbers = 1;
  for (Count size : counts.getEntries(sizes))
    numbers = counts.mul(numbers, size);
  Value skipped =
      counts.createScalar(countSkipped(numbers), builder.getI64Type());
  Value offset = AddOp::create(builder, getWhole(op.getOffset()), skipped);
  return RandomUniformOp::create(builder, op.getLoc(), getCutType(op, axis),
                                 getWhole(op.getSeed()), offset, sizes);
}

Value PartBuilder::remake(OpResult value, BatchAxis axis, int depth) {
  Operation *op = value.getOwner();
  RankedTensorType type = getCutType(value, axis);
  if (SplatElementsAttr splat; matchPattern(value, m_Constant(&splat)))
    return ConstantOp::create(builder, op->getLoc(), splat.resizeSplat(type));
  if (auto draw = dyn_cast<RandomUniformOp>(op))
    return drawRows(draw, axis);
  if (auto iota = dyn_cast<IotaOp>(op);
      iota && normalizeAxis(iota.getAxis(), type.getRank()) == axis.dim &&
      axis.outer == 1) {
    OpAxes axes;
    axes.tensors.resize(op->getNumOperands());
    axes.tensors.push_back(axis);
    Value positions = cloneSplit(op, axes, depth)->getResult(0);
    Count skipped = countSkipped(counts.getSize(positions, axis.dim));
    return AddOp::create(builder, op->getLoc(), positions,
                         counts.createScalar(skipped, type.getElementType()));
  }
  std::optional<OpAxes> axes =
      op->getNumResults() == 1
          ? flow.axes.follow(op, op->getNumOperands(), axis)
          : std::nullopt;
  return axes ? cloneSplit(op, *axes, depth)->getResult(0) : Value();
}

/// The list as it would be worked out if the micro-batch were the batch.
Value PartBuilder::getLocalList(Value list) {
  Operation *op = list.getDefiningOp();
  if (flow.getRole(list).isGiven || !isSizeList(list) ||
      flow.getRole(list).kind != Role::Same)
    return getWhole(list);
  if (Value known = localLists.lookup(list))
    return known;
  IRMapping mapping;
  for (Value operand : op->getOperands())
    if (!isa<ShapeOp>(op))
      mapping.map(operand, getLocalList(operand));
  if (auto shape = dyn_cast<ShapeOp>(op)) {
    Value x = shape.getX(), local = getOwn(x);
    for (int64_t dim : llvm::seq(getTensorType(x).getRank()))
      if (int64_t size = flow.axes.getSample(x, dim);
          size > 0 && size % flow.axes.getRows() == 0)
        local = getCut(x, {dim}, 0);
    mapping.map(x, local);
  }
  return localLists[list] = builder.clone(*op, mapping)->getResult(0);
}

/// `list` holds the sizes of `tensor`.
Value PartBuilder::getCutSizes(Value list, Value tensor, BatchAxis axis) {
  // The shape of another tensor keeps the proof that the two are alike.
  if (auto shape = list.getDefiningOp<ShapeOp>())
    if (Role role = flow.getRole(shape.getX());
        role.kind == Role::Rows && role.axis.dim == axis.dim)
      return ShapeOp::create(builder, getOwn(shape.getX()));
  RankedTensorType type = getCutType(tensor, axis);
  SmallVector<Count> sizes(type.getShape());
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (!type.isDynamicDim(dim))
      continue;
    bool isBatch = std::cmp_equal(dim, axis.dim);
    if (isBatch && ShapedType::isDynamic(rows)) {
      size = counts.getEntry(getLocalList(list), dim);
      continue;
    }
    size = counts.getEntry(getWhole(list), dim);
    if (isBatch && flow.axes.getShapes().getElements(list)[dim] != -1)
      size = shrink(size);
  }
  return counts.createList(sizes);
}

Operation *PartBuilder::cloneSplit(Operation *op, const OpAxes &axes,
                                   int depth) {
  builder.setLoc(op->getLoc());
  auto results = ArrayRef(axes.tensors).drop_front(op->getNumOperands());
  std::optional<unsigned> listed = getRule(op)->resultSizes;
  auto pad = dyn_cast<PadOp>(op);
  bool movesBatches = isa<StridedSliceOp, PadOp>(op) &&
                      (axes.tensors.front() != results.front() ||
                       (pad && flow.axes.getShapes().getElements(
                                   pad.getLow())[results.front()->dim] != 0));
  SmallVector<Value> operands;
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned number = operand.getOperandNumber();
    Value value = operand.get();
    if (axes.tensors[number]) {
      value = getCut(value, *axes.tensors[number], depth);
    } else if (number == listed && results.front()) {
      value = getCutSizes(value, op->getResult(0), *results.front());
    } else if (movesBatches && number < 3) {
      SmallVector<Count> bounds = counts.getEntries(getWhole(value));
      Count &bound = bounds[results.front()->dim];
      bound = shrink(bound);
      value = counts.createList(bounds);
    } else {
      value = isUnread(operand) ? getOwn(value) : getWhole(value);
    }
    operands.push_back(value);
  }
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  for (auto [result, axis] : llvm::zip_equal(copy->getResults(), results))
    if (axis)
      result.setType(getCutType(result, *axis));
  return copy;
}

/// A size that serves as a number, as in a mean, is the whole batch's.
void PartBuilder::cloneShape(ShapeOp op) {
  Role role = flow.getRole(op.getX());
  SmallVector<Count> sizes = counts.getSizes(getOwn(op.getX()));
  if (role.kind == Role::Rows) {
    Count &size = sizes[role.axis.dim];
    Count each =
        flow.axes.getSample(op.getX(), role.axis.dim) == flow.axes.getRows()
            ? 1
            : counts.div(size, counts.max(getRows(), 1));
    size = counts.mul(each, getWholeRows());
  }
  own[op] = counts.createList(sizes);
}

void PartBuilder::clone(Operation *op) {
  builder.setLoc(op->getLoc());
  if (auto shape = dyn_cast<ShapeOp>(op))
    return cloneShape(shape);
  if (Value result = op->getNumResults() == 1 ? op->getResult(0) : Value();
      !flow.getAxes(op) && flow.getRole(result).kind == Role::Rows) {
    own[result] = remake(cast<OpResult>(result), flow.getRole(result).axis, 0);
    return;
  }
  Operation *copy = nullptr;
  if (const OpAxes *axes = flow.getAxes(op)) {
    copy = cloneSplit(op, *axes, 0);
  } else {
    SmallVector<Value> operands;
    for (OpOperand &operand : op->getOpOperands())
      operands.push_back(flow.readsTotal(operand) ? getWhole(operand.get())
                                                  : getOwn(operand.get()));
    copy = builder.clone(*op);
    copy->setOperands(operands);
  }
  for (auto [from, to] : llvm::zip_equal(op->getResults(), copy->getResults()))
    own[from] = to;
}

SmallVector<Operation *> PartBuilder::findOps(ArrayRef<PartOutput> outputs) {
  DenseSet<Operation *> needed;
  auto need = [&](Value value) {
    if (!flow.getRole(value).isGiven)
      needed.insert(value.getDefiningOp());
  };
  for (const PartOutput &output : outputs)
    need(output.value);
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(step.getBody())) {
    if (!needed.contains(&op))
      continue;
    ops.push_back(&op);
    for (OpOperand &operand : op.getOpOperands())
      if (!flow.readsTotal(operand))
        need(operand.get());
  }
  return ops;
}

void PartBuilder::finish(ValueRange results) {
  FuncOp function = *part.function;
  setResults(function, results);
  eraseUnused(function.front());

  BitVector unused(function.getNumArguments());
  SmallVector<PartInput> used;
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), part.inputs)) {
    unused[argument.getArgNumber()] = argument.use_empty();
    if (!argument.use_empty())
      used.push_back(input);
  }
  (void)function.eraseArguments(unused);
  part.inputs = std::move(used);
  DimensionNames names;
  for (auto [argument, input] :
       llvm::zip_equal(function.getArguments(), part.inputs))
    if (input.value && isa<RankedTensorType>(argument.getType()))
      names.name(argument, flow.axes.getShapes().getShape(input.value),
                 input.kind == PartInput::Rows ? input.axis.dim : -1);
}

Part PartBuilder::build(ArrayRef<PartOutput> outputs) {
  // The cell takes the step's arguments in their order.
  for (Value argument : step.function.getArguments())
    getOwn(argument);
  SmallVector<Operation *> ops = findOps(outputs);
  for (Operation *op : llvm::reverse(ops))
    clone(op);
  finish(llvm::map_to_vector(
      outputs, [&](const PartOutput &output) { return getOwn(output.value); }));
  return std::move(part);
}

Part graph::buildPart(BatchFlow &flow, ArrayRef<PartOutput> outputs,
                      int64_t rows) {
  return PartBuilder(flow, rows).build(outputs);
}
