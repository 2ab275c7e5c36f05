// Divides a batch's rows among micro-batches, and calls a cell for each.

#include "PartCalls.h"

#include "graph/Dialect/Marks.h"
#include "graph/Dialect/Planning.h"

using namespace mlir;
using namespace mlir::graph;

static void growBatch(TrainingStep &step) {
  for (BatchArgument argument : step.batch)
    argument.value.setType(argument.getType(step.wholeRows));
  step.function.setType(FunctionType::get(step.function.getContext(),
                                          step.getBody().getArgumentTypes(),
                                          step.function.getResultTypes()));
  refreshPlannedMarks(step.function);
}

PartCalls::PartCalls(TrainingStep &step, int64_t leastRows)
    : step(step), builder(step.function.getLoc(), step.getExit()),
      counts(builder) {
  auto [argument, dim] = step.batch.front();
  rows = step.wholeRows ? step.wholeRows : counts.getSize(argument, dim);
  Count most = counts.div(rows, std::max<int64_t>(leastRows, 1));
  filled = counts.max(counts.min(most, step.count), 1);
  calls = filled.list ? step.count : filled.known;
}

SmallVector<int64_t> PartCalls::getPartSizes() const {
  if (rows.list)
    return {ShapedType::kDynamic};
  if (rows.known % calls == 0)
    return {rows.known / calls};
  return {(rows.known / calls) + 1, rows.known / calls};
}

Value PartCalls::createCount(Type element) {
  return counts.createScalar(counts.min(filled, rows), element);
}

Count PartCalls::getBegin(int64_t part, Count all) {
  if (part == 0 || part == calls)
    return part ? all : 0;
  Count each = counts.div(all, filled);
  Count longer = counts.sub(all, counts.mul(each, filled));
  Count begin = counts.mul(each, part);
  return counts.min(counts.add(begin, counts.min(longer, part)), all);
}

/// With `mustHaveRows`, an empty part gets the first one's.
Value PartCalls::cut(Value whole, BatchAxis axis, int64_t part,
                     bool mustHaveRows) {
  RankedTensorType type = getTensorType(whole);
  // Each dynamic tensor is divided by its own size, so that one of another
  // size than the batch's is noticed.
  Count all =
      type.isDynamicDim(axis.dim) ? counts.getSize(whole, axis.dim) : rows;
  Count begin = getBegin(part, all);
  Count size = counts.sub(getBegin(part + 1, all), begin);
  if (mustHaveRows && size.list) {
    Count hasRows = counts.min(size, 1);
    begin = counts.mul(begin, hasRows);
    size =
        counts.add(size, counts.mul(getBegin(1, all), counts.sub(1, hasRows)));
  }
  if (all.list)
    return counts.slice(whole, axis.dim, begin, size);
  int64_t inner = type.getDimSize(axis.dim) / (axis.outer * rows.known);
  begin = begin.known * inner;
  size = size.known * inner;
  if (axis.outer == 1)
    return counts.slice(whole, axis.dim, begin, size);
  SmallVector<Count> sizes = counts.getSizes(whole), apart = sizes;
  apart[axis.dim] = rows.known * inner;
  apart.insert(apart.begin() + axis.dim, axis.outer);
  sizes[axis.dim] = size.known * axis.outer;
  return counts.reshape(
      counts.slice(counts.reshape(whole, apart), axis.dim + 1, begin, size),
      sizes);
}

Value PartCalls::combine(const PartOutput &output, ArrayRef<Value> parts) {
  Type type = output.value.getType();
  if (output.kind == PartOutput::First)
    return parts.front();
  if (output.kind == PartOutput::Carried || parts.size() == 1)
    return builder.createOrFold<CastOp>(parts.back(),
                                        getElementTypeOrSelf(type));
  if (output.kind == PartOutput::Joined)
    return ConcatOp::create(builder, type, parts, output.dim);
  Value total = AddNOp::create(builder, parts.front().getType(), parts);
  if (output.kind == PartOutput::Mean)
    total =
        DivOp::create(builder, total.getType(), total,
                      counts.createScalar(filled, getElementTypeOrSelf(total)));
  return builder.createOrFold<CastOp>(total, getElementTypeOrSelf(type));
}

SmallVector<Value> PartCalls::call(ArrayRef<LazyCell> cells,
                                   ArrayRef<PartOutput> outputs,
                                   const DenseMap<Value, Value> &replaced) {
  if (step.wholeRows)
    growBatch(step);
  builder.setInsertionPoint(step.getExit());
  // Only a part's own loss is undefined without rows.
  bool mustHaveRows = outputs.front().kind == PartOutput::Mean;
  SmallVector<SmallVector<Value>> parts(outputs.size());
  DenseMap<Value, Value> carried;
  for (int64_t part : llvm::seq(calls)) {
    builder.setLoc(
        NameLoc::get(builder.getStringAttr("micro-batch " + Twine(part))));
    const LazyCell &cell =
        cells[cells.size() > 1 && part >= rows.known % calls];
    auto pass = [&](const PartInput &input) -> Value {
      Value value = replaced.lookup_or(input.value, input.value);
      switch (input.kind) {
      case PartInput::Shared:
        return carried.lookup_or(value, value);
      case PartInput::Rows:
        return cut(value, input.axis, part, mustHaveRows);
      case PartInput::FirstRow:
        return counts.createList(getBegin(part, rows));
      case PartInput::RowCount: {
        Count end = getBegin(part + 1, rows);
        Count own = counts.sub(end, getBegin(part, rows));
        // An empty batch's mean is what the step gives for it.
        return counts.createList(mustHaveRows && part == 0 ? 1 : own);
      }
      case PartInput::Key:
        return AddOp::create(builder, value,
                             counts.createScalar(part, builder.getI64Type()));
      }
      llvm_unreachable("unknown kind of input");
    };
    FuncOp function = cell.function;
    SmallVector<Value> operands = llvm::map_to_vector(cell.inputs, pass);
    Operation *call = CallOp::create(builder, function.getResultTypes(),
                                     SymbolRefAttr::get(function), operands);
    Operation *apply =
        cell.isForward.all()
            ? call
            : ApplyOp::create(builder, call->getResults().back(), ValueRange());
    for (Operation *op : {call, apply})
      if (function.getNoInline())
        op->setDiscardableAttr(marks::micro, builder.getI64IntegerAttr(part));
    unsigned forward = 0, backward = 0;
    for (auto [number, output] : llvm::enumerate(outputs)) {
      parts[number].push_back(cell.isForward[number]
                                  ? call->getResult(forward++)
                                  : apply->getResult(backward++));
      if (output.updated)
        carried[output.updated] = parts[number].back();
    }
  }
  builder.setLoc(NameLoc::get(builder.getStringAttr("all micro-batches")));
  return llvm::map_to_vector(llvm::seq(outputs.size()), [&](size_t number) {
    return combine(outputs[number], parts[number]);
  });
}
