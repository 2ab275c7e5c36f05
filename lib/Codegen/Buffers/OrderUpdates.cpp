// Lets kernels write a function's updates in place, once nothing can fail.
//
// Afterwards each in-place result that is not its argument comes from a writer:
// an elementwise kernel that follows the commit and all other readers of that
// argument, and that reads an element of it only where it writes one.

#include "OrderUpdates.h"

#include "Hazards.h"
#include "UpdateSchedule.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Analysis/InPlaceResults.h"
#include "graph/Analysis/LiveBytes.h"
#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Runtime/CommitOps.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;
using linalg::GenericOp;

/// Holding a tensor of this size costs nothing to speak of.
constexpr int64_t negligibleBytes = 256;

static Value createCopy(Value tensor, OpBuilder &builder) {
  Location loc = tensor.getLoc();
  auto type = cast<RankedTensorType>(tensor.getType());
  Value empty = tensor::EmptyOp::create(
      builder, loc, tensor::getMixedSizes(builder, loc, tensor),
      type.getElementType());
  return GenericOp::create(
             builder, loc, type, tensor, empty,
             SmallVector<AffineMap>(
                 2, builder.getMultiDimIdentityMap(type.getRank())),
             SmallVector<utils::IteratorType>(type.getRank(),
                                              utils::IteratorType::parallel),
             [&](OpBuilder &inside, Location, ValueRange elements) {
               linalg::YieldOp::create(inside, loc, elements.front());
             })
      .getResult(0);
}

static int64_t countResultBytes(Operation *op) {
  int64_t bytes = 0;
  for (Type type : op->getResultTypes())
    bytes += countBytes(type);
  return bytes;
}

/// Whether running the kernel earlier holds hardly any more memory.
static bool isShrinking(GenericOp kernel) {
  constexpr int64_t leastRatio = 8;
  return kernel.getInputs().empty()
             ? kernel.getBody()->getOps<tensor::ExtractOp>().empty() ||
                   countResultBytes(kernel) <= negligibleBytes
             : countResultBytes(kernel) <=
                   std::max(negligibleBytes,
                            countHeldBytes(kernel) / leastRatio);
}

/// The uses of a tensor and of its views, but for those that make a view.
static SmallVector<OpOperand *> listReads(Value tensor) {
  SmallVector<OpOperand *> reads;
  for (SmallVector<Value> views{tensor}; !views.empty();)
    for (OpOperand &use : views.pop_back_val().getUses())
      if (getViewed(use.getOwner()) == use.get())
        views.push_back(use.getOwner()->getResult(0));
      else
        reads.push_back(&use);
  return reads;
}

/// Adds an input, and returns its element.
static Value addInput(GenericOp kernel, Value tensor, AffineMap map) {
  auto place = static_cast<unsigned>(kernel.getNumDpsInputs());
  SmallVector<AffineMap> maps = kernel.getIndexingMapsArray();
  maps.insert(maps.begin() + place, map);
  kernel.setIndexingMapsAttr(Builder(kernel).getAffineMapArrayAttr(maps));
  kernel.getInputsMutable().append(tensor);
  return kernel.getBody()->insertArgument(place, getElementTypeOrSelf(tensor),
                                          tensor.getLoc());
}

namespace {

class UpdateOrderer {
public:
  UpdateOrderer(func::FuncOp function, const Hazards &hazards, Target target,
                StringRef passName)
      : function(function), body(function.front()), exit(&body.back()),
        hazards(hazards), target(target), remarks(passName, function),
        inPlace(listInPlaceResults(function)) {}

  void run();

private:
  void reserveDynamicResults();
  void saveReturnedArguments();
  void findCommit();
  bool canWrite(OpResult value) const;
  void findFloatingOps();
  /// Why the kernel of an in-place result cannot write it, or nothing.
  StringRef findObstacle(OpResult value, BlockArgument old) const;
  void addWriter(OpResult value, unsigned result);
  void chooseWriters();
  Value askForFaults();
  void guard(unsigned result, Value isSound);

  func::FuncOp function;
  Block &body;
  Operation *exit;
  const Hazards &hazards;
  Target target;
  Remarks remarks;
  InPlaceResults inPlace;
  DenseMap<Operation *, size_t> places;
  UpdateSchedule schedule;
  /// What each result's writer gives.
  llvm::MapVector<unsigned, OpResult> written;
};

} // namespace

/// A result that cannot be handed over in its own buffer would be copied at the
/// very end, into memory that may not be there.
void UpdateOrderer::reserveDynamicResults() {
  DenseSet<Value> given;
  for (OpOperand &result : exit->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(result.get().getType());
    if (!type || type.hasStaticShape())
      continue;
    OpBuilder builder(exit);
    builder.setInsertionPointAfterValue(result.get());
    Value root = skipViews(result.get());
    if (isa<BlockArgument>(root) ||
        cast<ShapedType>(root.getType()).hasStaticShape() ||
        !given.insert(root).second)
      result.set(createCopy(result.get(), builder));
    rt::ReserveOp::create(builder, result.get().getLoc(), result.get(),
                          result.getOperandNumber());
  }
}

/// The return would read those after all writers.
void UpdateOrderer::saveReturnedArguments() {
  DenseSet<Value> overwritten;
  for (auto [number, argument] : inPlace)
    if (skipViews(exit->getOperand(number)) != argument)
      overwritten.insert(argument);
  for (OpOperand &result : exit->getOpOperands()) {
    Value root = skipViews(result.get());
    if (!overwritten.contains(root) &&
        !(inPlace.contains(result.getOperandNumber()) &&
          matchPattern(root, m_Constant())))
      continue;
    OpBuilder builder(exit);
    builder.setInsertionPointAfterValue(result.get());
    result.set(createCopy(result.get(), builder));
  }
}

void UpdateOrderer::findCommit() {
  bool canRehearse = hazards.get(function) < Hazard::Unpredictable;
  Hazard least = canRehearse ? Hazard::Data : Hazard::Foreseeable;
  for (Operation &op : body.without_terminator())
    if (hazards.get(&op) >= least)
      schedule.commit = &op;
  if (canRehearse)
    function->setAttr(rt::rehearsedMark, UnitAttr::get(function.getContext()));
}

bool UpdateOrderer::canWrite(OpResult value) const {
  auto kernel = dyn_cast<GenericOp>(value.getOwner());
  if (!kernel || kernel.getNumReductionLoops() > 0 ||
      hazards.get(kernel) != Hazard::None)
    return false;
  OpOperand *init = kernel.getTiedOpOperand(value);
  // Its inputs would wait for the commit, where its results could.
  bool holdsMore = places.at(kernel) < places.lookup(schedule.commit) &&
                   countHeldBytes(kernel) >
                       std::max(negligibleBytes, 2 * countResultBytes(kernel));
  return !holdsMore && init->get().getDefiningOp<tensor::EmptyOp>() &&
         kernel.getMatchingIndexingMap(init).isPermutation();
}

void UpdateOrderer::findFloatingOps() {
  // These are needed for a writer, which shall not wait for them.
  DenseSet<Operation *> needed, candidates;
  for (unsigned number : llvm::make_first_range(inPlace))
    if (auto value = dyn_cast<OpResult>(skipViews(exit->getOperand(number)));
        value && canWrite(value))
      candidates.insert(value.getOwner());
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    auto kernel = dyn_cast<GenericOp>(op);
    bool isCandidate = candidates.contains(&op),
         isNeeded = isCandidate || needed.contains(&op);
    if (!isFreeOfWork(&op) && !isCandidate &&
        !(isNeeded && kernel && hazards.get(kernel) == Hazard::None &&
          isShrinking(kernel)))
      continue;
    // A view of a dynamic tensor relies on the checks before it.
    if (Value viewed = getViewed(&op);
        viewed && !cast<ShapedType>(viewed.getType()).hasStaticShape())
      continue;
    if (!llvm::all_of(op.getUsers(), [&](Operation *user) {
          return user == exit ||
                 schedule.floating.contains(body.findAncestorOpInBlock(*user));
        }))
      continue;
    schedule.floating.insert(&op);
    if (isCandidate)
      schedule.anchored.insert(&op);
    if (isNeeded)
      for (Value value : listReadValues(&op))
        needed.insert(value.getDefiningOp());
  }
}

StringRef UpdateOrderer::findObstacle(OpResult value, BlockArgument old) const {
  if (!canWrite(value))
    return "no elementwise kernel can compute it after the last op that can "
           "fail";
  auto kernel = cast<GenericOp>(value.getOwner());
  if (!schedule.floating.contains(kernel))
    return "other ops read it";
  for (OpOperand *read : listReads(old)) {
    Operation *reader = body.findAncestorOpInBlock(*read->getOwner());
    if (reader != kernel && schedule.floating.contains(reader) &&
        places.lookup_or(reader, SIZE_MAX) > places.at(kernel))
      return "a later update reads the old value";
    if (reader == kernel && (read->getOwner() != kernel ||
                             read->get().getType() != value.getType() ||
                             kernel.getMatchingIndexingMap(read) !=
                                 kernel.getIndexingMapMatchingResult(value)))
      return "its kernel reads the old value in another order";
  }
  return "";
}

void UpdateOrderer::addWriter(OpResult value, unsigned result) {
  Operation *kernel = value.getOwner();
  auto known = kernel->getAttrOfType<DenseI64ArrayAttr>(rt::writesMark);
  SmallVector<int64_t> results(kernel->getNumResults(), -1);
  if (schedule.writers.contains(kernel))
    results.assign(known.asArrayRef().begin(), known.asArrayRef().end());
  results[value.getResultNumber()] = result;
  kernel->setAttr(rt::writesMark,
                  Builder(kernel).getDenseI64ArrayAttr(results));
  SmallVector<Operation *> &readers = schedule.writers[kernel];
  for (OpOperand *read : listReads(inPlace.lookup(result)))
    if (Operation *reader = body.findAncestorOpInBlock(*read->getOwner());
        reader != kernel)
      readers.push_back(reader);
  schedule.floating.insert(kernel);
  schedule.anchored.erase(kernel);
  written[result] = value;
}

void UpdateOrderer::chooseWriters() {
  DenseSet<Value> claimed;
  for (auto [number, old] : inPlace) {
    auto value = dyn_cast<OpResult>(skipViews(exit->getOperand(number)));
    if (skipViews(exit->getOperand(number)) == old)
      continue;
    StringRef obstacle = !value || !claimed.insert(value).second
                             ? "it lies in another argument or result"
                             : findObstacle(value, old);
    if (!obstacle.empty()) {
      if (int64_t bytes = countBytes(old.getType()); bytes > negligibleBytes)
        remarks.declined(old.getLoc(), "CopiedUpdate",
                         "the new value is copied, because " + obstacle, bytes);
      OpBuilder builder(exit);
      value = cast<OpResult>(createCopy(exit->getOperand(number), builder));
      exit->setOperand(number, value);
      schedule.floating.insert(value.getOwner()->getPrevNode());
    }
    addWriter(value, number);
  }
}

/// The least of all ranks' flags, so that all update or none does.
static Value agreeOnFlag(ImplicitLocOpBuilder &builder, Value flag,
                         int64_t ranks) {
  int64_t number = 0;
  flag.getDefiningOp()->getParentOfType<ModuleOp>().walk([&](rt::CallOp call) {
    if (auto options = dyn_cast<rt::CollectiveOptionsAttr>(call.getOptions()))
      number = std::max(number, options.getOp() + 1);
  });
  std::nullopt_t none = std::nullopt;
  auto options = builder.getAttr<rt::CollectiveOptionsAttr>(
      number, /*start=*/false,
      builder.getDenseI64ArrayAttr(llvm::to_vector(llvm::seq(ranks))),
      /*groupCount=*/1, ranks, rt::symbolizeReduction("min"), none, none, none,
      none, none, none, none, none, "no_fault", number, /*line=*/0,
      /*column=*/0);
  Value empty = tensor::EmptyOp::create(builder, ArrayRef<int64_t>(),
                                        getElementTypeOrSelf(flag));
  return rt::CallOp::create(builder, empty.getType(), options,
                            rt::Routine::all_reduce, flag, empty)
      .getResult(0);
}

/// One kernel reads the record of faults, which lies in the host's memory.
Value UpdateOrderer::askForFaults() {
  ImplicitLocOpBuilder builder(function.getLoc(), function.getContext());
  builder.setInsertionPointAfter(schedule.commit);
  int64_t ranks = getDeviceCount(function).value_or(1);
  // NCCL cannot reduce an i1.
  Type element = builder.getIntegerType(ranks > 1 ? 32 : 1);
  Value empty = tensor::EmptyOp::create(builder, ArrayRef<int64_t>(), element);
  Value flag =
      GenericOp::create(
          builder, empty.getType(), ValueRange(), empty,
          builder.getEmptyAffineMap(), ArrayRef<utils::IteratorType>(),
          [&](OpBuilder &, Location, ValueRange) {
            Value isSound = rt::NoFaultOp::create(builder, builder.getI1Type());
            if (ranks > 1)
              isSound = arith::ExtUIOp::create(builder, element, isSound);
            linalg::YieldOp::create(builder, isSound);
          })
          .getResult(0);
  if (ranks > 1)
    flag = agreeOnFlag(builder, flag, ranks);
  schedule.commit = flag.getDefiningOp();
  return flag;
}

/// Has the writer keep the old value unless `isSound` holds.
void UpdateOrderer::guard(unsigned result, Value isSound) {
  OpResult value = written[result];
  auto kernel = cast<GenericOp>(value.getOwner());
  ShapeTable shapes;
  Emitter emit(kernel, shapes);
  auto findInput = [&](Value tensor) -> Value {
    for (OpOperand *input : kernel.getDpsInputOperands())
      if (skipViews(input->get()) == tensor)
        return kernel.getMatchingBlockArgument(input);
    return {};
  };
  Value old = findInput(inPlace[result]), condition = findInput(isSound);
  if (!old)
    old = addInput(kernel, emit.reshape(inPlace[result], emit.getShape(value)),
                   kernel.getIndexingMapMatchingResult(value));
  if (!condition)
    condition =
        addInput(kernel, isSound,
                 AffineMap::get(kernel.getNumLoops(), 0, kernel.getContext()));
  Operation *yield = kernel.getBody()->getTerminator();
  OpBuilder inside(yield);
  if (!condition.getType().isInteger(1))
    condition = arith::TruncIOp::create(inside, kernel.getLoc(),
                                        inside.getI1Type(), condition);
  OpOperand &next = yield->getOpOperand(value.getResultNumber());
  next.set(arith::SelectOp::create(inside, kernel.getLoc(), condition,
                                   next.get(), old));
}

void UpdateOrderer::run() {
  if (llvm::all_of(inPlace, [&](const auto &entry) {
        return exit->getOperand(entry.first) == entry.second;
      }))
    return;
  reserveDynamicResults();
  if (target == Target::Reference)
    return;
  saveReturnedArguments();
  hoistIndexChecks(body, hazards);
  findCommit();
  Value isSound;
  if (target == Target::Cuda && schedule.commit &&
      function->getParentOp()
          ->walk([](rt::CheckOp check) {
            return check->getParentOfType<GenericOp>() ? WalkResult::interrupt()
                                                       : WalkResult::advance();
          })
          .wasInterrupted())
    isSound = askForFaults();
  for (auto [place, op] : llvm::enumerate(body))
    places[&op] = place + 1;
  findFloatingOps();
  chooseWriters();
  schedule.gathersKernels = target == Target::Cuda;
  schedule.apply(body);
  if (isSound)
    for (unsigned result : llvm::make_first_range(written))
      guard(result, isSound);
  if (schedule.gathersKernels)
    for (Operation *op : schedule.floating)
      if (isa<GenericOp>(op))
        op->setAttr(rt::batchedMark, UnitAttr::get(op->getContext()));
}

void graph::orderUpdates(ModuleOp module, Target target, StringRef passName) {
  std::optional<Hazards> hazards;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (listInPlaceResults(function).empty() ||
        !SymbolTable::symbolKnownUseEmpty(function, module))
      continue;
    // A second run would guard each write again.
    if (llvm::any_of(function.front(), [](Operation &op) {
          return op.hasAttr(rt::writesMark) || isa<rt::ReserveOp>(op);
        }))
      continue;
    if (!hazards)
      hazards.emplace(module);
    UpdateOrderer(function, *hazards, target, passName).run();
  }
}
