// Splits the sums of one block into in-place groups.
//
// The addends of a tree of sums are producers, which can accumulate, and plain
// terms. One term covers, or the sum of several does, or else a producer. The
// producers then accumulate in program order, which moves them least. Those
// that cannot join form a group of their own, which becomes one more term.

#include "SumAggregator.h"

#include "RoundedOnce.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

using Calls = BlockSchedule::Calls;

namespace {

struct SumTree {
  /// The root comes first, and each sum before its operands.
  SmallVector<Operation *> sums;
  SmallVector<Value> addends;
};

class SumAggregator {
public:
  SumAggregator(Block &block, SymbolicShapes &shapes, GroupRegistry &registry,
                const Remarks &remarks)
      : schedule(block), shapes(shapes), registry(registry), remarks(remarks) {}

  bool addsEqualShapes(Operation *sum) const;
  SumTree flatten(Operation *root) const;
  /// Returns why the tree stays as it is, if it does.
  std::optional<StringRef> aggregate(Operation *root);

private:
  bool isInnerSum(Operation *op, Operation *user) const;
  AccumulatingOpInterface findHead(Value addend);
  void classify(SmallVectorImpl<Value> &terms,
                SmallVectorImpl<Producer> &producers);
  Operation *getLastProducer(ArrayRef<Value> values) const;
  Value createSum(ArrayRef<Value> terms, Operation *before);
  Value accumulate(InplaceGroup &group, SmallVectorImpl<Producer> &producers);
  void accumulateOntoTerms(SmallVectorImpl<Value> &terms,
                           SmallVectorImpl<Producer> &producers);
  void accumulateAmong(SmallVector<Producer> producers,
                       SmallVectorImpl<Value> &terms);

  BlockSchedule schedule;
  SymbolicShapes &shapes;
  GroupRegistry &registry;
  const Remarks &remarks;

  /// The tree at hand, whether it got a group, and what last stood in the way.
  SumTree tree;
  bool hasGroup = false;
  std::optional<StringRef> obstacle;
};

} // namespace

bool SumAggregator::addsEqualShapes(Operation *sum) const {
  return llvm::all_of(sum->getOperands(), [&](Value addend) {
    return shapes.areEqual(addend, sum->getResult(0));
  });
}

/// To flatten is to read the inner sum's operands later. Across a call that
/// would keep the gradients of every micro-batch alive at once.
bool SumAggregator::isInnerSum(Operation *op, Operation *user) const {
  return op && op->hasTrait<Sum>() && op->hasOneUse() &&
         !op->hasAttr(marks::skip) && !isRoundedOnce(op) &&
         addsEqualShapes(op) &&
         !schedule.hasCallBetween(op, user, Calls::Any) &&
         llvm::none_of(op->getOperands(), [&](Value addend) {
           return schedule.isOverwritten(addend);
         });
}

SumTree SumAggregator::flatten(Operation *root) const {
  SumTree flat{{root}, {}};
  SmallVector<OpOperand *> pending;
  auto pushOperands = [&](Operation *sum) {
    for (OpOperand &use : llvm::reverse(sum->getOpOperands()))
      pending.push_back(&use);
  };
  pushOperands(root);
  while (!pending.empty()) {
    OpOperand *use = pending.pop_back_val();
    Operation *op = schedule.getProducer(use->get());
    if (isInnerSum(op, use->getOwner())) {
      flat.sums.push_back(op);
      pushOperands(op);
    } else {
      flat.addends.push_back(use->get());
    }
  }
  return flat;
}

/// The op without `acc` that starts the addend's chain, if each link is read
/// only by the next.
AccumulatingOpInterface SumAggregator::findHead(Value addend) {
  schedule.getBudget().beginSearch();
  while (addend.hasOneUse() && schedule.getBudget().spend()) {
    auto op =
        dyn_cast_or_null<AccumulatingOpInterface>(schedule.getProducer(addend));
    if (!op || !op.getAcc())
      return op;
    addend = op.getAcc();
  }
  return nullptr;
}

void SumAggregator::classify(SmallVectorImpl<Value> &terms,
                             SmallVectorImpl<Producer> &producers) {
  SmallVector<Value> chains;
  for (Value addend : tree.addends) {
    auto op =
        dyn_cast_or_null<AccumulatingOpInterface>(schedule.getProducer(addend));
    if (!op || !addend.hasOneUse() ||
        (registry.markOnly &&
         (op.getAcc() || op->hasAttr(marks::inplaceGroup))))
      terms.push_back(addend);
    else if (op.getAcc())
      chains.push_back(addend);
    else
      producers.push_back({addend, op});
  }

  // A chain that can cover need not be walked, however long it has grown.
  if (terms.empty() && chains.size() == 1)
    terms.push_back(chains.pop_back_val());
  for (Value chain : chains) {
    if (AccumulatingOpInterface head = findHead(chain))
      producers.push_back({chain, head});
    else
      terms.push_back(chain);
  }
  llvm::sort(producers, [&](const Producer &a, const Producer &b) {
    return schedule.isBefore(a.head, b.head);
  });
}

Operation *SumAggregator::getLastProducer(ArrayRef<Value> values) const {
  return schedule.getLast(llvm::map_to_vector(
      values, [&](Value value) { return schedule.getProducer(value); }));
}

Value SumAggregator::createSum(ArrayRef<Value> terms, Operation *before) {
  OpBuilder builder(before);
  Location loc = tree.sums.front()->getLoc();
  Type type = terms.front().getType();
  Operation *sum =
      terms.size() == 2
          ? AddOp::create(builder, loc, type, terms[0], terms[1]).getOperation()
          : AddNOp::create(builder, loc, type, terms);
  schedule.notifyInserted(sum);
  shapes.notifyCreated(sum->getResult(0), terms.front());
  return sum->getResult(0);
}

/// Moves the producers that can join into the group. Returns the group's sum.
Value SumAggregator::accumulate(InplaceGroup &group,
                                SmallVectorImpl<Producer> &producers) {
  SmallVector<Producer> left;
  for (Producer producer : producers)
    if (std::optional<StringRef> reason = group.append(producer)) {
      obstacle = reason;
      left.push_back(producer);
    }
  producers = std::move(left);
  ArrayRef<Value> members = group.getMembers();
  if (members.size() == 1)
    return members.front();

  hasGroup = true;
  Operation *root = tree.sums.front();
  Operation *cover = members.front().getDefiningOp();
  int64_t count = std::ssize(members) - 1;
  remarks.saved(root->getLoc(), "Group",
                (cover ? cover->getName().getStringRef() : "an argument") +
                    " covers, and " + Twine(count) + " of " +
                    Twine(tree.addends.size()) + " addends accumulate",
                count * countBytes(members.front().getType()));
  if (!registry.markOnly)
    return members.back();
  if (members.size() == tree.addends.size()) {
    for (Operation *sum : tree.sums)
      group.markSkipped(sum);
    return root->getResult(0);
  }
  Value sum = createSum(members, members.back().getDefiningOp()->getNextNode());
  group.markSkipped(sum.getDefiningOp());
  return sum;
}

/// Lets the terms cover. If that works, they are replaced by the group's sum.
void SumAggregator::accumulateOntoTerms(SmallVectorImpl<Value> &terms,
                                        SmallVectorImpl<Producer> &producers) {
  if (terms.size() == 1) {
    InplaceGroup group(terms.front(), schedule, registry);
    if (!(obstacle = group.admitReaders(tree.sums)))
      terms.front() = accumulate(group, producers);
    return;
  }
  Operation *place = producers.front().head;
  if (Operation *last = getLastProducer(terms);
      last && schedule.isBefore(place, last))
    place = last->getNextNode();
  Value cover = createSum(terms, place);
  InplaceGroup group(cover, schedule, registry);
  if (Value sum = accumulate(group, producers); sum != cover)
    terms.assign({sum});
  else
    schedule.erase(cover.getDefiningOp());
}

/// Lets one of the producers cover, and adds what remains to the terms.
void SumAggregator::accumulateAmong(SmallVector<Producer> producers,
                                    SmallVectorImpl<Value> &terms) {
  if (producers.empty())
    return;
  Producer *widest = producers.begin();
  Operation *first = widest->head;
  for (Producer &producer : producers)
    if (producer.head.getGradientChannels() >
            widest->head.getGradientChannels() &&
        !schedule.hasCallBetween(first, producer.value.getDefiningOp(),
                                 Calls::Any))
      widest = &producer;
  // An earlier group may have made it wait for the first.
  if (widest->head != first &&
      failed(schedule.orderAfter(first, widest->value.getDefiningOp(),
                                 BlockSchedule::Prefer::Sinking)))
    widest = producers.begin();

  InplaceGroup group(widest->value, schedule, registry);
  producers.erase(widest);
  terms.push_back(accumulate(group, producers));
  for (Producer producer : producers)
    terms.push_back(producer.value);
}

std::optional<StringRef> SumAggregator::aggregate(Operation *root) {
  if (!addsEqualShapes(root))
    return "the addends broadcast, or are not known to have one shape";
  if (isRoundedOnce(root))
    return "a running sum in half precision would be rounded after each addend";
  tree = flatten(root);
  hasGroup = false;
  obstacle.reset();
  SmallVector<Value> terms;
  SmallVector<Producer> producers;
  classify(terms, producers);
  if (producers.empty() || tree.addends.size() == 1)
    return "no addend can accumulate: that takes an op with acc whose only "
           "reader is the sum";

  // A delayed producer keeps its operands alive. Across a call that is worth it
  // only to remove the last add, and across a micro-batch never.
  Operation *lastTerm = getLastProducer(terms);
  Calls barrier = terms.size() > 1 ? Calls::Any : Calls::KeptClosed;
  Producer *late = llvm::partition_point(producers, [&](Producer producer) {
    return schedule.hasCallBetween(producer.head, lastTerm, barrier);
  });
  SmallVector<Producer> early(producers.begin(), late);
  producers.erase(producers.begin(), late);
  accumulateAmong(early, terms);
  if (!terms.empty() && !producers.empty())
    accumulateOntoTerms(terms, producers);
  accumulateAmong(producers, terms);
  if (!hasGroup)
    return obstacle.value_or("waiting for the cover would keep a producer's "
                             "operands alive across a call");

  Value total = terms.size() == 1 ? terms.front() : createSum(terms, root);
  if (total == root->getResult(0))
    return std::nullopt;
  schedule.replaceAllUses(root->getResult(0), total);
  for (Operation *sum : tree.sums)
    schedule.erase(sum);
  return std::nullopt;
}

bool graph::aggregateSums(ArrayRef<Operation *> sums, SymbolicShapes &shapes,
                          GroupRegistry &registry, const Remarks &remarks,
                          SmallVectorImpl<DeclinedSum> &declined) {
  SumAggregator aggregator(*sums.front()->getBlock(), shapes, registry,
                           remarks);
  SmallVector<Operation *> roots;
  DenseSet<Operation *> inner;
  for (Operation *sum : llvm::reverse(sums)) {
    if (inner.erase(sum))
      continue;
    roots.push_back(sum);
    if (aggregator.addsEqualShapes(sum) && !isRoundedOnce(sum))
      inner.insert_range(llvm::drop_begin(aggregator.flatten(sum).sums));
  }

  bool changed = false;
  for (Operation *root : llvm::reverse(roots)) {
    if (std::optional<StringRef> reason = aggregator.aggregate(root))
      declined.push_back({root->getLoc(), *reason});
    else
      changed = true;
  }
  return changed;
}
