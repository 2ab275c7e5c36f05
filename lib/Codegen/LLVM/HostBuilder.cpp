// Emits the pieces of a host function: numbers, addresses and runtime calls.

#include "HostBuilder.h"

#include "graph/Codegen/Kernels/Elements.h"

using namespace mlir;
using namespace mlir::graph;

Type graph::getPassedType(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return type;
  MLIRContext *context = type.getContext();
  SmallVector<Type> fields{LLVM::LLVMPointerType::get(context)};
  fields.append(buffer.getNumDynamicDims(), IntegerType::get(context, 64));
  return fields.size() == 1 ? fields.front()
                            : LLVM::LLVMStructType::getLiteral(context, fields);
}

HostBuilder::HostBuilder(Block &entry, Externals &externals)
    : ImplicitLocOpBuilder(entry.getParentOp()->getLoc(), &entry,
                           entry.begin()),
      externals(externals),
      anchor(LLVM::ZeroOp::create(*this, getPointerType())) {}

Value HostBuilder::getNumber(int64_t number) {
  Value &known = constants[number];
  if (!known) {
    OpBuilder first(anchor);
    known =
        LLVM::ConstantOp::create(first, anchor->getLoc(), getI64Type(), number);
  }
  return known;
}

Value HostBuilder::getNumber(const Product &product) {
  Value result = product.factor == 1 && !product.isStatic()
                     ? Value()
                     : getNumber(product.factor);
  for (Value value : product.values) {
    value = packParameter(*this, value);
    result = result ? LLVM::MulOp::create(*this, result, value) : value;
  }
  return result;
}

SmallVector<Value> HostBuilder::getDynamicSizes(Type type,
                                                const Buffer &buffer) {
  SmallVector<Value> sizes;
  for (auto [size, extent] :
       llvm::zip_equal(cast<ShapedType>(type).getShape(), buffer.sizes))
    if (ShapedType::isDynamic(size))
      sizes.push_back(getNumber(Product(extent)));
  return sizes;
}

Value HostBuilder::getElementAddress(const Buffer &buffer, Type element,
                                     ArrayRef<Extent> position) {
  Value address = buffer.address;
  for (auto [dim, index] : llvm::enumerate(position))
    if (index != 0)
      address = getAddress(*this, address, element,
                           getNumber(buffer.getStride(dim) * index));
  return address;
}

Value HostBuilder::pack(Type type, const Buffer &buffer) {
  if (cast<MemRefType>(type).hasStaticShape())
    return buffer.address;
  SmallVector<Value> fields{buffer.address};
  fields.append(getDynamicSizes(type, buffer));
  Value packed = LLVM::PoisonOp::create(*this, getPassedType(type));
  for (auto [index, field] : llvm::enumerate(fields))
    packed = LLVM::InsertValueOp::create(*this, packed, field,
                                         static_cast<int64_t>(index));
  return packed;
}

Buffer HostBuilder::makeBuffer(Type type, Value address, ValueRange sizes) {
  Extents shape = getExtents(
      cast<ShapedType>(type), llvm::map_to_vector(sizes, [&](Value size) {
        return unpackParameter(*this, size, getIndexType());
      }));
  return {address, shape, shape};
}

Buffer HostBuilder::unpack(Type type, Value passed) {
  int64_t count = cast<MemRefType>(type).getNumDynamicDims();
  if (count == 0)
    return makeBuffer(type, passed, {});
  SmallVector<Value> fields;
  for (int64_t index = 0; index <= count; ++index)
    fields.push_back(LLVM::ExtractValueOp::create(*this, passed, index));
  return makeBuffer(type, fields.front(), ArrayRef(fields).drop_front());
}

Value HostBuilder::Array::fill(HostBuilder &builder, ValueRange values,
                               size_t extra) {
  Type slotType = builder.getI64Type();
  ImplicitLocOpBuilder prologue(builder.anchor->getLoc(), builder.getContext());
  prologue.setInsertionPointAfter(storage ? storage : builder.anchor);
  if (!storage)
    storage = LLVM::AllocaOp::create(prologue, builder.getPointerType(),
                                     slotType, builder.getNumber(1));
  while (slots.size() < std::max<size_t>(values.size() + extra, 1))
    slots.push_back(getAddress(prologue, storage, slotType,
                               static_cast<int32_t>(slots.size())));
  storage.getArraySizeMutable().assign(builder.getNumber(slots.size()));
  for (auto [value, slot] : llvm::zip_first(values, slots))
    LLVM::StoreOp::create(builder, value, slot);
  return storage;
}

Value HostBuilder::Array::read(HostBuilder &builder, size_t slot, Type type) {
  return loadElement(builder, slots[slot], type);
}
