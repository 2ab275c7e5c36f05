// Reads and writes elements through bare pointers.

#ifndef GRAPH_CODEGEN_KERNELS_ELEMENTS_H
#define GRAPH_CODEGEN_KERNELS_ELEMENTS_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::graph {

/// A boolean takes a whole byte.
inline Type getStoredType(Type element) {
  return element.isInteger(1) ? IntegerType::get(element.getContext(), 8)
                              : element;
}

/// `index` is a count of elements.
inline Value getAddress(ImplicitLocOpBuilder &builder, Value base, Type element,
                        LLVM::GEPArg index) {
  return LLVM::GEPOp::create(builder, base.getType(), getStoredType(element),
                             base, ArrayRef(index),
                             LLVM::GEPNoWrapFlags::inbounds);
}

inline Value fromStored(ImplicitLocOpBuilder &builder, Value stored,
                        Type element) {
  if (!element.isInteger(1))
    return stored;
  return arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, stored,
                               arith::ConstantIntOp::create(builder, 0, 8));
}

inline Value toStored(ImplicitLocOpBuilder &builder, Value value) {
  if (!value.getType().isInteger(1))
    return value;
  return arith::ExtUIOp::create(builder, builder.getI8Type(), value);
}

inline Value loadElement(ImplicitLocOpBuilder &builder, Value address,
                         Type element) {
  return fromStored(
      builder, LLVM::LoadOp::create(builder, getStoredType(element), address),
      element);
}

inline void storeElement(ImplicitLocOpBuilder &builder, Value value,
                         Value address) {
  LLVM::StoreOp::create(builder, toStored(builder, value), address);
}

/// A scalar travels to a kernel as 64 bits.
inline Value packParameter(ImplicitLocOpBuilder &builder, Value value) {
  Type type = value.getType(), bits = builder.getI64Type();
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, bits, value);
  if (isa<FloatType>(type))
    value = arith::BitcastOp::create(
        builder, builder.getIntegerType(type.getIntOrFloatBitWidth()), value);
  return value.getType() == bits ? value
                                 : arith::ExtUIOp::create(builder, bits, value);
}

inline Value unpackParameter(ImplicitLocOpBuilder &builder, Value bits,
                             Type type) {
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, type, bits);
  if (unsigned width = type.getIntOrFloatBitWidth(); width < 64)
    bits =
        arith::TruncIOp::create(builder, builder.getIntegerType(width), bits);
  return isa<FloatType>(type) ? arith::BitcastOp::create(builder, type, bits)
                              : bits;
}

} // namespace mlir::graph

#endif // GRAPH_CODEGEN_KERNELS_ELEMENTS_H
