// --graph-loop-over-chunks: runs linear_cross_entropy on some rows at a time.
//
// The rows stand in a queue, of which each chunk gathers a stretch. Places past
// the queue's end repeat a row with an ignored label, so all chunks have one
// size, and their results are scattered nowhere.

#include "graph/Dialect/Composites/LossOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Transforms/DynamicShapes/Link.h"
#include "graph/Transforms/Losses/Passes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::graph;
using expr::Expr;

namespace {

class ChunkLoop {
public:
  explicit ChunkLoop(LinearCrossEntropyOp op)
      : op(op), outer(op), types(op), e(outer, op.getLoc(), types, nullptr),
        builder(e.getBuilder()), x(e.read(op.getX())),
        labels(e.read(op.getLabels())), slopes(e.read(op.getSlopes())),
        logTotals(e.read(op.getLogTotals())),
        ignored(expr::Expansion::read(op.getIgnoreIndex())),
        most(expr::Expansion::read(op.getChunk())),
        numRowResults(1 + op.getXGrad()) {}

  void run(bool skipsIgnored);

private:
  using Values = SmallVector<Value>;

  Value takeRunningSum(Value gradient);
  Values expand(Value rows, Value ownLabels, Value ownSlopes, Value ownTotals,
                ValueRange sums);
  Expr gather(Expr from, Expr indices);
  Expr scatter(Expr to, Expr indices, Expr updates);
  Expr createPlaces();
  void queueLabelledRows();
  Values addChunk(Expr places, ValueRange sums);
  Values createLoop(Expr places, ValueRange sums);

  LinearCrossEntropyOp op;
  OpBuilder outer;
  TypeInference types;
  expr::Expansion e;
  ImplicitLocOpBuilder &builder;
  Expr x, labels, slopes, logTotals;
  int64_t ignored, most;
  /// The results that have an entry for each row; the others are sums.
  unsigned numRowResults;
  /// The row at each place, or null if that is the place itself.
  Expr queue = {};
  Expr queueLength = {};
};

} // namespace

/// Takes a term that is ready out of the sum that alone reads the gradient.
Value ChunkLoop::takeRunningSum(Value gradient) {
  Operation *sum = gradient.hasOneUse() ? *gradient.user_begin() : nullptr;
  if (!sum || !sum->hasTrait<Sum>() || sum->hasAttr(marks::skip) ||
      sum->getBlock() != op->getBlock())
    return {};
  Values terms(sum->getOperands());
  Value *ready = llvm::find_if(terms, [&](Value term) {
    Operation *source = term.getDefiningOp();
    return term.getType() == gradient.getType() && term.hasOneUse() &&
           term.getParentBlock() == op->getBlock() &&
           (!source || source->isBeforeInBlock(op));
  });
  if (ready == terms.end() || sum->getResult(0).getType() != gradient.getType())
    return {};
  Value taken = *ready;
  terms.erase(ready);
  if (terms.size() > 1) {
    sum->setOperands(terms);
  } else {
    sum->replaceAllUsesWith(terms);
    sum->erase();
  }
  return taken;
}

/// The op's expansion on these rows. The parameters' gradients are added to
/// their entries of `sums`, unless those are null.
ChunkLoop::Values ChunkLoop::expand(Value rows, Value ownLabels,
                                    Value ownSlopes, Value ownTotals,
                                    ValueRange sums) {
  auto part = cast<LinearCrossEntropyOp>(builder.clone(*op));
  part.getXMutable().assign(rows);
  part.getLabelsMutable().assign(ownLabels);
  if (ownSlopes)
    part.getSlopesMutable().assign(ownSlopes);
  if (ownTotals)
    part.getLogTotalsMutable().assign(ownTotals);
  for (Value result : part.getResults().take_front(numRowResults)) {
    SmallVector<int64_t> shape(getTensorType(result).getShape());
    shape.front() = getTensorType(rows).getDimSize(0);
    result.setType(getTensorType(result).clone(shape));
  }
  Values results = part.expand(builder);
  part.erase();
  for (auto [result, sum] :
       llvm::drop_begin(llvm::zip_equal(results, sums), numRowResults)) {
    if (!sum)
      continue;
    if (auto product = result.getDefiningOp<MatmulOp>())
      product.getAccMutable().assign(sum);
    else
      result = AddOp::create(builder, sum, result);
  }
  return results;
}

Expr ChunkLoop::gather(Expr from, Expr indices) {
  return e.create<GatherOp>({from, indices}, e.attribute("axis", 0));
}

Expr ChunkLoop::scatter(Expr to, Expr indices, Expr updates) {
  return e.create<ScatterAddOp>({to, indices, updates}, e.attribute("axis", 0));
}

/// 0, 1, ... for each row of a chunk.
Expr ChunkLoop::createPlaces() {
  int64_t size = x.getShape().front();
  Value list;
  if (ShapedType::isStatic(size)) {
    size = llvm::divideCeilSigned(size, llvm::divideCeilSigned(size, most));
  } else {
    Expr all = e.read(e.list(x.getSize(0)));
    Expr chunks = maximum(all - 1, 0) / e.integer(most) + 1;
    list = ((all + chunks - 1) / chunks).value;
  }
  auto type = RankedTensorType::get(size, e.getIndexType());
  return e.read(IotaOp::create(builder, type, list, uint64_t(0)).getResult());
}

/// A row that is not finite stays, for the NaN that it puts in the gradients.
void ChunkLoop::queueLabelledRows() {
  Expr isNotFinite = sumAway(x * 0, 1) != 0;
  Expr isQueued = e.create<LogicalOrOp>(
      {labels.to(e.getIndexType()) != e.integer(ignored), isNotFinite});
  Expr ones = isQueued.to(e.getIndexType());
  Expr places = e.create<CumsumOp>(ones, e.attribute("axis", 0)) - 1;
  queue = scatter(broadcast(e.integer(0), x.getSize(0)),
                  select(isQueued, places, e.integer(nowhere)),
                  positions(labels, 0));
  queueLength = sumAll(ones);
}

ChunkLoop::Values ChunkLoop::addChunk(Expr places, ValueRange sums) {
  Expr isQueued = places < queueLength;
  Expr rows = select(isQueued, places, 0);
  if (queue)
    rows = gather(queue, rows);
  Expr ownLabels = gather(labels, rows).to(e.getIndexType());
  ownLabels = select(isQueued, ownLabels, e.integer(ignored));
  Expr ownSlopes = slopes && slopes.getRank() ? gather(slopes, rows) : slopes;
  Expr ownTotals = logTotals ? gather(logTotals, rows) : logTotals;
  Values results = expand(gather(x, rows).value, ownLabels.value,
                          ownSlopes.value, ownTotals.value, sums);
  Expr targets = select(isQueued, rows, e.integer(nowhere));
  for (unsigned number : llvm::seq(numRowResults))
    results[number] =
        scatter(e.read(sums[number]), targets, e.read(results[number])).value;
  return results;
}

/// Over all chunks but the first.
ChunkLoop::Values ChunkLoop::createLoop(Expr places, ValueRange sums) {
  Value one = arith::ConstantIndexOp::create(builder, 1);
  Value size = builder.createOrFold<tensor::DimOp>(places.value, 0);
  Value length = queue ? arith::IndexCastOp::create(
                             builder, builder.getIndexType(),
                             tensor::ExtractOp::create(
                                 builder, queueLength.value, ValueRange()))
                       : builder.createOrFold<tensor::DimOp>(x.value, 0);
  size = builder.createOrFold<arith::MaxSIOp>(size, one);
  auto loop = scf::ForOp::create(builder, size, length, size, sums);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  Value first = tensor::FromElementsOp::create(
      builder, RankedTensorType::get({}, e.getIndexType()),
      ValueRange(arith::IndexCastOp::create(builder, e.getIndexType(),
                                            loop.getInductionVar())));
  scf::YieldOp::create(
      builder, addChunk(places + e.read(first), loop.getRegionIterArgs()));
  return loop.getResults();
}

void ChunkLoop::run(bool skipsIgnored) {
  Values sums(op.getNumResults());
  if (op.getWGrad() && op.getW().getType().hasStaticShape())
    sums[numRowResults] = takeRunningSum(op.getResult(numRowResults));
  int64_t rows = x.getShape().front();
  if (!op.getW().getType().hasStaticShape() ||
      (ShapedType::isStatic(rows) && rows <= most)) {
    sums = expand(x.value, labels.value, slopes.value, logTotals.value, sums);
  } else {
    // A gather would not notice that these have more rows than x.
    labels = reshape(labels, x.getSize(0));
    if (slopes && slopes.getRank())
      slopes = reshape(slopes, x.getSize(0));
    if (logTotals)
      logTotals = reshape(logTotals, x.getSize(0));
    expr::Sizes sizes[] = {{x.getSize(0)}, x.getSizes()};
    for (unsigned number : llvm::seq(numRowResults))
      sums[number] =
          broadcast(e.read(op.getResult(number)).constant(0), sizes[number])
              .value;
    queueLength = e.scalar(x.getSize(0));
    if (skipsIgnored)
      queueLabelledRows();
    Expr places = createPlaces();
    sums = createLoop(places, addChunk(places, sums));
    // The sizes of a loop's results are not known to be any others.
    for (unsigned number : llvm::seq(numRowResults))
      sums[number] = reshape(e.read(sums[number]), sizes[number]).value;
  }
  for (auto [old, sum] : llvm::zip_equal(op.getResults(), sums))
    old.replaceAllUsesWith(
        expr::convertShape(builder, op.getLoc(), sum, old.getType()));
  op.erase();
}

namespace mlir::graph {

#define GEN_PASS_DEF_LOOPOVERCHUNKS
#include "graph/Transforms/Losses/Passes.h.inc"

namespace {

struct LoopOverChunks : impl::LoopOverChunksBase<LoopOverChunks> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<LinearCrossEntropyOp> ops;
    getOperation().walk([&](LinearCrossEntropyOp op) { ops.push_back(op); });
    if (ops.empty())
      return markAllAnalysesPreserved();
    // A lowering derives the phases itself.
    unlinkPhases(getOperation());
    for (LinearCrossEntropyOp op : ops)
      ChunkLoop(op).run(skipsIgnored);
  }
};

} // namespace
} // namespace mlir::graph
