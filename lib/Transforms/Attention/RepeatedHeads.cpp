// Turns copies of key and value heads into the broadcast that attention has.

#include "Rewrites.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Axes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The heads as two axes, of which the second counts the copies.
struct HeadGroups {
  int64_t count, size;
  bool operator==(const HeadGroups &) const = default;
};

struct RepeatedHeads {
  HeadGroups groups;
  /// It has a size of 1 for the copies.
  Value source;
  /// What the copies went through, from the last to the first.
  SmallVector<CastOp> casts;
};

} // namespace

/// How `grouped` splits the heads of `merged`, if it is otherwise alike.
static std::optional<HeadGroups> matchGroups(Value grouped, Value merged,
                                             SymbolicShapes &shapes) {
  ArrayRef<int64_t> sizes = getTensorType(grouped).getShape();
  SymbolicShape split = shapes.getShape(grouped),
                whole = shapes.getShape(merged);
  if (whole.size() < 3 || split.size() != whole.size() + 1)
    return std::nullopt;
  HeadGroups groups{sizes.end()[-4], sizes.end()[-3]};
  split.end()[-4] = split.end()[-4] * split.end()[-3];
  split.erase(split.end() - 3);
  if (groups.count < 1 || groups.size < 2 || split != whole)
    return std::nullopt;
  return groups;
}

static bool isFloatCast(Operation *op) {
  return isa_and_nonnull<CastOp>(op) &&
         isa<FloatType>(getElementTypeOrSelf(op->getOperand(0))) &&
         isa<FloatType>(getElementTypeOrSelf(op->getResult(0)));
}

static std::optional<RepeatedHeads> matchRepeats(Value tensor,
                                                 SymbolicShapes &shapes) {
  RepeatedHeads heads;
  for (; isFloatCast(tensor.getDefiningOp());
       tensor = heads.casts.back().getX())
    heads.casts.push_back(tensor.getDefiningOp<CastOp>());
  auto merge = tensor.getDefiningOp<ReshapeOp>();
  auto repeat = merge ? merge.getX().getDefiningOp<BroadcastToOp>() : nullptr;
  std::optional<HeadGroups> groups =
      repeat ? matchGroups(repeat, tensor, shapes) : std::nullopt;
  if (!groups)
    return std::nullopt;
  heads.groups = *groups;
  heads.source = repeat.getX();
  SymbolicShape once = shapes.getShape(repeat);
  once.end()[-3] = shapes.getContext().get(1);
  if (shapes.getShape(heads.source) != once ||
      getTensorType(heads.source).getShape().end()[-3] != 1)
    return std::nullopt;
  return heads;
}

/// The sum over the copies, if nothing else reads their gradient.
static ReduceSumOp findSumOfCopies(Value gradient, HeadGroups groups,
                                   SymbolicShapes &shapes) {
  for (Value next = gradient; next.hasOneUse();) {
    Operation *user = *next.user_begin();
    if (auto sum = dyn_cast<ReduceSumOp>(user)) {
      int64_t rank = getTensorType(next).getRank();
      bool fits = matchGroups(next, gradient, shapes) == groups &&
                  sum.getAxes().size() == 1 &&
                  normalizeAxis(sum.getAxes().front(), rank) == rank - 3;
      return fits ? sum : nullptr;
    }
    if (!isFloatCast(user) && !isa<ReshapeOp>(user))
      break;
    next = user->getResult(0);
  }
  return nullptr;
}

/// Negative if the tensor has none.
static int64_t getHeadAxis(AttentionOpInterface op, Value value,
                           unsigned tensor) {
  return getTensorType(value).getRank() - op.countOwnAxes(tensor) - 1;
}

static bool canGroupHeads(AttentionOpInterface op, HeadGroups groups) {
  int64_t heads = groups.count * groups.size;
  auto fits = [&](Value value, unsigned tensor, bool mayBroadcast) {
    int64_t axis = getHeadAxis(op, value, tensor),
            size = axis < 0 ? 1 : getTensorType(value).getDimSize(axis);
    return size == heads || (size == 1 && mayBroadcast);
  };
  return llvm::all_of(op->getOpOperands(),
                      [&](OpOperand &operand) {
                        unsigned tensor = operand.getOperandNumber();
                        return fits(operand.get(), tensor,
                                    tensor >= op.countRequiredOperands());
                      }) &&
         llvm::all_of(op->getResults(), [&](OpResult result) {
           return fits(result, op->getNumOperands() + result.getResultNumber(),
                       false);
         });
}

static expr::Expr splitHeads(expr::Expr tensor, int64_t axis,
                             HeadGroups groups) {
  if (axis < 0)
    return tensor;
  if (tensor.getShape()[axis] == 1)
    return insertAxis(tensor, axis);
  expr::Sizes sizes = tensor.getSizes();
  sizes[axis] = groups.size;
  sizes.insert(sizes.begin() + axis, groups.count);
  return reshape(tensor, sizes);
}

static expr::Expr mergeHeads(expr::Expr tensor, int64_t axis) {
  expr::Sizes sizes = tensor.getSizes();
  sizes[axis] = sizes[axis].known * sizes[axis + 1].known;
  sizes.erase(sizes.begin() + axis + 1);
  return reshape(tensor, sizes);
}

/// `sums` has an entry for `k` and for `v`, which is null if it is not wanted.
static void regroup(AttentionOpInterface op, ArrayRef<RepeatedHeads> repeats,
                    ArrayRef<ReduceSumOp> sums, SymbolicShapes &shapes) {
  OpBuilder outer(op);
  TypeInference types(op);
  expr::Expansion e(outer, op.getLoc(), types, nullptr);
  HeadGroups groups = repeats.front().groups;
  unsigned k = op.getKMutable().getOperandNumber();
  SmallVector<Value> operands;
  for (auto [tensor, operand] : llvm::enumerate(op->getOperands())) {
    expr::Expr grouped{};
    if (tensor == k || tensor == k + 1) {
      grouped = e.read(repeats[tensor - k].source);
      for (CastOp cast : llvm::reverse(repeats[tensor - k].casts))
        grouped = grouped.to(cast.getType().getElementType());
    } else {
      grouped =
          splitHeads(e.read(operand), getHeadAxis(op, operand, tensor), groups);
    }
    operands.push_back(grouped.value);
  }
  Operation *copy = e.getBuilder().clone(*op);
  copy->setOperands(operands);

  auto replace = [&](Value old, expr::Expr tensor) {
    Value value = expr::convertShape(e.getBuilder(), op.getLoc(), tensor.value,
                                     old.getType());
    shapes.notifyCreated(value, old);
    old.replaceAllUsesWith(value);
  };
  for (auto [number, result] : llvm::enumerate(copy->getResults())) {
    Value old = op->getResult(number);
    if (op.isGradient() && number > 0) {
      result.setType(operands[k + number - 1].getType());
      if (ReduceSumOp sum = sums[number - 1]) {
        expr::Expr total = e.read(result).to(sum.getType().getElementType());
        replace(sum, sum.getKeepDims() ? total : removeAxis(total, -3));
      }
      continue;
    }
    int64_t axis = getHeadAxis(op, old, op->getNumOperands() + number);
    SmallVector<int64_t> shape(getTensorType(old).getShape());
    shape[axis] = groups.size;
    shape.insert(shape.begin() + axis, groups.count);
    result.setType(getTensorType(old).clone(shape));
    replace(old, mergeHeads(e.read(result), axis));
  }
}

bool graph::shareRepeatedHeads(AttentionOpInterface op, SymbolicShapes &shapes,
                               const Remarks &remarks) {
  std::optional<RepeatedHeads> k = matchRepeats(op.getK(), shapes),
                               v = matchRepeats(op.getV(), shapes);
  if (!k || !v)
    return false;
  auto decline = [&](StringRef reason) {
    remarks.declined(op.getLoc(), "Heads", reason);
    return false;
  };
  if (k->groups != v->groups || !canGroupHeads(op, k->groups))
    return decline("its tensors do not fall into the same groups of heads");
  SmallVector<ReduceSumOp> sums;
  if (op.isGradient())
    for (Value gradient : op->getResults().drop_front()) {
      sums.push_back(findSumOfCopies(gradient, k->groups, shapes));
      if (!sums.back() && !gradient.use_empty())
        return decline("the gradient of each copy is needed");
    }
  remarks.saved(op.getLoc(), "Heads",
                Twine(k->groups.size) + " heads share their keys and values",
                countBytes(op.getK().getType()) +
                    countBytes(op.getV().getType()));
  regroup(op, {*k, *v}, sums, shapes);
  return true;
}
