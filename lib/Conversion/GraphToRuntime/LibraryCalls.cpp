// Hands ops to the routines that they choose, with the neighbours that fit.

#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Conversion/GraphToLinalg/Stage.h"
#include "graph/Conversion/GraphToRuntime/Passes.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "graph/Dialect/Runtime/LibraryInterfaces.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;
using rt::Routine;

static bool isMatmul(Routine routine) {
  return routine == Routine::dnnl_matmul || routine == Routine::cublasLtMatmul;
}

static bool isCpuProduct(Routine routine) {
  using enum Routine;
  return llvm::is_contained({dnnl_convolution_forward,
                             dnnl_convolution_backward_data,
                             dnnl_convolution_backward_weights, dnnl_matmul},
                            routine);
}

/// The libraries repeat a matrix over the whole batch, but not over a part.
static Value expandBatch(Value matrix, Value product, Emitter &emit) {
  Extents own = emit.getShape(matrix), full = emit.getShape(product);
  llvm::copy(ArrayRef(own).take_back(2), full.end() - 2);
  return own.size() == 2 ? matrix : emit.expand(matrix, full);
}

/// If all the tensors are casts to f32 from one half type, puts what they were
/// cast from in their place.
static bool undoWidening(MutableArrayRef<Value> tensors) {
  SmallVector<Value> halves;
  for (Value tensor : tensors) {
    auto cast = tensor.getDefiningOp<CastOp>();
    if (!cast || !cast.getType().getElementType().isF32())
      return false;
    halves.push_back(cast.getX());
  }
  Type half = getElementTypeOrSelf(halves.front());
  if (!isa<Float16Type, BFloat16Type>(half) ||
      llvm::any_of(halves, [&](Value tensor) {
        return getElementTypeOrSelf(tensor) != half;
      }))
    return false;
  llvm::copy(halves, tensors.begin());
  return true;
}

/// Lets the runtime prepare the routine as soon as its sizes are known.
static void createInit(rt::CallOp call, const ShapeTable &shapes) {
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  SmallVector<Value> sizes;
  for (Value operand : call->getOperands())
    sizes.append(getDynamicSizes(shapes.get(operand),
                                 getTensorType(operand).getShape(), builder));
  auto getTypes = [&](ValueRange values) {
    return builder.getTypeArrayAttr(
        llvm::map_to_vector(values, [](Value value) -> Type {
          return getBufferType(value.getType());
        }));
  };
  if (!sizes.empty())
    rt::InitOp::create(builder, call.getOptions(), call.getRoutine(),
                       getTypes(call.getInputs()), getTypes(call.getOutputs()),
                       sizes);
}

static Value getAccumulator(Operation *op) {
  auto accumulating = dyn_cast<AccumulatingOpInterface>(op);
  return accumulating ? accumulating.getAcc() : Value();
}

/// The result is added to `acc`, unless that is null. It has the op's element
/// type, unless `element` is given.
static rt::CallOp createCall(rt::LibraryOpInterface op, Routine routine,
                             SmallVector<Value> inputs, Value acc,
                             ShapeTable &shapes, Type element = {}) {
  Emitter emit(op, shapes);
  if (isMatmul(routine))
    for (Value &matrix : MutableArrayRef(inputs).take_front(2))
      matrix = expandBatch(matrix, op->getResult(0), emit);
  SmallVector<Value> outputs;
  for (Value result : op->getResults())
    outputs.push_back(
        acc ? acc
            : emit.createEmpty(shapes.get(result),
                               element ? element
                                       : getElementTypeOrSelf(result)));
  return rt::CallOp::create(emit.getBuilder(), ValueRange(outputs).getTypes(),
                            op.getRoutineOptions(routine, acc != nullptr),
                            routine, inputs, outputs);
}

static rt::CallOp createCall(rt::LibraryOpInterface op, Routine routine,
                             ShapeTable &shapes) {
  SmallVector<Value> inputs = op.getRoutineInputs();
  // These take half-precision inputs for a result in f32.
  if (isCpuProduct(routine) || isMatmul(routine) ||
      routine == Routine::grouped_matmul ||
      routine == Routine::grouped_matmul_grad)
    undoWidening(MutableArrayRef(inputs).take_front(2));
  return createCall(op, routine, inputs, getAccumulator(op), shapes);
}

/// A half-precision product that is rounded only after its bias is added is
/// spelled in f32. A matrix product adds a row before it rounds. cuDNN has no
/// such step, but it can add to an output that holds the bias.
static void multiplyWithBias(CastOp rounded, Target target,
                             ShapeTable &shapes) {
  auto sum = rounded.getX().getDefiningOp<AddOp>();
  auto op =
      sum ? sum.getLhs().getDefiningOp<rt::LibraryOpInterface>() : nullptr;
  std::optional<Routine> routine = rt::chooseRoutine(op, target);
  if (!routine ||
      !llvm::is_contained({Routine::cublasLtMatmul, Routine::dnnl_matmul,
                           Routine::cudnnConvolutionForward,
                           Routine::cudnnConvolutionBackwardData},
                          *routine) ||
      !op->hasOneUse() || !sum->hasOneUse() || getAccumulator(op) ||
      op->getBlock() != rounded->getBlock() ||
      shapes.get(sum) != shapes.get(sum.getLhs()))
    return;
  Type half = rounded.getType().getElementType();
  SmallVector<Value> inputs = op.getRoutineInputs();
  inputs.push_back(sum.getRhs());
  if (!undoWidening(inputs) || getElementTypeOrSelf(inputs.front()) != half)
    return;
  // With no terms there would be no call to add the bias.
  if (isMatmul(*routine) &&
      (shapes.get(sum.getRhs()) != Extents{shapes.get(sum).back()} ||
       getTensorType(inputs[1]).getRank() != 2 ||
       !getTensorType(inputs[1]).hasStaticShape()))
    return;
  op->moveBefore(rounded);
  Value bias;
  if (!isMatmul(*routine))
    bias = Emitter(op, shapes).expand(inputs.pop_back_val(), shapes.get(sum));
  rt::CallOp call = createCall(op, *routine, inputs, bias, shapes, half);
  createInit(call, shapes);
  shapes.replace(rounded, call.getResults());
  shapes.erase(sum);
  shapes.erase(op);
}

static void replaceByRoutine(rt::LibraryOpInterface op, Routine routine,
                             ShapeTable &shapes) {
  if (rt::isProducer(routine)) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    auto produce = rt::ProduceOp::create(
        builder, op->getResultTypes(),
        op.getRoutineOptions(routine, /*accumulates=*/false), routine,
        op.getRoutineInputs());
    return shapes.replace(op, produce.getResults());
  }
  rt::CallOp call = createCall(op, routine, shapes);
  createInit(call, shapes);
  shapes.replace(op, call.getResults());
}

namespace mlir::graph {

#define GEN_PASS_DEF_CALLLIBRARIES
#define GEN_PASS_DEF_CALLPRODUCTS
#include "graph/Conversion/GraphToRuntime/Passes.h.inc"

namespace {

struct CallLibraries : impl::CallLibrariesBase<CallLibraries> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<ShapeTable> shapes = ShapeTable::takeFrom(getOperation());
    if (failed(shapes))
      return signalPassFailure();
    getOperation().walk(
        [&](CastOp cast) { multiplyWithBias(cast, target, *shapes); });
    getOperation().walk([&](rt::LibraryOpInterface op) {
      if (std::optional<Routine> routine = op.chooseRoutine(target))
        replaceByRoutine(op, *routine, *shapes);
    });
    shapes->putInto(getOperation());
  }
};

struct CallProducts : impl::CallProductsBase<CallProducts> {
  void runOnOperation() override {
    FailureOr<ShapeTable> shapes = ShapeTable::takeFrom(getOperation());
    if (failed(shapes))
      return signalPassFailure();
    getOperation().walk([&](rt::LibraryOpInterface op) {
      std::optional<Routine> routine = op.chooseRoutine(Target::Cpu);
      if (routine && isCpuProduct(*routine))
        shapes->replace(op, createCall(op, *routine, *shapes).getResults());
    });
    shapes->putInto(getOperation());
  }
};

} // namespace
} // namespace mlir::graph
