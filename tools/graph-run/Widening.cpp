// The same program and inputs with every float in f64.

#include "Widening.h"

#include "graph/Dialect/GraphOps.h"
#include "graph/Transforms/Composites/Passes.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"

#include <cstring>

using namespace mlir;
using namespace mlir::graph;

FloatType graph::getLeastPreciseType(ModuleOp module) {
  FloatType least = Float64Type::get(module.getContext());
  module.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
          real && real.getFPMantissaWidth() < least.getFPMantissaWidth())
        least = real;
  });
  return least;
}

static bool holdsNarrowFloats(Type type) {
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return real && !real.isF64();
}

/// An op in f32 uses the nearest f32 to a setting such as epsilon, and a pass
/// that spells the op out makes that a constant.
static void roundSettings(Operation *op) {
  if (llvm::none_of(op->getResultTypes(), holdsNarrowFloats))
    return;
  for (NamedAttribute setting : op->getAttrDictionary())
    if (auto real = dyn_cast<FloatAttr>(setting.getValue());
        real && real.getType().isF64())
      op->setAttr(setting.getName(),
                  FloatAttr::get(real.getType(),
                                 static_cast<float>(real.getValueAsDouble())));
}

static void replaceFloats(ModuleOp module) {
  FloatType f64 = Float64Type::get(module.getContext());
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](FloatType) -> Type { return f64; });
  replacer.addReplacement([&](FloatAttr real) -> Attribute {
    return FloatAttr::get(f64, real.getValueAsDouble());
  });
  replacer.addReplacement([&](DenseFPElementsAttr reals) -> Attribute {
    return reals.mapValues(f64, [](const APFloat &real) {
      return APFloat(real.convertToDouble()).bitcastToAPInt();
    });
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

/// For an op such as a random draw, which has no form in f64.
static void castResult(Operation *op, Type own) {
  Value result = op->getResult(0);
  Type wide = result.getType();
  result.setType(own);
  OpBuilder builder(op->getBlock(), ++op->getIterator());
  auto cast = CastOp::create(builder, op->getLoc(), wide, result);
  result.replaceAllUsesExcept(cast, cast);
}

OwningOpRef<ModuleOp> graph::widen(ModuleOp module) {
  OwningOpRef<ModuleOp> wide = module.clone();
  // Their formulas then have the constants that a pass would have given them.
  PassManager expansion(module.getContext());
  expansion.addPass(createInlineComposites(/*targets=*/{}));
  if (failed(expansion.run(*wide)))
    return nullptr;

  SmallVector<std::pair<Operation *, Type>> sources;
  wide->walk([&](Operation *op) {
    roundSettings(op);
    if (op->getNumResults() == 1 && op->getNumRegions() == 0 &&
        isa<RankedTensorType>(op->getResult(0).getType()) &&
        holdsNarrowFloats(op->getResult(0).getType()) &&
        llvm::none_of(op->getOperandTypes(), holdsNarrowFloats))
      sources.emplace_back(op, op->getResult(0).getType());
  });
  replaceFloats(*wide);
  for (auto [op, type] : sources)
    if (failed(op->getName().verifyInvariants(op)))
      castResult(op, type);
  // Upstream's casts between floats must change the width.
  wide->walk([](CastOpInterface cast) {
    if (llvm::equal(cast->getOperandTypes(), cast->getResultTypes())) {
      cast->replaceAllUsesWith(cast->getOperands());
      cast.erase();
    }
  });
  return succeeded(verify(*wide)) ? std::move(wide) : nullptr;
}

llvm::Expected<HostTensors> graph::widen(ArrayRef<HostTensor> tensors) {
  HostTensors all;
  for (const HostTensor &tensor : tensors) {
    HostType type = tensor.getType();
    type.element = type.isFloat() ? GraphF64 : type.element;
    llvm::Expected<HostTensor> wide = HostTensor::allocate(type);
    if (!wide)
      return wide.takeError();
    if (type == tensor.getType())
      std::memcpy(wide->data(), tensor.data(), tensor.getBytes().size());
    else
      for (int64_t i : llvm::seq(tensor.size()))
        wide->set(i, tensor.getReal(i));
    all.push_back(std::move(*wide));
  }
  return all;
}
