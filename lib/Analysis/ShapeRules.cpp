// Each op's result shapes in symbols, and what it requires of its operands.

#include "ShapeRules.h"

#include "graph/Dialect/Axes.h"
#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/GraphOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

using MaybeShape = std::optional<SymbolicShape>;
using Shapes = SmallVector<SymbolicShape, 1>;

SymbolicType ShapeRules::getType(Value tensor) {
  return {shapes.getShape(tensor), getTensorType(tensor).getElementType()};
}

void ShapeRules::requireEqual(Size a, Size b, StringRef complaint,
                              Evidence evidence) {
  if (a != b)
    requirements.push_back({{a - b}, {}, complaint, llvm::to_vector(evidence)});
}

void ShapeRules::requireNonNegative(Size size, StringRef complaint,
                                    Evidence evidence) {
  if (!size.isNonNegative())
    requirements.push_back({{}, size, complaint, llvm::to_vector(evidence)});
}

void ShapeRules::requireSame(const SymbolicType &a, const SymbolicType &b,
                             StringRef complaint) {
  for (auto [x, y] : llvm::zip_equal(a.shape, b.shape))
    requireEqual(x, y, complaint, {a, b});
}

SymbolicShape ShapeRules::broadcastShapes(ArrayRef<Size> a, ArrayRef<Size> b,
                                          Evidence evidence) {
  if (a.size() < b.size())
    std::swap(a, b);
  SymbolicShape both(a);
  for (auto [x, y] : llvm::zip(llvm::reverse(both), llvm::reverse(b))) {
    if (x != y && x != 1 && y != 1)
      requirements.push_back({{x - y, x - 1, y - 1},
                              {},
                              "cannot broadcast",
                              llvm::to_vector(evidence)});
    x = broadcast(x, y);
  }
  return both;
}

SymbolicShape ShapeRules::broadcastAll(ValueRange tensors) {
  SymbolicType all = getType(tensors.front());
  for (Value tensor : tensors.drop_front()) {
    SymbolicType next = getType(tensor);
    all.shape = broadcastShapes(all.shape, next.shape, {all, next});
  }
  return all.shape;
}

SymbolicType ShapeRules::getListedType(Operation *op, Value sizes) {
  SymbolicType type{shapes.getElements(sizes),
                    getTensorType(op->getResult(0)).getElementType()};
  for (Size size : type.shape)
    requireNonNegative(size, "is given a negative size", type);
  return type;
}

SymbolicShape ShapeRules::reshape(Operation *op) {
  constexpr StringLiteral complaint =
      "cannot arrange the elements of one type as the other";
  SymbolicType x = getType(op->getOperand(0));
  SymbolicType listed{shapes.getElements(op->getOperand(1)), x.element};
  Size one = shapes.getContext().get(1), have = one, given = one,
       open = one - 1;
  for (Size size : x.shape)
    have = have * size;
  // Any size that is not known yet may turn out to be the -1.
  for (Size size : listed.shape) {
    requireNonNegative(size + 1, complaint, {x, listed});
    given = given * ifNegative(size, one, size);
    open = open + ifNegative(size, one, one - 1);
  }
  requireNonNegative(one - open, complaint, {x, listed});
  requireNonNegative(ifNegative(open * -1, given - 1, one), complaint,
                     {x, listed});

  SymbolicShape result;
  Size want = one;
  for (Size size : listed.shape) {
    result.push_back(ifNegative(size, floorDiv(have, given), size));
    want = want * result.back();
  }
  requireEqual(have, want, complaint, {x, listed});
  return result;
}

SymbolicShape ShapeRules::concat(Operation *op) {
  SymbolicType first = getType(op->getOperand(0));
  size_t axis = normalizeAxis(cast<ConcatOp>(op).getAxis(), first.shape.size());
  SymbolicShape result = first.shape;
  for (Value value : op->getOperands().drop_front()) {
    SymbolicType next = getType(value);
    for (auto [dim, size] : llvm::enumerate(next.shape))
      if (dim != axis)
        requireEqual(size, first.shape[dim],
                     "joins tensors that differ in another dimension",
                     {first, next});
    result[axis] = result[axis] + next.shape[axis];
  }
  return result;
}

MaybeShape ShapeRules::applyMovement(Operation *op) {
  auto gathered = [&](auto indexing) {
    SymbolicType slices = getType(indexing.getX());
    Size *axis = slices.shape.begin() +
                 normalizeAxis(indexing.getAxis(), slices.shape.size());
    SymbolicShape indices = shapes.getShape(indexing.getIndices());
    slices.shape.insert(slices.shape.erase(axis), indices.begin(),
                        indices.end());
    return slices;
  };
  auto picked = [&](auto indexing) {
    SymbolicType x = getType(indexing.getX()),
                 indices = getType(indexing.getIndices());
    size_t axis = normalizeAxis(indexing.getAxis(), x.shape.size());
    for (auto [dim, size] : llvm::enumerate(x.shape))
      if (dim != axis)
        requireEqual(size, indices.shape[dim],
                     "has indices that differ from x in another dimension",
                     {x, indices});
    return SymbolicType{indices.shape, x.element};
  };
  return llvm::TypeSwitch<Operation *, MaybeShape>(op)
      .Case([&](ReshapeOp) { return reshape(op); })
      .Case([&](ConcatOp) { return concat(op); })
      .Case(
          [&](IotaOp iota) { return getListedType(op, iota.getShape()).shape; })
      .Case([&](RandomUniformOp random) {
        return getListedType(op, random.getShape()).shape;
      })
      .Case([&](BroadcastToOp repeat) {
        SymbolicType x = getType(repeat.getX()),
                     to = getListedType(op, repeat.getShape());
        for (auto [have, want] :
             llvm::zip(llvm::reverse(x.shape), llvm::reverse(to.shape)))
          if (have != want && have != 1)
            requirements.push_back(
                {{have - want, have - 1}, {}, "cannot broadcast", {x, to}});
        return to.shape;
      })
      .Case([&](TransposeOp transpose) {
        return SymbolicShape(
            applyPermutation(ArrayRef<Size>(shapes.getShape(transpose.getX())),
                             transpose.getPermutation()));
      })
      .Case([&](StridedSliceOp slice) {
        for (Size step : shapes.getElements(slice.getStrides()))
          requireNonNegative(ifNegative(step, step * 0, step - 1),
                             "is given a stride of 0", getType(slice.getX()));
        return llvm::map_to_vector<4>(
            shapes.getRanges(op),
            [](SymbolicRange range) { return range.size; });
      })
      .Case([&](PadOp pad) {
        SymbolicType x = getType(pad.getX()), result = x;
        for (auto [dim, size, low, high] :
             llvm::enumerate(result.shape, shapes.getElements(pad.getLow()),
                             shapes.getElements(pad.getHigh()))) {
          int64_t interior = pad.getInterior() ? (*pad.getInterior())[dim] : 0;
          size = size + max(size - 1, size * 0) * interior + low + high;
        }
        for (Size size : result.shape)
          requireNonNegative(size, "crops more than there is", {x, result});
        return result.shape;
      })
      .Case([&](GatherOp gather) { return gathered(gather).shape; })
      .Case([&](ScatterAddOp scatter) {
        requireSame(getType(scatter.getUpdates()), gathered(scatter),
                    "has updates unlike the indexed slices");
        return shapes.getShape(scatter.getX());
      })
      .Case([&](GatherElementsOp gather) { return picked(gather).shape; })
      .Case([&](ScatterElementsOp scatter) {
        requireSame(getType(scatter.getUpdates()), picked(scatter),
                    "has updates unlike its indices");
        return shapes.getShape(scatter.getX());
      })
      .Default(std::nullopt);
}

SymbolicShape ShapeRules::multiply(Operation *op) {
  auto matmul = cast<MatmulOp>(op);
  SymbolicType a = getType(matmul.getA()), b = getType(matmul.getB());
  ArrayRef<Size> left = ArrayRef(a.shape).take_back(2),
                 right = ArrayRef(b.shape).take_back(2);
  bool flipA = matmul.getTransposeA(), flipB = matmul.getTransposeB();
  requireEqual(left[!flipA], right[flipB],
               "contracts dimensions of different sizes", {a, b});
  SymbolicShape result = broadcastShapes(
      ArrayRef(a.shape).drop_back(2), ArrayRef(b.shape).drop_back(2), {a, b});
  result.append({left[flipA], right[!flipB]});
  return result;
}

/// The batch dimensions of attention's scores, and its queries.
template <typename Op>
SymbolicShape ShapeRules::score(Op op) {
  SymbolicType q = getType(op.getQ()), k = getType(op.getK()),
               v = getType(op.getV());
  requireEqual(q.shape.back(), k.shape.back(),
               "has queries and keys of different widths", {q, k});
  requireEqual(k.shape.end()[-2], v.shape.end()[-2],
               "has different numbers of keys and values", {k, v});
  SymbolicShape result = broadcastShapes(
      ArrayRef(q.shape).drop_back(2), ArrayRef(k.shape).drop_back(2), {q, k});
  result.push_back(q.shape.end()[-2]);
  return result;
}

template <typename Op>
SymbolicType ShapeRules::slide(Op op, const SymbolicType &x,
                               ArrayRef<Size> span, Evidence evidence) {
  auto image = Image<Size>::read(x.shape, op.getFormat());
  for (auto [i, size] : llvm::enumerate(std::array{&image.h, &image.w})) {
    Size room = *size + op.getPads()[2 * i] + op.getPads()[2 * i + 1] - span[i];
    requireNonNegative(room, "has a window larger than the padded image",
                       evidence);
    *size = floorDiv(room, shapes.getContext().get(op.getStrides()[i])) + 1;
  }
  return {SymbolicShape(image.write(op.getFormat())), x.element};
}

template <typename Op>
SymbolicType ShapeRules::convolve(Op op, const SymbolicType &x,
                                  const SymbolicType &w) {
  auto filter = Image<Size>::read(w.shape, op.getFormat());
  int64_t axis = getChannelAxis(op.getFormat(), 4);
  Size groups = shapes.getContext().get(op.getGroups());
  requireEqual(x.shape[axis], filter.c * groups,
               "has a filter for other channels than the image's", {x, w});
  requireEqual(filter.n, floorDiv(filter.n, groups) * groups,
               "cannot split its filters into the groups", {x, w});
  SymbolicShape span;
  for (auto [size, dilation] :
       llvm::zip_equal(std::array{filter.h, filter.w}, op.getDilations())) {
    requireNonNegative(size - 1, "has an empty filter", {x, w});
    span.push_back((size - 1) * dilation + 1);
  }
  SymbolicType y = slide(op, x, span, {x, w});
  y.shape[axis] = filter.n;
  return y;
}

MaybeShape ShapeRules::applyWindow(Operation *op) {
  auto pool = [&](auto pooling, const SymbolicType &x) {
    auto image = Image<Size>::read(x.shape, pooling.getFormat());
    requireNonNegative(min(image.h, image.w) - 1, "pools an empty image", x);
    SizeContext &context = shapes.getContext();
    return slide(pooling, x,
                 {context.get(pooling.getKernel()[0]),
                  context.get(pooling.getKernel()[1])},
                 x);
  };
  auto requireForward = [&](Value dy, const SymbolicType &y) {
    requireSame(getType(dy), y,
                "has an operand unlike the forward op's result");
  };
  return llvm::TypeSwitch<Operation *, MaybeShape>(op)
      .Case([&](Conv2DOp y) {
        return convolve(y, getType(y.getX()), getType(y.getW())).shape;
      })
      .Case([&](Conv2DBackpropInputOp grad) {
        SymbolicType dx = getListedType(op, grad.getSizes());
        requireForward(grad.getDy(), convolve(grad, dx, getType(grad.getW())));
        return dx.shape;
      })
      .Case([&](Conv2DBackpropFilterOp grad) {
        SymbolicType dw = getListedType(op, grad.getSizes());
        requireForward(grad.getDy(), convolve(grad, getType(grad.getX()), dw));
        return dw.shape;
      })
      .Case<MaxPoolOp, AvgPoolOp>(
          [&](auto y) { return pool(y, getType(y.getX())).shape; })
      .Case([&](MaxPoolGradOp grad) {
        SymbolicType y = pool(grad, getType(grad.getX()));
        requireForward(grad.getY(), y);
        requireForward(grad.getDy(), y);
        return shapes.getShape(grad.getX());
      })
      .Case([&](AvgPoolGradOp grad) {
        SymbolicType dx = getListedType(op, grad.getSizes());
        requireForward(grad.getDy(), pool(grad, dx));
        return dx.shape;
      })
      .Default(std::nullopt);
}

Shapes ShapeRules::normalize(Operation *op, Value x, StringRef format) {
  SymbolicType image = getType(x);
  Size channels = image.shape[getChannelAxis(format, image.shape.size())];
  for (Value operand : op->getOperands()) {
    SymbolicType type = getType(operand);
    if (type.shape.size() == 1)
      requireEqual(type.shape[0], channels,
                   "has numbers for other channels than the image's",
                   {image, type});
    else
      requireSame(image, type, "has images of different shapes");
  }
  Shapes results;
  for (Value result : op->getResults())
    results.push_back(getTensorType(result).getRank() == 1
                          ? SymbolicShape{channels}
                          : image.shape);
  return results;
}

Shapes ShapeRules::apply(Operation *op) {
  if (op->hasTrait<Pointwise>())
    return {broadcastAll(op->getOperands())};
  if (op->hasTrait<OpTrait::SameOperandsAndResultShape>() &&
      isa_and_nonnull<GraphDialect>(op->getDialect())) {
    SymbolicType first = getType(op->getOperand(0));
    for (Value operand : op->getOperands().drop_front())
      requireSame(first, getType(operand), "has operands of different shapes");
    return Shapes(op->getNumResults(), first.shape);
  }
  if (MaybeShape shape = applyMovement(op))
    return {*shape};
  if (MaybeShape shape = applyWindow(op))
    return {*shape};
  if (MaybeShape shape = applyCollective(op))
    return {*shape};
  return llvm::TypeSwitch<Operation *, Shapes>(op)
      .Case([&](MatmulOp) { return Shapes{multiply(op)}; })
      .Case([&](CumsumOp sums) { return Shapes{shapes.getShape(sums.getX())}; })
      .Case([&](AttentionOp attention) {
        SymbolicShape rows = score(attention);
        SymbolicType v = getType(attention.getV());
        SymbolicShape y = broadcastShapes(ArrayRef(rows).drop_back(),
                                          ArrayRef(v.shape).drop_back(2),
                                          {getType(attention.getQ()), v});
        y.append({rows.back(), v.shape.back()});
        return Shapes{y, rows};
      })
      .Case([&](AttentionGradOp grad) {
        score(grad);
        return Shapes{shapes.getShape(grad.getQ()),
                      shapes.getShape(grad.getK()),
                      shapes.getShape(grad.getV())};
      })
      .Case<ReduceSumOp, ReduceMeanOp, ReduceMaxOp>([&](auto reduce) {
        SymbolicShape x = shapes.getShape(reduce.getX()), result;
        for (int64_t axis : reduce.getAxes())
          x[normalizeAxis(axis, x.size())] = shapes.getContext().get(1);
        for (int64_t axis :
             getKeptAxes(x.size(), reduce.getAxes(), reduce.getKeepDims()))
          result.push_back(x[axis]);
        return Shapes{result};
      })
      .Case<BatchNormOp, BatchNormWithAddAndActivationOp, BatchNormGradOp,
            BatchNormGradWithAddAndActivationOp>([&](auto norm) {
        return normalize(op, norm.getX(), norm.getFormat());
      })
      .Case([&](UniqueOp unique) {
        Shapes results{shapes.getShape(unique.getValues()),
                       shapes.getShape(unique.getX())};
        results.resize(op->getNumResults());
        return results;
      })
      .Case([&](MaskedSelectOp) {
        broadcastAll(op->getOperands());
        return Shapes();
      })
      .Default(Shapes());
}
