// The output layer with its loss, split by rows or by classes.
//
// With split classes a rank runs the op twice: once for its share of each row's
// total, and once more for the gradients. So no collective stands in the loop
// over chunks, and no rank holds more logits than a chunk's.

#include "../Composites/Families.h"
#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/OpModels.h"
#include "graph/Dialect/Sharding/ShardingRule.h"

using namespace mlir;
using namespace mlir::graph;
using expr::Expr;

constexpr unsigned weightOperand = 1, labelOperand = 2, biasOperand = 3;

namespace {

class ClassSplitter {
public:
  ClassSplitter(LinearCrossEntropyOp op, LocalOp &local)
      : op(op), local(local), types(op),
        e(local.builder, op.getLoc(), types, /*scratch=*/nullptr),
        classDim(op.getClassesLast()),
        axes(local.getOperandLayout(weightOperand).dims[classDim]),
        wide(getElementTypeOrSelf(op.getLosses())), bias(e.read(op.getBias())) {
  }

  void run();

private:
  static constexpr int64_t ignored = -1;

  Expr allReduce(Expr x, StringRef reduction = "sum") {
    return e.read(local.allReduce(x.value, axes, reduction));
  }
  void hidePadding();
  Expr computeLogits(Expr classes);
  /// Gives gradients if there are `logTotals`.
  Operation *createPart(Expr labels, Expr logTotals);

  LinearCrossEntropyOp op;
  LocalOp &local;
  TypeInference types;
  expr::Expansion e;
  int64_t classDim;
  MeshAxes axes;
  Type wide;
  Expr bias;
};

struct LossSharding : ShardingOpInterface::FallbackModel<LossSharding> {
  void getShardingRule(Operation *op, ShardingRule &rule) const;
  void localize(Operation *op, LocalOp &local) const {
    ClassSplitter(cast<LinearCrossEntropyOp>(op), local).run();
  }
};

} // namespace

void LossSharding::getShardingRule(Operation *loss, ShardingRule &rule) const {
  auto op = cast<LinearCrossEntropyOp>(loss);
  int64_t classDim = op.getClassesLast();
  SmallVector<ShardingRule::Place> rows{rule.in(0, 0), rule.in(labelOperand, 0),
                                        rule.out(0)},
      classes{rule.in(weightOperand, classDim)};
  for (unsigned number : llvm::seq(biasOperand, rule.numOperands))
    (number == biasOperand && op.getBias() ? classes : rows)
        .push_back(rule.in(number, 0));
  unsigned result = 1;
  if (op.getXGrad())
    rows.push_back(rule.out(0, result++));
  if (op.getWGrad())
    classes.push_back(rule.out(classDim, result++));
  if (op.getBiasGrad())
    classes.push_back(rule.out(0, result));
  rule.batch = rule.sum(rows);
  rule.fillings = {{labelOperand, expr::Expansion::read(op.getIgnoreIndex())}};
  if (op.getW().getType().hasStaticShape() && !op.getPart())
    rule.factors[rule.link(classes, Factor::Blocks)].takesPadding =
        op.getScale().convertToDouble() > 0;
}

/// The bias is finite, since a rank may have nothing but padding.
void ClassSplitter::hidePadding() {
  if (local.getPadding(weightOperand, classDim) == 0)
    return;
  Expr isFilled = reshape(e.read(local.isFilled(weightOperand, classDim)),
                          {local.getOwnSize(weightOperand, classDim)});
  Expr own = bias ? bias.to(wide) : e.integer(0).to(wide);
  bias = select(isFilled, own, -1e30);
}

/// Of one class for each row.
Expr ClassSplitter::computeLogits(Expr classes) {
  Expr weights = e.create<GatherOp>({e.read(op.getW()), classes},
                                    e.attribute("axis", classDim));
  if (classDim)
    weights = e.read(TransposeOp::create(e.getBuilder(), weights.value,
                                         ArrayRef<int64_t>{1, 0})
                         .getResult());
  Expr logits = sumAway(e.read(op.getX()).to(wide) * weights.to(wide), 1);
  if (bias)
    logits =
        logits +
        e.create<GatherOp>({bias, classes}, e.attribute("axis", 0)).to(wide);
  return logits * op.getScale().convertToDouble();
}

Operation *ClassSplitter::createPart(Expr labels, Expr logTotals) {
  bool isLate = bool(logTotals);
  return LinearCrossEntropyOp::create(
      local.builder,
      TypeRange(op.getResultTypes())
          .take_front(isLate ? op.getNumResults() : 1),
      op.getX(), op.getW(), labels.value, bias.value,
      isLate ? op.getSlopes() : Value(), logTotals.value, op.getChunk(),
      ignored, op.getScale(), op.getClassesLast(), isLate && op.getXGrad(),
      isLate && op.getWGrad(), isLate && op.getBiasGrad(), /*part=*/true);
}

void ClassSplitter::run() {
  if (axes.empty())
    return;
  hidePadding();
  int64_t ignoreIndex = expr::Expansion::read(op.getIgnoreIndex());
  Expr label = checkIndex(e.read(op.getLabels()).to(e.getIndexType()),
                          local.rule.getShape(weightOperand)[classDim],
                          "'graph.linear_cross_entropy' op label", ignoreIndex);
  Expr counts = label != e.integer(ignoreIndex);
  Expr own = e.integer(local.getOwnSize(weightOperand, classDim));
  Expr offset = label - e.read(local.getPosition(axes)) * own;
  Expr isHere = counts & (offset >= 0) & (offset < own);
  Expr labels = select(isHere, offset, select(counts, own, e.integer(ignored)));

  // Each rank's log-sum-exp, less the label's logit.
  Expr picked =
      allReduce(select(isHere, computeLogits(select(isHere, offset, 0)), 0));
  Expr share =
      e.read(createPart(labels, {})->getResult(0)) - select(isHere, 0, picked);
  Expr top = allReduce(share, "max");
  Expr losses = select(counts, top + log(allReduce(exp(share - top))), 0);

  SmallVector<Value> results{losses.value};
  if (op.getSlopes()) {
    // An ignored row's weights must not overflow.
    Expr logTotals = select(counts, losses + picked, INFINITY);
    llvm::append_range(
        results, createPart(labels, logTotals)->getResults().drop_front());
  }
  if (op.getXGrad())
    results[1] = local.allReduce(results[1], axes);
  local.replaceWith(results);
}

void graph::addLossSharding(MLIRContext &context) {
  attachModel<LinearCrossEntropyOp, LossSharding>(context);
}
