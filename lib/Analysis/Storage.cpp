// Who else reads the buffer that holds a tensor.

#include "graph/Analysis/Storage.h"

#include "graph/Dialect/GraphOps.h"

using namespace mlir;
using namespace mlir::graph;

constexpr int64_t wholeTuple = -1;

bool graph::isView(Operation *op) {
  return isa_and_nonnull<DependOp, ReshapeOp>(op);
}

bool StorageAnalysis::findRoot(Holder &holder, Value &origin) {
  while (budget.spend()) {
    if (holder.path.empty())
      origin = holder.value;
    Operation *op = holder.value.getDefiningOp();
    if (isView(op)) {
      holder.value = op->getOperand(0);
    } else if (auto item = dyn_cast_or_null<TupleGetItemOp>(op)) {
      holder.value = item.getTuple();
      holder.path.push_back(item.getIndex());
    } else if (isa_and_nonnull<MakeTupleOp>(op)) {
      holder.value = op->getOperand(holder.path.pop_back_val());
    } else {
      return true;
    }
  }
  return false;
}

SmallVector<OpOperand *> StorageAnalysis::listUses(const Holder &holder) {
  SmallVector<OpOperand *> uses;
  if (holder.path.empty()) {
    for (OpOperand &use : holder.value.getUses()) {
      if (!budget.spend())
        break;
      uses.push_back(&use);
    }
    return uses;
  }
  // One tuple may hold every gradient of a step, so its uses are sorted once.
  if (indexedTuples.insert(holder.value).second)
    for (OpOperand &use : holder.value.getUses()) {
      auto item = dyn_cast<TupleGetItemOp>(use.getOwner());
      tupleUses[{holder.value, item ? int64_t(item.getIndex()) : wholeTuple}]
          .push_back(&use);
    }
  for (int64_t index : {holder.path.back(), wholeTuple})
    if (auto found = tupleUses.find({holder.value, index});
        found != tupleUses.end() && budget.spend(found->second.size()))
      uses.append(found->second);
  return uses;
}

std::optional<Storage> StorageAnalysis::find(Value tensor) {
  budget.beginSearch();
  Storage storage;
  Holder root{tensor, {}};
  if (!findRoot(root, storage.origin))
    return std::nullopt;
  Operation *producer = root.value.getDefiningOp();
  storage.isBorrowed =
      root.value.getParentBlock() != &block ||
      (producer ? producer->hasTrait<OpTrait::ConstantLike>()
                : block.isEntryBlock() &&
                      isa<FunctionOpInterface>(block.getParentOp()));
  if (storage.isBorrowed)
    return storage;

  SmallVector<Holder> pending{root};
  // Tuples and closures that hold the buffer in an unknown place.
  llvm::SmallDenseSet<Value> opaque;
  while (!pending.empty()) {
    Holder holder = pending.pop_back_val();
    if (holder.path.empty())
      storage.aliases.push_back(holder.value);
    bool isExact = !opaque.contains(holder.value);
    for (OpOperand *use : listUses(holder)) {
      Operation *user = use->getOwner();
      if (Operation *reader = block.findAncestorOpInBlock(*user))
        storage.readers.insert(reader);
      else
        storage.escapes = true;

      SmallVector<int64_t, 2> path = holder.path;
      if (isView(user) && use->getOperandNumber() != 0)
        continue;
      if (isExact && isa<MakeTupleOp>(user)) {
        path.push_back(use->getOperandNumber());
      } else if (isExact && isa<TupleGetItemOp>(user) && !path.empty()) {
        path.pop_back();
      } else if (!isExact || !isView(user)) {
        for (Value result : user->getResults())
          if (isa<TupleType, ClosureType>(result.getType()) &&
              opaque.insert(result).second)
            pending.push_back({result, {}});
        continue;
      }
      pending.push_back({user->getResult(0), std::move(path)});
    }
    if (!budget.spend(1 + holder.path.size()))
      return std::nullopt;
  }
  return storage;
}
