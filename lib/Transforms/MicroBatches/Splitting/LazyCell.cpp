// Turns a micro-batch's function into a lazy cell and its backward function.

#include "LazyCell.h"

#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/MicroBatches/BackwardFunction.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// Copies the backward ops into a function of what they read. It works out
/// sizes from its own tensors: passed as data, they would prove nothing equal,
/// and a GPU would have to be waited for.
class BackwardBuilder {
public:
  BackwardBuilder(FuncOp cell, const DenseSet<Operation *> &forward,
                  ValueRange witnesses)
      : cell(cell), forward(forward), witnesses(witnesses),
        shapes(llvm::to_vector(llvm::make_pointer_range(cell.front()))),
        function(createPrivateFunction(cell.getLoc(), "cell_grad")),
        builder(ImplicitLocOpBuilder::atBlockEnd(cell.getLoc(),
                                                 &function->front())),
        counts(builder) {}

  OwningOpRef<FuncOp> build(ValueRange results);

  SmallVector<Value> captured;

private:
  void capture(Value value, ArrayRef<Size> shape);
  void noteSizes(Value copy, ArrayRef<Size> shape);
  Count readSize(Value tensor, int64_t dim);
  Value get(Value value);

  FuncOp cell;
  const DenseSet<Operation *> &forward;
  ValueRange witnesses;
  SymbolicShapes shapes;
  OwningOpRef<FuncOp> function;
  ImplicitLocOpBuilder builder;
  CountBuilder counts;
  IRMapping copies;
  /// Constants, and arithmetic on sizes.
  DenseSet<Operation *> repeated;
  DenseMap<const void *, std::pair<Value, int64_t>> tensorWithSize;
  SmallVector<SymbolicShape> capturedShapes;
};

} // namespace

static SymbolicShape getShapeIfAny(SymbolicShapes &shapes, Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.hasStaticShape() ? shapes.getShape(value)
                                        : SymbolicShape();
}

void BackwardBuilder::noteSizes(Value copy, ArrayRef<Size> shape) {
  for (auto [dim, size] : llvm::enumerate(shape))
    if (!size.getConstant())
      tensorWithSize.try_emplace(size.getKey(), copy, dim);
}

void BackwardBuilder::capture(Value value, ArrayRef<Size> shape) {
  copies.map(value, addArgument(*function, value.getType()));
  captured.push_back(value);
  capturedShapes.emplace_back(shape);
  noteSizes(copies.lookup(value), shape);
}

/// An empty tensor carries a size that no captured one has.
Count BackwardBuilder::readSize(Value tensor, int64_t dim) {
  Size size = shapes.getShape(tensor)[dim];
  if (std::optional<int64_t> known = size.getConstant())
    return *known;
  for (Value witness : witnesses)
    if (SymbolicShape own = getShapeIfAny(shapes, witness);
        !tensorWithSize.contains(size.getKey()) &&
        llvm::any_of(own, [&](Size x) { return x.getKey() == size.getKey(); }))
      capture(witness, own);
  if (!tensorWithSize.contains(size.getKey())) {
    ImplicitLocOpBuilder there(cell.getLoc(), &cell.front().back());
    auto type =
        RankedTensorType::get({0, ShapedType::kDynamic}, there.getI8Type());
    CountBuilder sizes(there);
    capture(sizes.createZeros(type, {0, sizes.getSize(tensor, dim)}),
            {shapes.getContext().get(0), size});
  }
  auto [holder, place] = tensorWithSize.at(size.getKey());
  return counts.getSize(holder, place);
}

Value BackwardBuilder::get(Value value) {
  if (Value copy = copies.lookupOrNull(value))
    return copy;
  Operation *op = value.getDefiningOp();
  auto shape = dyn_cast<ShapeOp>(op);
  SmallVector<Count> sizes;
  if (shape && !copies.contains(shape.getX())) {
    for (int64_t dim : llvm::seq(shape.getX().getType().getRank()))
      sizes.push_back(readSize(shape.getX(), dim));
  } else if (!shape && value.getType() ==
                           RankedTensorType::get(1, builder.getI64Type())) {
    if (auto found = tensorWithSize.find(shapes.getElements(value)[0].getKey());
        found != tensorWithSize.end())
      sizes.push_back(
          counts.getSize(found->second.first, found->second.second));
  }
  if (!sizes.empty()) {
    copies.map(value, counts.createList(sizes));
  } else {
    for (Value operand : op->getOperands())
      get(operand);
    builder.clone(*op, copies);
  }
  return copies.lookup(value);
}

OwningOpRef<FuncOp> BackwardBuilder::build(ValueRange results) {
  SmallVector<Operation *> ops;
  for (Operation &op : cell.front().without_terminator()) {
    auto isRepeated = [&](Value value) {
      return repeated.contains(value.getDefiningOp());
    };
    if (isa<ShapeOp>(op) || op.hasTrait<OpTrait::ConstantLike>() ||
        (op.getNumResults() == 1 && isSizeList(op.getResult(0)) &&
         isMemoryEffectFree(&op) && llvm::all_of(getInputs(&op), isRepeated)))
      repeated.insert(&op);
    else if (!forward.contains(&op))
      ops.push_back(&op);
  }
  auto captureAll = [&](ValueRange values) {
    for (Value value : values)
      if (Operation *op = value.getDefiningOp();
          (!op || (forward.contains(op) && !repeated.contains(op))) &&
          !copies.contains(value))
        capture(value, getShapeIfAny(shapes, value));
  };
  for (Operation *op : ops)
    captureAll(getInputs(op));
  captureAll(results);
  for (Operation *op : ops) {
    builder.setLoc(op->getLoc());
    for (Value input : getInputs(op))
      get(input);
    builder.clone(*op, copies);
  }
  setResults(*function, llvm::map_to_vector(
                            results, [&](Value value) { return get(value); }));
  DimensionNames names;
  for (auto [argument, shape] :
       llvm::zip_equal(function->getArguments(), capturedShapes))
    if (!shape.empty())
      names.name(argument, shape);
  return std::move(function);
}

BackwardFunction graph::outlineBackward(FuncOp cell,
                                        const DenseSet<Operation *> &forward,
                                        ValueRange results,
                                        ValueRange witnesses) {
  BackwardBuilder builder(cell, forward, witnesses);
  OwningOpRef<FuncOp> function = builder.build(results);
  return {std::move(function), std::move(builder.captured)};
}

/// Widens half-precision addends, and lets an empty micro-batch change nothing.
static void finishOutputs(Part &part, ArrayRef<PartOutput> outputs,
                          bool mayBeEmpty) {
  FuncOp function = *part.function;
  Operation *exit = &function.front().back();
  ImplicitLocOpBuilder builder(function.getLoc(), exit);
  CountBuilder counts(builder);
  auto getArgument = [&](PartInput wanted, Type type) -> Value {
    for (auto [number, input] : llvm::enumerate(part.inputs))
      if (input.kind == wanted.kind && input.value == wanted.value)
        return function.getArgument(number);
    part.inputs.push_back(wanted);
    (void)function.insertArgument(function.getNumArguments(), type, {},
                                  function.getLoc());
    return function.getArguments().back();
  };
  for (auto [result, output] :
       llvm::zip_equal(exit->getOpOperands(), outputs)) {
    Value value = result.get();
    bool isAddend =
        output.kind == PartOutput::Sum || output.kind == PartOutput::Mean;
    if (auto element = dyn_cast<FloatType>(getElementTypeOrSelf(value));
        isAddend && element && element.getWidth() < 32)
      value = CastOp::create(builder, value, builder.getF32Type());
    if (mayBeEmpty && (output.updated || output.kind == PartOutput::Mean)) {
      Type i64 = builder.getI64Type();
      Value rows =
          getArgument({PartInput::RowCount}, RankedTensorType::get(1, i64));
      Value any = counts.createScalar(Count(rows), i64);
      any = CompareOp::create(builder, "gt", any, counts.createScalar(0, i64));
      Value unchanged =
          output.updated ? getArgument({PartInput::Shared, output.updated},
                                       output.updated.getType())
                         : counts.createScalar(0, getElementTypeOrSelf(value));
      value = SelectOp::create(builder, value.getType(), any, value, unchanged);
    }
    result.set(value);
  }
}

/// Leaves to the backward pass a loss that comes with its gradients, and what
/// follows from it. Only there can they be added to the sums so far.
static void deferLosses(Block &body, DenseSet<Operation *> &forward,
                        BitVector &isForward) {
  DenseSet<Operation *> deferred;
  for (Operation &op : body) {
    auto loss = dyn_cast<LinearCrossEntropyOp>(op);
    if (!forward.contains(&op) ||
        ((!loss || loss.getGradients().use_empty()) &&
         llvm::none_of(getInputs(&op), [&](Value input) {
           return deferred.contains(input.getDefiningOp());
         })))
      continue;
    if (!isMemoryEffectFree(&op))
      return;
    deferred.insert(&op);
  }
  llvm::set_subtract(forward, deferred);
  for (auto [number, value] : llvm::enumerate(body.back().getOperands()))
    if (deferred.contains(value.getDefiningOp()))
      isForward.reset(number);
}

/// The forward pass is what the loss needs, with the effects among that. It
/// also updates each buffer that takes no further work on activations.
static DenseSet<Operation *> findForwardOps(Block &body,
                                            ArrayRef<PartOutput> outputs,
                                            BitVector &isForward) {
  SmallVector<Value> roots;
  for (auto [output, value] :
       llvm::zip_equal(outputs, body.back().getOperands()))
    if (output.isForward)
      roots.push_back(value);
  DenseSet<Operation *> forward = findAncestors(body, roots), effects;
  bool isBeforeEnd = false;
  for (Operation &op : llvm::reverse(body)) {
    isBeforeEnd |= forward.contains(&op) && !isMemoryEffectFree(&op);
    if (isBeforeEnd && !isMemoryEffectFree(&op)) {
      effects.insert(&op);
      roots.append(getInputs(&op));
    }
  }
  forward = findAncestors(body, roots);
  forward.insert_range(effects);

  DenseSet<Operation *> late;
  for (Operation &op : body)
    if (!forward.contains(&op) &&
        (!isMemoryEffectFree(&op) ||
         llvm::any_of(getInputs(&op), [&](Value input) {
           auto type = dyn_cast<RankedTensorType>(input.getType());
           return late.contains(input.getDefiningOp()) || !type ||
                  (type.getRank() > 1 && !isa<ShapeOp>(op));
         })))
      late.insert(&op);
  for (auto [output, value] :
       llvm::zip_equal(outputs, body.back().getOperands())) {
    isForward.push_back(
        output.isForward ||
        (output.updated && !late.contains(value.getDefiningOp())));
    if (isForward.back())
      roots.push_back(value);
  }
  forward.insert_range(findAncestors(body, roots));
  deferLosses(body, forward, isForward);
  return forward;
}

LazyCell graph::makeLazyCell(Part part, ArrayRef<PartOutput> outputs,
                             TrainingStep &step, SymbolTable &symbols) {
  auto [argument, dim] = step.batch.front();
  finishOutputs(part, outputs, getTensorType(argument).isDynamicDim(dim));
  LazyCell cell{part.function.release(), std::move(part.inputs)};
  Block &body = cell.function.front();
  DenseSet<Operation *> forward = findForwardOps(body, outputs, cell.isForward);
  SmallVector<Value> results, backwardResults;
  for (auto [number, value] : llvm::enumerate(body.back().getOperands()))
    (cell.isForward[number] ? results : backwardResults).push_back(value);

  bool hasBackward = !backwardResults.empty();
  if (hasBackward) {
    BackwardFunction backward =
        outlineBackward(cell.function, forward, backwardResults);
    FuncOp function = backward.function.release();
    StringAttr name = symbols.insert(function, step.function->getIterator());
    ImplicitLocOpBuilder builder(function.getLoc(), &body.back());
    auto type = ClosureType::get(
        builder.getContext(),
        builder.getFunctionType({}, function.getResultTypes()));
    results.push_back(PartialOp::create(
        builder, type, FlatSymbolRefAttr::get(name), backward.captured));
  }
  body.back().erase();
  DenseSet<Operation *> kept = findAncestors(body, results);
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (!kept.contains(&op) && !forward.contains(&op) && hasBackward)
      op.erase();
  setResults(cell.function, results);
  cell.function.setNoInline(true);
  symbols.insert(cell.function, step.function->getIterator());
  return cell;
}
