// Gives each tensor a buffer. Upstream's one-shot bufferization takes more than
// quadratic time on a chain of accumulations; this is one pass over the ops.

#include "Bufferize.h"

#include "Bufferizer.h"
#include "graph/Analysis/Bytes.h"
#include "graph/Conversion/GraphToLinalg/Indexing.h"
#include "graph/Transforms/Remarks.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

Value Bufferizer::takeOver(OpOperand &init) {
  Value tensor = init.get();
  if (tensor.getDefiningOp<tensor::EmptyOp>())
    return storage.allocateLike(tensor);
  return takeOver(init, storage.findObstacle(init));
}

Value Bufferizer::takeOver(OpOperand &init, StringRef obstacle) {
  Value tensor = init.get();
  if (obstacle.empty())
    return storage.get(tensor);

  if (isa<rt::CallOp, func::CallOp>(init.getOwner()))
    Remarks(options.passName, function)
        .declined(builder.getLoc(), "CopiedAccumulator",
                  "the accumulator is copied, because " + obstacle,
                  countBytes(tensor.getType()));
  return storage.clone(tensor);
}

/// An input that dies in the kernel, and is read just where `init` is written.
Value Bufferizer::findDyingInput(linalg::GenericOp kernel, OpOperand &init,
                                 ValueRange taken) {
  AffineMap map = kernel.getMatchingIndexingMap(&init);
  if (!options.reuseInputs || !init.get().getDefiningOp<tensor::EmptyOp>() ||
      !map.isPermutation())
    return {};
  SmallVector<OpOperand *> inputs = kernel.getDpsInputOperands();
  llvm::partition(
      inputs, [&](OpOperand *input) { return updates.continuesAt(*input); });
  for (OpOperand *input : inputs) {
    auto isSameRead = [&](OpOperand &other) {
      return other.get() == input->get() &&
             kernel.getMatchingIndexingMap(&other) == map;
    };
    if (input->get().getType() == init.get().getType() && isSameRead(*input) &&
        !llvm::is_contained(taken, input->get()) &&
        storage.findObstacle(*input, isSameRead).empty())
      return input->get();
  }
  return {};
}

Value Bufferizer::findInPlaceBuffer(linalg::GenericOp kernel, OpOperand &init) {
  auto written = kernel->getAttrOfType<DenseI64ArrayAttr>(rt::writesMark);
  if (!written || written.size() != kernel.getNumResults())
    return {};
  OpResult own = kernel.getTiedOpResult(&init);
  auto result = static_cast<unsigned>(written[own.getResultNumber()]);
  if (written[own.getResultNumber()] < 0 || !inPlace.contains(result) ||
      storage.getRoot(function.front().back().getOperand(result)) != own ||
      storage.isReadAfter(inPlace.lookup(result), kernel))
    return {};
  return storage.view(inPlaceBuffers.at(result), getBufferType(own.getType()),
                      storage.getShape(own));
}

void Bufferizer::rewriteKernel(linalg::GenericOp kernel) {
  // One memref for each tensor, so that the kernel sees which ones are shared.
  IRMapping reads;
  kernel->walk([&](Operation *op) {
    for (OpOperand &use : op->getOpOperands()) {
      Value value = use.get();
      bool isInit = op == kernel && kernel.isDpsInit(&use);
      if (!isInit && !reads.contains(value) &&
          !kernel->isAncestor(value.getParentBlock()->getParentOp()))
        reads.map(value, storage.get(value));
    }
  });
  Values outputs, taken;
  for (OpOperand &init : kernel.getDpsInitsMutable()) {
    if (Value given = findInPlaceBuffer(kernel, init)) {
      outputs.push_back(given);
      continue;
    }
    Value dying = findDyingInput(kernel, init, taken);
    taken.push_back(dying);
    outputs.push_back(dying ? reads.lookup(dying) : takeOver(init));
  }
  Values inputs = llvm::map_to_vector(
      kernel.getInputs(), [&](Value input) { return reads.lookup(input); });

  auto rewritten = linalg::GenericOp::create(builder, inputs, outputs,
                                             kernel.getIndexingMapsArray(),
                                             kernel.getIteratorTypesArray());
  if (Attribute batched = kernel->getAttr(rt::batchedMark))
    rewritten->setAttr(rt::batchedMark, batched);
  kernel.getRegion().cloneInto(&rewritten.getRegion(), reads);
  rewritten.walk([](Operation *op) {
    if (!isa<tensor::ExtractOp>(op))
      return;
    OpBuilder inside(op);
    op->replaceAllUsesWith(
        memref::LoadOp::create(inside, op->getLoc(), op->getOperand(0),
                               op->getOperands().drop_front()));
    op->erase();
  });
  storage.getMapping().map(kernel.getResults(), outputs);
}

void Bufferizer::rewriteLibraryCall(rt::CallOp call) {
  // An undefined tensor would get another buffer at each read.
  Operation *start =
      call.isWait() ? call.getOutputs().front().getDefiningOp() : nullptr;
  Values inputs = start ? inputsInFlight.lookup(start)
                        : storage.get(call.getInputs()),
         outputs;
  if (call.isStart())
    inputsInFlight[call] = inputs;
  for (OpOperand &init : call.getOutputsMutable())
    outputs.push_back(takeOver(init));
  rt::CallOp::create(builder, TypeRange(), call.getOptions(), call.getRoutine(),
                     inputs, outputs);
  storage.getMapping().map(call.getResults(), outputs);
}

void Bufferizer::rewriteUpdate(Operation *update) {
  Values buffers{takeOver(update->getOpOperand(0))};
  buffers.append(storage.get(update->getOperands().drop_front()));
  Value owners;
  if (DenseElementsAttr numbers =
          options.sharesScatters ? listOwners(update) : DenseElementsAttr())
    owners = storage.getConstant(numbers);
  createUpdateKernel(update, buffers, owners, builder);
  storage.set(update->getResult(0), buffers.front());
}

void Bufferizer::rewriteConcat(tensor::ConcatOp concat) {
  auto add = [&](Extent a, Extent b) -> Extent {
    if (a.isStatic() && b.isStatic())
      return a.number + b.number;
    return builder.createOrFold<arith::AddIOp>(a.materialize(builder),
                                               b.materialize(builder));
  };
  auto fold = [&](Extent extent) {
    return extent.isStatic() ? builder.getIndexAttr(extent.number)
                             : OpFoldResult(extent.value);
  };
  SmallVector<Extents> parts;
  Extents starts{0};
  for (Value input : concat.getInputs()) {
    parts.push_back(storage.getShape(input));
    starts.push_back(add(starts.back(), parts.back()[concat.getDim()]));
  }
  Extents whole = parts.front();
  whole[concat.getDim()] = starts.back();
  Value result = storage.allocate(concat.getType(), whole);

  SmallVector<OpFoldResult> offsets(concat.getRank(), fold(0)),
      steps(concat.getRank(), fold(1));
  for (auto [input, shape, start] :
       llvm::zip(concat.getInputs(), parts, starts)) {
    if (llvm::is_contained(shape, Extent(0)))
      continue;
    offsets[concat.getDim()] = fold(start);
    Value source = storage.get(input);
    linalg::makeMemRefCopyOp(
        builder, builder.getLoc(), source,
        memref::SubViewOp::create(builder, result, offsets,
                                  llvm::map_to_vector(shape, fold), steps));
  }
  storage.set(concat, result);
}

static LogicalResult checkStorable(Operation *op, TypeRange types) {
  for (Type type : types) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (tensor ? !tensor.getElementType().isIntOrFloat()
               : !type.isIntOrIndexOrFloat())
      return op->emitOpError()
             << "cannot be lowered: " << type
             << " is neither a number nor a ranked tensor of numbers";
    // LLVM would pad such elements, and our byte counts do not.
    if (tensor && !llvm::isPowerOf2_64(
                      llvm::divideCeil(tensor.getElementTypeBitWidth(), 8)))
      return op->emitOpError() << "cannot be lowered: the elements of " << type
                               << " do not take a power of two of bytes";
  }
  return success();
}

/// A list of sizes for tensor.reshape, which needs no buffer.
static bool isShapeList(Operation *op) {
  return isa_and_nonnull<tensor::FromElementsOp>(op) &&
         getElementTypeOrSelf(op->getResult(0)).isIndex() &&
         llvm::all_of(op->getUses(), [](OpOperand &use) {
           return isa<tensor::ReshapeOp>(use.getOwner()) &&
                  use.getOperandNumber() == 1;
         });
}

/// Whether BufferStorage can make the op's result where it is read.
static bool isMadeOnDemand(Operation *op) {
  if (op->getNumResults() != 1 || !isTensor(op->getResult(0)))
    return false;
  if (isa<tensor::EmptyOp, tensor::CastOp, arith::ConstantOp>(op))
    return true;
  return getViewed(op) && (isStaticTensor(op->getResult(0).getType()) ||
                           (isa<tensor::ReshapeOp>(op) &&
                            isShapeList(op->getOperand(1).getDefiningOp())));
}

LogicalResult Bufferizer::rewriteOp(Operation *op) {
  builder.setLoc(op->getLoc());
  if (isShapeList(op))
    return success();
  if (failed(checkStorable(op, op->getResultTypes())))
    return failure();
  if (isMadeOnDemand(op))
    return success();
  LogicalResult result = success();
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](linalg::GenericOp kernel) { rewriteKernel(kernel); })
      .Case([&](rt::CallOp call) { rewriteLibraryCall(call); })
      .Case([&](rt::ProduceOp produce) {
        auto rewritten = rt::ProduceOp::create(
            builder,
            llvm::map_to_vector(op->getResultTypes(), getRewrittenType),
            produce.getOptions(), produce.getRoutine(),
            storage.get(produce.getInputs()));
        storage.getMapping().map(op->getResults(), rewritten.getResults());
      })
      .Case([&](rt::ReserveOp reserve) {
        rt::ReserveOp::create(builder, storage.get(reserve.getValue()),
                              reserve.getNumber());
      })
      .Case([&](tensor::DimOp dim) {
        Value buffer = storage.get(dim.getSource());
        storage.set(dim, memref::DimOp::create(builder, buffer,
                                               storage.get(dim.getIndex())));
      })
      .Case([&](func::CallOp call) { rewriteCall(call); })
      .Case([&](tensor::ConcatOp concat) { rewriteConcat(concat); })
      .Case([&](scf::IfOp branch) { result = rewriteIf(branch); })
      .Case([&](scf::ForOp loop) { result = rewriteFor(loop); })
      .Case([&](tensor::ExtractOp read) {
        storage.set(
            read, memref::LoadOp::create(builder, storage.get(read.getTensor()),
                                         storage.get(read.getIndices())));
      })
      .Default([&](Operation *) {
        if (isOrderedUpdate(op))
          rewriteUpdate(op);
        else if (llvm::any_of(op->getResults(), isTensor) ||
                 llvm::any_of(op->getOperands(), isTensor) ||
                 op->getNumRegions())
          result = op->emitOpError("cannot be lowered for this target");
        else
          builder.clone(*op, storage.getMapping());
      });
  return result;
}

LogicalResult Bufferizer::rewriteBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    if (failed(rewriteOp(&op)))
      return failure();
  builder.setLoc(block.back().getLoc());
  return success();
}

LogicalResult graph::bufferize(ModuleOp module,
                               const BufferizeOptions &options) {
  Globals globals(module);
  Updates updates = options.reuseInputs ? Updates(module) : Updates();
  for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    if (function.isExternal()) {
      if (!SymbolTable::symbolKnownUseEmpty(function, module))
        return function.emitError()
               << "cannot lower a call of @" << function.getName()
               << ", which has no body";
      continue;
    }
    if (!function.getBody().hasOneBlock())
      return function.emitError(
          "cannot lower a function of several blocks; use scf.if and scf.for");
    if (failed(checkStorable(function, function.getArgumentTypes())) ||
        failed(checkStorable(function, function.getResultTypes())) ||
        failed(Bufferizer(function, globals, updates, options).run()))
      return failure();
    function.erase();
  }
  return success();
}
