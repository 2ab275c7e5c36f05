// Generates the function that computes one linalg.generic on the host.

#include "graph/Codegen/CPU/KernelBuilder.h"

#include "graph/Codegen/Kernels/Elements.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::graph;

/// Numbers up to this are compiled in: windows unroll, and short rows are one
/// vector.
constexpr int64_t maxBakedNumber = 16;
/// Longer rows are cut, so that threads can share them.
constexpr int64_t maxRowLength = 4096;
/// A kernel of fewer iterations finds its operands in the cache.
constexpr int64_t minStreamedElements = 1 << 17;
/// The elements between two rounds of prefetches, and how far ahead those aim.
constexpr int64_t stripLength = 128, prefetchBytes = 2048, lineBytes = 64;

namespace {

using Values = SmallVector<Value>;

/// How a loop is vectorized.
enum class Width {
  None,
  Natural,
  /// Two whole registers of f32 at once, even if the loop also has wider types.
  Full,
};

class KernelBuilder {
public:
  KernelBuilder(linalg::GenericOp op, const LoopNest &nest,
                const Buffers &buffers, TaskShape shape)
      : op(op), nest(nest), buffers(buffers), shape(shape),
        builder(UnknownLoc::get(op.getContext()), op.getContext()),
        indices(nest.loops.size()) {}

  Kernel build();

private:
  Value addParameter() {
    return entry->addArgument(builder.getI64Type(), builder.getLoc());
  }
  Value getNumber(const Product &number);
  Value getNumber(int64_t number) { return getNumber(Product(number)); }
  Value multiplyAdd(Value index, const Product &factor, Value sum);

  void emitTask(Value task);
  Values emitLoop(Value begin, Value end, ValueRange initial, Width width,
                  function_ref<Values(Value, ValueRange)> body,
                  int64_t step = 1);
  SmallVector<OpOperand *> listStreams();
  Values emitRow(Value begin, Value end, ValueRange initial,
                 function_ref<Values(ValueRange)> body);
  Values emitReductions(ArrayRef<unsigned> loops, ValueRange initial,
                        function_ref<Values(ValueRange)> body);
  /// Loads the outputs, and stores what `update` makes of them.
  void updateOutputs(function_ref<Values(ValueRange)> update);
  Value computeAddress(OpOperand &operand);
  Value getOperandAddress(OpOperand &operand);
  Value getElementAddress(Value buffer, ValueRange position);
  Values emitBody(ValueRange outputs);
  void lowerBodyOp(Operation *inner);

  linalg::GenericOp op;
  const LoopNest &nest;
  const Buffers &buffers;
  TaskShape shape;
  ImplicitLocOpBuilder builder;
  Kernel kernel;
  Block *entry = nullptr;
  /// The kernel's own value for each buffer and scalar from outside.
  IRMapping outside;
  /// The current iteration of each loop, as i64.
  Values indices;
  DenseMap<std::pair<Value, AffineMap>, Value> addresses;
  SmallVector<unsigned> taskLoops, reductionLoops;
  std::optional<unsigned> rowLoop;
};

} // namespace

Value KernelBuilder::getNumber(const Product &number) {
  if (number.isStatic() && number.factor <= maxBakedNumber &&
      number.factor >= -maxBakedNumber)
    return arith::ConstantIntOp::create(builder, number.factor, 64);
  kernel.numbers.push_back(number);
  return addParameter();
}

Value KernelBuilder::multiplyAdd(Value index, const Product &factor,
                                 Value sum) {
  if (factor.factor == 0)
    return sum;
  constexpr auto noOverflow = arith::IntegerOverflowFlags::nsw;
  Value product =
      arith::MulIOp::create(builder, index, getNumber(factor), noOverflow);
  return arith::AddIOp::create(builder, sum, product, noOverflow);
}

Value KernelBuilder::computeAddress(OpOperand &operand) {
  unsigned number = operand.getOperandNumber();
  Value element = getNumber(nest.offsets[number]);
  for (auto [loop, index] : llvm::zip_equal(nest.loops, indices))
    element = multiplyAdd(index, loop.strides[number], element);
  return getAddress(builder, outside.lookup(operand.get()),
                    getElementTypeOrSelf(operand.get()), element);
}

/// With parameters of its own for a second use, LLVM could not tell that a
/// kernel writes just where it has read, and would not vectorize it.
Value KernelBuilder::getOperandAddress(OpOperand &operand) {
  Value &address =
      addresses[{operand.get(), op.getMatchingIndexingMap(&operand)}];
  if (!address)
    address = computeAddress(operand);
  return address;
}

Value KernelBuilder::getElementAddress(Value buffer, ValueRange position) {
  Value element = getNumber(0);
  for (auto [dim, index] : llvm::enumerate(position))
    element = multiplyAdd(packParameter(builder, index),
                          buffers.at(buffer).getStride(dim), element);
  return getAddress(builder, outside.lookup(buffer),
                    getElementTypeOrSelf(buffer), element);
}

/// Replaces an op of the copied body that speaks of the generic or of a memref.
void KernelBuilder::lowerBodyOp(Operation *inner) {
  inner->setLoc(builder.getLoc());
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(inner);
  auto asIndex = [&](Value number) {
    return unpackParameter(builder, number, builder.getIndexType());
  };
  Value replacement;
  if (auto index = dyn_cast<linalg::IndexOp>(inner)) {
    std::optional<unsigned> loop = nest.findIndexed(index.getDim());
    replacement = asIndex(loop ? indices[*loop] : getNumber(0));
  } else if (auto constant = dyn_cast<arith::ConstantIndexOp>(inner)) {
    replacement = asIndex(getNumber(constant.value()));
  } else if (auto load = dyn_cast<memref::LoadOp>(inner)) {
    replacement = loadElement(
        builder, getElementAddress(load.getMemRef(), load.getIndices()),
        load.getType());
  } else if (auto store = dyn_cast<memref::StoreOp>(inner)) {
    storeElement(builder, store.getValue(),
                 getElementAddress(store.getMemRef(), store.getIndices()));
    return inner->erase();
  } else {
    return;
  }
  inner->getResult(0).replaceAllUsesWith(replacement);
  inner->erase();
}

Values KernelBuilder::emitBody(ValueRange outputs) {
  IRMapping mapping = outside;
  for (Value buffer : kernel.buffers)
    mapping.erase(buffer);
  for (OpOperand *input : op.getDpsInputOperands())
    mapping.map(op.getMatchingBlockArgument(input),
                op.isScalar(input)
                    ? outside.lookup(input->get())
                    : loadElement(builder, getOperandAddress(*input),
                                  getElementTypeOrSelf(input->get())));
  mapping.map(op.getRegionOutputArgs(), outputs);

  SmallVector<Operation *> copies;
  for (Operation &inner : *op.getBody())
    copies.push_back(builder.clone(inner, mapping));
  for (Operation *copy : copies)
    copy->walk([&](Operation *inner) { lowerBodyOp(inner); });
  Values results(copies.back()->getOperands());
  copies.back()->erase();
  return results;
}

void KernelBuilder::updateOutputs(function_ref<Values(ValueRange)> update) {
  Values places, old;
  for (OpOperand &output : op.getDpsInitsMutable()) {
    places.push_back(getOperandAddress(output));
    // LLVM removes the load if the body ignores it.
    old.push_back(loadElement(builder, places.back(),
                              getElementTypeOrSelf(output.get())));
  }
  for (auto [value, place] : llvm::zip_equal(update(old), places))
    storeElement(builder, value, place);
}

Values KernelBuilder::emitLoop(Value begin, Value end, ValueRange initial,
                               Width width,
                               function_ref<Values(Value, ValueRange)> body,
                               int64_t step) {
  auto loop = scf::ForOp::create(
      builder, begin, end, arith::ConstantIntOp::create(builder, step, 64),
      initial, [&](OpBuilder &, Location, Value index, ValueRange carried) {
        scf::YieldOp::create(builder, body(index, carried));
      });
  // Unrolling these would multiply compile time for loops that wait on memory.
  MLIRContext *context = builder.getContext();
  BoolAttr yes = builder.getBoolAttr(true), no = builder.getBoolAttr(false);
  LLVM::LoopVectorizeAttr vectorize;
  if (width == Width::None)
    vectorize =
        LLVM::LoopVectorizeAttr::get(context, yes, no, {}, {}, {}, {}, {});
  else if (width == Width::Full)
    vectorize = LLVM::LoopVectorizeAttr::get(
        context, {}, {}, {},
        builder.getI32IntegerAttr(lineBytes / sizeof(float)), {}, {}, {});
  auto unroll = LLVM::LoopUnrollAttr::get(context, yes, {}, {}, {}, {}, {}, {});
  LLVM::LoopInterleaveAttr interleave;
  if (initial.empty() || width == Width::Full)
    interleave = LLVM::LoopInterleaveAttr::get(
        context, builder.getI32IntegerAttr(width == Width::Full ? 2 : 1));
  loop->setAttr("loop_annotation",
                LLVM::LoopAnnotationAttr::get(context, {}, vectorize,
                                              interleave, unroll, {}, {}, {},
                                              {}, {}, {}, {}, {}, {}, {}, {}));
  return loop.getResults();
}

/// The operands that the kernel walks through once, from front to back.
SmallVector<OpOperand *> KernelBuilder::listStreams() {
  SmallVector<OpOperand *> streams;
  if (kernel.work.isStatic() && kernel.work.factor < minStreamedElements)
    return streams;
  DenseSet<Value> seen;
  for (OpOperand &operand : op->getOpOperands()) {
    unsigned number = operand.getOperandNumber();
    if (nest.loops.back().strides[number] == Product(1) &&
        llvm::all_of(nest.loops,
                     [&](const Loop &loop) {
                       return loop.strides[number].factor > 0;
                     }) &&
        seen.insert(operand.get()).second)
      streams.push_back(&operand);
  }
  return streams;
}

/// The innermost loop. A processor's own prefetcher stops at every page, which
/// costs a quarter of the bandwidth. A prefetch inside the loop would keep it
/// from being vectorized, so they come in front of each strip of it.
Values KernelBuilder::emitRow(Value begin, Value end, ValueRange initial,
                              function_ref<Values(ValueRange)> body) {
  auto emitElements = [&](Value first, Value last, ValueRange values,
                          Width width) {
    return emitLoop(first, last, values, width,
                    [&](Value index, ValueRange carried) {
                      indices.back() = index;
                      return body(carried);
                    });
  };
  SmallVector<OpOperand *> streams = listStreams();
  if (streams.empty())
    return emitElements(begin, end, initial, Width::Natural);

  // Arithmetic outweighs memory only with exponentials and the like, which are
  // long chains of it.
  bool isHeavy = llvm::any_of(*op.getBody(), [](Operation &inner) {
    return isa<math::ErfOp, math::ErfcOp, math::ExpOp, math::LogOp,
               math::TanhOp>(inner) &&
           inner.getResult(0).getType().isF32();
  });
  Width width = isHeavy ? Width::Full : Width::Natural;
  auto prefetch = [&](Value index, ValueRange) {
    indices.back() = index;
    for (OpOperand *stream : streams) {
      Value here = computeAddress(*stream);
      Value ahead = LLVM::GEPOp::create(
          builder, here.getType(), builder.getI8Type(), here,
          ArrayRef<LLVM::GEPArg>{int32_t{prefetchBytes}});
      LLVM::Prefetch::create(builder, ahead, /*rw=*/0, /*hint=*/3, /*cache=*/1);
    }
    return Values();
  };
  auto emitStrip = [&](Value first, ValueRange carried) {
    Value length = arith::ConstantIntOp::create(builder, stripLength, 64);
    Value last = arith::MinSIOp::create(
        builder, end,
        arith::AddIOp::create(builder, first, length,
                              arith::IntegerOverflowFlags::nsw));
    emitLoop(first, last, {}, Width::None, prefetch, lineBytes / sizeof(float));
    return emitElements(first, last, carried, width);
  };
  return emitLoop(begin, end, initial, Width::None, emitStrip, stripLength);
}

Values KernelBuilder::emitReductions(ArrayRef<unsigned> loops,
                                     ValueRange initial,
                                     function_ref<Values(ValueRange)> body) {
  if (loops.empty())
    return body(initial);
  Value begin = getNumber(0), end = getNumber(nest.loops[loops.front()].extent);
  if (shape == TaskShape::Row && !rowLoop && loops.size() == 1)
    return emitRow(begin, end, initial, body);
  return emitLoop(begin, end, initial, Width::None,
                  [&](Value index, ValueRange carried) {
                    indices[loops.front()] = index;
                    return emitReductions(loops.drop_front(), carried, body);
                  });
}

void KernelBuilder::emitTask(Value task) {
  auto takeDigit = [&](Value divisor) -> Value {
    Value whole = task;
    task = arith::DivUIOp::create(builder, whole, divisor);
    return arith::RemUIOp::create(builder, whole, divisor);
  };
  Value rowBegin, rowEnd;
  if (rowLoop) {
    const Product &length = nest.loops[*rowLoop].extent;
    rowBegin = getNumber(0);
    rowEnd = getNumber(length);
    if (!length.isStatic() || length.factor > maxRowLength) {
      kernel.cuts.emplace_back(length, maxRowLength);
      Value step = arith::ConstantIntOp::create(builder, maxRowLength, 64);
      rowBegin = arith::MulIOp::create(
          builder, takeDigit(countPieces(builder, rowEnd, maxRowLength)), step);
      rowEnd = arith::MinSIOp::create(
          builder, rowEnd, arith::AddIOp::create(builder, rowBegin, step));
    }
  }
  for (unsigned loop : llvm::reverse(taskLoops)) {
    kernel.tasks = kernel.tasks * nest.loops[loop].extent;
    // The outermost digit needs no division.
    Value rest = task, digit = takeDigit(getNumber(nest.loops[loop].extent));
    indices[loop] = loop == taskLoops.front() ? rest : digit;
  }

  auto compute = [&](ValueRange outputs) { return emitBody(outputs); };
  if (!rowLoop) {
    updateOutputs([&](ValueRange old) {
      return emitReductions(reductionLoops, old, compute);
    });
    return;
  }
  // With the row innermost, a row of sums accumulates in its buffer.
  emitReductions(reductionLoops, {}, [&](ValueRange) {
    return emitRow(rowBegin, rowEnd, {}, [&](ValueRange) {
      updateOutputs(compute);
      return Values();
    });
  });
}

/// The iterations of the loops inside the body, along its deepest nest.
static double countInnerIterations(Operation *op) {
  double most = 1;
  for (Region &region : op->getRegions())
    for (Operation &inner : region.getOps())
      most = std::max(most, countInnerIterations(&inner));
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? most * getConstantIntValue(loop.getUpperBound())
                           .value_or(maxBakedNumber)
              : most;
}

Kernel KernelBuilder::build() {
  kernel.work =
      Product(static_cast<int64_t>(std::min(countInnerIterations(op), 0x1p20)));
  for (auto [number, loop] : llvm::enumerate(nest.loops)) {
    (loop.isReduction ? reductionLoops : taskLoops).push_back(number);
    kernel.work = kernel.work * loop.extent;
  }

  if (shape == TaskShape::Row && !nest.loops.empty() &&
      !nest.loops.back().isReduction)
    rowLoop = taskLoops.pop_back_val();

  outside = kernel.declare(op, builder);
  entry = &kernel.function->front();
  // Parameters are added as they come up, so the range is moved last
  // afterwards.
  unsigned range = entry->getNumArguments();
  Value begin = entry->addArgument(builder.getI64Type(), builder.getLoc());
  Value end = entry->addArgument(builder.getI64Type(), builder.getLoc());
  emitLoop(begin, end, {}, Width::None, [&](Value task, ValueRange) {
    emitTask(task);
    return Values();
  });
  func::ReturnOp::create(builder);
  for (Value bound : {begin, end})
    bound.replaceAllUsesWith(
        entry->addArgument(bound.getType(), builder.getLoc()));
  entry->eraseArguments(range, 2);
  kernel.seal();
  return std::move(kernel);
}

Kernel graph::buildKernel(linalg::GenericOp op, const LoopNest &nest,
                          const Buffers &buffers, TaskShape shape) {
  return KernelBuilder(op, nest, buffers, shape).build();
}

void graph::markIterationsIndependent(func::FuncOp kernel) {
  MLIRContext *context = kernel.getContext();
  auto group = LLVM::AccessGroupAttr::get(context);
  kernel.walk([&](LLVM::AccessGroupOpInterface access) {
    access.setAccessGroups(ArrayAttr::get(context, {group}));
  });
  kernel.walk([&](scf::ForOp loop) {
    if (auto old =
            loop->getAttrOfType<LLVM::LoopAnnotationAttr>("loop_annotation"))
      loop->setAttr("loop_annotation",
                    LLVM::LoopAnnotationAttr::get(
                        context, {}, old.getVectorize(), old.getInterleave(),
                        old.getUnroll(), {}, {}, {}, {}, {}, {}, {}, {}, {}, {},
                        group));
  });
}
