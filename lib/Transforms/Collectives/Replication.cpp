// Which ranks are sure to hold equal copies of a value.

#include "graph/Transforms/Collectives/Replication.h"

#include "graph/Dialect/EdgeLayout.h"

using namespace mlir;
using namespace mlir::graph;

FunctionOpInterface graph::findCallee(Operation *op,
                                      SymbolTableCollection &symbols) {
  SymbolRefAttr name;
  if (auto partial = dyn_cast<PartialOp>(op))
    name = partial.getCalleeAttr();
  else if (auto call = dyn_cast<CallOpInterface>(op))
    name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return name ? symbols.lookupNearestSymbolFrom<FunctionOpInterface>(op, name)
              : nullptr;
}

static int64_t countRanks(ModuleOp module) {
  if (std::optional<int64_t> count = getDeviceCount(module))
    return std::min(*count, maxDevices);
  int64_t last = 0;
  DenseSet<Attribute> seen;
  module.walk([&](Operation *op) {
    DenseIntElementsAttr groups;
    if (auto collective = dyn_cast<CollectiveOpInterface>(op))
      groups = collective.getGroups();
    else if (auto slice = dyn_cast<LocalSliceOp>(op))
      groups = slice.getGroups();
    if (groups && seen.insert(groups).second)
      for (int64_t rank : groups.getValues<int64_t>())
        last = std::max(last, rank);
  });
  return last + 1;
}

Replication::Classes Replication::classify(
    function_ref<std::pair<int64_t, int64_t>(int64_t)> getKey) {
  DenseMap<std::pair<int64_t, int64_t>, int> entries;
  std::vector<int> table;
  for (int64_t rank : llvm::seq(devices))
    table.push_back(
        entries.try_emplace(getKey(rank), entries.size()).first->second);
  auto [entry, isNew] = numbers.try_emplace(std::move(table), tables.size());
  if (isNew)
    tables.push_back(&entry->first);
  return entry->second;
}

Replication::Classes Replication::meet(Classes a, Classes b) {
  if (a == b || a == same || b == same)
    return std::max(a, b);
  auto [entry, isNew] = meets.try_emplace({a, b});
  if (isNew)
    entry->second = classify([&](int64_t rank) {
      return std::pair((*tables[a])[rank], (*tables[b])[rank]);
    });
  return entry->second;
}

Replication::Classes Replication::ofArgument(FunctionOpInterface function,
                                             unsigned index) {
  Attribute mark = function.getArgAttr(index, marks::layout);
  if (!mark)
    return same;
  auto [entry, isNew] = layouts.try_emplace(mark, distinct);
  if (!isNew)
    return entry->second;
  FailureOr<EdgeLayout> read = EdgeLayout::ofArgument(function, index);
  if (failed(read))
    return distinct;
  const EdgeLayout &layout = *read;
  return entry->second = classify([&](int64_t rank) {
           bool isInside = rank >= layout.firstRank &&
                           rank < layout.firstRank + layout.getMeshSize();
           int64_t block = 0;
           for (size_t dim = 0; isInside && dim < layout.dims.size(); ++dim)
             block = block * layout.getParts(dim) + layout.getBlock(dim, rank);
           return std::pair(isInside, block);
         });
}

Replication::Classes Replication::ofGrouped(Classes operand,
                                            DenseIntElementsAttr groups,
                                            bool usesRow, bool usesPosition) {
  auto [entry, isNew] =
      grouped.try_emplace({operand, groups, 2 * usesRow + usesPosition});
  if (!isNew)
    return entry->second;
  const std::vector<int> &table = *tables[operand];
  auto ranks = llvm::to_vector(groups.getValues<int64_t>());
  std::map<SmallVector<int>, int64_t> contents;
  DenseMap<int64_t, std::pair<int64_t, int64_t>> keys;
  int64_t size = getGroupSize(groups);
  for (ArrayRef<int64_t> rest = ranks; !rest.empty();
       rest = rest.drop_front(size)) {
    ArrayRef<int64_t> row = rest.take_front(size);
    SmallVector<int> content;
    for (int64_t rank : row)
      content.push_back(table[rank]);
    int64_t number =
        contents.try_emplace(content, contents.size()).first->second;
    for (auto [position, rank] : llvm::enumerate(row))
      keys[rank] = {usesRow ? number : table[rank],
                    usesPosition ? position : 0};
  }
  return entry->second = classify([&](int64_t rank) {
           return keys.lookup_or(rank, std::pair<int64_t, int64_t>(-1, rank));
         });
}

Replication::Classes Replication::ofResults(Operation *op) {
  if (auto slice = dyn_cast<LocalSliceOp>(op))
    return ofGrouped(get(slice.getX()), slice.getGroups(), /*usesRow=*/false,
                     /*usesPosition=*/true);
  if (auto collective = dyn_cast<CollectiveOpInterface>(op)) {
    bool scatters = isa<ReduceScatterOp>(op);
    if (!scatters && !op->hasTrait<SameWithinGroup>())
      return distinct;
    return ofGrouped(get(op->getOperand(0)), collective.getGroups(),
                     /*usesRow=*/true,
                     /*usesPosition=*/scatters);
  }
  if (auto depend = dyn_cast<DependOp>(op))
    return get(depend.getValue());
  if (op->hasTrait<RankDependent>() || isa<CallOpInterface>(op) ||
      op->getNumRegions() || !isMemoryEffectFree(op))
    return distinct;
  Classes classes = same;
  for (Value operand : op->getOperands())
    classes = meet(classes, get(operand));
  return classes;
}

Replication::Replication(ModuleOp module) : devices(countRanks(module)) {
  classify([](int64_t) { return std::pair(0, 0); });
  distinct = classify([](int64_t rank) { return std::pair(0, rank); });

  // A function follows all its users. A recursive one is never reached.
  SymbolTableCollection symbols;
  SymbolUserMap users(symbols, module);
  DenseMap<Operation *, size_t> unvisited;
  SmallVector<FunctionOpInterface> ready;
  for (auto function : module.getOps<FunctionOpInterface>())
    if ((unvisited[function] = users.getUsers(function).size()) == 0)
      ready.push_back(function);
  while (!ready.empty()) {
    FunctionOpInterface function = ready.pop_back_val();
    if (function.isExternal())
      continue;
    for (auto [index, argument] : llvm::enumerate(function.getArguments())) {
      Classes classes = ofArgument(function, index);
      for (Operation *user : users.getUsers(function))
        classes = meet(classes, index < user->getNumOperands()
                                    ? get(user->getOperand(index))
                                    : distinct);
      known[argument] = classes;
    }
    function.getFunctionBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
      Classes classes = ofResults(op);
      for (Value result : op->getResults())
        known[result] = classes;
      if (FunctionOpInterface callee = findCallee(op, symbols);
          callee && --unvisited[callee] == 0)
        ready.push_back(callee);
    });
  }
}

bool Replication::isEqualWithin(Value value, DenseIntElementsAttr groups) {
  auto [entry, isNew] = verdicts.try_emplace({get(value), groups}, true);
  if (!isNew)
    return entry->second;
  const std::vector<int> &table = *tables[get(value)];
  auto ranks = groups.getValues<int64_t>();
  int64_t size = getGroupSize(groups);
  for (int64_t i : llvm::seq(groups.size()))
    entry->second &= table[ranks[i]] == table[ranks[i - i % size]];
  return entry->second;
}
