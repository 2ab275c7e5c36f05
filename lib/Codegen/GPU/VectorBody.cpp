// Copies a kernel's body for several neighbouring iterations at once.

#include "VectorBody.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::graph;

static Value pick(const Elements &elements, int64_t iteration) {
  return elements[elements.size() == 1 ? 0 : iteration];
}

Elements VectorBody::get(Value value) const {
  if (Value own = frame->getOwn(value))
    return {own};
  return known.at(value);
}

bool VectorBody::isUniform(ValueRange values) const {
  return llvm::all_of(values,
                      [&](Value value) { return get(value).size() == 1; });
}

VectorBody::Access VectorBody::locate(OpOperand &operand) {
  const LoopNest &nest = frame->nest;
  unsigned number = operand.getOperandNumber();
  Scalar first = frame->getNumber(nest.offsets[number]);
  for (auto [loop, index] : llvm::zip_equal(nest.loops, indices))
    if (loop.strides[number].factor != 0)
      first = first + index * frame->getNumber(loop.strides[number]);
  Access access{operand.get(), {first}};
  if (width == 1 || nest.loops.back().strides[number].factor == 0)
    return access;
  access.isVector = hasVectors(operand, nest, width);
  while (!access.isVector && std::ssize(access.positions) < width)
    access.positions.push_back(
        access.positions.back() +
        frame->getNumber(nest.loops.back().strides[number]));
  return access;
}

VectorBody::Access VectorBody::locate(Value buffer, ValueRange position) {
  const Buffer &layout = frame->buffers.at(buffer);
  Access access{buffer};
  access.isVector =
      width > 1 && !position.empty() && ramps.contains(position.back()) &&
      isUniform(position.drop_back()) && startsAligned(buffer, width) &&
      (position.size() == 1 ||
       layout.getStride(std::ssize(position) - 2).factor % width == 0);
  int64_t count = access.isVector || isUniform(position) ? 1 : width;
  for (int64_t iteration = 0; iteration < count; ++iteration) {
    Scalar sum = frame->getNumber(0);
    for (auto [dim, index] : llvm::enumerate(position))
      sum = sum + frame->toPosition(pick(get(index), iteration)) *
                      frame->getNumber(layout.getStride(dim));
    access.positions.push_back(sum);
  }
  return access;
}

static unsigned getVectorAlignment(VectorType type) {
  return std::min<int64_t>(vectorBytes, type.getNumElements() *
                                            type.getElementTypeBitWidth() / 8);
}

Elements VectorBody::read(const Access &access) {
  ImplicitLocOpBuilder &builder = frame->builder;
  Type element = getElementTypeOrSelf(access.buffer);
  Elements values;
  for (Scalar position : access.positions) {
    Value address = getAddress(builder, frame->getOwn(access.buffer), element,
                               position.get());
    if (!access.isVector) {
      values.push_back(loadElement(builder, address, element));
      continue;
    }
    auto type = VectorType::get(width, getStoredType(element));
    Value vector =
        LLVM::LoadOp::create(builder, type, address, getVectorAlignment(type));
    for (int64_t i = 0; i < width; ++i)
      values.push_back(
          fromStored(builder,
                     LLVM::ExtractElementOp::create(builder, vector,
                                                    frame->getNumber(i).get()),
                     element));
  }
  return values;
}

void VectorBody::write(const Access &access, const Elements &values) {
  ImplicitLocOpBuilder &builder = frame->builder;
  Type element = getElementTypeOrSelf(access.buffer);
  auto getPlace = [&](int64_t iteration) {
    return getAddress(builder, frame->getOwn(access.buffer), element,
                      access.positions[iteration].get());
  };
  if (access.isVector) {
    auto type = VectorType::get(width, getStoredType(element));
    Value vector = LLVM::PoisonOp::create(builder, type);
    for (int64_t i = 0; i < width; ++i)
      vector = LLVM::InsertElementOp::create(builder, vector,
                                             toStored(builder, pick(values, i)),
                                             frame->getNumber(i).get());
    LLVM::StoreOp::create(builder, vector, getPlace(0),
                          getVectorAlignment(type));
  } else if (access.positions.size() == 1) {
    storeElement(builder, values.back(), getPlace(0));
  } else {
    for (int64_t i = 0; i < width; ++i)
      storeElement(builder, pick(values, i), getPlace(i));
  }
}

void VectorBody::load(OpOperand &operand) {
  set(frame->op.getMatchingBlockArgument(&operand),
      frame->op.isScalar(&operand) ? get(operand.get())
                                   : read(locate(operand)));
}

void VectorBody::loadIf(OpOperand &operand, Scalar condition) {
  ImplicitLocOpBuilder &builder = frame->builder;
  Value argument = frame->op.getMatchingBlockArgument(&operand);
  auto branch = scf::IfOp::create(
      builder, condition.get(),
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, read(locate(operand)));
      },
      [&](OpBuilder &, Location) {
        Access access = locate(operand);
        Value zero = Scalar::constant(builder, argument.getType(), 0).get();
        scf::YieldOp::create(
            builder,
            Elements(access.isVector ? width : access.positions.size(), zero));
      });
  set(argument, Elements(branch.getResults()));
}

SmallVector<Value> VectorBody::spread(ValueRange values) const {
  SmallVector<Value> elements;
  for (Value value : values)
    for (int64_t i = 0; i < width; ++i)
      elements.push_back(pick(get(value), i));
  return elements;
}

void VectorBody::gather(ValueRange values, ValueRange elements) {
  for (auto [number, value] : llvm::enumerate(values))
    set(value, Elements(elements.slice(number * width, width)));
}

void VectorBody::emitIndex(linalg::IndexOp op) {
  std::optional<unsigned> loop = frame->nest.findIndexed(op.getDim());
  Scalar first = loop ? indices[*loop] : frame->getNumber(0);
  bool isRamp = loop && *loop + 1 == indices.size();
  Elements values;
  for (int64_t i = 0; i < (isRamp ? width : 1); ++i)
    values.push_back(arith::IndexCastUIOp::create(
        frame->builder, op.getType(), (first + frame->getNumber(i)).get()));
  set(op, values);
  if (isRamp)
    ramps.insert(op);
}

void VectorBody::emitScalars(Operation *op) {
  SmallVector<Elements> results(op->getNumResults());
  for (int64_t i = 0; i < (isUniform(op->getOperands()) ? 1 : width); ++i) {
    IRMapping mapping;
    for (Value operand : op->getOperands())
      mapping.map(operand, pick(get(operand), i));
    Operation *copy = frame->builder.clone(*op, mapping);
    copy->setLoc(frame->builder.getLoc());
    for (auto [elements, value] : llvm::zip_equal(results, copy->getResults()))
      elements.push_back(value);
  }
  for (auto [result, elements] : llvm::zip_equal(op->getResults(), results))
    set(result, elements);

  // A slice that starts at a multiple of the width is still read in vectors.
  if (isa<arith::AddIOp, arith::MulIOp>(op) &&
      ramps.contains(op->getOperand(0)))
    if (std::optional<int64_t> number = getConstantIntValue(op->getOperand(1));
        number &&
        (isa<arith::AddIOp>(op) ? *number % width == 0 : *number == 1))
      ramps.insert(op->getResult(0));
}

/// An op of `scf` that all the iterations go through alike. Its copy carries
/// `width` values for each of its own.
void VectorBody::emitStructured(Operation *op) {
  ImplicitLocOpBuilder &builder = frame->builder;
  auto fill = [&](Block &block) {
    for (Operation &inner : block.without_terminator())
      emit(&inner);
    scf::YieldOp::create(builder, spread(block.back().getOperands()));
  };
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    auto copy = scf::ForOp::create(
        builder, get(loop.getLowerBound())[0], get(loop.getUpperBound())[0],
        get(loop.getStep())[0], spread(loop.getInitArgs()),
        [&](OpBuilder &, Location, Value index, ValueRange carried) {
          set(loop.getInductionVar(), {index});
          gather(loop.getRegionIterArgs(), carried);
          fill(*loop.getBody());
        },
        loop.getUnsignedCmp());
    return gather(op->getResults(), copy.getResults());
  }
  auto branch = cast<scf::IfOp>(op);
  auto copy = scf::IfOp::create(
      builder, get(branch.getCondition())[0],
      [&](OpBuilder &, Location) { fill(*branch.thenBlock()); },
      [&](OpBuilder &, Location) {
        if (Block *otherwise = branch.elseBlock())
          fill(*otherwise);
        else
          scf::YieldOp::create(builder);
      });
  gather(op->getResults(), copy.getResults());
}

/// An op with regions in which the iterations may part ways.
void VectorBody::emitOneByOne(Operation *op) {
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  SmallVector<Elements> results(op->getNumResults());
  for (int64_t i = 0; i < width; ++i) {
    VectorBody single(*frame, 1);
    single.indices = indices;
    if (i > 0)
      single.indices.back() = indices.back() + frame->getNumber(i);
    for (Value value : used)
      single.set(value, {pick(get(value), i)});
    single.emit(op);
    for (auto [elements, result] : llvm::zip_equal(results, op->getResults()))
      elements.push_back(single.get(result)[0]);
  }
  for (auto [result, elements] : llvm::zip_equal(op->getResults(), results))
    set(result, elements);
}

/// Any other op with regions is copied with its blocks, for one iteration.
void VectorBody::emitWithBlocks(Operation *op) {
  ImplicitLocOpBuilder &builder = frame->builder;
  IRMapping mapping;
  for (Value operand : op->getOperands())
    mapping.map(operand, get(operand)[0]);
  Operation *copy = builder.cloneWithoutRegions(*op, mapping);
  for (auto [region, empty] :
       llvm::zip_equal(op->getRegions(), copy->getRegions()))
    for (Block &block : region) {
      OpBuilder::InsertionGuard guard(builder);
      Block *body = builder.createBlock(&empty);
      for (Value argument : block.getArguments())
        set(argument,
            {body->addArgument(argument.getType(), builder.getLoc())});
      for (Operation &inner : block)
        emit(&inner);
    }
  for (auto [result, own] :
       llvm::zip_equal(op->getResults(), copy->getResults()))
    set(result, {own});
}

/// Whether an op with regions does the same in all the iterations.
bool VectorBody::isInvariant(Operation *op) const {
  SetVector<Value> used(llvm::from_range, op->getOperands());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  auto findRamp = [&](linalg::IndexOp index) {
    return frame->nest.findIndexed(index.getDim()) == indices.size() - 1
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return isUniform(used.getArrayRef()) && !op->walk(findRamp).wasInterrupted();
}

void VectorBody::emit(Operation *op) {
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return emitIndex(index);
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return set(load, read(locate(load.getMemRef(), load.getIndices())));
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return write(locate(store.getMemRef(), store.getIndices()),
                 get(store.getValue()));
  if (op->getNumRegions() == 0)
    return emitScalars(op);
  if (isInvariant(op) && width > 1) {
    int64_t whole = std::exchange(width, 1);
    emit(op);
    width = whole;
    return;
  }
  if (isa<scf::ForOp, scf::IfOp>(op) &&
      isUniform(op->getOperands().take_front(isa<scf::ForOp>(op) ? 3 : 1)))
    return emitStructured(op);
  width > 1 ? emitOneByOne(op) : emitWithBlocks(op);
}
