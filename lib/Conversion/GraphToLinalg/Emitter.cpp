// Builds the linalg.generic ops that graph ops are lowered to.

#include "graph/Conversion/GraphToLinalg/Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

/// A reduction of fewer elements is not worth a second step.
constexpr int64_t minSplitElements = 1 << 15;

static SmallVector<Value> getValues(ArrayRef<Scalar> scalars) {
  return llvm::map_to_vector(scalars, [](Scalar s) { return s.get(); });
}

static AffineMap getIndexingMap(const Read &read, ArrayRef<Extent> shape,
                                ArrayRef<Extent> loops) {
  MLIRContext *context = read.tensor.getContext();
  SmallVector<AffineExpr> indices;
  for (auto [dim, size] : llvm::enumerate(shape)) {
    int64_t loop =
        read.loops ? (*read.loops)[dim] : loops.size() - shape.size() + dim;
    indices.push_back(loop == Read::first || (size == 1 && loops[loop] != 1)
                          ? getAffineConstantExpr(0, context)
                          : getAffineDimExpr(loop, context));
  }
  return AffineMap::get(loops.size(), 0, indices, context);
}

static Extents dropAxes(ArrayRef<Extent> sizes, ArrayRef<int64_t> axes) {
  Extents kept;
  for (auto [axis, size] : llvm::enumerate(sizes))
    if (!llvm::is_contained(axes, static_cast<int64_t>(axis)))
      kept.push_back(size);
  return kept;
}

/// A guess at the iterations of some loops.
static double estimate(ArrayRef<Extent> loops) {
  constexpr int64_t typicalSize = 16;
  double count = 1;
  for (Extent loop : loops)
    count *= loop.isStatic() ? loop.number : typicalSize;
  return count;
}

Scalar Emitter::widen(Value element) {
  Scalar scalar(builder, element);
  Type type = element.getType();
  return type.isF16() || type.isBF16() ? scalar.to(builder.getF32Type())
                                       : scalar;
}

Type Emitter::getSumType(Type elementType) {
  if (!isa<FloatType>(elementType))
    return elementType;
  return style.useF64 || elementType.isF64() ? builder.getF64Type()
                                             : builder.getF32Type();
}

Tensors Emitter::createGeneric(
    ArrayRef<Extent> loops, ArrayRef<int64_t> reduced, ArrayRef<Read> reads,
    ValueRange outputs,
    function_ref<Scalars(ArrayRef<Scalar>, ValueRange)> body) {
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (const Read &read : reads) {
    inputs.push_back(read.tensor);
    maps.push_back(getIndexingMap(read, getShape(read.tensor), loops));
  }
  maps.append(
      outputs.size(),
      builder.getMultiDimIdentityMap(loops.size()).dropResults(reduced));
  SmallVector<utils::IteratorType> iterators(loops.size(),
                                             utils::IteratorType::parallel);
  for (int64_t axis : reduced)
    iterators[axis] = utils::IteratorType::reduction;

  auto generic = linalg::GenericOp::create(
      builder, outputs.getTypes(), inputs, outputs, maps, iterators,
      [&](OpBuilder &, Location, ValueRange arguments) {
        Scalars elements;
        for (Value element : arguments.take_front(reads.size()))
          elements.push_back(widen(element));
        Scalars results = body(elements, arguments.drop_front(reads.size()));
        for (auto [result, output] : llvm::zip_equal(results, outputs))
          result = result.to(getElementTypeOrSelf(output));
        linalg::YieldOp::create(builder, getValues(results));
      });
  for (auto [result, output] : llvm::zip_equal(generic.getResults(), outputs))
    shapes.set(result, getShape(output));
  return generic.getResults();
}

Value Emitter::createEmpty(ArrayRef<Extent> shape, Type elementType) {
  SmallVector<int64_t> sizes = getStaticShape(shape);
  Value empty = tensor::EmptyOp::create(builder, sizes, elementType,
                                        getDynamicSizes(shape, sizes, builder));
  shapes.set(empty, shape);
  return empty;
}

Tensors Emitter::map(ArrayRef<Extent> shape, TypeRange elementTypes,
                     ArrayRef<Read> reads, Body body) {
  Tensors outputs;
  for (Type type : elementTypes)
    outputs.push_back(createEmpty(shape, type));
  return createGeneric(
      shape, {}, reads, outputs,
      [&](ArrayRef<Scalar> elements, ValueRange) { return body(elements); });
}

Value Emitter::map(Value like, ArrayRef<Read> reads,
                   function_ref<Scalar(ArrayRef<Scalar>)> body) {
  return map(getShape(like), getElementTypeOrSelf(like), reads,
             [&](ArrayRef<Scalar> elements) { return Scalars{body(elements)}; })
      .front();
}

Tensors Emitter::reduceOnce(ArrayRef<Extent> loops, ArrayRef<int64_t> axes,
                            Combiner combiner, Type type, unsigned count,
                            ArrayRef<Read> reads, Body body) {
  double neutral =
      combiner == Combiner::Sum ? 0 : -std::numeric_limits<double>::infinity();
  Tensors initial = map(dropAxes(loops, axes), SmallVector<Type>(count, type),
                        {}, [&](ArrayRef<Scalar>) {
                          return Scalars(count, constant(type, neutral));
                        });
  return createGeneric(
      loops, axes, reads, initial,
      [&](ArrayRef<Scalar> elements, ValueRange totals) {
        Scalars results = body(elements);
        for (auto [result, value] : llvm::zip_equal(results, totals)) {
          Scalar total = widen(value), term = result.to(total.getType());
          result = combiner == Combiner::Sum ? total + term : max(total, term);
          // A sum may be taken in any order, which lets it be vectorized.
          if (auto add = result.get().getDefiningOp<arith::AddFOp>())
            add.setFastmath(arith::FastMathFlags::reassoc);
        }
        return results;
      });
}

Tensors Emitter::reduce(ArrayRef<Extent> loops, ArrayRef<int64_t> axes,
                        Combiner combiner, Type type, unsigned count,
                        ArrayRef<Read> reads, Body body) {
  // The innermost loop is vectorized, so it gives no tasks.
  double tasks =
      loops.empty() ? 1 : estimate(dropAxes(loops.drop_back(), axes));
  size_t deferred = 0;
  if (estimate(loops) >= minSplitElements)
    while (tasks < style.minTasks && deferred + 1 < axes.size())
      tasks *= estimate(loops[axes[deferred++]]);

  ArrayRef<int64_t> first = axes.drop_front(deferred);
  Tensors partial =
      reduceOnce(loops, first, combiner, type, count, reads, body);
  if (!deferred)
    return partial;
  // The deferred axes precede the reduced ones, so they keep their numbers.
  return reduceOnce(
      dropAxes(loops, first), axes.take_front(deferred), combiner, type, count,
      SmallVector<Read>(partial.begin(), partial.end()),
      [](ArrayRef<Scalar> elements) { return Scalars(elements); });
}

Value Emitter::reshape(Value tensor, ArrayRef<Extent> shape) {
  if (ArrayRef<Extent>(getShape(tensor)) == shape)
    return tensor;
  auto type = RankedTensorType::get(getStaticShape(shape),
                                    getElementTypeOrSelf(tensor));
  Value list;
  if (type.hasStaticShape())
    list = arith::ConstantOp::create(
        builder, cast<TypedAttr>(builder.getI64TensorAttr(type.getShape())));
  else
    list = tensor::FromElementsOp::create(
        builder, llvm::map_to_vector(shape, [&](Extent size) {
          return size.materialize(builder);
        }));
  Value reshaped = tensor::ReshapeOp::create(builder, type, tensor, list);
  shapes.set(reshaped, shape);
  return reshaped;
}

Value Emitter::broadcast(Value tensor, ArrayRef<Extent> shape) {
  Extents own = getShape(tensor), full = own;
  for (auto [size, wanted] :
       llvm::zip(llvm::reverse(full), llvm::reverse(shape)))
    size = size.isStatic() ? size : wanted;
  if (own == full)
    return tensor;
  return map(full, getElementTypeOrSelf(tensor), {},
             [&](ArrayRef<Scalar>) {
               Scalars position = getPosition(own.size());
               for (auto [at, have, want] :
                    llvm::zip_equal(position, own, full))
                 if (have != want)
                   at = select(index(have).compare("eq", index(1)), index(0),
                               at);
               return Scalars{load(tensor, position)};
             })
      .front();
}

Value Emitter::expand(Value tensor, ArrayRef<Extent> shape) {
  tensor = broadcast(tensor, shape);
  if (ArrayRef<Extent>(getShape(tensor)) == shape)
    return tensor;
  return map(shape, getElementTypeOrSelf(tensor), Read(tensor),
             [](ArrayRef<Scalar> in) { return Scalars(in); })
      .front();
}

Scalars Emitter::getPosition(int64_t rank) {
  Scalars position;
  for (int64_t loop = 0; loop < rank; ++loop)
    position.emplace_back(builder, linalg::IndexOp::create(builder, loop));
  return position;
}

Scalar Emitter::load(Value tensor, ArrayRef<Scalar> position) {
  return widen(tensor::ExtractOp::create(builder, tensor, getValues(position)));
}

Scalar Emitter::loadIfAny(Value tensor, ArrayRef<Scalar> position,
                          double otherwise) {
  Extents shape = getShape(tensor);
  if (llvm::all_of(shape, [](Extent size) { return size.number > 0; }))
    return load(tensor, position);
  return guard(
      countElements(shape).compare("gt", index(0)),
      [&] { return load(tensor, position); },
      widen(constant(getElementTypeOrSelf(tensor), otherwise).get()));
}

Scalar Emitter::countElements(ArrayRef<Extent> shape) {
  int64_t known = 1;
  for (Extent size : shape)
    known *= size.isStatic() ? size.number : 1;
  Scalar count = index(known);
  for (Extent size : shape)
    count = size.isStatic() ? count : count * index(size);
  return count;
}

Scalars Emitter::loop(Extent count, ArrayRef<Scalar> initial,
                      function_ref<Scalars(Scalar, ArrayRef<Scalar>)> body) {
  auto wrap = [&](ValueRange values) {
    return llvm::map_to_vector<4>(
        values, [&](Value value) { return Scalar(builder, value); });
  };
  Value begin = index(0).get(), end = index(count).get(), step = index(1).get();
  auto loop = scf::ForOp::create(
      builder, begin, end, step, getValues(initial),
      [&](OpBuilder &, Location, Value i, ValueRange carried) {
        scf::YieldOp::create(builder,
                             getValues(body({builder, i}, wrap(carried))));
      });
  return wrap(loop.getResults());
}

Scalar Emitter::guard(Scalar condition, function_ref<Scalar()> body,
                      Scalar otherwise) {
  auto branch = scf::IfOp::create(
      builder, condition.get(),
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, body().get());
      },
      [&](OpBuilder &, Location) {
        scf::YieldOp::create(builder, otherwise.get());
      });
  return {builder, branch.getResult(0)};
}
