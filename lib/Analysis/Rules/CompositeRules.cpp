// Shapes and costs of composites, which are those of their expansions.

#include "Families.h"
#include "graph/Dialect/Composites/AttentionOps.h"

#include <numeric>

using namespace mlir;
using namespace mlir::graph;

namespace {

/// A composite's expansion in a block of its own, whose arguments stand for the
/// operands.
struct DetachedExpansion {
  explicit DetachedExpansion(CompositeOpInterface op) {
    Operation *copy = op->clone();
    for (OpOperand &operand : copy->getOpOperands())
      operand.set(block.addArgument(operand.get().getType(), op.getLoc()));
    OpBuilder builder(op->getContext());
    builder.setInsertionPointToEnd(&block);
    results = cast<CompositeOpInterface>(copy).expand(builder);
    copy->destroy();
  }

  Block block;
  SmallVector<Value> results;
};

} // namespace

/// The expansion fuses, or is one routine, so its own tensors are not counted.
static OpCost getExpandedCost(CompositeOpInterface op) {
  OpCost cost = streams(op);
  DetachedExpansion expansion(op);
  for (Operation &inner : expansion.block)
    cost.flops += findRule<CostOpInterface>(&inner).getCost().flops;
  return cost;
}

/// A size of `op`'s expansion in terms of its operands, if they decide it.
static std::optional<Size> exportSize(Size size, Operation *op,
                                      ShapeRules &rules);

static std::optional<Size> exportAtom(const Atom &atom, Operation *op,
                                      ShapeRules &rules) {
  SymbolicShape in;
  for (Size operand : atom.operands) {
    std::optional<Size> exported = exportSize(operand, op, rules);
    if (!exported)
      return std::nullopt;
    in.push_back(*exported);
  }
  if (atom.kind == Atom::Quotient)
    return floorDiv(in[0], in[1]);
  if (atom.kind == Atom::Choice)
    return ifNegative(in[0], in[1], in[2]);
  if (atom.kind == Atom::Broadcast)
    return std::accumulate(in.begin() + 1, in.end(), in[0],
                           [](Size a, Size b) { return broadcast(a, b); });
  auto argument = dyn_cast<BlockArgument>(atom.source);
  if (!argument || atom.kind != Atom::Dimension)
    return std::nullopt;
  return rules.shapes.getShape(
      op->getOperand(argument.getArgNumber()))[atom.index];
}

static std::optional<Size> exportSize(Size size, Operation *op,
                                      ShapeRules &rules) {
  Size sum = rules.getNumber(0);
  for (const auto &[atoms, coefficient] : size.getTerms()) {
    Size product = rules.getNumber(coefficient);
    for (unsigned number : atoms) {
      std::optional<Size> factor =
          exportAtom(size.getContext().getAtom(number), op, rules);
      if (!factor)
        return std::nullopt;
      product = product * *factor;
    }
    sum = sum + product;
  }
  return sum;
}

/// The expansion's requirements are checked once it has replaced the op.
static SymbolicResults inferExpanded(CompositeOpInterface op,
                                     ShapeRules &rules) {
  DetachedExpansion expansion(op);
  SymbolicShapes inner(
      llvm::to_vector(llvm::make_pointer_range(expansion.block)));
  SymbolicResults results;
  for (auto [result, value] :
       llvm::zip_equal(op->getResults(), expansion.results)) {
    SymbolicShape &shape = results.emplace_back();
    for (auto [dim, size] : llvm::enumerate(inner.getShape(value))) {
      std::optional<Size> exported = exportSize(size, op, rules);
      shape.push_back(exported ? *exported
                               : rules.shapes.getOwnSize(result, dim));
    }
  }
  return results;
}

/// The batch dimensions of attention's scores, and its queries.
static SymbolicShape inferScores(AttentionOpInterface op, ShapeRules &rules) {
  SymbolicType q = rules.getType(op.getQ()), k = rules.getType(op.getK()),
               v = rules.getType(op.getV());
  rules.requireEqual(q.shape.back(), k.shape.back(),
                     "has queries and keys of different widths", {q, k});
  rules.requireEqual(k.shape.end()[-2], v.shape.end()[-2],
                     "has different numbers of keys and values", {k, v});
  SymbolicShape result = rules.broadcastShapes(
      ArrayRef(q.shape).drop_back(2), ArrayRef(k.shape).drop_back(2), {q, k});
  result.push_back(q.shape.end()[-2]);
  return result;
}

static SymbolicResults inferAttention(AttentionOpInterface op,
                                      ShapeRules &rules) {
  SymbolicShape rows = inferScores(op, rules);
  SymbolicType q = rules.getType(op.getQ()), v = rules.getType(op.getV());
  if (op.isGradient())
    return {q.shape, rules.shapes.getShape(op.getK()), v.shape};
  SymbolicShape y = rules.broadcastShapes(
      ArrayRef(rows).drop_back(), ArrayRef(v.shape).drop_back(2), {q, v});
  y.append({rows.back(), v.shape.back()});
  return {y, rows};
}

void graph::addCompositeRules(MLIRContext &context) {
  auto cost = [](Operation *op) {
    return getExpandedCost(cast<CompositeOpInterface>(op));
  };
  // Attention can stay whole at any size, so it states its own requirements.
  addRules<AttentionOpInterface>(context, cost, [](auto op, ShapeRules &rules) {
    return inferAttention(op, rules);
  });
  addRules<CompositeOpInterface>(context, cost, [](auto op, ShapeRules &rules) {
    return inferExpanded(op, rules);
  });
}
