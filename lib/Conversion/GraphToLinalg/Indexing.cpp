// Lowers check_index, the gathers, the scatters and cumsum.

#include "graph/Conversion/GraphToLinalg/Indexing.h"

#include "Lowerings.h"
#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// How the loops of an op, which run over its slices, reach into x.
struct Lookup {
  explicit Lookup(Operation *op);

  int64_t axis;
  /// The loops that stand in place of the axis.
  SmallVector<int64_t> axisLoops;
  /// The loops that the dimensions of the indices follow.
  SmallVector<int64_t> indexLoops;
};

/// Which element of x an element of the slices stands for.
struct Source {
  SmallVector<Value> position;
  Scalar isInRange;
};

} // namespace

Lookup::Lookup(Operation *op) {
  int64_t rank = getTensorType(op->getOperand(0)).getRank();
  axis = normalizeAxis(op->getAttrOfType<IntegerAttr>("axis").getInt(), rank);
  if (isa<GatherOp, ScatterAddOp>(op)) {
    int64_t indexRank = getTensorType(op->getOperand(1)).getRank();
    indexLoops = axisLoops = llvm::to_vector(llvm::seq(axis, axis + indexRank));
  } else {
    axisLoops = {axis};
    indexLoops = llvm::to_vector(llvm::seq(rank));
  }
}

static SmallVector<Value> toPosition(ArrayRef<Scalar> indices) {
  return llvm::map_to_vector(indices, [](Scalar s) { return s.get(); });
}

/// A kernel runs on after a failed check, so it must not rely on that.
static Source findSource(const Lookup &lookup, Extent size, ArrayRef<Scalar> at,
                         Scalar index, Emitter &emit) {
  index = index.to(emit.getBuilder().getIndexType());
  index = select(index.compare("lt", index.like(0)), index + emit.index(size),
                 index);
  Scalars position(at.take_front(lookup.axis));
  position.push_back(emit.clampTo(index, size));
  llvm::append_range(position,
                     at.drop_front(lookup.axis + lookup.axisLoops.size()));
  return {toPosition(position), emit.isWithin(index, size)};
}

/// Ends the run unless the index is in range or `isExempt`, which may be null.
static void requireInRange(Scalar index, Scalar size, bool fromEnd,
                           Scalar isExempt, StringRef subject, Emitter &emit) {
  Scalar first = fromEnd ? size.like(0) - size : size.like(0);
  Scalar holds = index.compare("ge", first) & index.compare("lt", size);
  rt::CheckOp::create(emit.getBuilder(),
                      (isExempt.get() ? holds | isExempt : holds).get(),
                      (subject + " ? is out of range for a size of ?").str(),
                      ValueRange{index.get(), size.get()});
}

static Value lowerIndexCheck(CheckIndexOp op, Emitter &emit) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Read reads[] = {Read(op.getIndices()), Read(op.getSize())};
  return emit.map(op, reads, [&](ArrayRef<Scalar> in) {
    Scalar isExempt;
    if (IntegerAttr except = op.getExceptAttr())
      isExempt = in[0]
                     .to(except.getType())
                     .compare("eq", Scalar(builder, arith::ConstantOp::create(
                                                        builder, except)));
    requireInRange(in[0].to(builder.getIndexType()),
                   in[1].to(builder.getIndexType()), op.getFromEnd(), isExempt,
                   op.getSubject(), emit);
    return in[0];
  });
}

static bool areConstantAndInRange(Value indices, Extent size) {
  DenseIntElementsAttr known;
  if (!size.isStatic() || !matchPattern(indices, m_Constant(&known)))
    return false;
  auto fits = [&](const APInt &index) {
    return index.sge(-size.number) && index.slt(size.number);
  };
  return known.isSplat() ? fits(known.getSplatValue<APInt>())
                         : llvm::all_of(known, fits);
}

/// Partitioned programs that release 0.1 stored select the size of the axis in
/// place of each row that is on another rank, and expect that to pick nothing.
static bool selectsOnePastTheEnd(Value indices, Extent size) {
  auto choice = indices.getDefiningOp<SelectOp>();
  APInt other;
  return choice && matchPattern(choice.getOnFalse(), m_ConstantInt(&other)) &&
         other.getSExtValue() == size.number &&
         choice.getCondition().getDefiningOp<LogicalAndOp>() &&
         choice.getOnTrue().getDefiningOp<SubOp>();
}

/// The op's indices, from a kernel of their own that checks them. In the op's
/// kernel, a check would keep a slice from being copied in vectors.
static Value checkIndices(Operation *op, Emitter &emit) {
  Value indices = op->getOperand(1);
  Extent size = emit.getShape(op->getOperand(0))[Lookup(op).axis];
  if (areConstantAndInRange(indices, size) ||
      selectsOnePastTheEnd(indices, size))
    return indices;
  return emit.map(indices, Read(indices), [&](ArrayRef<Scalar> in) {
    Scalar index = in[0].to(emit.getBuilder().getIndexType()), isExempt;
    if (isOrderedUpdate(op))
      isExempt = index.compare("ge", emit.index(nowhere));
    requireInRange(index, emit.index(size), /*fromEnd=*/true, isExempt,
                   getIndexSubject(op), emit);
    return in[0];
  });
}

static Value lowerGather(Operation *op, Emitter &emit) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Lookup lookup(op);
  Value x = op->getOperand(0), result = op->getResult(0);
  RankedTensorType type = getTensorType(result);
  Read indices(checkIndices(op, emit), lookup.indexLoops);
  return emit.map(result, indices, [&](ArrayRef<Scalar> in) {
    Source source = findSource(lookup, emit.getShape(x)[lookup.axis],
                               emit.getPosition(type.getRank()), in[0], emit);
    Scalar missing = emit.constant(
        type.getElementType(), isa<FloatType>(type.getElementType()) ? NAN : 0);
    return emit.guard(
        source.isInRange,
        [&] {
          return Scalar(builder,
                        tensor::ExtractOp::create(builder, x, source.position));
        },
        missing);
  });
}

/// A copy of an ordered update, on other operands.
static Value repeatUpdate(Operation *op, ValueRange operands, Emitter &emit) {
  Operation *copy = emit.getBuilder().clone(*op);
  copy->setOperands(operands);
  Value result = copy->getResult(0);
  result.setType(operands.front().getType());
  emit.setShape(result, emit.getShape(operands.front()));
  return result;
}

static Value widenCumsum(CumsumOp op, Emitter &emit) {
  Value terms =
      emit.map(emit.getShape(op),
               emit.getSumType(op.getType().getElementType()), Read(op.getX()),
               [](ArrayRef<Scalar> in) { return Scalars(in); })
          .front();
  return emit.map(op, Read(repeatUpdate(op, terms, emit)),
                  [](ArrayRef<Scalar> in) { return in[0]; });
}

void graph::addIndexingLowerings(MLIRContext &context) {
  addLowering<CheckIndexOp>(context, [](auto op, Emitter &emit) {
    return lowerIndexCheck(op, emit);
  });
  addLowering<GatherOp, GatherElementsOp>(
      context,
      [](Operation *op, Emitter &emit) { return lowerGather(op, emit); });
  addLowering<ScatterAddOp, ScatterElementsOp>(
      context, [](Operation *op, Emitter &emit) {
        SmallVector<Value> operands(op->getOperands());
        operands[1] = checkIndices(op, emit);
        return repeatUpdate(op, operands, emit);
      });
  addLowering<CumsumOp>(
      context, [](auto op, Emitter &emit) { return widenCumsum(op, emit); });
}

/// The update at one position of the last operand. The operands are all tensors
/// or all buffers. Returns the updated tensor, or null for a buffer.
static Value emitUpdate(Operation *op, ValueRange operands, Extent size,
                        ArrayRef<Scalar> at, Emitter &emit,
                        function_ref<Scalar(Scalar)> isOwn = nullptr) {
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Value x = operands.front();
  bool onBuffers = isa<MemRefType>(x.getType());
  auto load = [&](Value from, ValueRange position) {
    return emit.widen(
        onBuffers ? Value(memref::LoadOp::create(builder, from, position))
                  : Value(tensor::ExtractOp::create(builder, from, position)));
  };

  Lookup lookup(op);
  SmallVector<Value> read = toPosition(at);
  Source target;
  if (isa<CumsumOp>(op)) {
    target = {read, at[lookup.axis].compare("gt", emit.index(0))};
    read[lookup.axis] = (at[lookup.axis] - 1).get();
  } else {
    Scalar index =
        load(operands[1],
             llvm::map_to_vector(lookup.indexLoops,
                                 [&](int64_t loop) { return read[loop]; }));
    target = findSource(lookup, size, at, index, emit);
    if (isOwn)
      target.isInRange =
          target.isInRange & isOwn({builder, target.position[lookup.axis]});
  }
  auto computeElement = [&] {
    Scalar element = load(operands.back(), read);
    if (auto scatter = dyn_cast<ScatterElementsOp>(op);
        !scatter || scatter.getAdd())
      element = load(x, target.position) + element;
    return element.to(getElementTypeOrSelf(x)).get();
  };

  if (!onBuffers) {
    auto insert = [&] {
      return Scalar(builder, tensor::InsertOp::create(builder, computeElement(),
                                                      x, target.position));
    };
    return emit.guard(target.isInRange, insert, Scalar(builder, x)).get();
  }
  scf::IfOp::create(
      builder, target.isInRange.get(), [&](OpBuilder &, Location) {
        memref::StoreOp::create(builder, computeElement(), x, target.position);
        scf::YieldOp::create(builder);
      });
  return {};
}

void graph::lowerUpdateToLoops(Operation *op, ShapeTable &shapes) {
  Emitter emit(op, shapes);
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  SmallVector<Value> operands(op->getOperands()), sizes;
  Extent size = shapes.get(operands.front())[Lookup(op).axis];
  for (Extent loop : shapes.get(operands.back()))
    sizes.push_back(emit.index(loop).get());
  SmallVector<Value> zeros(sizes.size(), emit.index(0).get()),
      ones(sizes.size(), emit.index(1).get());
  scf::LoopNest nest = scf::buildLoopNest(
      builder, op->getLoc(), zeros, sizes, ones, op->getOperand(0),
      [&](OpBuilder &, Location, ValueRange at,
          ValueRange x) -> scf::ValueVector {
        operands.front() = x[0];
        Scalars position = llvm::map_to_vector<4>(
            at, [&](Value i) { return Scalar(builder, i); });
        return {emitUpdate(op, operands, size, position, emit)};
      });
  shapes.replace(op, nest.results);
}

DenseElementsAttr graph::listOwners(Operation *op) {
  if (isa<CumsumOp>(op))
    return {};
  constexpr double wantedTasks = 1 << 19, maxOwners = 1024, typicalSize = 256;
  auto guess = [](int64_t size) {
    return ShapedType::isStatic(size) ? size : typicalSize;
  };
  Lookup lookup(op);
  double lines = 1, updates = 1;
  for (auto [loop, size] :
       llvm::enumerate(getTensorType(op->getOperands().back()).getShape()))
    (llvm::is_contained(lookup.axisLoops, loop) ? updates : lines) *=
        guess(size);
  double places =
      guess(getTensorType(op->getOperand(0)).getDimSize(lookup.axis));
  auto count = static_cast<int64_t>(llvm::bit_floor(static_cast<uint64_t>(
      std::min({wantedTasks / lines, updates / 4, places, maxOwners}))));
  if (count < 2)
    return {};
  return Builder(op).getI64TensorAttr(llvm::to_vector(llvm::seq(count)));
}

void graph::createUpdateKernel(Operation *op, ValueRange buffers, Value owners,
                               ImplicitLocOpBuilder &outside) {
  Lookup lookup(op);
  Extent size =
      outside.createOrFold<memref::DimOp>(buffers.front(), lookup.axis);
  ShapeTable unused;
  Emitter emit(outside, unused);
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  int64_t rank = cast<MemRefType>(buffers.back().getType()).getRank();
  // Updates that depend on each other must stay in one task.
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  for (int64_t loop : lookup.axisLoops)
    iterators[loop] = utils::IteratorType::reduction;
  SmallVector<Value> inputs{buffers.back()};
  SmallVector<AffineMap> maps{builder.getMultiDimIdentityMap(rank)};
  if (owners) {
    inputs.push_back(owners);
    maps = {maps.front().shiftDims(1),
            AffineMap::get(rank + 1, 0, builder.getAffineDimExpr(0))};
    iterators.insert(iterators.begin(), utils::IteratorType::parallel);
  }
  linalg::GenericOp::create(
      builder, inputs, ValueRange(), maps, iterators,
      [&](OpBuilder &, Location, ValueRange in) {
        Scalars at;
        for (size_t loop = owners ? 1 : 0; loop < iterators.size(); ++loop)
          at.emplace_back(builder, linalg::IndexOp::create(builder, loop));
        auto isOwn = [&](Scalar place) {
          int64_t count = cast<MemRefType>(owners.getType()).getDimSize(0);
          return (place & emit.index(count - 1))
              .compare("eq", Scalar(builder, in.back()).to(place.getType()));
        };
        owners ? emitUpdate(op, buffers, size, at, emit, isOwn)
               : emitUpdate(op, buffers, size, at, emit);
        linalg::YieldOp::create(builder);
      });
}
