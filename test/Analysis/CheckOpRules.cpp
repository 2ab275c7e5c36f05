// Walks the registered ops of the graph dialect, and prints each missing rule.

#include "graph/Analysis/OpRules.h"
#include "graph/Conversion/GraphToLinalg/LoweringInterface.h"
#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Registration.h"

using namespace mlir;
using namespace mlir::graph;

int main() {
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  Dialect *dialect = context.getOrLoadDialect<GraphDialect>();

  int primitives = 0, composites = 0;
  for (RegisteredOperationName op : context.getRegisteredOperations()) {
    if (&op.getDialect() != dialect)
      continue;
    auto expect = [&](bool has, StringRef rule) {
      if (!has)
        llvm::outs() << "no " << rule << ": " << op.getStringRef() << "\n";
    };
    // Passes expand a composite before they partition or lower it.
    bool expands = op.hasInterface<CompositeOpInterface>();
    ++(expands ? composites : primitives);
    expect(op.hasInterface<ShapeRuleOpInterface>(), "shape rule");
    expect(op.hasInterface<CostOpInterface>(), "cost");
    expect(expands || op.hasInterface<ShardingOpInterface>(), "sharding");
    expect(expands || op.hasInterface<LinalgLoweringOpInterface>(), "lowering");
  }
  llvm::outs() << primitives << " primitive ops, " << composites
               << " composites\n";
}
