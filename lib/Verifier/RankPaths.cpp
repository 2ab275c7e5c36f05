// The collectives that each rank issues, in its order.

#include "RankPaths.h"

#include "graph/Dialect/Closures.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::graph;
using namespace mlir::graph::verifier;

constexpr int64_t maxSteps = 1 << 24, maxEvaluatedRanks = 1 << 16;
constexpr size_t maxCallDepth = 256;

/// Dynamic sizes can be compared only at run time.
static Attribute describeType(Value value) {
  auto type = cast<ShapedType>(value.getType());
  return TypeAttr::get(type.hasStaticShape() ? type : type.getElementType());
}

static std::optional<Meeting> readLoweredMeeting(rt::CallOp call) {
  using enum rt::Routine;
  auto options = dyn_cast<rt::CollectiveOptionsAttr>(call.getOptions());
  if (!options || call.getRoutine() == local_slice)
    return std::nullopt;
  if (llvm::is_contained({send, receive}, call.getRoutine()))
    return Meeting{call,
                   stringifyRoutine(call.getRoutine()),
                   options.getGroups(),
                   options.getGroupSize(),
                   describeType(call.getRoutine() == send
                                    ? call.getInputs()[0]
                                    : call.getOutputs()[0]),
                   {},
                   options.getTag().value_or(0)};
  Builder builder(call);
  return Meeting{
      call,
      stringifyRoutine(call.getRoutine()),
      options.getGroups(),
      options.getGroupSize(),
      builder.getArrayAttr({builder.getStringAttr(options.getAgreed()),
                            describeType(call.getInputs()[0])}),
      {nullptr, builder.getI64IntegerAttr(options.getIdentity())}};
}

std::optional<Meeting> verifier::readMeeting(Operation *op) {
  if (auto call = dyn_cast<rt::CallOp>(op))
    return readLoweredMeeting(call);
  auto collective = dyn_cast<CollectiveOpInterface>(op);
  if (!collective)
    return std::nullopt;
  Builder builder(op->getContext());
  auto groups = builder.getDenseI64ArrayAttr(
      llvm::to_vector(collective.getGroups().getValues<int64_t>()));
  if (auto send = dyn_cast<SendOp>(op))
    return Meeting{op, "send",       groups, 2, describeType(send.getX()),
                   {}, send.getTag()};
  if (auto receive = dyn_cast<ReceiveOp>(op))
    return Meeting{op, "receive",       groups, 2, describeType(receive),
                   {}, receive.getTag()};
  Value x = op->getOperand(0);
  NamedAttrList parameters;
  op->getName().populateInherentAttrs(op, parameters);
  parameters.erase("groups");
  for (NamedAttribute parameter : parameters.getDictionary(op->getContext()))
    if (parameter.getName().strref().ends_with("axis"))
      parameters.set(parameter.getName(),
                     builder.getI64IntegerAttr(normalizeAxis(
                         cast<IntegerAttr>(parameter.getValue()).getInt(),
                         getTensorType(x).getRank())));
  Attribute key = builder.getArrayAttr(
      {op->getName().getIdentifier(),
       parameters.getDictionary(op->getContext()), describeType(x)});
  return Meeting{op,     op->getName().stripDialect(),
                 groups, collective.getGroupSize(),
                 key,    {x.getAsOpaquePointer(), key}};
}

/// The tensor or buffer in which the op gives the rank's number, or null.
static Value getRankNumber(Operation *op) {
  auto call = dyn_cast<rt::CallOp>(op);
  if (call && call.getRoutine() == rt::Routine::rank)
    return call.getOutputs().front();
  return isa<RankOp>(op) ? op->getResult(0) : Value();
}

RankPaths::RankPaths(ModuleOp module, SymbolTableCollection &symbols)
    : symbols(symbols) {
  if (!module
           .walk([](Operation *op) {
             auto call = dyn_cast<rt::CallOp>(op);
             return getRankNumber(op) || op->hasTrait<PointToPoint>() ||
                            (call && llvm::is_contained({rt::Routine::send,
                                                         rt::Routine::receive},
                                                        call.getRoutine()))
                        ? WalkResult::interrupt()
                        : WalkResult::advance();
           })
           .wasInterrupted())
    return;

  SmallVector<Operation *> pending, applies;
  DenseMap<Operation *, SmallVector<Operation *>> namers;
  module.walk([&](Operation *op) {
    if (std::optional<Meeting> meeting = readMeeting(op)) {
      meetings.try_emplace(op, *meeting);
      hasMessages |= meeting->tag.has_value();
      pending.push_back(op);
      for (int64_t rank : meeting->groups.asArrayRef())
        ranks = std::max(ranks, std::min(rank, maxDevices) + 1);
    } else if (auto partial = dyn_cast<PartialOp>(op)) {
      namers[symbols.lookupNearestSymbolFrom(op, partial.getCalleeAttr())]
          .push_back(op);
    } else if (isa<ApplyOp>(op)) {
      applies.push_back(op);
    } else if (auto call = dyn_cast<CallOpInterface>(op)) {
      namers[call.resolveCallableInTable(&symbols)].push_back(op);
    }
  });
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val();
    if (isa<PartialOp>(op)) {
      llvm::append_range(pending, std::exchange(applies, {}));
    } else if (op != module && communicating.insert(op).second) {
      pending.push_back(op->getParentOp());
      llvm::append_range(pending, namers.lookup(op));
    }
  }
  if (ranks > 0)
    module.walk<WalkOrder::PreOrder>([&](Operation *op) { evaluate(op); });
}

/// What a pure op gives for constant operands of one element, or null.
static OpFoldResult compute(Operation *op, ArrayRef<Attribute> operands) {
  auto compare = dyn_cast<CompareOp>(op);
  if (!compare && !isa<DivOp>(op)) {
    SmallVector<OpFoldResult, 1> folded;
    return succeeded(op->fold(operands, folded)) && !folded.empty()
               ? folded.front()
               : nullptr;
  }
  auto lhs = dyn_cast<DenseIntElementsAttr>(operands[0]),
       rhs = dyn_cast<DenseIntElementsAttr>(operands[1]);
  if (!lhs || !rhs || lhs.getElementType().isInteger(1))
    return nullptr;
  int64_t a = (*lhs.begin()).getSExtValue(), b = (*rhs.begin()).getSExtValue();
  if (!compare) {
    if (b <= 0)
      return nullptr;
    return DenseElementsAttr::get(getTensorType(op->getResult(0)),
                                  (*lhs.begin()).sdiv(*rhs.begin()));
  }
  return DenseElementsAttr::get(compare.getType(),
                                StringSwitch<bool>(compare.getPredicate())
                                    .Case("eq", a == b)
                                    .Case("ne", a != b)
                                    .Case("lt", a < b)
                                    .Case("le", a <= b)
                                    .Case("gt", a > b)
                                    .Default(a >= b));
}

void RankPaths::evaluate(Operation *op) {
  if (Value number = getRankNumber(op)) {
    auto type =
        RankedTensorType::get({}, IntegerType::get(op->getContext(), 64));
    for (int64_t rank : llvm::seq(std::min(ranks, maxEvaluatedRanks)))
      known[number].push_back(DenseElementsAttr::get(type, rank));
    return;
  }
  if (llvm::none_of(op->getOperands(),
                    [&](Value operand) { return known.contains(operand); }))
    return;
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    if (communicating.contains(op))
      conditions.insert(branch.getCondition());
    return;
  }
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    if (load.getType().isInteger(64) && known.contains(load.getMemRef())) {
      auto numbers = llvm::map_to_vector<0>(
          known.at(load.getMemRef()), [](Attribute tensor) {
            return cast<DenseElementsAttr>(tensor).getSplatValue<Attribute>();
          });
      known[load] = std::move(numbers);
    }
    return;
  }
  // Any other op may write over a buffer.
  for (Value operand : op->getOperands())
    if (isa<MemRefType>(operand.getType()))
      known.erase(operand);
  if (op->getNumResults() != 1 || op->getNumRegions() ||
      !isMemoryEffectFree(op))
    return;
  if (auto tensor = dyn_cast<ShapedType>(op->getResult(0).getType());
      tensor && !(tensor.hasStaticShape() && tensor.getNumElements() == 1))
    return;

  // A folder may change its op.
  OwningOpRef<Operation *> copy = op->clone();
  SmallVector<Attribute, 0> results;
  for (int64_t rank : llvm::seq(std::min(ranks, maxEvaluatedRanks))) {
    auto getValue = [&](Value value) {
      Attribute constant;
      if (auto found = known.find(value); found != known.end())
        return found->second[rank];
      matchPattern(value, m_Constant(&constant));
      return constant;
    };
    auto operands = llvm::map_to_vector(copy.get()->getOperands(), getValue);
    OpFoldResult result = llvm::is_contained(operands, Attribute())
                              ? nullptr
                              : compute(*copy, operands);
    if (!result)
      return;
    auto same = dyn_cast<Value>(result);
    results.push_back(same ? getValue(same) : cast<Attribute>(result));
    if (!isa_and_nonnull<IntegerAttr, DenseElementsAttr>(results.back()))
      return;
  }
  known[op->getResult(0)] = std::move(results);
}

static bool isTrue(Attribute condition) {
  return !cast<IntegerAttr>(condition).getValue().isZero();
}

void RankPaths::follow(Block &block, int64_t rank, bool hasDiverged,
                       Path &path) {
  for (Operation &op : block)
    if (--stepsLeft > 0 && communicating.contains(&op))
      follow(&op, rank, hasDiverged, path);
}

void RankPaths::follow(Operation *op, int64_t rank, bool hasDiverged,
                       Path &path) {
  if (auto found = meetings.find(op); found != meetings.end())
    return path.meetings.push_back(&found->second);
  auto enter = [&](Region &region) {
    for (Block &block : region)
      follow(block, rank, hasDiverged, path);
  };
  auto giveUp = [&] {
    path.firstUncertain = std::min(path.firstUncertain, path.meetings.size());
  };

  if (auto branch = dyn_cast<scf::IfOp>(op);
      branch && conditions.contains(branch.getCondition())) {
    hasDiverged = true;
    ++numForks;
    return enter(isTrue(known.at(branch.getCondition())[rank])
                     ? branch.getThenRegion()
                     : branch.getElseRegion());
  }
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    std::optional<APInt> count = loop.getStaticTripCount();
    uint64_t trips = count ? count->getLimitedValue() : 1;
    for (int64_t forks = numForks; trips > 0 && stepsLeft > 0; --trips) {
      size_t before = path.meetings.size();
      enter(loop.getRegion());
      // If all ranks do the same in it, a trip stands for all.
      if (!hasDiverged && forks == numForks && !hasMessages)
        return;
      if (!count)
        path.firstUncertain = std::min(path.firstUncertain, before);
    }
    return;
  }
  auto call = dyn_cast<CallOpInterface>(op);
  Operation *callee = call && !isa<ApplyOp>(op)
                          ? call.resolveCallableInTable(&symbols)
                          : nullptr;
  auto lookUp = [&](StringAttr name) {
    return symbols.lookupNearestSymbolFrom(op, name);
  };
  if (auto apply = dyn_cast<ApplyOp>(op))
    if (PartialOp maker = findMaker(apply.getClosure(), lookUp))
      callee = lookUp(maker.getCalleeAttr().getAttr());
  if (callee && callStack.size() < maxCallDepth && callStack.insert(callee)) {
    enter(callee->getRegion(0));
    callStack.pop_back();
    return;
  }
  if (!call || hasDiverged || hasMessages)
    giveUp();
  llvm::for_each(op->getRegions(), enter);
}

std::vector<const Path *> RankPaths::follow(FunctionOpInterface entry) {
  if (ranks > maxEvaluatedRanks)
    return {};
  paths.clear();
  stepsLeft = maxSteps;
  std::vector<const Path *> pathOfRank;
  for (int64_t rank : llvm::seq(ranks)) {
    std::vector<bool> outcomes;
    for (Value condition : conditions)
      outcomes.push_back(isTrue(known.at(condition)[rank]));
    auto [found, isNew] = paths.try_emplace(std::move(outcomes));
    Path &path = found->second;
    if (isNew)
      follow(entry.front(), rank, /*hasDiverged=*/false, path);
    stepsLeft -= std::ssize(path.meetings);
    if (stepsLeft <= 0)
      return {};
    pathOfRank.push_back(&path);
  }
  return pathOfRank;
}
