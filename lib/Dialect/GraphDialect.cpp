// Registers the dialect, and tells upstream's inliner how to treat it.

#include "Bytecode.h"
#include "graph/Dialect/CollectiveOps.h"
#include "graph/Dialect/Composites/Composite.h"
#include "graph/Dialect/Convolution.h"
#include "graph/Dialect/DrawOps.h"
#include "graph/Dialect/ExpertOps.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Marks.h"
#include "graph/Dialect/MathOps.h"
#include "graph/Dialect/PhaseOps.h"
#include "graph/Dialect/RecurrentOps.h"
#include "graph/Dialect/Sharding/Marks.h"
#include "graph/Dialect/SortingOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

#include "graph/Dialect/GraphDialect.cpp.inc"
#include "graph/Dialect/GraphInterfaces.cpp.inc"

#define GET_TYPEDEF_CLASSES
#include "graph/Dialect/GraphTypes.cpp.inc"

namespace {

struct GraphInliner : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *call, Operation *callee, bool) const final {
    // A func-graph has one block, so it cannot take in a body of several.
    // A stage would be lost before the pass that it is for has read it.
    return !isLazyCell(callee) && !callee->hasAttr(marks::stage) &&
           !callee->hasAttr(marks::pipelineRank) &&
           !call->hasAttr(marks::stage) && !call->hasAttr(marks::keepClosed) &&
           callee->getRegion(0).hasOneBlock();
  }
  bool isLegalToInline(Region *, Region *body, bool, IRMapping &) const final {
    return body->hasOneBlock();
  }
  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
  void handleTerminator(Operation *op, ValueRange results) const final {
    for (auto [result, value] : llvm::zip_equal(results, op->getOperands()))
      result.replaceAllUsesWith(value);
  }
};

} // namespace

void GraphDialect::initialize() {
  addTypes<ClosureType>();
  // clang-format off
  addOperations<
#define GET_OP_LIST
#include "graph/Dialect/ElementwiseOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/IndexingOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/LinearOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/NormalizationOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/RandomOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/ReductionOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/ShapeOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/StructureOps.cpp.inc"
    ,
#define GET_OP_LIST
#include "graph/Dialect/WindowOps.cpp.inc"
  >();
  // clang-format on
  registerExpertOps(*this);
  registerRecurrentOps(*this);
  registerMathOps(*this);
  registerSortingOps(*this);
  registerDrawOps(*this);
  registerCollectiveOps(*this);
  addCompositeOps(*this);
  registerPhaseOps(*this);
  registerConvolutions(*this);
  addInterfaces<GraphBytecode, GraphInliner>();
}

Operation *GraphDialect::materializeConstant(OpBuilder &builder,
                                             Attribute value, Type type,
                                             Location loc) {
  auto elements = dyn_cast<ElementsAttr>(value);
  if (!elements || elements.getType() != type)
    return nullptr;
  return ConstantOp::create(builder, loc, elements);
}
