// The dialect in which a lowered program calls its libraries.

#include "graph/Dialect/Runtime/RuntimeOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include "graph/Dialect/Runtime/RuntimeDialect.cpp.inc"

#define GET_OP_CLASSES
#include "graph/Dialect/Runtime/RuntimeOps.cpp.inc"

void mlir::graph::rt::RuntimeDialect::initialize() {
  addOperations<CallOp, CheckOp, CombineOp, InitOp, ProduceOp>();
}

mlir::LogicalResult mlir::graph::rt::CombineOp::verify() {
  using enum arith::AtomicRMWKind;
  auto kernel = dyn_cast<linalg::GenericOp>((*this)->getParentOp());
  if (!kernel)
    return emitOpError("must stand directly in the body of a linalg.generic");
  bool isFloat = isa<FloatType>(getType());
  if (!(isFloat ? llvm::is_contained({addf, maximumf, minimumf}, getKind())
                : llvm::is_contained({addi, maxs, mins}, getKind())))
    return emitOpError() << "cannot combine " << getType() << " by "
                         << stringifyEnum(getKind()) << "; expected "
                         << (isFloat ? "addf, maximumf or minimumf"
                                     : "addi, maxs or mins");
  if (static_cast<bool>(getPart()) != getParts().has_value())
    return emitOpError("needs both a part and the count of parts, or neither");
  CombineOp first = *kernel.getBody()->getOps<CombineOp>().begin();
  if (getPart() != first.getPart() || getParts() != first.getParts())
    return emitOpError(
        "must take the same part as the kernel's other combines");
  return success();
}
