// Where the batch lies in an op's other tensors, given where it lies in one.

#include "BatchAxes.h"

#include "graph/Dialect/Axes.h"
#include "graph/Dialect/GraphOps.h"
#include "mlir/Interfaces/CastInterfaces.h"

using namespace mlir;
using namespace mlir::graph;

bool graph::isUnread(OpOperand &operand) {
  Operation *op = operand.getOwner();
  return isa<ShapeOp>(op) || (isa<DependOp>(op) && operand.getOperandNumber());
}

std::optional<ShardingRule> graph::getRule(Operation *op) {
  ShardingRule rule(op);
  if (isa<CastOpInterface>(op))
    addPointwiseFactors(op, rule);
  else if (!isa<ShardingOpInterface>(op))
    return std::nullopt;
  return rule;
}

RankedTensorType BatchArgument::getType(int64_t rows) const {
  SmallVector<int64_t> shape(getTensorType(value).getShape());
  shape[dim] = rows;
  return getTensorType(value).clone(shape);
}

static Value getTensorOf(Operation *op, unsigned tensor) {
  unsigned operands = op->getNumOperands();
  return tensor < operands ? op->getOperand(tensor)
                           : op->getResult(tensor - operands);
}

BatchAxes::BatchAxes(ArrayRef<BatchArgument> batch) {
  constexpr int64_t largePrime = 1'000'003;
  rows = getTensorType(batch.front().value).getDimSize(batch.front().dim);
  if (ShapedType::isStatic(rows))
    return;
  rows = largePrime;
  for (auto [argument, dim] : batch)
    assign(shapes.getShape(argument)[dim], rows);
}

void BatchAxes::assign(Size size, int64_t sample) {
  if (!size.getConstant())
    samples[size.getTerms().begin()->first.front()] = sample;
}

int64_t BatchAxes::evaluate(unsigned number) {
  if (auto known = samples.find(number); known != samples.end())
    return known->second;
  const Atom &atom = shapes.getContext().getAtom(number);
  auto operands = llvm::map_to_vector(
      atom.operands, [&](Size operand) { return evaluate(operand); });
  int64_t sample = 1;
  if (atom.kind == Atom::Quotient)
    sample =
        llvm::divideFloorSigned(operands[0], std::max<int64_t>(operands[1], 1));
  else if (atom.kind == Atom::Choice)
    sample = operands[operands[0] < 0 ? 1 : 2];
  else if (atom.kind == Atom::Broadcast)
    sample = *llvm::max_element(operands);
  else // Large and round enough for the usual strides and patches.
    sample = 224 + (32 * unknownSizes++);
  return samples[number] = sample;
}

int64_t BatchAxes::evaluate(Size size) {
  // Wraps around, as sizes do.
  uint64_t sum = 0;
  for (const auto &[atoms, coefficient] : size.getTerms()) {
    uint64_t product = coefficient;
    for (unsigned atom : atoms)
      product *= evaluate(atom);
    sum += product;
  }
  return static_cast<int64_t>(sum);
}

int64_t BatchAxes::getSample(Value tensor, int64_t dim) {
  RankedTensorType type = getTensorType(tensor);
  return type.isDynamicDim(dim) ? evaluate(shapes.getShape(tensor)[dim])
                                : type.getDimSize(dim);
}

/// A size that no shape rule explains takes that of a dimension it goes with.
void BatchAxes::infer(Operation *op) {
  shapes.infer(op);
  std::optional<ShardingRule> rule =
      hasRunTimeShapes(op) ? getRule(op) : std::nullopt;
  if (!rule)
    return;
  DenseMap<unsigned, int64_t> factorSamples;
  for (auto [tensor, dims] : llvm::enumerate(rule->tensors))
    for (auto [dim, factors] : llvm::enumerate(dims)) {
      if (factors.size() != 1)
        continue;
      Value value = getTensorOf(op, tensor);
      int64_t &sample = factorSamples[factors.front()];
      if (Size own = shapes.getOwnSize(value, dim);
          tensor >= rule->numOperands && sample &&
          shapes.getShape(value)[dim] == own)
        assign(own, sample);
      sample = std::max(sample, getSample(value, dim));
    }
}

std::optional<BatchAxis> BatchAxes::reshape(Value from, BatchAxis axis,
                                            Value to) {
  int64_t before = axis.outer, passed = 1;
  for (int64_t dim : llvm::seq(axis.dim))
    before *= getSample(from, dim);
  for (int64_t dim : llvm::seq(getTensorType(to).getRank())) {
    if (before <= 0 || passed <= 0 || before % passed)
      break;
    int64_t outer = before / passed, size = getSample(to, dim);
    if (size % (outer * rows) == 0)
      return BatchAxis{dim, outer};
    passed *= size;
  }
  return std::nullopt;
}

/// A slice, a pad or a concat along the batch's dimension keeps the rows apart
/// if it moves whole batches.
std::optional<OpAxes> BatchAxes::followAlong(Operation *op, Value known,
                                             BatchAxis axis) {
  int64_t batch = getSample(known, axis.dim) / axis.outer, shift = 0;
  if (isa<StridedSliceOp>(op)) {
    SymbolicRange range = shapes.getRanges(op)[axis.dim];
    if (range.step != 1)
      return std::nullopt;
    shift = evaluate(range.start);
  } else if (auto pad = dyn_cast<PadOp>(op)) {
    if (pad.getInterior() && (*pad.getInterior())[axis.dim])
      return std::nullopt;
    shift = evaluate(shapes.getElements(pad.getLow())[axis.dim]);
  }
  if (batch <= 0 || shift % batch)
    return std::nullopt;
  OpAxes axes;
  for (unsigned tensor : llvm::seq(op->getNumOperands() + 1)) {
    axes.tensors.emplace_back();
    if (!isa<ConcatOp>(op) && tensor > 0 && tensor < op->getNumOperands())
      continue;
    int64_t size = getSample(getTensorOf(op, tensor), axis.dim);
    if (size <= 0 || size % batch)
      return std::nullopt;
    axes.tensors.back() = {axis.dim, size / batch};
  }
  return axes;
}

std::optional<OpAxes> BatchAxes::follow(Operation *op, unsigned tensor,
                                        BatchAxis axis) {
  Value known = getTensorOf(op, tensor);
  bool isFirstOrResult = tensor == 0 || tensor == op->getNumOperands();
  if (isa<ReshapeOp>(op) && isFirstOrResult) {
    auto other = reshape(known, axis, getTensorOf(op, 2 - tensor));
    if (!other)
      return std::nullopt;
    OpAxes axes{{other, std::nullopt, other}};
    axes.tensors[tensor] = axis;
    return axes;
  }
  if (auto concat = dyn_cast<ConcatOp>(op);
      concat ? normalizeAxis(concat.getAxis(), concat.getType().getRank()) ==
                   axis.dim
             : isa<StridedSliceOp, PadOp>(op) && isFirstOrResult)
    return followAlong(op, known, axis);

  std::optional<ShardingRule> rule = getRule(op);
  if (!rule || rule->tensors[tensor][axis.dim].size() != 1)
    return std::nullopt;
  unsigned factor = rule->tensors[tensor][axis.dim].front();
  if (rule->factors[factor].kind != Factor::Free)
    return std::nullopt;
  OpAxes axes{.isSummed = rule->factors[factor].isSummed};
  for (auto [other, dims] : llvm::enumerate(rule->tensors)) {
    axes.tensors.emplace_back();
    for (auto [dim, factors] : llvm::enumerate(dims)) {
      if (!llvm::is_contained(factors, factor))
        continue;
      int64_t size = getSample(getTensorOf(op, other), dim);
      if (size == 1)
        continue;
      if (factors.size() > 1 || size % (axis.outer * rows))
        return std::nullopt;
      axes.tensors.back() = {static_cast<int64_t>(dim), axis.outer};
    }
  }
  return axes;
}

std::optional<OpAxes>
BatchAxes::followAll(OpOperand &first,
                     function_ref<std::optional<BatchAxis>(Value)> getAxis) {
  Operation *op = first.getOwner();
  std::optional<OpAxes> found =
      follow(op, first.getOperandNumber(), *getAxis(first.get()));
  if (!found)
    return std::nullopt;
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<BatchAxis> axis = getAxis(operand.get());
        axis && !isUnread(operand) &&
        found->tensors[operand.getOperandNumber()] != axis)
      return std::nullopt;
  bool keepsRows = llvm::all_of(
      ArrayRef(found->tensors).drop_front(op->getNumOperands()),
      [](const std::optional<BatchAxis> &axis) { return axis.has_value(); });
  // Only batch norm has a format, and results that are neither rows nor sums.
  if (keepsRows || found->isSummed || isa<FormattedOpInterface>(op))
    return found;
  return std::nullopt;
}
