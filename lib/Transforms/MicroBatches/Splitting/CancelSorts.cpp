// --cancel-sorts: drops a sort whose order makes no difference.

#include "BatchFlow.h"
#include "CountBuilder.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/SortingOps.h"
#include "graph/Transforms/DeadOps.h"
#include "graph/Transforms/EachFunction.h"
#include "graph/Transforms/MicroBatches/Passes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// The values whose rows are in the order of one sort. Each is U[order] for a U
/// that does not depend on that order. If they all end in sums over their rows,
/// or are scattered back, then any order gives the same results.
class SortedRows {
public:
  SortedRows(ArgsortOp sort, SymbolicShapes &shapes)
      : sort(sort), shapes(shapes), rows(shapes.getShape(sort).front()) {}

  /// Returns an op that may depend on the order, or null. `claimed` has the ops
  /// that earlier sorts have reached, so that none is visited twice.
  Operation *follow(DenseSet<Operation *> &claimed);
  /// Takes the rows as they come. Needs no shapes.
  void cancel();

private:
  /// Row i of such a value holds `order[i] / divisor` throughout.
  std::optional<int64_t> findDivisor(Operation *op);
  bool visit(OpOperand &operand);
  void noteLookup(Operation *op);
  void add(Value value);

  ArgsortOp sort;
  SymbolicShapes &shapes;
  Size rows;
  llvm::SetVector<Value> sorted;
  DenseMap<Value, int64_t> divisors;
  /// Operands that must turn out to be sorted too.
  SmallVector<OpOperand *> partners;
  /// Gathers and scatters in which each row of the table has so many sorted
  /// ones.
  SmallVector<std::pair<Operation *, int64_t>> lookups;
};

} // namespace

static bool hasEqualRows(Value value) {
  if (auto repeat = value.getDefiningOp<BroadcastToOp>())
    return repeat.getX().getType().getRank() == 0;
  SplatElementsAttr splat;
  return matchPattern(value, m_Constant(&splat));
}

/// Whether the op's indices point into the first axis of its first operand.
static bool looksUpRows(Operation *op) {
  auto axis = op->getAttrOfType<IntegerAttr>("axis");
  return axis && normalizeAxis(axis.getInt(),
                               getTensorType(op->getOperand(0)).getRank()) == 0;
}

static bool overwritesRows(Operation *op) {
  auto scatter = dyn_cast<ScatterElementsOp>(op);
  return scatter && !scatter.getAdd() && looksUpRows(op);
}

std::optional<int64_t> SortedRows::findDivisor(Operation *op) {
  auto known = divisors.find(op->getOperand(0));
  if (known == divisors.end())
    return std::nullopt;
  APInt by;
  if (isa<DivOp>(op) && known->second == 1 &&
      matchPattern(op->getOperand(1), m_ConstantInt(&by)) &&
      by.isStrictlyPositive())
    return by.getSExtValue();
  // A check goes with its lookup, so it must be one that cannot fail.
  if (auto check = dyn_cast<CheckIndexOp>(op))
    if (shapes.getElements(check.getSize()).front() * known->second == rows)
      return known->second;
  if (op->hasTrait<Rearranging>() || isa<BroadcastToOp>(op))
    return known->second;
  return std::nullopt;
}

void SortedRows::add(Value value) {
  sorted.insert(value);
  if (std::optional<int64_t> divisor = findDivisor(value.getDefiningOp()))
    divisors[value] = *divisor;
}

/// Whether the operand's reader treats its rows alike, and each by itself.
bool SortedRows::visit(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (op->getBlock() != sort->getBlock() || op->getNumRegions() ||
      !isMemoryEffectFree(op))
    return false;
  if (auto reshape = dyn_cast<ReshapeOp>(op)) {
    SymbolicShape shape = shapes.getShape(reshape);
    if (operand.getOperandNumber() || shape.empty() || shape.front() != rows)
      return false;
    partners.push_back(&operand);
    add(reshape);
    return true;
  }
  if (overwritesRows(op)) {
    partners.append({&op->getOpOperand(1), &op->getOpOperand(2)});
    return true;
  }

  ShardingRule rule(op);
  ArrayRef<unsigned> own = rule.tensors[operand.getOperandNumber()].front();
  if (own.size() != 1 || rule.factors[own.front()].kind != Factor::Free)
    return false;
  for (auto [tensor, dims] : llvm::enumerate(rule.tensors)) {
    auto hasRows = [&](ArrayRef<unsigned> factors) {
      return llvm::is_contained(factors, own.front());
    };
    bool isResult = tensor >= rule.numOperands;
    if (llvm::none_of(dims, hasRows)) {
      if (isResult && !rule.factors[own.front()].isSummed)
        return false;
    } else if (ArrayRef(dims.front()) != own) {
      return false;
    } else if (isResult) {
      add(op->getResult(tensor - rule.numOperands));
    } else {
      partners.push_back(&op->getOpOperand(tensor));
    }
  }
  return true;
}

void SortedRows::noteLookup(Operation *op) {
  bool isSlicing = isa<GatherOp, ScatterAddOp>(op);
  if ((!isSlicing && !op->hasTrait<Gathering>() && !overwritesRows(op)) ||
      !looksUpRows(op) || !op->getDiscardableAttrDictionary().empty())
    return;
  Value indices = op->getOperand(1);
  int64_t divisor = divisors.lookup(indices);
  if (divisor && (!isSlicing || getTensorType(indices).getRank() == 1) &&
      shapes.getShape(op->getOperand(0)).front() * divisor == rows &&
      (isSlicing || divisor == 1))
    lookups.emplace_back(op, divisor);
}

Operation *SortedRows::follow(DenseSet<Operation *> &claimed) {
  sorted.insert(sort);
  divisors[sort] = 1;
  llvm::SetVector<Operation *> readers;
  SmallVector<OpOperand *> reads;
  // NOLINTNEXTLINE(modernize-loop-convert): `visit` extends the list.
  for (size_t next = 0; next < sorted.size(); ++next)
    for (OpOperand &use : Value(sorted[next]).getUses()) {
      if (isUnread(use))
        continue;
      Operation *op = use.getOwner();
      reads.push_back(&use);
      if (readers.insert(op) && (!claimed.insert(op).second || !visit(use)))
        return op;
    }

  DenseSet<OpOperand *> expected(partners.begin(), partners.end());
  for (OpOperand *partner : partners)
    if (!sorted.contains(partner->get()) && !hasEqualRows(partner->get()))
      return partner->getOwner();
  for (OpOperand *read : reads)
    if (!expected.contains(read))
      return read->getOwner();
  for (Operation *op : readers) {
    // Of several updates for one place, the last would stay.
    if (overwritesRows(op) && divisors.lookup(op->getOperand(1)) != 1)
      return op;
    noteLookup(op);
  }
  return nullptr;
}

/// What the gather or scatter gives once its indices are i / `repeats`.
static Value spellInOrder(Operation *op, int64_t repeats) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  CountBuilder counts(builder);
  Value table = op->getOperand(0);
  if (auto scatter = dyn_cast<ScatterElementsOp>(op))
    return scatter.getUpdates();
  bool isGather = op->hasTrait<Gathering>();
  if (repeats == 1)
    return isGather ? table : AddOp::create(builder, table, op->getOperand(2));

  SmallVector<Count> sizes = counts.getSizes(table), apart = sizes;
  apart.insert(apart.begin() + 1, repeats);
  if (!isGather) {
    Value sums =
        ReduceSumOp::create(builder, counts.reshape(op->getOperand(2), apart),
                            ArrayRef<int64_t>{1}, /*keep_dims=*/false);
    return AddOp::create(builder, table, sums);
  }
  SmallVector<Count> single = apart;
  single[1] = 1;
  Type type = getTensorType(table).clone(
      llvm::map_to_vector(apart, [](Count size) { return size.getSize(); }));
  Value column = counts.reshape(table, single);
  Value repeated =
      BroadcastToOp::create(builder, type, column, counts.createList(apart));
  sizes.front() = counts.mul(sizes.front(), repeats);
  return counts.reshape(repeated, sizes);
}

void SortedRows::cancel() {
  for (auto [op, repeats] : lookups)
    if (Value result = op->getResult(0), same = spellInOrder(op, repeats);
        same.getType() == result.getType())
      result.replaceAllUsesWith(same);
  ImplicitLocOpBuilder builder(sort.getLoc(), sort);
  Value sizes;
  if (!sort.getType().hasStaticShape())
    sizes = ShapeOp::create(builder, sort.getX());
  sort.replaceAllUsesWith(
      IotaOp::create(builder, sort.getType(), sizes, /*axis=*/0).getResult());
}

static void cancelSorts(FunctionOpInterface function, const Remarks &remarks) {
  auto listSorts = [](Block &body) {
    return llvm::filter_to_vector(body.getOps<ArgsortOp>(), [](ArgsortOp sort) {
      return sort.getType().getRank() == 1 && !sort.getCount();
    });
  };
  Region &region = function.getFunctionBody();
  if (!region.hasOneBlock() || listSorts(region.front()).empty())
    return;
  eraseDeadOps(function);
  SymbolicShapes shapes(
      llvm::to_vector(llvm::make_pointer_range(region.front())));
  DenseSet<Operation *> claimed;
  std::vector<SortedRows> needless;
  for (ArgsortOp sort : listSorts(region.front())) {
    SortedRows rows(sort, shapes);
    if (Operation *reader = rows.follow(claimed)) {
      remarks.declined(sort.getLoc(), "Sort",
                       "'" + reader->getName().getStringRef() +
                           "' may depend on the order");
      continue;
    }
    remarks.saved(sort.getLoc(), "Sort", "nothing depends on the order",
                  countBytes(sort.getType()));
    needless.push_back(std::move(rows));
  }
  for (SortedRows &rows : needless)
    rows.cancel();
  eraseDeadOps(function);
}

namespace mlir::graph {

#define GEN_PASS_DEF_CANCELSORTS
#include "graph/Transforms/MicroBatches/Passes.h.inc"

namespace {
struct CancelSorts : impl::CancelSortsBase<CancelSorts> {
  void runOnUnlinked() override {
    rewriteEach(listFunctions(getOperation()), getArgument(), cancelSorts);
  }
};
} // namespace
} // namespace mlir::graph
