// Passes buffers across calls and the edges of regions.

#include "Bufferizer.h"
#include "graph/Dialect/Planning.h"

using namespace mlir;
using namespace mlir::graph;

using Values = Bufferizer::Values;

static SmallVector<Type> getHandedTypes(TypeRange types) {
  SmallVector<Type> handed;
  for (Type type : types)
    if (!isStaticTensor(type))
      handed.push_back(getRewrittenType(type));
  return handed;
}

Values Bufferizer::allocateStatic(ValueRange values) {
  Values buffers;
  for (Value value : values)
    if (isStaticTensor(value.getType()))
      buffers.push_back(storage.allocateLike(value));
  return buffers;
}

void Bufferizer::setResults(ValueRange values, ValueRange buffers,
                            ValueRange handed) {
  auto buffer = buffers.begin(), next = handed.begin();
  for (Value value : values)
    storage.set(value, isStaticTensor(value.getType()) ? *buffer++ : *next++);
}

Value Bufferizer::handOver(Value value, DenseSet<Value> &given) {
  Value own = storage.get(value);
  if (!isTensor(value))
    return own;
  Value base = BufferStorage::getBase(own);
  bool canGive = isRuntimeOwned(base) &&
                 base.getParentBlock() == builder.getInsertionBlock();
  return canGive && given.insert(base).second ? own : storage.clone(value);
}

Values Bufferizer::passOn(ValueRange values, ValueRange destinations) {
  DenseSet<Value> targets, given;
  for (Value destination : destinations)
    targets.insert(BufferStorage::getBase(destination));

  Values handed;
  SmallVector<std::pair<Value, Value>> copies;
  auto destination = destinations.begin();
  for (Value value : values) {
    if (!isStaticTensor(value.getType())) {
      handed.push_back(handOver(value, given));
      continue;
    }
    Value source = storage.get(value), to = *destination++;
    if (BufferStorage::getBase(source) == BufferStorage::getBase(to))
      continue;
    // A loop may pass its values on in another order.
    copies.emplace_back(targets.contains(BufferStorage::getBase(source))
                            ? storage.clone(value)
                            : source,
                        to);
  }
  for (auto [from, to] : copies)
    copy(from, to);
  return handed;
}

void Bufferizer::rewriteCall(func::CallOp call) {
  Values arguments = storage.get(call.getOperands());
  const Updates::Arguments &updated =
      updates.get(call.getCalleeAttr().getAttr());
  DenseMap<Value, unsigned> reads;
  for (Value operand : call.getOperands())
    ++reads[storage.getRoot(operand)];
  Values buffers;
  for (OpResult result : call.getResults()) {
    if (auto found = updated.find(result.getResultNumber());
        found != updated.end()) {
      OpOperand &given = call->getOpOperand(found->second);
      buffers.push_back(
          takeOver(given, reads[storage.getRoot(given.get())] > 1
                              ? "the same op also reads it"
                              : storage.findObstacleOutside(given)));
      arguments[found->second] = buffers.back();
    } else if (isStaticTensor(result.getType())) {
      buffers.push_back(storage.allocateLike(result));
      arguments.push_back(buffers.back());
    }
  }
  auto rewritten =
      func::CallOp::create(builder, call.getCalleeAttr(),
                           getHandedTypes(call.getResultTypes()), arguments);
  setResults(call.getResults(), buffers, rewritten.getResults());
}

LogicalResult Bufferizer::rewriteIf(scf::IfOp branch) {
  Values buffers = allocateStatic(branch.getResults());
  auto rewritten =
      scf::IfOp::create(builder, getHandedTypes(branch.getResultTypes()),
                        storage.get(branch.getCondition()), true,
                        !branch.getElseRegion().empty());
  OpBuilder::InsertionGuard guard(builder);
  for (auto [from, to] :
       llvm::zip_equal(branch->getRegions(), rewritten->getRegions())) {
    if (from.empty())
      continue;
    builder.setInsertionPointToEnd(&to.front());
    if (failed(rewriteBlock(from.front())))
      return failure();
    scf::YieldOp::create(builder,
                         passOn(from.front().back().getOperands(), buffers));
  }
  setResults(branch.getResults(), buffers, rewritten.getResults());
  return success();
}

LogicalResult Bufferizer::rewriteFor(scf::ForOp loop) {
  Values carried, handed;
  DenseSet<Value> given;
  for (OpOperand &init : loop.getInitArgsMutable()) {
    if (isStaticTensor(init.get().getType()))
      carried.push_back(takeOver(init));
    else if (isTensor(init.get()) && !storage.findObstacle(init).empty())
      handed.push_back(storage.clone(init.get()));
    else
      handed.push_back(handOver(init.get(), given));
  }
  auto rewritten = scf::ForOp::create(
      builder, storage.get(loop.getLowerBound()),
      storage.get(loop.getUpperBound()), storage.get(loop.getStep()), handed,
      [](OpBuilder &, Location, Value, ValueRange) {}, loop.getUnsignedCmp());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(rewritten.getBody());
  storage.set(loop.getInductionVar(), rewritten.getInductionVar());
  setResults(loop.getRegionIterArgs(), carried, rewritten.getRegionIterArgs());
  if (failed(rewriteBlock(*loop.getBody())))
    return failure();
  scf::YieldOp::create(builder, passOn(loop.getYieldedValues(), carried));
  setResults(loop.getResults(), carried, rewritten.getResults());
  return success();
}

void Bufferizer::copyInPlaceResults(Operation *exit) {
  DenseSet<Value> overwritten(llvm::from_range,
                              llvm::make_second_range(inPlace));
  SmallVector<std::pair<Value, Value>> copies;
  for (auto [number, argument] : inPlace) {
    Value value = exit->getOperand(number), root = storage.getRoot(value);
    Value source = root != argument && overwritten.contains(root)
                       ? storage.clone(value)
                       : storage.get(value);
    if (Value to = inPlaceBuffers.at(number);
        BufferStorage::getBase(source) != to)
      copies.emplace_back(source, to);
  }
  for (auto [from, to] : copies)
    copy(from, to);
}

/// A result is computed straight into the caller's buffer where it can be.
void Bufferizer::rewriteReturn(Operation *exit, ValueRange destinations) {
  llvm::MapVector<Operation *, Value> forwarded;
  DenseSet<Value> given;
  Values handed;
  const Updates::Arguments &updated = updates.get(function.getSymNameAttr());
  Values newValues, updatedBuffers;
  auto destination = destinations.begin();
  for (auto [number, value] : llvm::enumerate(exit->getOperands())) {
    if (auto found = updated.find(number); found != updated.end()) {
      newValues.push_back(value);
      updatedBuffers.push_back(
          storage.get(function.getArgument(found->second)));
      continue;
    }
    if (!isStaticTensor(value.getType())) {
      handed.push_back(handOver(value, given));
      continue;
    }
    Value to = *destination++;
    if (inPlace.contains(number))
      continue;
    Value source = storage.get(value);
    auto alloc =
        BufferStorage::getBase(source).getDefiningOp<memref::AllocOp>();
    if (!alloc || isRuntimeOwned(alloc) ||
        !forwarded.try_emplace(alloc, to).second)
      copy(source, to);
  }
  // Last, as another result may have been lying in one of these buffers.
  passOn(newValues, updatedBuffers);
  copyInPlaceResults(exit);
  func::ReturnOp::create(builder, handed);
  for (auto [alloc, to] : forwarded) {
    builder.setInsertionPoint(alloc);
    auto type = cast<memref::AllocOp>(alloc).getType();
    alloc->getResult(0).replaceAllUsesWith(
        storage.view(to, type, getExtents(type, {})));
    alloc->erase();
  }
}

LogicalResult Bufferizer::run() {
  SmallVector<Type> arguments =
      llvm::map_to_vector(function.getArgumentTypes(), getRewrittenType);
  SmallVector<DictionaryAttr> numbers;
  SmallVector<std::pair<unsigned, unsigned>> inPlaceArguments;
  const Updates::Arguments &updated = updates.get(function.getSymNameAttr());
  for (auto [number, type] : llvm::enumerate(function.getResultTypes())) {
    if (updated.contains(number))
      continue;
    if (inPlace.contains(number))
      inPlaceArguments.emplace_back(number, arguments.size());
    if (isStaticTensor(type))
      arguments.push_back(getBufferType(type));
    else
      numbers.push_back(builder.getDictionaryAttr(
          {{rt::resultMark, builder.getI64IntegerAttr(number)}}));
  }
  auto rewritten = func::FuncOp::create(
      builder, function.getName(),
      builder.getFunctionType(arguments,
                              getHandedTypes(function.getResultTypes())));
  rewritten.setVisibility(function.getVisibility());
  SmallVector<DictionaryAttr> marks(function.getNumArguments(),
                                    builder.getDictionaryAttr({}));
  for (unsigned number : llvm::make_second_range(updated)) {
    storage.adopt(function.getArgument(number));
    marks[number] =
        builder.getDictionaryAttr({{rt::updatedMark, builder.getUnitAttr()}});
  }
  marks.resize(
      arguments.size(),
      builder.getDictionaryAttr({{rt::resultMark, builder.getUnitAttr()}}));
  for (auto [number, place] : inPlaceArguments)
    marks[place] = builder.getDictionaryAttr(
        {{rt::resultMark, builder.getUnitAttr()},
         {rt::mayBeMark,
          builder.getI64IntegerAttr(inPlace.lookup(number).getArgNumber())}});
  for (unsigned number : llvm::seq(function.getNumArguments()))
    if (Attribute planned = getPlannedMark(function, number)) {
      NamedAttrList list(marks[number]);
      list.set(graph::marks::planned, planned);
      marks[number] = list.getDictionary(builder.getContext());
    }
  rewritten.setAllArgAttrs(marks);
  if (Attribute rehearsed = function->getAttr(rt::rehearsedMark))
    rewritten->setAttr(rt::rehearsedMark, rehearsed);
  rewritten.setAllResultAttrs(numbers);

  Block *body = rewritten.addEntryBlock();
  for (auto [number, place] : inPlaceArguments)
    inPlaceBuffers[number] = body->getArgument(place);
  builder.setInsertionPointToEnd(body);
  storage.getMapping().map(function.getArguments(), body->getArguments());
  if (failed(rewriteBlock(function.front())))
    return failure();
  rewriteReturn(function.front().getTerminator(),
                body->getArguments().drop_front(function.getNumArguments()));
  return success();
}
