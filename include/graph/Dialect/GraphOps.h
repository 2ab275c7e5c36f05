// The graph dialect with its types, traits, interfaces and ops.

#ifndef GRAPH_DIALECT_GRAPHOPS_H
#define GRAPH_DIALECT_GRAPHOPS_H

#include "graph/Dialect/Geometry.h"
#include "graph/Dialect/TypeInference.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::graph {

class LocalOp;
class ShardingRule;
void addPointwiseFactors(Operation *op, ShardingRule &rule);

/// From this index on, a scatter drops the update.
constexpr int64_t nowhere = int64_t{1} << 62;

/// What an error calls an index of this op.
std::string getIndexSubject(Operation *op);

// GraphInterfaces.td describes these.
template <typename Op>
class Pointwise : public OpTrait::TraitBase<Op, Pointwise> {};
template <typename Op>
class Sum : public OpTrait::TraitBase<Op, Sum> {};
template <typename Op>
class Bundling : public OpTrait::TraitBase<Op, Bundling> {};
template <typename Op>
class Forwarding : public OpTrait::TraitBase<Op, Forwarding> {};
template <typename Op>
class Rearranging : public OpTrait::TraitBase<Op, Rearranging> {};
template <typename Op>
class Gathering : public OpTrait::TraitBase<Op, Gathering> {};
template <typename Op>
class UpdatesStatistics : public OpTrait::TraitBase<Op, UpdatesStatistics> {};
template <typename Op>
class HostPhase : public OpTrait::TraitBase<Op, HostPhase> {};
template <typename Op>
class RankDependent : public OpTrait::TraitBase<Op, RankDependent> {};
template <typename Op>
class PointToPoint : public OpTrait::TraitBase<Op, PointToPoint> {};
template <typename Op>
class SameWithinGroup : public OpTrait::TraitBase<Op, SameWithinGroup> {};
template <typename Op>
class PointwiseAcrossRanks
    : public OpTrait::TraitBase<Op, PointwiseAcrossRanks> {};
template <typename Op>
class ShapeFromValues : public OpTrait::TraitBase<Op, ShapeFromValues> {};
template <typename Op>
class ShapeAfterLaunch : public OpTrait::TraitBase<Op, ShapeAfterLaunch> {};

} // namespace mlir::graph

#include "graph/Dialect/GraphDialect.h.inc"
#include "graph/Dialect/GraphInterfaces.h.inc"

#define GET_TYPEDEF_CLASSES
#include "graph/Dialect/GraphTypes.h.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/ElementwiseOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/IndexingOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/LinearOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/NormalizationOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/RandomOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/ReductionOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/ShapeOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/StructureOps.h.inc"
#define GET_OP_CLASSES
#include "graph/Dialect/WindowOps.h.inc"

#endif // GRAPH_DIALECT_GRAPHOPS_H
