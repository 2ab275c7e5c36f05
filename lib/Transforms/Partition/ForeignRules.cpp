// Sharding rules of linalg, tosa and tensor ops, and of collectives.
//
// They are no interface, since the passes that ask one rewrite only our own
// ops.

#include "ShardingGraph.h"
#include "graph/Dialect/CollectiveOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"

using namespace mlir;
using namespace mlir::graph;

using Places = SmallVector<ShardingRule::Place>;

/// Links each dimension of the first operand and the result, but one.
static void linkAllBut(ShardingRule &rule, int64_t skipped) {
  for (int64_t dim : llvm::seq(std::ssize(rule.getShape(0))))
    if (dim != skipped)
      rule.link({rule.in(0, dim), rule.out(dim)});
}

/// These are among the outer ranks, each of which is being split.
static bool addCollectiveFactors(Operation *op, ShardingRule &rule) {
  auto axis = [](auto collective) {
    return static_cast<int64_t>(collective.getAxis());
  };
  if (op->hasTrait<PointwiseAcrossRanks>())
    addPointwiseFactors(op, rule);
  else if (auto gather = dyn_cast<AllGatherOp>(op))
    linkAllBut(rule, axis(gather));
  else if (auto scatter = dyn_cast<ReduceScatterOp>(op))
    linkAllBut(rule, axis(scatter));
  else if (auto slice = dyn_cast<LocalSliceOp>(op))
    linkAllBut(rule, axis(slice));
  else
    return false;
  return true;
}

/// Whether the op only adds to its init, so that partial results add up.
static bool onlyAccumulates(linalg::LinalgOp op) {
  if (op->getNumResults() != 1)
    return false;
  BlockArgument init = op.getRegionOutputArgs().front();
  Operation *sum = op.getBlock()->back().getOperand(0).getDefiningOp();
  return isa_and_nonnull<arith::AddFOp, arith::AddIOp>(sum) &&
         sum->hasOneUse() && init.hasOneUse() && *init.user_begin() == sum &&
         !init.getType().isInteger(1);
}

/// Nothing unless the loop is, by itself, at most one index of each operand.
static std::optional<Places> findLoop(ArrayRef<AffineMap> maps, unsigned loop) {
  Places places;
  for (auto [operand, map] : llvm::enumerate(maps))
    for (auto [dim, index] : llvm::enumerate(map.getResults())) {
      if (!index.isFunctionOfDim(loop))
        continue;
      if (!isa<AffineDimExpr>(index) ||
          (!places.empty() && places.back().tensor == operand))
        return std::nullopt;
      places.push_back(ShardingRule::in(operand, static_cast<int64_t>(dim)));
    }
  return places;
}

static bool addLinalgFactors(linalg::LinalgOp op, ShardingRule &rule) {
  if (!op.hasPureTensorSemantics() || !isMemoryEffectFree(op))
    return false;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  BitVector isCounted(op.getNumLoops());
  op->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      isCounted.set(index.getDim());
  });
  auto inputs = static_cast<unsigned>(op.getNumDpsInputs());
  bool accumulates = op.getNumReductionLoops() > 0 && onlyAccumulates(op);
  for (unsigned loop : llvm::seq(op.getNumLoops())) {
    std::optional<Places> places = findLoop(maps, loop);
    if (!places || isCounted[loop])
      continue;
    size_t operands = places->size();
    for (ShardingRule::Place place : Places(*places))
      if (place.tensor >= inputs)
        places->push_back(rule.out(place.dim, place.tensor - inputs));
    if (places->size() == operands + op->getNumResults())
      rule.link(*places);
    else if (accumulates)
      rule.sum(*places);
  }
  if (accumulates)
    rule.setAccumulator(inputs);
  return true;
}

static bool addReshapeFactors(ShardingRule &rule) {
  ArrayRef<int64_t> from = rule.getShape(0),
                    to = rule.getShape(rule.numOperands);
  if (!llvm::all_of(llvm::concat<const int64_t>(from, to),
                    [](int64_t size) { return size > 0; }))
    return false;
  auto common = ReshapeFactors::get(from, to);
  rule.factors = common.factors;
  rule.tensors[0] = common.from;
  rule.tensors[rule.numOperands] = common.to;
  rule.linear = {{0}};
  return true;
}

static bool isTosaPointwise(Operation *op) {
  return op->hasTrait<OpTrait::tosa::TosaElementwiseOperator>() ||
         isa<tosa::CastOp, tosa::MulOp, tosa::NegateOp>(op);
}

static bool addTosaFactors(Operation *op, ShardingRule &rule) {
  auto axis = op->getAttrOfType<IntegerAttr>("axis");
  if (isTosaPointwise(op)) {
    addPointwiseFactors(op, rule);
  } else if (isa<tosa::ReduceAllOp, tosa::ReduceAnyOp, tosa::ReduceMaxOp,
                 tosa::ReduceMinOp, tosa::ReduceProductOp, tosa::ReduceSumOp,
                 tosa::ReverseOp>(op)) {
    linkAllBut(rule, axis.getInt());
    if (isa<tosa::ReduceSumOp>(op))
      rule.sum(rule.in(0, axis.getInt()));
  } else if (auto transpose = dyn_cast<tosa::TransposeOp>(op)) {
    for (auto [dim, source] : llvm::enumerate(transpose.getPerms()))
      rule.link({rule.in(0, source), rule.out(static_cast<int64_t>(dim))});
  } else if (isa<tosa::MatMulOp>(op)) {
    rule.link({rule.in(0, 0), rule.in(1, 0), rule.out(0)});
    rule.link({rule.in(0, 1), rule.out(1)});
    rule.sum({rule.in(0, 2), rule.in(1, 1)});
    rule.link({rule.in(1, 2), rule.out(2)});
  } else if (isa<tosa::AvgPool2dOp, tosa::Conv2DOp, tosa::Conv3DOp,
                 tosa::DepthwiseConv2DOp, tosa::MaxPool2dOp,
                 tosa::TransposeConv2DOp>(op)) {
    rule.batch = rule.link({rule.in(0, 0), rule.out(0)});
  } else {
    return isa<tosa::ReshapeOp>(op) && addReshapeFactors(rule);
  }
  return true;
}

static bool addUpstreamFactors(Operation *op, ShardingRule &rule) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return addLinalgFactors(structured, rule);
  if (isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return op->getNumOperands() == 1 && addReshapeFactors(rule);
  if (auto size = dyn_cast<tensor::DimOp>(op);
      size && size.getConstantIndex()) {
    rule.unread = {0};
  } else if (auto empty = dyn_cast<tensor::EmptyOp>(op)) {
    for (int64_t dim : llvm::seq(empty.getType().getRank()))
      if (!empty.getType().isDynamicDim(dim))
        rule.link(rule.out(dim));
  } else if (op->hasTrait<OpTrait::Elementwise>() && op->getNumResults() > 0 &&
             isMemoryEffectFree(op)) {
    addPointwiseFactors(op, rule);
  } else {
    return addTosaFactors(op, rule);
  }
  return true;
}

/// Whether our collectives and slices can take it, if it is a tensor.
static bool isMovable(Type type) {
  if (!isa<ShapedType>(type))
    return true;
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = getElementTypeOrSelf(type);
  return tensor && !tensor.getEncoding() &&
         (isa<BFloat16Type, Float16Type, Float32Type, Float64Type>(element) ||
          llvm::any_of(ArrayRef{1U, 8U, 16U, 32U, 64U}, [&](unsigned width) {
            return element.isSignlessInteger(width);
          }));
}

bool graph::addForeignFactors(Operation *op, ShardingRule &rule) {
  if (isa_and_nonnull<GraphDialect>(op->getDialect()))
    return addCollectiveFactors(op, rule);
  if (!llvm::all_of(op->getOperandTypes(), isMovable) ||
      !llvm::all_of(op->getResultTypes(), isMovable) ||
      !addUpstreamFactors(op, rule))
    return false;
  // A body may divide by the zeros of padding, or make something of them.
  rule.refusePadding();
  return true;
}

static void localizeDim(tensor::DimOp op, LocalOp &local) {
  int64_t dim = *op.getConstantIndex();
  ArrayRef<int64_t> whole = local.rule.getShape(0);
  if (dim < 0 || dim >= std::ssize(whole) ||
      local.getOperandLayout(0).dims[dim].empty())
    return;
  ImplicitLocOpBuilder &builder = local.builder;
  if (ShapedType::isStatic(whole[dim]))
    return local.replaceWith(
        arith::ConstantIndexOp::create(builder, whole[dim])->getResults());
  Value own = builder.clone(*op)->getResult(0);
  Value parts = arith::ConstantIndexOp::create(
      builder, countParts(local.getOperandLayout(0).dims[dim]));
  local.replaceWith(arith::MulIOp::create(builder, own, parts)->getResults());
}

void graph::localizeForeign(Operation *op, LocalOp &local) {
  if (auto size = dyn_cast<tensor::DimOp>(op);
      size && !local.rule.unread.empty())
    return localizeDim(size, local);
  if (local.rule.factors.empty())
    return;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    expand.setStaticOutputShape(expand.getType().getShape());
  if (auto reshape = dyn_cast<tosa::ReshapeOp>(op))
    reshape.getShapeMutable().assign(
        tosa::getTosaConstShape(local.builder, reshape.getType().getShape()));
}
