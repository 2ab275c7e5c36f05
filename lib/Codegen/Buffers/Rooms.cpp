// Sets parts of the frames aside for the buffers of dynamic size.

#include "Rooms.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/LoopLikeInterface.h"

using namespace mlir;
using namespace mlir::graph;

Operation *graph::findNextOwner(Value buffer, const Liveness &liveness) {
  Operation *last = liveness.getLastUser(buffer);
  bool takesOperands = last && (last->hasTrait<OpTrait::IsTerminator>() ||
                                isa<LoopLikeOpInterface>(last));
  auto isBuffer = [&](Value operand) {
    return liveness.getRoot(operand) == buffer;
  };
  return takesOperands && llvm::any_of(last->getOperands(), isBuffer) ? last
                                                                      : nullptr;
}

static MemRefType getRoomType(Builder &builder, int64_t bytes) {
  return MemRefType::get(bytes, builder.getI8Type());
}

static Value getRoomAllocation(Value room) {
  return room.getDefiningOp<memref::ReinterpretCastOp>().getSource();
}

/// The room's size is a value, so that each caller can pass its own.
Value Rooms::createRoom(Operation *user, int64_t bytes, Value tenant) {
  ImplicitLocOpBuilder builder(user->getLoc(), user);
  Value allocation =
      memref::AllocOp::create(builder, getRoomType(builder, bytes));
  Value size = arith::ConstantIndexOp::create(builder, bytes);
  Value room = memref::ReinterpretCastOp::create(
      builder, getRoomType(builder, ShapedType::kDynamic), allocation,
      ValueRange(), size, ValueRange(), ArrayRef<int64_t>{0},
      ArrayRef{ShapedType::kDynamic}, ArrayRef<int64_t>{1});
  if (tenant) {
    tenants[allocation] = tenant;
    rooms[tenant] = room;
  }
  return room;
}

void Rooms::replaceRoom(Value tenant, Value other) {
  Value room = rooms.lookup(tenant), allocation = getRoomAllocation(room);
  Operation *size = room.getDefiningOp()->getOperand(1).getDefiningOp();
  tenants.erase(allocation);
  room.replaceAllUsesWith(other);
  for (Operation *op : {room.getDefiningOp(), size, allocation.getDefiningOp()})
    op->erase();
}

void Rooms::moveToCallers(Value tenant, func::FuncOp function, unsigned result,
                          ArrayRef<CallOpInterface> calls) {
  Value room = rooms.lookup(tenant);
  int64_t bytes =
      cast<MemRefType>(getRoomAllocation(room).getType()).getDimSize(0);
  replaceRoom(tenant,
              function.front().addArgument(room.getType(), function.getLoc()));
  for (CallOpInterface call : calls)
    call.getArgOperandsMutable().append(
        createRoom(call, bytes, call->getResult(result)));
}

void Rooms::reserve(func::FuncOp function, ArrayRef<CallOpInterface> calls,
                    bool isRecursive) {
  SmallVector<Value> buffers;
  function.walk([&](Operation *op) {
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (auto found = run.allocatedBytes.find(op);
        found != run.allocatedBytes.end()) {
      Value room = createRoom(op, found->second, nullptr);
      run.allocatedBytes.erase(found);
      ImplicitLocOpBuilder builder(op->getLoc(), op);
      op = memref::ViewOp::create(builder, alloc.getType(), room,
                                  arith::ConstantIndexOp::create(builder, 0),
                                  alloc.getDynamicSizes());
      op->setDiscardableAttr(spillsMark, builder.getUnitAttr());
      alloc->replaceAllUsesWith(op);
      alloc.erase();
      tenants[getRoomAllocation(room)] = op->getResult(0);
      rooms[op->getResult(0)] = room;
    }
    for (Value result : op->getResults())
      if (rooms.contains(result))
        buffers.push_back(result);
  });
  if (buffers.empty())
    return;

  graph::Liveness liveness(function);
  Operation *exit = function.front().getTerminator();
  DenseMap<Value, unsigned> returned;
  for (auto [number, value] : llvm::enumerate(exit->getOperands()))
    returned[liveness.getRoot(value)] = number;
  SmallVector<DictionaryAttr> marks;
  function.getAllArgAttrs(marks);
  for (Value buffer : buffers) {
    auto result = returned.find(buffer);
    if (result == returned.end()
            ? findNextOwner(buffer, liveness) != nullptr
            : isRecursive || (function.isPublic() && !calls.empty()))
      replaceRoom(buffer, createRoom(buffer.getDefiningOp(), 0, nullptr));
    else if (result != returned.end() && !calls.empty())
      moveToCallers(buffer, function, result->second, calls);
    rooms.erase(buffer);
  }
  Builder builder(function);
  function.setFunctionType(builder.getFunctionType(
      function.front().getArgumentTypes(), function.getResultTypes()));
  marks.resize(function.getNumArguments(), builder.getDictionaryAttr({}));
  function.setAllArgAttrs(marks);
}

Value Rooms::takeTenant(Value allocation) {
  Value tenant = tenants.lookup_or(allocation, allocation);
  tenants.erase(allocation);
  return tenant;
}
