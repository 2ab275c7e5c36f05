// Lowers the ops that work element by element.

#include "Lowerings.h"
#include "graph/Dialect/MathOps.h"
#include "graph/Dialect/Runtime/RuntimeOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::graph;

/// A kernel takes a pointer for each tensor, so wide sums are done in steps.
constexpr size_t maxAddends = 8;

/// Neither integer division that would trap does: by -1 it wraps around.
static Scalar divide(Scalar a, Scalar b) {
  if (a.isFloat())
    return a / b;
  Scalar wouldTrap = b.compare("eq", b.like(0)) | b.compare("eq", b.like(-1));
  return select(wouldTrap, a * b, a / select(wouldTrap, b.like(1), b));
}

static void checkDivisor(DivOp op, Scalar a, Scalar b, Emitter &emit) {
  if (a.isFloat() || matchPattern(op.getRhs(), m_NonZero()))
    return;
  ImplicitLocOpBuilder &builder = emit.getBuilder();
  Value holds = b.compare("ne", b.like(0)).get();
  rt::CheckOp::create(builder, holds, "'graph.div' op divides ? by zero",
                      a.to(builder.getIndexType()).get());
}

static Value sum(ArrayRef<Read> addends, Value result, Emitter &emit) {
  Value total;
  while (!addends.empty()) {
    SmallVector<Read> reads(addends.take_front(maxAddends));
    addends = addends.drop_front(reads.size());
    if (total)
      reads.insert(reads.begin(), total);
    // Half precision is rounded once, in the last step.
    Type element = getElementTypeOrSelf(result);
    if (!addends.empty() && isa<Float16Type, BFloat16Type>(element))
      element = emit.getBuilder().getF32Type();
    auto add = [](ArrayRef<Scalar> in) {
      return Scalars{std::accumulate(in.begin() + 1, in.end(), in.front())};
    };
    total = emit.map(emit.getShape(result), element, reads, add).front();
  }
  return total;
}

static SmallVector<Read> broadcastOperands(Operation *op, Emitter &emit) {
  SmallVector<Read> reads;
  for (Value operand : op->getOperands())
    reads.push_back(emit.broadcast(operand, emit.getShape(op->getResult(0))));
  return reads;
}

static Value mapElements(Operation *op, Emitter &emit,
                         function_ref<Scalar(ArrayRef<Scalar>)> body) {
  return emit.map(op->getResult(0), broadcastOperands(op, emit), body);
}

/// `Compute` is a lambda from one or two elements to the result's.
template <typename Op, typename Compute>
static void addElement(MLIRContext &context, Compute) {
  addLowering<Op>(context, [](Operation *op, Emitter &emit) {
    return mapElements(op, emit, [](ArrayRef<Scalar> in) {
      if constexpr (std::is_invocable_v<Compute, Scalar>)
        return Compute()(in[0]);
      else
        return Compute()(in[0], in[1]);
    });
  });
}

template <typename Op, typename MathOp>
static void addMath(MLIRContext &context) {
  addElement<Op>(context, [](Scalar x) { return x.apply<MathOp>(); });
}

void graph::addElementwiseLowerings(MLIRContext &context) {
  addLowering<AddOp, AddNOp>(context, [](Operation *op, Emitter &emit) {
    return sum(broadcastOperands(op, emit), op->getResult(0), emit);
  });
  addLowering<DivOp>(context, [](DivOp op, Emitter &emit) {
    return mapElements(op, emit, [&](ArrayRef<Scalar> in) {
      checkDivisor(op, in[0], in[1], emit);
      return divide(in[0], in[1]);
    });
  });
  addLowering<CompareOp>(context, [](CompareOp op, Emitter &emit) {
    return mapElements(op, emit, [&](ArrayRef<Scalar> in) {
      return in[0].compare(op.getPredicate(), in[1]);
    });
  });
  addLowering<SelectOp>(context, [](SelectOp op, Emitter &emit) {
    return mapElements(op, emit, [](ArrayRef<Scalar> in) {
      return select(in[0], in[1], in[2]);
    });
  });
  addElement<SubOp>(context, [](Scalar x, Scalar y) { return x - y; });
  addElement<MulOp>(context, [](Scalar x, Scalar y) { return x * y; });
  addElement<MaximumOp>(context, [](Scalar x, Scalar y) { return max(x, y); });
  addElement<MinimumOp>(context, [](Scalar x, Scalar y) { return min(x, y); });
  addElement<PowOp>(
      context, [](Scalar x, Scalar y) { return x.apply<math::PowFOp>(y); });
  addElement<Atan2Op>(
      context, [](Scalar y, Scalar x) { return y.apply<math::Atan2Op>(x); });
  addElement<FmodOp>(
      context, [](Scalar x, Scalar y) { return x.apply<arith::RemFOp>(y); });
  addElement<LogicalAndOp>(context, [](Scalar x, Scalar y) { return x & y; });
  addElement<LogicalOrOp>(context, [](Scalar x, Scalar y) { return x | y; });
  addElement<LogicalNotOp>(context,
                           [](Scalar x) { return x.compare("eq", x.like(0)); });
  addElement<NegOp>(context, [](Scalar x) {
    return x.isFloat() ? x.apply<arith::NegFOp>() : x.like(0) - x;
  });
  addElement<AbsOp>(context, [](Scalar x) {
    return x.isFloat() ? x.apply<math::AbsFOp>() : max(x, x.like(0) - x);
  });
  addElement<RsqrtOp>(
      context, [](Scalar x) { return x.like(1) / x.apply<math::SqrtOp>(); });
  addElement<ReluOp>(context, [](Scalar x) { return relu(x); });
  addElement<ReluGradOp>(context,
                         [](Scalar x, Scalar y) { return reluGrad(x, y); });
  addElement<CastOp>(context, [](Scalar x) { return x; });
  addMath<FloorOp, math::FloorOp>(context);
  addMath<SqrtOp, math::SqrtOp>(context);
  addMath<ExpOp, math::ExpOp>(context);
  addMath<Expm1Op, math::ExpM1Op>(context);
  addMath<LogOp, math::LogOp>(context);
  addMath<Log1pOp, math::Log1pOp>(context);
  addMath<TanhOp, math::TanhOp>(context);
  addMath<ErfOp, math::ErfOp>(context);
  addMath<ErfcOp, math::ErfcOp>(context);
  addMath<SinOp, math::SinOp>(context);
  addMath<CosOp, math::CosOp>(context);
}

Value graph::mapOnto(Value acc, Value result, ArrayRef<Read> reads,
                     function_ref<Scalar(ArrayRef<Scalar>)> body,
                     Emitter &emit) {
  if (!acc)
    return emit.map(result, reads, body);
  SmallVector<Read> all(reads);
  all.push_back(acc);
  return emit.map(result, all, [&](ArrayRef<Scalar> in) {
    Scalar term = body(in.drop_back());
    return in.back().to(term.getType()) + term;
  });
}
