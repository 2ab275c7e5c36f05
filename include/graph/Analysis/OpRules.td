// What the analyses ask of every op of the graph dialect. lib/Analysis/Rules
// holds the answers, a file for each family.

#ifndef GRAPH_ANALYSIS_OPRULES_TD
#define GRAPH_ANALYSIS_OPRULES_TD

include "mlir/IR/OpBase.td"

def Graph_ShapeRuleOpInterface : OpInterface<"ShapeRuleOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{
    An op that can tell its results' shapes in symbols. Its `infer` function has
    checked all that static sizes tell.
  }];
  let methods = [
    InterfaceMethod<[{
        A shape for each result, or none if they bring sizes of their own. What
        the op needs of its operands' sizes goes to `rules`.
      }],
      "::mlir::graph::SymbolicResults", "inferShapes",
      (ins "::mlir::graph::ShapeRules &":$rules)>,
  ];
}

def Graph_CostOpInterface : OpInterface<"CostOpInterface"> {
  let cppNamespace = "::mlir::graph";
  let description = [{ An op that can tell how much work it is. }];
  let methods = [
    InterfaceMethod<"A dynamic size counts as 1.",
      "::mlir::graph::OpCost", "getCost">,
  ];
}

#endif // GRAPH_ANALYSIS_OPRULES_TD
