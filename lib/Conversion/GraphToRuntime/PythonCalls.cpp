// Hands the prims that are bound to Python to the runtime.

#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/BoundPrims.h"

using namespace mlir;
using namespace mlir::graph;

static ValueRange callForeign(PrimOp prim, StringAttr attributes, bool infer,
                              ValueRange outputs,
                              ImplicitLocOpBuilder &builder) {
  return rt::CallOp::create(builder, outputs.getTypes(),
                            builder.getAttr<rt::ForeignOptionsAttr>(
                                prim.getNameAttr(), attributes, infer),
                            rt::Routine::foreign, prim.getInputs(), outputs)
      .getResults();
}

/// Dynamic sizes come from a first call, of the primitive's shape inference.
static SmallVector<Value> createOutputs(PrimOp prim, StringAttr attributes,
                                        ImplicitLocOpBuilder &builder) {
  auto types = llvm::map_to_vector(prim.getResultTypes(),
                                   llvm::CastTo<RankedTensorType>);
  SmallVector<Value> shapes;
  if (llvm::any_of(types,
                   [](ShapedType type) { return !type.hasStaticShape(); })) {
    for (ShapedType type : types)
      shapes.push_back(tensor::EmptyOp::create(
          builder, ArrayRef<int64_t>{type.getRank()}, builder.getI64Type()));
    shapes = callForeign(prim, attributes, /*infer=*/true, shapes, builder);
  }
  SmallVector<Value> outputs;
  for (auto [index, type] : llvm::enumerate(types)) {
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank())) {
      if (!type.isDynamicDim(dim))
        continue;
      Value position = arith::ConstantIndexOp::create(builder, dim);
      Value size = tensor::ExtractOp::create(builder, shapes[index], position);
      sizes.push_back(
          arith::IndexCastOp::create(builder, builder.getIndexType(), size));
    }
    outputs.push_back(tensor::EmptyOp::create(builder, Type(type), sizes));
  }
  return outputs;
}

static LogicalResult replaceByCall(PrimOp prim) {
  auto refuse = [&] {
    return prim.emitOpError()
           << "cannot be lowered: primitive " << prim.getNameAttr();
  };
  if (!isBound(prim))
    return refuse() << " has no implementation: it is not bound to Python";
  for (Value value : llvm::concat<Value>(ValueRange(prim.getOperands()),
                                         ValueRange(prim.getResults())))
    if (!isa<RankedTensorType>(value.getType()))
      return refuse() << " has " << value.getType() << ", which is no tensor";
  llvm::Expected<std::string> attributes = encodeAttributes(prim);
  if (!attributes)
    return refuse() << ": " << llvm::toString(attributes.takeError());

  ImplicitLocOpBuilder builder(prim.getLoc(), prim);
  StringAttr json = builder.getStringAttr(*attributes);
  SmallVector<Value> outputs = createOutputs(prim, json, builder);
  prim.replaceAllUsesWith(
      callForeign(prim, json, /*infer=*/false, outputs, builder));
  prim.erase();
  return success();
}

namespace mlir::graph {

#define GEN_PASS_DEF_CALLPYTHON
#include "graph/Conversion/GraphToRuntime/Passes.h.inc"

namespace {

struct CallPython : impl::CallPythonBase<CallPython> {
  void runOnOperation() override {
    auto replace = [](PrimOp prim) -> WalkResult {
      return replaceByCall(prim);
    };
    if (getOperation().walk(replace).wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
} // namespace mlir::graph
