// Converts StableHLO block by block, into new ops beside the old.

#include "Importer.h"

#include "Site.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/ScopedPrinter.h"

namespace mlir::graph::hlo {

Type dropSign(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.getElementType().isUnsignedInteger())
    return type;
  return tensor.clone(
      IntegerType::get(type.getContext(), tensor.getElementTypeBitWidth()));
}

Importer::Importer(ModuleOp module) : symbols(module), module(module) {
  for (auto *add : {addControlFlowRules, addConvolutionRules,
                    addElementwiseRules, addLookupRules, addMovementRules,
                    addProductRules, addReductionRules, addShardingRules,
                    addSortingRules, addSpecialFunctionRules, addWindowRules})
    add(rules);
}

static bool isImportable(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor || !tensor.hasStaticShape() || tensor.getEncoding())
    return false;
  if (auto integer = dyn_cast<IntegerType>(tensor.getElementType()))
    return !integer.isSigned() &&
           llvm::is_contained({1U, 8U, 16U, 32U, 64U}, integer.getWidth());
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(
      tensor.getElementType());
}

static bool isReturn(Operation *op) {
  return isa<func::ReturnOp>(op) ||
         op->getName().getStringRef() == "stablehlo.return";
}

static LogicalResult checkForm(Operation *op) {
  SmallVector<Type> types(op->getResultTypes());
  for (Region &region : op->getRegions()) {
    if (!region.hasOneBlock() || region.front().empty() ||
        !isReturn(&region.front().back()))
      return op->emitOpError(
          "needs regions of one block that ends in a return");
    llvm::append_range(types, region.getArgumentTypes());
  }
  for (Type type : types)
    if (!isImportable(type))
      return op->emitOpError("has the type ")
             << type
             << "; only tensors of static shape are imported, of booleans, "
                "integers of 8 to 64 bits, f16, bf16, f32 and f64";
  return success();
}

LogicalResult Importer::check() {
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module || (isReturn(op) && !op->getNextNode()))
      return WalkResult::advance();
    auto rule = rules.find(op->getName().getStringRef());
    if (isa<func::FuncOp>(op)) {
      hasFailed |= failed(checkForm(op));
      return WalkResult::advance();
    }
    if (rule == rules.end() || op->getParentOp() == module) {
      InFlightDiagnostic error = op->emitOpError("cannot be imported");
      if (Attribute target = op->getAttr("call_target_name"))
        error << ": it calls " << target;
      hasFailed = true;
      return WalkResult::skip();
    }
    if (op->getNumOperands() < rule->second.operands ||
        op->getNumRegions() < rule->second.regions) {
      op->emitOpError("lacks an operand or a region");
      hasFailed = true;
    }
    hasFailed |= failed(checkForm(op));
    return WalkResult::advance();
  });
  return failure(hasFailed);
}

SmallVector<Value> Importer::convert(Operation *op, OpBuilder &builder,
                                     bool isSpread) {
  const Rule &rule = rules.at(op->getName().getStringRef());
  Site site(op, *this, builder, isSpread);
  Results results;
  if (site.require(
          !isSpread || rule.isElementwise,
          "is not elementwise, as an op of a combining region must be"))
    results = rule.convert(site);
  auto declared = llvm::map_to_vector(op->getResultTypes(), dropSign);
  if (site.isSound() && results.size() != declared.size())
    site.require(false, "must have " + Twine(results.size()) + " results");
  for (auto [result, type] : llvm::zip(results, declared))
    if (site.isSound() && !isSpread && result.value.getType() != type)
      site.require(false, "has a result of " + llvm::to_string(type) +
                              ", but its operands give " +
                              llvm::to_string(result.value.getType()));
  if (site.isSound())
    return llvm::map_to_vector(results, [](Expr x) { return x.value; });
  // Later ops go on, so that all errors are listed at once.
  hasFailed = true;
  return llvm::map_to_vector(declared, [&](Type type) -> Value {
    return tensor::EmptyOp::create(builder, op->getLoc(), type, ValueRange());
  });
}

SmallVector<Value> Importer::convert(Block &block, ValueRange arguments,
                                     OpBuilder &builder, bool isSpread) {
  if (!open.insert(&block).second) {
    block.getParentOp()->emitOpError("calls itself from a combining region");
    hasFailed = true;
    return {};
  }
  values.map(block.getArguments(), arguments);
  for (Operation &op : llvm::drop_end(block))
    values.map(op.getResults(), convert(&op, builder, isSpread));
  open.erase(&block);
  return llvm::map_to_vector(block.back().getOperands(),
                             [&](Value value) { return lookUp(value); });
}

} // namespace mlir::graph::hlo
