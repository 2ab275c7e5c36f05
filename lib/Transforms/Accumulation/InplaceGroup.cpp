// One buffer that a cover writes and other ops accumulate into.

#include "InplaceGroup.h"

#include "graph/Dialect/Marks.h"

using namespace mlir;
using namespace mlir::graph;

/// The group that the value's own marks put it in.
static std::optional<int64_t> getMarkedGroup(OpResult result) {
  Operation *op = result.getOwner();
  auto group = op->getAttrOfType<IntegerAttr>(marks::inplaceGroup);
  auto index = op->getAttrOfType<IntegerAttr>(marks::inplaceOutputIndex);
  if (!group || (index ? index.getInt() : 0) != result.getResultNumber())
    return std::nullopt;
  return group.getInt();
}

/// A back end that takes the marks overwrites the cover and never copies it.
static std::optional<StringRef>
findObstacleToMarking(const Storage &storage, const GroupRegistry &registry) {
  auto origin = dyn_cast<OpResult>(storage.origin);
  if (storage.isBorrowed || !origin)
    return "an argument, a constant or an outer value cannot be overwritten";
  Operation *op = origin.getOwner();
  if (op->hasAttr(marks::skip)
          ? !registry.skippedSums.contains(op)
          : op->hasAttr(marks::inplaceGroup) && !getMarkedGroup(origin))
    return "the cover's op is already in a group";
  if (llvm::any_of(storage.readers, [](Operation *reader) {
        return reader->getNumResults() == 0;
      }))
    return "a reader of the cover has no result for a depend to follow";
  return std::nullopt;
}

std::optional<StringRef>
InplaceGroup::admitReaders(ArrayRef<Operation *> sums) {
  constexpr StringLiteral taken = "another group overwrites the cover";
  if (schedule.isOverwritten(members.front()))
    return taken;
  std::optional<Storage> found = schedule.findStorage(members.front());
  if (!found)
    return "the cover has too many readers to follow";
  storage = std::move(*found);
  SmallPtrSet<Operation *, 8> ignored(llvm::from_range, sums);
  storage.readers.remove_if(
      [&](Operation *reader) { return ignored.contains(reader); });
  if (storage.escapes || llvm::any_of(storage.readers, [](Operation *reader) {
        return reader->hasTrait<OpTrait::IsTerminator>();
      }))
    return "the cover outlives the block";
  if (llvm::any_of(storage.readers, [](Operation *reader) {
        return reader->hasAttr(marks::skip);
      }))
    return taken;
  return registry.markOnly ? findObstacleToMarking(storage, registry)
                           : std::nullopt;
}

void InplaceGroup::mark(Value member, StringRef algo) {
  Builder builder(member.getContext());
  Operation *op = member.getDefiningOp();
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  attributes.set(marks::inplaceAlgo, builder.getStringAttr(algo));
  attributes.set(marks::inplaceGroup, builder.getI64IntegerAttr(number));
  attributes.set(
      marks::inplaceOutputIndex,
      builder.getI64IntegerAttr(cast<OpResult>(member).getResultNumber()));
  op->setDiscardableAttrs(attributes.getDictionary(member.getContext()));
}

/// A number names a buffer, so a cover that ends another group continues it.
void InplaceGroup::markCover() {
  auto origin = dyn_cast<OpResult>(storage.origin);
  if (!origin || storage.isBorrowed) {
    number = registry.nextNumber++;
    return;
  }
  Operation *op = origin.getOwner();
  if (registry.skippedSums.contains(op)) {
    number = registry.skippedSums.lookup(op);
  } else if (std::optional<int64_t> group = getMarkedGroup(origin)) {
    number = *group;
  } else {
    number = registry.nextNumber++;
    // A mark would pin a transpose that another one may yet cancel.
    if (!op->hasAttr(marks::inplaceGroup) &&
        (registry.markOnly || !isa<TransposeOp>(op)))
      mark(origin, "cover");
  }
}

void InplaceGroup::addOrderingEdge(Operation *head,
                                   ArrayRef<Operation *> readers) {
  SmallVector<Value> after{members.back()};
  for (Operation *reader : readers)
    if (reader->getResult(0) != members.back() &&
        reader->getResult(0) != head->getOperand(0))
      after.push_back(reader->getResult(0));
  OpBuilder builder(head);
  auto depend =
      DependOp::create(builder, head->getLoc(), head->getOperand(0), after);
  schedule.notifyInserted(depend);
  head->setOperand(0, depend);
}

std::optional<StringRef> InplaceGroup::append(Producer producer) {
  bool isFirst = members.size() == 1;
  ArrayRef<Operation *> readers;
  if (isFirst)
    readers = storage.readers.getArrayRef();
  schedule.getBudget().beginSearch();
  if (!schedule.getBudget().spend(std::ssize(readers)))
    return "the cover has too many readers to follow";

  Operation *previous = schedule.getProducer(members.back());
  SmallVector<Operation *> earlier(readers);
  earlier.push_back(previous);
  if (schedule.hasCallBetween(producer.head, schedule.getLast(readers),
                              BlockSchedule::Calls::KeptClosed))
    return "the cover is read after a closed micro-batch";
  bool isTooEarly = previous && schedule.isBefore(producer.head, previous);
  if (failed(schedule.orderAfter(producer.head, earlier,
                                 isTooEarly ? BlockSchedule::Prefer::Sinking
                                            : BlockSchedule::Prefer::Hoisting)))
    return "the cover's other readers cannot run first";

  if (isFirst) {
    markCover();
    schedule.addOverwrite(producer.head, storage);
  }
  for (Value link = producer.value; link;
       link = link.getDefiningOp<AccumulatingOpInterface>().getAcc())
    mark(link, "accumulation");
  if (registry.markOnly)
    addOrderingEdge(producer.head, readers);
  else
    producer.head.getAccMutable().assign(members.back());
  members.push_back(producer.value);
  return std::nullopt;
}

void InplaceGroup::markSkipped(Operation *sum) {
  sum->setAttr(marks::skip, UnitAttr::get(sum->getContext()));
  registry.skippedSums[sum] = number;
}

void graph::markConsumers(const GroupRegistry &registry) {
  for (Operation *sum : llvm::make_first_range(registry.skippedSums)) {
    Builder builder(sum);
    SmallVector<Operation *> holders{sum};
    while (!holders.empty())
      for (OpOperand &use : holders.pop_back_val()->getUses()) {
        Operation *user = use.getOwner();
        unsigned index = use.getOperandNumber();
        if (isa<DependOp>(user)) {
          if (index == 0)
            holders.push_back(user);
          continue;
        }
        // The mark has room for one operand: the first.
        auto old = user->getAttrOfType<IntegerAttr>(marks::aggregateInputIndex);
        if (user->hasAttr(marks::skip) || (old && old.getInt() < index))
          continue;
        user->setAttr(marks::aggregate, builder.getUnitAttr());
        user->setAttr(marks::aggregateInputIndex,
                      builder.getI64IntegerAttr(index));
      }
  }
}
