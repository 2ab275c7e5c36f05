// Generates the function that computes one linalg.generic on a GPU.

#include "graph/Codegen/GPU/GpuKernel.h"

#include "SharedTask.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace mlir::graph;

/// Finds a task's iteration of each parallel loop, and has the host count the
/// tasks. Returns whether it has any: a tile may reach beyond a loop's end.
static Scalar locateTask(KernelFrame &frame, Scalar task, VectorBody &body) {
  const ThreadPlan &plan = frame.plan;
  ArrayRef<Loop> loops = frame.nest.loops;
  auto takeDigit = [&](Scalar base) {
    return frame.getRemainder(std::exchange(task, frame.divide(task, base)),
                              base);
  };
  // The iterations in a warp's tile, and this thread's place among them.
  SmallVector<int64_t> tiles(loops.size(), 1);
  SmallVector<Scalar> within(loops.size(), frame.getNumber(0));
  if (!loops.empty())
    tiles.back() = plan.width;
  if (plan.crossLoop) {
    int64_t vectors = warpSize / plan.crossTile;
    tiles[*plan.crossLoop] = plan.crossTile;
    tiles.back() *= vectors;
    within[*plan.crossLoop] = takeDigit(frame.getNumber(plan.crossTile));
    within.back() =
        takeDigit(frame.getNumber(vectors)) * frame.getNumber(plan.width);
    frame.kernel.tasks = Product(warpSize);
  }

  const Loop *outermost =
      llvm::find_if(loops, [](const Loop &loop) { return !loop.isReduction; });
  Scalar isInside = task.compare("eq", task);
  for (size_t number : llvm::reverse(llvm::seq(loops.size()))) {
    const Loop &loop = loops[number];
    if (loop.isReduction)
      continue;
    frame.kernel.cuts.emplace_back(loop.extent, tiles[number]);
    Scalar extent = frame.getNumber(loop.extent);
    Scalar digit = &loop == outermost
                       ? task
                       : takeDigit(frame.divideUp(extent, tiles[number]));
    Scalar index = digit * frame.getNumber(tiles[number]) + within[number];
    body.indices[number] = index;
    if (plan.crossLoop && tiles[number] > 1)
      isInside = isInside & index.compare("lt", extent);
  }
  return isInside;
}

/// The reduced loops in their order, with the outputs carried through them.
static void emitInOrder(KernelFrame &frame, VectorBody &body,
                        ArrayRef<unsigned> reduced) {
  linalg::GenericOp op = frame.op;
  SmallVector<Value> yielded(op.getBody()->back().getOperands());
  auto outputs = llvm::to_vector_of<Value>(op.getRegionOutputArgs());
  if (reduced.empty()) {
    for (OpOperand *input : op.getDpsInputOperands())
      body.load(*input);
    for (Operation &inner : op.getBody()->without_terminator())
      body.emit(&inner);
    return;
  }
  auto emitStep = [&](Scalar index, ValueRange carried) {
    body.indices[reduced.front()] = index;
    body.gather(outputs, carried);
    emitInOrder(frame, body, reduced.drop_front());
    return body.spread(reduced.size() == 1 ? yielded : outputs);
  };
  body.gather(
      outputs,
      frame.emitLoop(frame.getNumber(0),
                     frame.getNumber(frame.nest.loops[reduced.front()].extent),
                     1, body.spread(outputs),
                     reduced.size() == 1 ? frame.plan.stepsInFlight : 1,
                     emitStep));
}

/// A task that one thread does alone.
static void emitOwnTask(KernelFrame &frame, VectorBody body) {
  SmallVector<unsigned> reduced;
  for (auto [number, loop] : llvm::enumerate(frame.nest.loops))
    if (loop.isReduction) {
      reduced.push_back(number);
      body.indices[number] = frame.getNumber(0);
    }
  linalg::GenericOp op = frame.op;
  // LLVM removes the load if the body ignores it.
  for (OpOperand &output : op.getDpsInitsMutable())
    body.load(output);
  VectorBody before = body;
  emitInOrder(frame, body, reduced);
  for (OpOperand &output : op.getDpsInitsMutable())
    before.store(output, body.get(reduced.empty()
                                      ? op.getMatchingYieldValue(&output)->get()
                                      : op.getMatchingBlockArgument(&output)));
}

static void emitOwnTaskWithTail(KernelFrame &frame, const VectorBody &body) {
  Scalar first = body.indices.back(),
         end = frame.getNumber(frame.nest.loops.back().extent);
  auto emitElement = [&](Scalar index, ValueRange) {
    VectorBody single(frame, 1);
    single.indices = body.indices;
    single.indices.back() = index;
    emitOwnTask(frame, single);
    return SmallVector<Value>();
  };
  frame.emitIf((first + frame.getNumber(body.width)).compare("le", end),
               [&] { emitOwnTask(frame, body); },
               [&] { frame.emitLoop(first, end, 1, {}, 1, emitElement); });
}

Kernel graph::buildGpuKernel(linalg::GenericOp op, const LoopNest &nest,
                             const Buffers &buffers) {
  KernelFrame frame(op, nest, buffers);
  ImplicitLocOpBuilder &builder = frame.builder;
  const ThreadPlan &plan = frame.plan;
  Type i32 = builder.getI32Type();
  Scalar block = frame.toPosition(NVVM::BlockIdXOp::create(builder, i32)),
         thread = frame.toPosition(NVVM::ThreadIdXOp::create(builder, i32));
  Scalar lanes = frame.getNumber(plan.lanes),
         tasksInBlock = frame.getNumber(plan.getTasksInBlock());
  ThreadPlace place;
  place.lane = plan.reducesRows ? frame.getRemainder(thread, lanes)
                                : frame.divide(thread, tasksInBlock);
  place.taskInBlock = plan.reducesRows
                          ? frame.divide(thread, lanes)
                          : frame.getRemainder(thread, tasksInBlock);
  Scalar task = block * tasksInBlock + place.taskInBlock;
  place.hasTask =
      task.compare("lt", frame.divide(frame.getThreadCount(), lanes));

  VectorBody body(frame, plan.width);
  if (op.getBody()->getOps<rt::CombineOp>().empty()) {
    frame.emitIf(place.hasTask & locateTask(frame, task, body), [&] {
      plan.hasTail ? emitOwnTaskWithTail(frame, body)
                   : emitOwnTask(frame, body);
    });
  } else {
    // A thread without a task must still meet the others, so it repeats one.
    locateTask(frame, select(place.hasTask, task, task.like(0)), body);
    emitSharedTask(frame, place, body);
  }
  frame.kernel.tasks = frame.kernel.tasks * Product(plan.lanes);
  return frame.finish();
}
