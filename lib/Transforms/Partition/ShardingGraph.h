// A module as tensors that need layouts, and the ops that tie them together.

#ifndef GRAPH_LIB_TRANSFORMS_PARTITION_SHARDINGGRAPH_H
#define GRAPH_LIB_TRANSFORMS_PARTITION_SHARDINGGRAPH_H

#include "graph/Dialect/Sharding/ShardingRule.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::graph {

/// Tensors that must have one layout: an op's result, or all that pass through
/// one parameter, function result, tuple element or loop variable.
struct Slot {
  /// How far the ranks' blocks reach past the end of a dimension. One that
  /// `split` leaves whole has no padding.
  int64_t getPadding(const TensorLayout &split, int64_t dim) const {
    return isPadded(dim) && !split.dims[dim].empty()
               ? extents[dim] - type.getDimSize(dim)
               : 0;
  }
  bool isPadded(int64_t dim) const {
    return type.getDimSize(dim) > 0 && extents[dim] > type.getDimSize(dim);
  }
  bool isPadded() const {
    return llvm::any_of(llvm::seq(type.getRank()),
                        [&](int64_t dim) { return isPadded(dim); });
  }

  RankedTensorType type;
  /// They include the padding of an uneven split.
  Extents extents;
  TensorLayout layout;
  SmallVector<unsigned, 2> nodes;
  /// Propagation leaves the layout as it is.
  bool isClosed = false;
  /// Code that is not partitioned sees it, so it cannot be a partial sum.
  bool isExposed = false;
  /// One op with a rule defines it.
  bool isComputed = false;
  /// For a sharded weight, the layout that its one gather gives it.
  std::optional<TensorLayout> gathered;
};

constexpr unsigned noSlot = ~0U;

/// An op, or the handing of one operand into a shared slot. Only an op's
/// operands are ever redistributed.
struct Node {
  Operation *op;
  /// The operand that is handed over, if the node is not the op itself.
  OpOperand *handed;
  ShardingRule rule;
  /// For each of the rule's tensors.
  SmallVector<unsigned> slots;
  /// The split of the rule's factors, and whether the user chose it.
  TensorLayout split;
  bool isPinned = false;
  /// What the node needs of each operand, and gives as each result.
  SmallVector<TensorLayout> layouts;
  /// A reshape that is planned as one redistribution.
  bool isRedistribution = false;
  /// The weight whose gradient or update the node returns or works on, and
  /// whether it does so on shards.
  BlockArgument weight;
  bool takesShards = false;

  OpOperand &getOperand(unsigned index) const {
    return handed ? *handed : op->getOpOperand(index);
  }
  /// Whether the layout of one of the rule's tensors matters to the node.
  bool reads(unsigned tensor) const {
    return slots[tensor] != noSlot && !llvm::is_contained(rule.unread, tensor);
  }
  TensorLayout getLayoutOf(unsigned tensor) const {
    return composeFromFactors(split, rule.tensors[tensor], rule.factors);
  }
};

/// Functions stay closed: each has one layout for each parameter and result,
/// whoever calls it, and a closure's type has those of all its targets.
struct ShardingGraph {
  explicit ShardingGraph(ModuleOp module);

  /// A slot for each tensor in the value's type, as `mapTensors` visits them.
  ArrayRef<unsigned> getSlots(Value value) const;
  Slot &getSlot(Value tensor) { return slots[getSlots(tensor).front()]; }
  ArrayRef<unsigned> getResultSlots(FunctionOpInterface function,
                                    unsigned index) const {
    return results.find(function)->second[index];
  }

  /// How often `padToMultiple` has changed something.
  unsigned paddings = 0;
  std::vector<Slot> slots;
  /// In program order.
  std::vector<Node> nodes;
  /// The public functions that have a body.
  SmallVector<FunctionOpInterface> entries;
  llvm::MapVector<Value, SmallVector<unsigned, 1>> values;
  llvm::MapVector<Operation *, SmallVector<SmallVector<unsigned, 1>>> results;
};

/// Rebuilds a type with new tensor types, inside tuples and closures too.
Type mapTensors(Type type, function_ref<Type(RankedTensorType)> map);

/// Nothing for an op that runs whole on every rank.
std::optional<ShardingRule> findRuleOf(Operation *op);
/// The rule that a strategy for the op refers to. It may have no factors.
ShardingRule getRuleOf(Operation *op);

/// For upstream's ops and for collectives, which have no interface for this.
bool addForeignFactors(Operation *op, ShardingRule &rule);
void localizeForeign(Operation *op, LocalOp &local);

/// Pads a static dimension to a multiple of `parts`, and all that go with it.
/// An op that cannot take the padding leaves them whole.
void padToMultiple(ShardingGraph &graph, Slot &slot, int64_t dim,
                   int64_t parts);

/// Works out what divides each dynamic size, from what the arguments state.
void inferDivisors(ShardingGraph &graph);

} // namespace mlir::graph

#endif // GRAPH_LIB_TRANSFORMS_PARTITION_SHARDINGGRAPH_H
