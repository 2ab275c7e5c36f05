// What an op says about working on slices, and how it becomes one rank's op.

#include "graph/Dialect/Sharding/ShardingRule.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Sizes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::graph;

ShardingRule::ShardingRule(TypeRange operands, TypeRange results)
    : numOperands(operands.size()) {
  for (TypeRange types : {operands, results}) {
    for (Type type : types) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      shapes.push_back(tensor ? tensor.getShape() : ArrayRef<int64_t>());
      tensors.emplace_back(shapes.back().size());
    }
  }
}

ShardingRule::ShardingRule(Operation *op)
    : ShardingRule(op->getOperandTypes(), op->getResultTypes()) {
  if (auto sharded = dyn_cast<ShardingOpInterface>(op))
    sharded.getShardingRule(*this);
}

unsigned ShardingRule::link(ArrayRef<Place> places, Factor::Kind kind) {
  Factor factor{1, kind, /*isSummed=*/false, /*isDynamic=*/true};
  SmallVector<Place> linked;
  for (Place place : places) {
    if (place.dim < 0 || shapes[place.tensor].empty())
      continue;
    int64_t size = shapes[place.tensor][place.dim];
    if (size == 1 || size == 0)
      continue;
    linked.push_back(place);
    if (ShapedType::isStatic(size))
      factor = {size, kind};
  }
  return append(linked, linked.empty() ? Factor{1, Factor::Whole} : factor);
}

unsigned ShardingRule::sum(ArrayRef<Place> places, Factor::Kind kind) {
  unsigned factor = link(places, kind);
  factors[factor].isSummed = true;
  return factor;
}

unsigned ShardingRule::append(ArrayRef<Place> places, Factor factor) {
  for (Place place : places)
    tensors[place.tensor][place.dim].push_back(factors.size());
  factors.push_back(factor);
  return factors.size() - 1;
}

void ShardingRule::setAccumulator(unsigned operand) {
  if (operand >= numOperands)
    return;
  accumulator = operand;
  tensors[operand] = tensors[numOperands];
}

LogicalResult
graph::parseShardingRule(StringRef text, ShardingRule &rule,
                         function_ref<InFlightDiagnostic()> error) {
  auto [operands, results] = text.split("->");
  SmallVector<StringRef> terms;
  for (auto [side, count] :
       {std::pair<StringRef, size_t>(operands, rule.numOperands),
        {results, rule.tensors.size() - rule.numOperands}}) {
    size_t before = terms.size();
    if (count || !side.trim().empty())
      side.split(terms, ',');
    if (!text.contains("->") || terms.size() - before != count)
      return error() << "must have " << rule.numOperands << " terms, '->' and "
                     << rule.tensors.size() - rule.numOperands
                     << " more, but is \"" << text << '"';
  }

  llvm::MapVector<int, SmallVector<ShardingRule::Place>> letters;
  for (auto [tensor, padded] : llvm::enumerate(terms)) {
    StringRef term = padded.trim();
    ArrayRef<int64_t> shape = rule.getShape(tensor);
    if (term.size() != shape.size())
      return error() << "has the term \"" << term << "\" for a tensor of rank "
                     << shape.size();
    for (auto [dim, letter] : llvm::enumerate(term)) {
      if (letter == '_')
        continue;
      if (!llvm::isAlpha(letter) || term.count(letter) > 1)
        return error() << "must hold distinct letters or '_' in a term, but "
                       << "has \"" << term << '"';
      for (ShardingRule::Place other : letters[letter])
        if (int64_t size = rule.getShape(other.tensor)[other.dim];
            !areCompatible(size, shape[dim]))
          return error() << "gives '" << Twine(letter) << "' the sizes " << size
                         << " and " << shape[dim];
      letters[letter].push_back(ShardingRule::in(tensor, dim));
    }
  }
  for (auto &[letter, places] : letters) {
    size_t inResults = llvm::count_if(places, [&](ShardingRule::Place place) {
      return place.tensor >= rule.numOperands;
    });
    if (inResults == 0)
      rule.sum(places);
    else if (inResults == terms.size() - rule.numOperands)
      rule.link(places);
    else
      return error() << "must have '" << Twine(static_cast<char>(letter))
                     << "' in all results or in none";
  }
  return success();
}

Value LocalOp::getScalar(Type element, int64_t value) {
  if (isa<FloatType>(element))
    return getScalar(element, static_cast<double>(value));
  return ConstantOp::create(
      builder, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                      builder.getIntegerAttr(element, value)));
}

Value LocalOp::getScalar(Type element, double value) {
  return ConstantOp::create(
      builder, DenseElementsAttr::get(RankedTensorType::get({}, element),
                                      builder.getFloatAttr(element, value)));
}

Value LocalOp::countElements(Value x, ArrayRef<int64_t> dims) {
  int64_t known = 1;
  SmallVector<int64_t> dynamic;
  for (int64_t dim : dims) {
    if (getTensorType(x).isDynamicDim(dim))
      dynamic.push_back(dim);
    else
      known *= getTensorType(x).getDimSize(dim);
  }
  Value count = getScalar(builder.getI64Type(), known);
  auto list = [&](ArrayRef<int64_t> values) {
    return createSizes(builder, builder.getLoc(), values);
  };
  for (int64_t dim : dynamic) {
    Value shape = ShapeOp::create(builder, x);
    Value begin = list({dim}), end = list({dim + 1}), step = list({1});
    Value size = StridedSliceOp::create(builder, shape, begin, end, step);
    count = MulOp::create(
        builder, count,
        ReshapeOp::create(builder, count.getType(), size, list({})));
  }
  return count;
}

Value LocalOp::appendUnitDims(Value x, int64_t count) {
  RankedTensorType type = getTensorType(x);
  if (count == 0 || type.getRank() == 0)
    return x;
  SmallVector<int64_t> shape(type.getShape());
  shape.append(count, 1);
  ArrayRef<int64_t> known = shape;
  Value sizes =
      createSizes(builder, builder.getLoc(),
                  type.hasStaticShape() ? known : known.take_back(count));
  if (!type.hasStaticShape()) {
    Value own = ShapeOp::create(builder, x);
    sizes = ConcatOp::create(
        builder, RankedTensorType::get(shape.size(), builder.getI64Type()),
        ValueRange{own, sizes}, /*axis=*/0);
  }
  return ReshapeOp::create(builder, type.clone(shape), x, sizes);
}
