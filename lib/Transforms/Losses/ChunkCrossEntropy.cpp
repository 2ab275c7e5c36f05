// --chunk-cross-entropy: makes one op of an output layer, its loss and their
// gradients.
//
// Whatever moves whole rows of the logits is done to the layer's input instead,
// and whatever moves rows of their gradient to the input's gradient.

#include "OutputLayer.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/ProgramOrder.h"
#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/Sizes.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"
#include "graph/Transforms/Losses/Passes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

class LayerJoiner {
public:
  LayerJoiner(OutputLayer layer, int64_t chunk)
      : layer(std::move(layer)), chunk(chunk),
        builder(this->layer.loss.getLoc(), this->layer.loss),
        wide(getElementTypeOrSelf(this->layer.x).isF64()
                 ? builder.getF64Type()
                 : builder.getF32Type()) {}

  /// Leaves the old ops unused. Returns whether one product is enough.
  bool run();

private:
  Value replaceLast(Value list, int64_t number);
  Value moveRows(Operation *op, Value rows);
  void readShapeFrom(Value logits, Value rows);
  Value moveInputRows();
  bool hoistSlope();
  Value divideByLabels(Value value);
  LinearCrossEntropyOp createJoined(Value x, bool givesGradients);
  void replaceLoss(Value losses);
  void replaceGradient(const LayerGradient &gradient, Value value);

  OutputLayer layer;
  int64_t chunk;
  ImplicitLocOpBuilder builder;
  /// The type of the losses and of the parameters' gradients.
  Type wide;
};

} // namespace

Value LayerJoiner::replaceLast(Value list, int64_t number) {
  auto createList = [&](ArrayRef<int64_t> numbers) {
    return createSizes(builder, builder.getLoc(), numbers);
  };
  if (std::optional<SmallVector<int64_t>> known = matchSizes(list)) {
    known->back() = number;
    return createList(*known);
  }
  int64_t kept = getTensorType(list).getNumElements() - 1;
  Value begin = createList(0), end = createList(kept), step = createList(1);
  Value first = StridedSliceOp::create(builder, getTensorType(list).clone(kept),
                                       list, begin, end, step);
  return ConcatOp::create(builder, list.getType(),
                          ValueRange{first, createList(number)}, /*axis=*/0);
}

/// Moves rows of another width as the op moves the logits' rows, if it does.
Value LayerJoiner::moveRows(Operation *op, Value rows) {
  if (op->hasTrait<Pointwise>())
    return rows;
  RankedTensorType type = getTensorType(rows);
  int64_t width = type.getShape().back();
  SmallVector<Value> operands(op->getOperands());
  operands.front() = rows;
  if (isa<ReshapeOp>(op)) {
    operands[1] = replaceLast(operands[1], width);
  } else if (isa<StridedSliceOp>(op) &&
             getTensorType(operands[1]).getNumElements() == type.getRank()) {
    operands[1] = replaceLast(operands[1], 0);
    operands[2] = replaceLast(operands[2], width);
  }
  SmallVector<int64_t> shape(getTensorType(op->getResult(0)).getShape());
  shape.back() = width;
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  copy->getResult(0).setType(type.clone(shape));
  return copy->getResult(0);
}

/// `rows` differs from the logits only in its last size.
void LayerJoiner::readShapeFrom(Value logits, Value rows) {
  for (Operation *reader : llvm::to_vector(logits.getUsers()))
    if (auto shape = dyn_cast<ShapeOp>(reader)) {
      builder.setInsertionPoint(shape);
      shape.replaceAllUsesWith(
          replaceLast(ShapeOp::create(builder, rows),
                      getTensorType(logits).getShape().back()));
    }
}

/// The rows of x whose logits reach the loss.
Value LayerJoiner::moveInputRows() {
  Value rows = layer.x;
  readShapeFrom(layer.product, rows);
  for (Operation *op : layer.path.ops) {
    builder.setInsertionPoint(op);
    rows = moveRows(op, rows);
    readShapeFrom(op->getResult(0), rows);
  }
  readShapeFrom(layer.loss.getLogProbabilities(), rows);
  return layer.path.crop ? rows : layer.x;
}

/// Computes the loss's slope ahead of the loss, unless it needs that.
bool LayerJoiner::hoistSlope() {
  CrossEntropyOp loss = layer.loss;
  if (loss.getReduction() == "none")
    for (Operation *reader : llvm::to_vector(loss.getLoss().getUsers()))
      if (isa<ShapeOp>(reader))
        reader->setOperand(0, loss.getLabels());
  SetVector<Operation *> late;
  SmallVector<Value> open{layer.lossGradient.getDloss()};
  while (!open.empty()) {
    Operation *op = open.pop_back_val().getDefiningOp();
    if (!op || op->getBlock() != loss->getBlock() || op->isBeforeInBlock(loss))
      continue;
    if (op == loss || op->getNumRegions() || !isMemoryEffectFree(op))
      return false;
    if (late.insert(op))
      llvm::append_range(open, op->getOperands());
  }
  SmallVector<Operation *> ops = late.takeVector();
  llvm::sort(ops,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  for (Operation *op : ops)
    op->moveBefore(loss);
  return true;
}

Value LayerJoiner::divideByLabels(Value value) {
  TypeInference types(layer.loss);
  expr::Expansion e(builder, builder.getLoc(), types, nullptr);
  Value ignored =
      e.integer(expr::Expansion::read(layer.loss.getIgnoreIndex())).value;
  expr::Expr counts =
      e.read(layer.loss.getLabels()).to(e.getIndexType()) != e.read(ignored);
  return (e.read(value) / sumAll(counts.to(e.getIndexType())).to(wide)).value;
}

LinearCrossEntropyOp LayerJoiner::createJoined(Value x, bool givesGradients) {
  auto gives = [&](LayerGradient::Kind kind) {
    return givesGradients &&
           llvm::any_of(layer.gradients, [&](const LayerGradient &gradient) {
             return gradient.kind == kind;
           });
  };
  Value bias, slopes;
  if (layer.bias)
    bias = builder.createOrFold<CastOp>(layer.bias, wide);
  if (givesGradients) {
    slopes = builder.createOrFold<CastOp>(layer.lossGradient.getDloss(), wide);
    if (layer.lossGradient.getReduction() == "mean")
      slopes = divideByLabels(slopes);
  }
  ArrayRef<int64_t> logits = layer.loss.getScores().getType().getShape();
  SmallVector<Type> types{RankedTensorType::get(logits.front(), wide)};
  if (gives(LayerGradient::OfInput))
    types.push_back(x.getType());
  if (gives(LayerGradient::OfWeight))
    types.push_back(getTensorType(layer.w).clone(wide));
  if (gives(LayerGradient::OfBias))
    types.push_back(RankedTensorType::get(logits.back(), wide));
  // The layer's name comes first, so that a strategy for it finds this op.
  Location loc =
      builder.getFusedLoc({layer.product.getLoc(), layer.loss.getLoc()});
  return LinearCrossEntropyOp::create(
      builder, loc, types, x, layer.w, layer.loss.getLabels(), bias, slopes,
      /*log_totals=*/Value(), chunk, layer.loss.getIgnoreIndex(),
      APFloat(layer.path.scale), !layer.product.getTransposeB(),
      gives(LayerGradient::OfInput), gives(LayerGradient::OfWeight),
      gives(LayerGradient::OfBias));
}

void LayerJoiner::replaceLoss(Value losses) {
  Value old = layer.loss.getLoss();
  if (layer.loss.getReduction() != "none")
    losses = ReduceSumOp::create(builder, losses, ArrayRef<int64_t>{0},
                                 /*keep_dims=*/false);
  if (layer.loss.getReduction() == "mean")
    losses = divideByLabels(losses);
  losses = builder.createOrFold<CastOp>(losses, getElementTypeOrSelf(old));
  old.replaceAllUsesWith(
      expr::convertShape(builder, builder.getLoc(), losses, old.getType()));
}

void LayerJoiner::replaceGradient(const LayerGradient &gradient, Value value) {
  builder.setInsertionPoint(gradient.op);
  builder.setLoc(gradient.op->getLoc());
  Value old = gradient.op->getResult(0);
  if (gradient.kind == LayerGradient::OfInput && gradient.path.crop)
    for (Operation *op : gradient.path.ops)
      value = moveRows(op, value);
  if (gradient.kind == LayerGradient::OfWeight &&
      gradient.hasClassesLast == layer.product.getTransposeB())
    value = TransposeOp::create(builder, value, ArrayRef<int64_t>{1, 0});
  value =
      expr::convertShape(builder, builder.getLoc(), value,
                         getTensorType(old).clone(getElementTypeOrSelf(value)));
  // Rounding to bf16 and back would only cost a tensor. Rounding to f16 stays,
  // since a loss scaler looks for its overflow.
  if (getElementTypeOrSelf(old).isBF16())
    for (Operation *reader : old.getUsers())
      if (isa<CastOp>(reader) &&
          reader->getResult(0).getType() == value.getType())
        reader->replaceAllUsesWith(ValueRange(value));
  old.replaceAllUsesWith(
      builder.createOrFold<CastOp>(value, getElementTypeOrSelf(old)));
}

bool LayerJoiner::run() {
  Value x = moveInputRows();
  bool hasGradients = !layer.gradients.empty();
  bool isOnce = !hasGradients || hoistSlope();
  builder.setInsertionPoint(layer.loss);
  LinearCrossEntropyOp joined = createJoined(x, hasGradients && isOnce);
  replaceLoss(joined.getLosses());
  if (!isOnce) {
    builder.setInsertionPoint(layer.lossGradient);
    joined = createJoined(x, /*givesGradients=*/true);
  }
  for (const LayerGradient &gradient : layer.gradients) {
    unsigned earlier =
        (gradient.kind > LayerGradient::OfInput && joined.getXGrad()) +
        (gradient.kind > LayerGradient::OfWeight && joined.getWGrad());
    replaceGradient(gradient, joined.getGradients()[earlier]);
  }
  return isOnce;
}

namespace mlir::graph {

#define GEN_PASS_DEF_CHUNKCROSSENTROPY
#include "graph/Transforms/Losses/Passes.h.inc"

namespace {

struct ChunkCrossEntropy : impl::ChunkCrossEntropyBase<ChunkCrossEntropy> {
  using Base::Base;

  /// Returns whether it changed anything.
  bool join(CrossEntropyOp loss, const Remarks &remarks) const {
    RankedTensorType logits = loss.getScores().getType();
    int64_t all = logits.isDynamicDim(0) ? rows : logits.getDimSize(0),
            held = std::min<int64_t>(all, rows);
    StringRef reason;
    std::optional<OutputLayer> layer = findOutputLayer(loss, reason);
    if (layer && llvm::SaturatingMultiply<uint64_t>(
                     held, logits.getDimSize(1)) < uint64_t(minLogits)) {
      layer.reset();
      reason = "a chunk would have few logits";
    }
    if (!layer) {
      remarks.declined(loss.getLoc(), "Chunks", reason, countBytes(logits));
      return false;
    }
    bool isOnce = LayerJoiner(std::move(*layer), rows).run();
    remarks.saved(loss.getLoc(), "Chunks",
                  "the logits exist for at most " + Twine(held) +
                      " rows at a time" +
                      (isOnce ? ""
                              : ", and are computed twice, since the loss's "
                                "slope comes only after the loss"),
                  countBytes(logits.clone({all - held, logits.getDimSize(1)})));
    return true;
  }

  void rewrite(FunctionOpInterface function, const Remarks &remarks) const {
    SmallVector<CrossEntropyOp> losses;
    function.walk([&](CrossEntropyOp loss) { losses.push_back(loss); });
    if (!losses.empty() && !listInProgramOrder(function))
      return remarks.declinedUnordered(function.getLoc());
    bool changed = false;
    for (CrossEntropyOp loss : losses)
      changed |= join(loss, remarks);
    if (changed)
      eraseDeadOps(function);
  }

  void runOnUnlinked() override {
    if (rows < 1 || minLogits < 0) {
      emitError(getOperation().getLoc())
          << "rows must be positive and min-logits not negative, but they are "
          << rows.getValue() << " and " << minLogits.getValue();
      return signalPassFailure();
    }
    rewriteEach(listFunctions(getOperation()), getArgument(),
                [&](FunctionOpInterface function, const Remarks &remarks) {
                  rewrite(function, remarks);
                });
  }
};

} // namespace
} // namespace mlir::graph
