// Converts StableHLO block by block, into new ops beside the old.

#ifndef GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_IMPORTER_H
#define GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_IMPORTER_H

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/SymbolTable.h"
#include "llvm/ADT/StringMap.h"

#include "Tensors.h"

namespace mlir::graph::hlo {

class Site;

struct Rule {
  std::function<Results(Site &)> convert;
  /// The fewest operands and regions that it reads.
  unsigned operands = 1, regions = 0;
  /// Whether it also holds for tensors in place of scalars.
  bool isElementwise = false;
};
/// By the op's name.
using Rules = llvm::StringMap<Rule>;

void addControlFlowRules(Rules &rules);
void addConvolutionRules(Rules &rules);
void addElementwiseRules(Rules &rules);
void addLookupRules(Rules &rules);
void addMovementRules(Rules &rules);
void addProductRules(Rules &rules);
void addReductionRules(Rules &rules);
void addShardingRules(Rules &rules);
void addSortingRules(Rules &rules);
void addSpecialFunctionRules(Rules &rules);
void addWindowRules(Rules &rules);

/// Turns `sdy`'s mesh, and the shardings on the functions' signatures, to
/// marks.
LogicalResult importShardings(ModuleOp module);

/// Marks the loops whose trips each add to a weight's gradient.
void markMicroBatchLoops(ModuleOp module);

/// The type with signless integers for unsigned ones.
Type dropSign(Type type);

class Importer {
public:
  explicit Importer(ModuleOp module);

  /// Reports each op that has no rule, or a type or a form that none takes.
  LogicalResult check();

  /// What the block returns for these arguments. With `isSpread` it computes on
  /// scalars, and the arguments are tensors of those. After an error the values
  /// are arbitrary, and `hasFailed` holds.
  SmallVector<Value> convert(Block &block, ValueRange arguments,
                             OpBuilder &builder, bool isSpread = false);
  /// The value that stands for one of the source.
  Value lookUp(Value source) const { return values.lookupOrDefault(source); }

  SymbolTable symbols;
  bool hasFailed = false;

private:
  SmallVector<Value> convert(Operation *op, OpBuilder &builder, bool isSpread);

  ModuleOp module;
  Rules rules;
  IRMapping values;
  /// Those that are being converted, which a call must not enter again.
  DenseSet<Block *> open;
};

} // namespace mlir::graph::hlo

#endif // GRAPH_LIB_CONVERSION_STABLEHLOTOGRAPH_IMPORTER_H
