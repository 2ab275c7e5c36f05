// What an op says about working on slices.

#include "graph/Dialect/Sharding/ShardingRule.h"

#include "graph/Dialect/GraphOps.h"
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

bool ShardingRule::has(unsigned tensor, unsigned factor) const {
  return llvm::any_of(tensors[tensor], [&](ArrayRef<unsigned> dim) {
    return llvm::is_contained(dim, factor);
  });
}

void ShardingRule::refusePadding() {
  for (Factor &factor : factors)
    factor.takesPadding = false;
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
  // Nothing says what the user's code makes of rows that do not exist.
  rule.refusePadding();
  return success();
}
