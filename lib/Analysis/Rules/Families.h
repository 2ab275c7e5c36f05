// How a family of ops gives them their shape rules and their costs.

#ifndef GRAPH_LIB_ANALYSIS_RULES_FAMILIES_H
#define GRAPH_LIB_ANALYSIS_RULES_FAMILIES_H

#include "ShapeRules.h"
#include "graph/Analysis/OpRules.h"
#include "graph/Dialect/OpModels.h"

namespace mlir::graph {

template <typename Op, typename Rule>
struct ShapeModel : ShapeRuleOpInterface::FallbackModel<ShapeModel<Op, Rule>> {
  SymbolicResults inferShapes(Operation *op, ShapeRules &rules) const {
    return SymbolicResults{Rule()(Op(op), rules)};
  }
};

template <typename Op, typename Rule>
struct CostModel : CostOpInterface::FallbackModel<CostModel<Op, Rule>> {
  OpCost getCost(Operation *op) const { return Rule()(Op(op)); }
};

/// Both rules of some ops, as lambdas that capture nothing. `Cost` takes the
/// op; `Shapes` takes it and the `ShapeRules`, and returns one shape or all.
template <typename... Ops, typename Cost, typename Shapes>
void addRules(MLIRContext &context, Cost, Shapes) {
  (attachModel<Ops, CostModel<Ops, Cost>>(context), ...);
  (attachModel<Ops, ShapeModel<Ops, Shapes>>(context), ...);
}

/// Of each dynamic size as 1.
double countStaticElements(ArrayRef<int64_t> shape);
double sumBytes(TypeRange types);

/// The op only names, groups or orders values, or its work is that of others.
inline constexpr auto costsNothing = [](Operation *) { return OpCost(); };
/// It reads each operand and writes each result once.
inline constexpr auto streams = [](Operation *op) {
  return OpCost{.bytes = sumBytes(op->getResultTypes()) +
                         sumBytes(op->getOperandTypes())};
};
/// It reads only the elements that it writes.
inline constexpr auto picks = [](Operation *op) {
  return OpCost{.bytes = 2 * sumBytes(op->getResultTypes())};
};

/// The result has the sizes that the op lists, if it lists any.
inline constexpr auto asListed = [](auto op, ShapeRules &rules) {
  if (!op.getShape())
    return SymbolicResults();
  return SymbolicResults{rules.getListedType(op, op.getShape()).shape};
};

/// The results' types say all that is known before the op has run.
inline constexpr auto asDeclared = [](Operation *, ShapeRules &) {
  return SymbolicResults();
};
inline constexpr auto likeFirstOperand = [](Operation *op, ShapeRules &rules) {
  return rules.shapes.getShape(op->getOperand(0));
};

void addCollectiveRules(MLIRContext &context);
void addCompositeRules(MLIRContext &context);
void addExpertRules(MLIRContext &context);
void addIndexingRules(MLIRContext &context);
void addMovementRules(MLIRContext &context);
void addNormalizationRules(MLIRContext &context);
void addRecurrentRules(MLIRContext &context);
void addReductionRules(MLIRContext &context);
void addStructureRules(MLIRContext &context);
void addWindowRules(MLIRContext &context);

/// The rule of an op of the graph dialect; null for an op of another that has
/// none. test/Analysis/op-rules.test keeps a release from lacking one.
template <typename Interface>
Interface findRule(Operation *op) {
  auto rule = dyn_cast<Interface>(op);
  if (!rule && isa_and_nonnull<GraphDialect>(op->getDialect()))
    llvm::reportFatalUsageError(
        "'" + op->getName().getStringRef() +
        "' op lacks its rules, which graph::registerDialects gives it");
  return rule;
}

} // namespace mlir::graph

#endif // GRAPH_LIB_ANALYSIS_RULES_FAMILIES_H
