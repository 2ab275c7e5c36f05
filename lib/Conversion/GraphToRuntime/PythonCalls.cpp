// Hands the prims that are bound to Python to the runtime.

#include "graph/Conversion/GraphToRuntime/PythonCalls.h"

#include "graph/Dialect/BoundPrims.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::graph;

static ValueRange createCall(PrimOp prim, const NamedAttrList &options,
                             ValueRange outputs,
                             ImplicitLocOpBuilder &builder) {
  return rt::CallOp::create(builder, outputs.getTypes(), "foreign",
                            options.getDictionary(prim.getContext()),
                            prim.getInputs(), outputs)
      .getResults();
}

/// Dynamic sizes come from a first call, of the primitive's shape inference.
static SmallVector<Value> createOutputs(PrimOp prim, NamedAttrList options,
                                        ImplicitLocOpBuilder &builder) {
  auto types = llvm::map_to_vector(prim.getResultTypes(),
                                   llvm::CastTo<RankedTensorType>);
  SmallVector<Value> shapes;
  if (llvm::any_of(types,
                   [](ShapedType type) { return !type.hasStaticShape(); })) {
    for (ShapedType type : types)
      shapes.push_back(tensor::EmptyOp::create(
          builder, ArrayRef<int64_t>{type.getRank()}, builder.getI64Type()));
    options.set("infer", builder.getI64IntegerAttr(1));
    shapes = createCall(prim, options, shapes, builder);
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
  // In hexadecimal, no text of the user's can pass for a descriptor's syntax.
  auto encode = [&](StringRef text) {
    return builder.getStringAttr("x" + llvm::toHex(text));
  };
  NamedAttrList options;
  options.set("name", encode(prim.getName()));
  options.set("attrs", encode(*attributes));
  SmallVector<Value> outputs = createOutputs(prim, options, builder);
  prim.replaceAllUsesWith(createCall(prim, options, outputs, builder));
  prim.erase();
  return success();
}

LogicalResult graph::createPythonCalls(ModuleOp module) {
  auto replace = [](PrimOp prim) -> WalkResult { return replaceByCall(prim); };
  return failure(module.walk(replace).wasInterrupted());
}
