// Hands ops to the library of a target.

#include "graph/Conversion/GraphToRuntime/LibraryCalls.h"

#include "graph/Conversion/GraphToLinalg/Emitter.h"
#include "graph/Conversion/GraphToRuntime/AttentionCalls.h"
#include "graph/Dialect/Composites/SoftmaxOps.h"
#include "graph/Dialect/Composites/TransformerOps.h"
#include "graph/Dialect/Convolution.h"
#include "graph/Dialect/GraphOps.h"
#include "graph/Dialect/Runtime/BufferTypes.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "graph/Dialect/TargetKernels.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::graph;

namespace {

/// docs/runtime.md lists the routines.
struct Routine {
  StringRef name;
  SmallVector<Value> inputs;
  bool hasBeta = true;
  /// Whether it takes half-precision inputs for a result in f32.
  bool widensHalves = false;
  /// Null if it is the op's.
  Type resultElement;
};

using Choice = std::optional<Routine>;

} // namespace

/// The libraries take floats, at least one and fewer than 2^31 of them.
static bool fitsLibrary(Operation *op, Target target) {
  auto fits = [&](Value value) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    return type &&
           (!type.hasStaticShape() ||
            (type.getNumElements() > 0 && type.getNumElements() <= INT32_MAX));
  };
  if (op->getNumResults() == 0 || !llvm::all_of(op->getOperands(), fits) ||
      !llvm::all_of(op->getResults(), fits))
    return false;
  Type element = getTensorType(op->getResult(0)).getElementType();
  return isa<FloatType>(element) &&
         (target == Target::Cuda || !element.isF64());
}

static Choice chooseProduct(Operation *op, bool isCuda) {
  Choice product =
      llvm::TypeSwitch<Operation *, Choice>(op)
          .Case([&](ConvolutionOpInterface convolution) {
            constexpr StringLiteral names[][2] = {
                {"dnnl_convolution_forward", "cudnnConvolutionForward"},
                {"dnnl_convolution_backward_data",
                 "cudnnConvolutionBackwardData"},
                {"dnnl_convolution_backward_weights",
                 "cudnnConvolutionBackwardFilter"}};
            return Routine{names[convolution.getConvolution().pass][isCuda],
                           op->getOperands().take_front(2)};
          })
          .Case([&](MatmulOp matmul) {
            return Routine{isCuda ? "cublasLtMatmul" : "dnnl_matmul",
                           {matmul.getA(), matmul.getB()}};
          })
          .Default(std::nullopt);
  if (product)
    product->widensHalves = !isCuda || isa<MatmulOp>(op);
  return product;
}

/// Generated kernels take channels-last images, in fewer passes than cuDNN:
/// they fuse with their neighbours, and keep the places of maxima.
static Choice chooseCudnnLayer(Operation *op) {
  auto layer = dyn_cast<FormattedOpInterface>(op);
  RankedTensorType x = getTensorType(op->getResult(0));
  // Its batch norm also refuses more than 880,801 samples.
  if (!layer || layer.getFormat() != "NCHW" || x.getRank() != 4 ||
      x.getDimSize(0) > 880'801)
    return std::nullopt;
  // cuDNN has one pad for both ends of an axis.
  auto pooling = [](auto pool, Routine routine) -> Choice {
    ArrayRef<int64_t> pads = pool.getPads();
    return pads[0] == pads[1] && pads[2] == pads[3] ? Choice(routine)
                                                    : std::nullopt;
  };
  return llvm::TypeSwitch<Operation *, Choice>(op)
      .Case([&](MaxPoolOp y) {
        return pooling(y, {"cudnnPoolingForward", {y.getX()}});
      })
      .Case([&](MaxPoolGradOp dx) {
        return pooling(
            dx, {"cudnnPoolingBackward", {dx.getX(), dx.getY(), dx.getDy()}});
      })
      .Case([&](BatchNormOp) {
        return Routine{"cudnnBatchNormalizationForwardTraining",
                       op->getOperands(), false};
      })
      .Case([&](BatchNormGradOp) {
        return Routine{"cudnnBatchNormalizationBackward", op->getOperands(),
                       false};
      })
      .Default(std::nullopt);
}

/// Of a softmax or log_softmax, counted from the front.
static int64_t getSoftmaxAxis(Operation *op) {
  return normalizeAxis(op->getAttrOfType<IntegerAttr>("axis").getInt(),
                       getTensorType(op->getOperand(0)).getRank());
}

/// Static shapes only: the choice is made once when composites are expanded,
/// and must come out the same later.
static Choice chooseSoftmax(Operation *op, Target target) {
  RankedTensorType x = getTensorType(op->getOperand(0));
  if (target == Target::Reference || !x.hasStaticShape() ||
      x != op->getResult(0).getType() || !fitsLibrary(op, target))
    return std::nullopt;
  bool isAlongRows = getSoftmaxAxis(op) == x.getRank() - 1;
  // Along rows the expansion is one kernel, which takes in its neighbours.
  if (target == Target::Cuda)
    return isAlongRows
               ? Choice()
               : Routine{"cudnnSoftmaxForward", op->getOperands(), false};
  // oneDNN's log-softmax is off by 4e-6, ten times as much as the expansion.
  if (isa<LogSoftmaxOp>(op) || !x.getElementType().isF32() || !isAlongRows)
    return std::nullopt;
  return Routine{"dnnl_softmax_forward", op->getOperands(), false};
}

/// The expansion holds all the scores, which is as fast if they are sure to be
/// few, and stay in the cache.
template <typename Op>
static Choice chooseAttention(Op op, StringRef name, Target target) {
  constexpr int64_t minScores = 64 * 64;
  int64_t queries = op.getQ().getType().getShape().end()[-2],
          keys = op.getK().getType().getShape().end()[-2];
  if (target != Target::Cpu ||
      (ShapedType::isStaticShape({queries, keys}) &&
       llvm::SaturatingMultiply<uint64_t>(queries, keys) < minScores))
    return std::nullopt;
  return Routine{name, op->getOperands(), false};
}

static Choice chooseRoutine(Operation *op, Target target) {
  if (auto attention = dyn_cast<AttentionOp>(op))
    return chooseAttention(attention, "attention_forward", target);
  if (auto gradient = dyn_cast<AttentionGradOp>(op))
    return chooseAttention(gradient, "attention_backward", target);
  if (isa<SoftmaxOp, LogSoftmaxOp>(op))
    return chooseSoftmax(op, target);
  if (isa<CompositeOpInterface, PrimOp>(op))
    return std::nullopt;
  if (isa<NextSeedOp>(op))
    return Routine{"next_seed", {}, false};
  if (target == Target::Reference || !fitsLibrary(op, target))
    return std::nullopt;
  if (Choice product = chooseProduct(op, target == Target::Cuda))
    return product;
  return target == Target::Cuda ? chooseCudnnLayer(op) : std::nullopt;
}

bool graph::hasKernel(Operation *op, Target target) {
  return chooseRoutine(op, target) ||
         (target == Target::Cuda && isCudnnAttention(op));
}

/// The libraries repeat a matrix over the whole batch, but not over a part.
static Value expandBatch(Value matrix, MatmulOp op, Emitter &emit) {
  Extents own = emit.getShape(matrix), full = emit.getShape(op);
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
    rt::InitOp::create(builder, call.getRoutineAttr(), call.getOptions(),
                       getTypes(call.getInputs()), getTypes(call.getOutputs()),
                       sizes);
}

static Value getAccumulator(Operation *op) {
  auto accumulating = dyn_cast<AccumulatingOpInterface>(op);
  return accumulating ? accumulating.getAcc() : Value();
}

/// The result is added to `acc`, or else to the op's own accumulator.
static rt::CallOp createCall(Operation *op, Routine routine, ShapeTable &shapes,
                             Value acc = {}) {
  Emitter emit(op, shapes);
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  NamedAttrList options;
  op->getName().populateInherentAttrs(op, options);
  if (routine.widensHalves)
    undoWidening(routine.inputs);
  if (auto matmul = dyn_cast<MatmulOp>(op)) {
    for (Value &matrix : MutableArrayRef(routine.inputs).take_front(2))
      matrix = expandBatch(matrix, matmul, emit);
    options.set("transpose_a",
                builder.getI64IntegerAttr(matmul.getTransposeA()));
    options.set("transpose_b",
                builder.getI64IntegerAttr(matmul.getTransposeB()));
  }

  if (isa<SoftmaxOp, LogSoftmaxOp>(op)) {
    options.set("axis", builder.getI64IntegerAttr(getSoftmaxAxis(op)));
    options.set("log", builder.getI64IntegerAttr(isa<LogSoftmaxOp>(op)));
  }

  if (isa<AttentionOp, AttentionGradOp>(op)) {
    options.set("causal", builder.getI64IntegerAttr(op->hasAttr("causal")));
    if (!options.get("scale"))
      options.set("scale", builder.getStringAttr("auto"));
  }

  if (!acc)
    acc = getAccumulator(op);
  if (routine.hasBeta)
    options.set("beta", builder.getI64IntegerAttr(acc ? 1 : 0));
  SmallVector<Value> outputs;
  for (Value result : op->getResults())
    outputs.push_back(
        acc ? acc
            : emit.createEmpty(shapes.get(result),
                               routine.resultElement
                                   ? routine.resultElement
                                   : getElementTypeOrSelf(result)));

  return rt::CallOp::create(
      builder, ValueRange(outputs).getTypes(), routine.name,
      options.getDictionary(op->getContext()), routine.inputs, outputs);
}

/// A half-precision product that is rounded only after its bias is added is
/// spelled in f32. cuBLAS adds a row before it rounds. cuDNN has no such step,
/// but it can add to an output that holds the bias.
static void multiplyWithBias(CastOp rounded, ShapeTable &shapes) {
  auto sum = rounded.getX().getDefiningOp<AddOp>();
  Operation *op = sum ? sum.getLhs().getDefiningOp() : nullptr;
  if (!isa_and_nonnull<ConvolutionOpInterface, MatmulOp>(op) ||
      !op->hasOneUse() || !sum->hasOneUse() || getAccumulator(op) ||
      op->getBlock() != rounded->getBlock() || !fitsLibrary(op, Target::Cuda) ||
      shapes.get(sum) != shapes.get(sum.getLhs()))
    return;
  Routine routine = *chooseProduct(op, /*isCuda=*/true);
  routine.inputs.push_back(sum.getRhs());
  if (!undoWidening(routine.inputs) ||
      getElementTypeOrSelf(routine.inputs.front()) !=
          rounded.getType().getElementType())
    return;
  // With no terms there would be no call to add the bias.
  if (isa<MatmulOp>(op))
    if (shapes.get(sum.getRhs()) != Extents{shapes.get(sum).back()} ||
        getTensorType(routine.inputs[1]).getRank() != 2 ||
        !getTensorType(routine.inputs[1]).hasStaticShape())
      return;
  op->moveBefore(rounded);
  Value bias;
  if (!isa<MatmulOp>(op))
    bias = Emitter(op, shapes)
               .expand(routine.inputs.pop_back_val(), shapes.get(sum));
  routine.widensHalves = false;
  routine.resultElement = rounded.getType().getElementType();
  rt::CallOp call = createCall(op, routine, shapes, bias);
  createInit(call, shapes);
  shapes.replace(rounded, call.getResults());
  sum.erase();
  op->erase();
}

/// The runtime allocates the results of an op whose shapes only its run tells.
static void replaceByProducer(Operation *op, ShapeTable &shapes) {
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  NamedAttrList options;
  if (auto unique = dyn_cast<UniqueOp>(op))
    options.set("first_seen", builder.getI64IntegerAttr(unique.getFirstSeen()));
  shapes.replace(
      op, rt::ProduceOp::create(
              builder, op->getResultTypes(), op->getName().stripDialect(),
              options.getDictionary(op->getContext()), op->getOperands())
              .getResults());
}

void graph::createLibraryCalls(ModuleOp module, ShapeTable &shapes,
                               Target target) {
  if (target == Target::Cuda)
    module.walk([&](CastOp cast) { multiplyWithBias(cast, shapes); });
  module.walk([&](Operation *op) {
    if (!isa_and_nonnull<GraphDialect>(op->getDialect()))
      return;
    if (isa<UniqueOp, NonZeroOp, MaskedSelectOp>(op)) {
      replaceByProducer(op, shapes);
    } else if (Choice routine = chooseRoutine(op, target)) {
      rt::CallOp call = createCall(op, *routine, shapes);
      createInit(call, shapes);
      shapes.replace(op, call.getResults());
    }
  });
}

void graph::createProductCalls(ModuleOp module, ShapeTable &shapes) {
  module.walk([&](Operation *op) {
    if (Choice routine = chooseProduct(op, /*isCuda=*/false);
        routine && fitsLibrary(op, Target::Cpu))
      shapes.replace(op, createCall(op, *routine, shapes).getResults());
  });
}
