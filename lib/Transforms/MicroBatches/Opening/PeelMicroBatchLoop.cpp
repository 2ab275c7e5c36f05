// Peels the first and the last trip off a loop over micro-batches.
//
// Both trips and the loop between them lie in one block, where a scheduler sees
// them together. For a dynamic trip count that block is a branch:
//
//   if (the loop runs twice) { gathers; first; middle loop; last; reductions }
//   else { gathers; the whole loop; reductions }

#include "MicroBatchLoops.h"

#include "LoopVersioning.h"
#include "graph/Dialect/Marks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;
using arith::CmpIPredicate;

namespace {

/// Arithmetic on a loop's bounds, which folds where they are constant and
/// leaves nothing unused behind. The distance between the bounds is taken as
/// unsigned, so that it cannot overflow.
class PeeledBounds : public OpBuilder::Listener {
public:
  explicit PeeledBounds(scf::ForOp loop)
      : lower(loop.getLowerBound()), upper(loop.getUpperBound()),
        step(loop.getStep()), isUnsigned(loop.getUnsignedCmp()),
        builder(loop.getLoc(), loop, this) {}

  ~PeeledBounds() override {
    for (Operation *op : llvm::reverse(created))
      if (op->use_empty())
        op->erase();
  }

  void moveBefore(Operation *op) { builder.setInsertionPoint(op); }

  /// False for a step that is not positive: the loop itself reports that.
  Value runsTwice() {
    Value starts = compare(isUnsigned ? CmpIPredicate::ult : CmpIPredicate::slt,
                           lower, upper);
    Value advances = compare(CmpIPredicate::sgt, step, getConstant(0));
    Value continues =
        compare(CmpIPredicate::ugt, compute<arith::SubIOp>(upper, lower), step);
    return compute<arith::AndIOp>(compute<arith::AndIOp>(starts, advances),
                                  continues);
  }

  /// These two hold only if the loop runs twice.
  Value getSecond() { return compute<arith::AddIOp>(lower, step); }
  Value getLast() {
    Value highest = compute<arith::SubIOp>(upper, getConstant(1));
    Value excess =
        compute<arith::RemUIOp>(compute<arith::SubIOp>(highest, lower), step);
    return compute<arith::SubIOp>(highest, excess);
  }

  bool areKnownEqual(Value a, Value b) {
    return matchPattern(compare(CmpIPredicate::eq, a, b), m_One());
  }

private:
  void notifyOperationInserted(Operation *op, OpBuilder::InsertPoint) override {
    created.push_back(op);
  }
  template <typename Op>
  Value compute(Value a, Value b) {
    return builder.createOrFold<Op>(a, b);
  }
  Value compare(CmpIPredicate predicate, Value a, Value b) {
    return builder.createOrFold<arith::CmpIOp>(predicate, a, b);
  }
  Value getConstant(int64_t number) {
    return arith::ConstantOp::create(
        builder, builder.getIntegerAttr(step.getType(), number));
  }

  Value lower, upper, step;
  bool isUnsigned;
  ImplicitLocOpBuilder builder;
  SmallVector<Operation *> created;
};

} // namespace

bool graph::mayRunTwice(scf::ForOp loop) {
  return !matchPattern(PeeledBounds(loop).runsTwice(), m_Zero());
}

/// Copies the body for one value of the induction variable.
static SmallVector<Value> cloneTrip(OpBuilder &builder,
                                    const MicroBatchLoop &source,
                                    Value position, ValueRange carried,
                                    DenseSet<Operation *> &sites) {
  scf::ForOp loop = source.loop;
  IRMapping mapping;
  mapping.map(loop.getInductionVar(), position);
  mapping.map(loop.getRegionIterArgs(), carried);
  for (Operation &op : loop.getBody()->without_terminator())
    builder.clone(op, mapping);
  for (Operation *site : source.sites)
    sites.insert(mapping.lookup(site));
  return llvm::map_to_vector(loop.getYieldedValues(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

static void closeCopies(const MicroBatchLoop &source,
                        const IRMapping &mapping) {
  for (Operation *site : source.sites)
    mapping.lookup(site)->setAttr(marks::keepClosed,
                                  UnitAttr::get(site->getContext()));
}

Decision graph::peel(const MicroBatchLoop &source, bool peelsFirst,
                     bool peelsLast, PeeledSites &peeled) {
  scf::ForOp loop = source.loop;
  Location loc = loop.getLoc();
  loop->removeAttr(marks::microBatches);
  bool isGuarded = !matchPattern(PeeledBounds(loop).runsTwice(), m_One());
  if (isGuarded) {
    Neighbourhood around = gatherNeighbourhood(loop);
    PeeledBounds bounds(loop);
    bounds.moveBefore(around.first);
    closeCopies(source, duplicateUnder(bounds.runsTwice(), around));
  }

  PeeledBounds bounds(loop);
  Value begin = peelsFirst ? bounds.getSecond() : loop.getLowerBound();
  Value end = peelsLast ? bounds.getLast() : loop.getUpperBound();
  OpBuilder builder(loop);
  SmallVector<Value> carried(loop.getInitArgs());
  if (peelsFirst)
    carried =
        cloneTrip(builder, source, loop.getLowerBound(), carried, peeled.first);
  if (!bounds.areKnownEqual(begin, end)) {
    IRMapping mapping;
    auto middle = cast<scf::ForOp>(builder.clone(*loop, mapping));
    closeCopies(source, mapping);
    middle.setLowerBound(begin);
    middle.setUpperBound(end);
    middle.getInitArgsMutable().assign(carried);
    carried = middle.getResults();
  }
  if (peelsLast)
    carried = cloneTrip(builder, source, end, carried, peeled.last);
  loop->replaceAllUsesWith(carried);
  loop->erase();

  StringRef trips = !peelsLast    ? "first trip is"
                    : !peelsFirst ? "last trip is"
                                  : "first and last trips are";
  return {true, loc, "Peel",
          ("it runs over micro-batches, and its " + trips + " peeled" +
           (isGuarded ? " whenever it runs twice" : ""))
              .str()};
}
