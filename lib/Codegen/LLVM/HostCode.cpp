// Turns the functions of a lowered module into calls of the runtime.

#include "HostCode.h"

#include "HostLowering.h"
#include "graph/Codegen/Buffers/PlannedRun.h"
#include "graph/Codegen/Kernels/Elements.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

using Values = HostLowering::Values;

static bool isBuffer(Type type) { return isa<BaseMemRefType>(type); }

static bool isCarrier(Operation *op) {
  return isa<func::ReturnOp, scf::ForOp, scf::IfOp, scf::YieldOp>(op);
}

static int64_t getElementBytes(Value memref) {
  return getBytes(MemRefType::get({}, getElementTypeOrSelf(memref)));
}

static Extents toExtents(ArrayRef<OpFoldResult> list) {
  return llvm::map_to_vector<4>(list, [](OpFoldResult item) {
    std::optional<int64_t> number = getConstantIntValue(item);
    return number ? Extent(*number) : Extent(cast<Value>(item));
  });
}

Values HostLowering::getAddresses(ValueRange memrefs) {
  return llvm::map_to_vector(
      memrefs, [&](Value memref) { return buffers.at(memref).address; });
}

Values HostLowering::getDynamicSizes(ValueRange memrefs) {
  Values sizes;
  for (Value memref : memrefs)
    sizes.append(builder.getDynamicSizes(memref.getType(), buffers.at(memref)));
  return sizes;
}

Values HostLowering::getPassed(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) {
    return isBuffer(value.getType())
               ? builder.pack(value.getType(), buffers.at(value))
               : value;
  });
}

Values HostLowering::toNumbers(ValueRange indices) {
  return llvm::map_to_vector(
      indices, [&](Value index) { return packParameter(builder, index); });
}

Value HostLowering::getByteCount(Value memref) {
  return builder.getNumber(multiply(buffers.at(memref).sizes) *
                           Extent(getElementBytes(memref)));
}

void HostLowering::lowerCall(func::CallOp call) {
  auto types = llvm::map_to_vector(call.getResultTypes(), getPassedType);
  auto createCall = [&] {
    return func::CallOp::create(builder, getProgramSymbol(call.getCallee()),
                                types, getPassed(call.getOperands()));
  };
  auto createZero = [&](Type type) -> Value {
    return type.isIntOrIndexOrFloat() ? Value(arith::ConstantOp::create(
                                            builder, builder.getZeroAttr(type)))
                                      : LLVM::ZeroOp::create(builder, type);
  };
  Operation *lowered;
  if (call->hasAttr(rt::recursiveMark)) {
    Value entered =
        builder.callRuntime("graphRtEnter", {}, builder.getI32Type());
    lowered = scf::IfOp::create(
        builder,
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, entered,
                              createZero(entered.getType())),
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, createCall().getResults());
        },
        [&](OpBuilder &, Location) {
          scf::YieldOp::create(builder, llvm::map_to_vector(types, createZero));
        });
    builder.callRuntime("graphRtLeave", {});
  } else {
    lowered = createCall();
  }
  for (auto [result, passed] :
       llvm::zip_equal(call.getResults(), lowered->getResults())) {
    if (isBuffer(result.getType()))
      buffers[result] = builder.unpack(result.getType(), passed);
    else
      result.replaceAllUsesWith(passed);
  }
}

void HostLowering::unpackInPlace(ValueRange values) {
  for (Value value : values)
    if (isBuffer(value.getType())) {
      retypings.push_back(UnrealizedConversionCastOp::create(
          builder, getPassedType(value.getType()), value));
      buffers[value] =
          builder.unpack(value.getType(), retypings.back().getResult(0));
    }
}

void HostLowering::lowerCarrier(Operation *op) {
  op->setOperands(getPassed(op->getOperands()));
  builder.setInsertionPointAfter(op);
  unpackInPlace(op->getResults());
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    builder.setInsertionPointToStart(loop.getBody());
    unpackInPlace(loop.getRegionIterArgs());
  }
}

bool HostLowering::lowerMemoryOp(Operation *op) {
  Type pointer = builder.getPointerType();
  bool isKnown = true;
  // The runtime multiplies, and notices an overflow.
  auto listByteFactors = [&](Value buffer, ValueRange dynamicSizes) {
    Values factors = toNumbers(dynamicSizes);
    Extents shape =
        getExtents(cast<MemRefType>(buffer.getType()), dynamicSizes);
    factors.push_back(
        builder.getNumber(multiply(shape).factor * getElementBytes(buffer)));
    return factors;
  };
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](memref::ReinterpretCastOp view) {
        Extents shape = getExtents(view.getType(), view.getSizes());
        buffers[view] =
            Buffer{buffers.at(view.getSource()).address, shape, shape};
        isKnown = view.getType().getLayout().isIdentity();
      })
      .Case([&](memref::SubViewOp box) {
        Buffer whole = buffers.at(box.getSource());
        buffers[box] = {
            builder.getElementAddress(whole, box.getType().getElementType(),
                                      toExtents(box.getMixedOffsets())),
            toExtents(box.getMixedSizes()), whole.pitches};
        isKnown = box.hasUnitStride() && box.getDroppedDims().none();
      })
      .Case([&](memref::ViewOp view) {
        if (view->hasAttr(spillsMark)) {
          Values factors = listByteFactors(view, view.getSizes());
          return setBuffer(
              view,
              builder.callRuntime("graphRtAllocateIn",
                                  {buffers.at(view.getSource()).address,
                                   getByteCount(view.getSource()),
                                   builder.numbers.fill(builder, factors),
                                   builder.getNumber(factors.size())},
                                  pointer),
              view.getSizes());
        }
        setBuffer(view,
                  builder.getElementAddress(
                      buffers.at(view.getSource()), builder.getI8Type(),
                      toExtents(OpFoldResult(view.getByteShift()))),
                  view.getSizes());
      })
      .Case([&](memref::GetGlobalOp global) {
        Value data =
            getSymbolAddress(builder, getProgramSymbol(global.getName()));
        setBuffer(global,
                  builder.callRuntime(
                      "graphRtConstant",
                      {data, builder.getNumber(getBytes(global.getType()))},
                      pointer),
                  {});
      })
      .Case([&](memref::AllocOp alloc) {
        Values factors = listByteFactors(alloc, alloc.getDynamicSizes());
        setBuffer(
            alloc,
            factors.size() == 1
                ? builder.callRuntime("graphRtAllocate", factors, pointer)
                : builder.callRuntime("graphRtAllocateProduct",
                                      {builder.numbers.fill(builder, factors),
                                       builder.getNumber(factors.size())},
                                      pointer),
            alloc.getDynamicSizes());
      })
      .Case([&](memref::DeallocOp) {
        builder.callRuntime("graphRtFree", getAddresses(op->getOperands()));
      })
      .Case([&](memref::CopyOp copy) {
        Values ends = getAddresses(op->getOperands());
        builder.callRuntime("graphRtCopy",
                            {ends[1], ends[0], getByteCount(copy.getSource())});
      })
      .Case([&](memref::DimOp dim) {
        std::optional<int64_t> index = dim.getConstantIndex();
        ArrayRef<Extent> sizes = buffers.at(dim.getSource()).sizes;
        isKnown = index && *index >= 0 && *index < std::ssize(sizes);
        if (isKnown)
          dim.replaceAllUsesWith(sizes[*index].materialize(builder));
      })
      .Case([&](memref::LoadOp load) {
        Value address = builder.getElementAddress(
            buffers.at(load.getMemRef()), load.getType(),
            toExtents(getAsOpFoldResult(load.getIndices())));
        builder.callRuntime(
            "graphRtRead",
            {builder.numbers.fill(builder, {}), address,
             builder.getNumber(getElementBytes(load.getMemRef()))});
        load.replaceAllUsesWith(
            builder.numbers.read(builder, 0, load.getType()));
      })
      .Default([&](Operation *) { isKnown = false; });
  return isKnown;
}

LogicalResult HostLowering::lowerOp(Operation *op) {
  builder.setLoc(op->getLoc());
  builder.setInsertionPoint(op);
  if (!isa<linalg::GenericOp, ViewLikeOpInterface>(op))
    launchBatch();
  LogicalResult result = success();
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](linalg::GenericOp kernel) { result = lowerKernel(kernel); })
      .Case([&](rt::CallOp call) { result = lowerLibraryCall(call); })
      .Case([&](rt::InitOp init) { result = lowerInit(init); })
      .Case([&](rt::ProduceOp produce) { result = lowerProduce(produce); })
      .Case([&](rt::CheckOp check) { lowerCheck(check); })
      .Case([&](rt::ReserveOp reserve) {
        builder.callRuntime(
            "graphRtReserve",
            {builder.getNumber(reserve.getNumberAttr().getInt()),
             builder.numbers.fill(builder,
                                  getDynamicSizes(reserve.getValue()))});
      })
      .Case([&](func::CallOp call) { lowerCall(call); })
      .Default([&](Operation *) {
        if (isCarrier(op))
          lowerCarrier(op);
        else if (!lowerMemoryOp(op))
          result =
              op->emitOpError("cannot be lowered to a call of the runtime");
      });
  return result;
}

static bool isSupported(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  if (!buffer)
    return type.isIntOrIndexOrFloat();
  return buffer.getElementType().isIntOrFloat() &&
         buffer.getElementTypeBitWidth() <= 64;
}

LogicalResult HostLowering::run() {
  SmallVector<Operation *> ops;
  WalkResult checked =
      function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
        if (isa<LLVM::ZeroOp>(op))
          return WalkResult::advance();
        if (!llvm::all_of(op->getOperandTypes(), isSupported) ||
            !llvm::all_of(op->getResultTypes(), isSupported))
          return WalkResult(
              op->emitOpError("works on more than numbers and buffers"));
        if (isa<func::CallOp, rt::CallOp, rt::CheckOp, rt::InitOp>(op) ||
            llvm::any_of(op->getOperandTypes(), isBuffer) ||
            llvm::any_of(op->getResultTypes(), isBuffer))
          ops.push_back(op);
        return isa<linalg::GenericOp>(op) ? WalkResult::skip()
                                          : WalkResult::advance();
      });
  if (checked.wasInterrupted())
    return failure();

  unpackInPlace(function.getArguments());
  for (Operation *op : ops)
    if (failed(lowerOp(op)))
      return failure();
  launchBatch();
  for (Operation *op : llvm::reverse(ops))
    if (!isCarrier(op))
      op->erase();
  for (UnrealizedConversionCastOp retyping : retypings) {
    Value value = retyping.getOperand(0);
    value.setType(retyping.getType(0));
    retyping->replaceAllUsesWith(ValueRange(value));
    retyping.erase();
  }

  function.setName(getProgramSymbol(function.getName()));
  function->removeAttr(rt::rehearsedMark);
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  function.setType(builder.getFunctionType(
      function.front().getArgumentTypes(),
      llvm::map_to_vector(function.getResultTypes(), getPassedType)));
  markAsHostFunction(function);
  return success();
}

void graph::markAsHostFunction(func::FuncOp function) {
  Builder builder(function);
  function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                        LLVM::Linkage::Internal));
  // It only makes calls, thousands of them, and optimizing it takes seconds.
  function->setAttr("passthrough",
                    builder.getStrArrayAttr({"noinline", "optnone"}));
}

LogicalResult graph::lowerHostFunction(func::FuncOp function,
                                       HostContext &context) {
  return HostLowering(function, context).run();
}
