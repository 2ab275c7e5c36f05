// Decides where and how long each allocated buffer lives.

#include "Frames.h"

#include "Packing.h"
#include "Rooms.h"
#include "Storage.h"
#include "graph/Analysis/BufferLiveness.h"
#include "graph/Analysis/FunctionGraph.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::graph;

/// For each allocation that is a callee's frame, its `Placement::idleBytes`.
using IdleBytes = DenseMap<Operation *, int64_t>;

namespace {

struct Callee {
  func::FuncOp function;
  bool isRecursive;
  ArrayRef<CallOpInterface> calls;
};

/// The buffers that a function must place or free, in the order written.
struct OwnBuffers {
  OwnBuffers(func::FuncOp function, const graph::Liveness &liveness,
             bool useFrames) {
    auto add = [&](Value buffer) {
      if (!isa<MemRefType>(buffer.getType()) ||
          liveness.getRoot(buffer) != buffer)
        return;
      auto alloc = buffer.getDefiningOp<memref::AllocOp>();
      if (isRuntimeOwned(buffer) || (alloc && !useFrames))
        freed.push_back(buffer);
      else if (alloc)
        placed.push_back(alloc);
    };
    function.walk<WalkOrder::PreOrder>([&](Operation *op) {
      llvm::for_each(op->getResults(), add);
      if (auto loop = dyn_cast<scf::ForOp>(op))
        llvm::for_each(loop.getRegionIterArgs(), add);
      return op == function || isa<scf::IfOp, scf::ForOp>(op)
                 ? WalkResult::advance()
                 : WalkResult::skip();
    });
  }

  SmallVector<memref::AllocOp> placed;
  SmallVector<Value> freed;
};

} // namespace

static void markRecursiveCalls(const Callee &callee) {
  if (callee.isRecursive)
    for (CallOpInterface call : callee.calls)
      call->setAttr(rt::recursiveMark, UnitAttr::get(call.getContext()));
}

static Value createFrame(const Callee &callee, Packing packing,
                         IdleBytes &idle) {
  func::FuncOp function = callee.function;
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  auto type = MemRefType::get({packing.bytes}, builder.getI8Type());
  if (callee.isRecursive) {
    Value frame = memref::AllocOp::create(builder, type);
    builder.setInsertionPoint(function.front().getTerminator());
    memref::DeallocOp::create(builder, frame);
    return frame;
  }
  // Callers are planned later, and place these like any other buffer.
  for (CallOpInterface call : callee.calls) {
    builder.setInsertionPoint(call);
    auto frame = memref::AllocOp::create(builder, type);
    idle[frame] = packing.bytes - packing.aliveBytes;
    call.getArgOperandsMutable().append(frame.getResult());
  }
  (void)function.insertArgument(
      function.getNumArguments(), type,
      builder.getDictionaryAttr({{rt::frameMark, builder.getUnitAttr()}}),
      function.getLoc());
  return function.getArguments().back();
}

static void planFrame(const Callee &callee,
                      ArrayRef<memref::AllocOp> allocations,
                      const graph::Liveness &liveness, IdleBytes &idle,
                      std::optional<Rooms> &rooms, StringRef passName) {
  SmallVector<Placement> placements;
  int64_t unshared = 0;
  for (memref::AllocOp alloc : allocations) {
    int64_t start = liveness.getStart(alloc), bytes = getBytes(alloc.getType());
    Value tenant = rooms ? rooms->takeTenant(alloc) : alloc;
    int64_t end = std::max(
        {start, liveness.getLastUse(alloc), liveness.getLastUse(tenant)});
    placements.push_back({bytes, start, end, idle.lookup(alloc)});
    idle.erase(alloc);
    unshared += bytes;
  }
  Packing packing = pack(placements);
  func::FuncOp function = callee.function;
  Remarks(passName, function)
      .saved(function.getLoc(), "Frame",
             "the frame of @" + function.getName() + " has " +
                 Twine(packing.bytes) + " bytes, and at most " +
                 Twine(packing.aliveBytes) + " are alive at once",
             std::max(unshared, packing.bytes) - packing.bytes);

  Value frame = createFrame(callee, packing, idle);
  for (auto [allocation, placement] :
       llvm::zip_equal(allocations, placements)) {
    memref::AllocOp alloc = allocation;
    ImplicitLocOpBuilder builder(alloc.getLoc(), alloc);
    Value offset = arith::ConstantIndexOp::create(builder, placement.offset);
    alloc->replaceAllUsesWith(memref::ViewOp::create(
        builder, alloc.getType(), frame, offset, ValueRange()));
    alloc.erase();
  }
}

static void freeAfterLastUse(Value buffer, const graph::Liveness &liveness) {
  if (findNextOwner(buffer, liveness))
    return;
  Operation *last = liveness.getLastUser(buffer);
  OpBuilder builder(buffer.getContext());
  last ? builder.setInsertionPointAfter(last)
       : builder.setInsertionPointAfterValue(buffer);
  memref::DeallocOp::create(builder, buffer.getLoc(), buffer);
}

void graph::planBuffers(ModuleOp module, bool useFrames, bool reservesRooms,
                        StringRef passName) {
  IdleBytes idle;
  std::optional<Rooms> rooms;
  if (useFrames && reservesRooms)
    rooms.emplace(module);
  FunctionGraph functions(module);
  for (FunctionOpInterface any : functions.getBottomUp()) {
    Callee callee{dyn_cast<func::FuncOp>(*any), functions.isRecursive(any),
                  functions.getCalls(any)};
    if (!callee.function || any.isExternal())
      continue;
    markRecursiveCalls(callee);
    if (rooms)
      rooms->reserve(callee.function, callee.calls, callee.isRecursive);
    graph::Liveness liveness(callee.function);
    OwnBuffers buffers(callee.function, liveness, useFrames);
    for (Value buffer : buffers.freed)
      freeAfterLastUse(buffer, liveness);
    if (!buffers.placed.empty())
      planFrame(callee, buffers.placed, liveness, idle, rooms, passName);
  }
}
